/* The spectral drivers, as LAPACK documents them: names, parameters and least workspace. */
#ifndef GPUBLAS_CHECK_SPECTRAL_TABLE_H
#define GPUBLAS_CHECK_SPECTRAL_TABLE_H

#include "check/spectral/case.h"

enum spectral_problem {
    STANDARD_EIGENPROBLEM,
    GENERALIZED_EIGENPROBLEM,
    REDUCTION_TO_STANDARD,
    SINGULAR_VALUES,
    LEAST_SQUARES
};

/* In elements. */
struct workspace_lengths {
    int64_t work, rwork, iwork;
};

enum { SPECTRAL_DRIVER_COUNT = 12 };

extern const struct spectral_driver {
    const char *name, *complex_name;
    enum spectral_problem problem;
    bool is_native;
    /* Less info, and each followed by a blank. Real types lack rwork and lrwork. */
    const char *parameters;
    struct workspace_lengths (*least_workspace)(const struct spectral_case *c);
} spectral_drivers[SPECTRAL_DRIVER_COUNT];

#define EACH_SPECTRAL_DRIVER(driver)                                                               \
    for (const struct spectral_driver *driver = spectral_drivers;                                  \
         driver < spectral_drivers + SPECTRAL_DRIVER_COUNT; driver++)

/* By its real name, such as "syevd". */
const struct spectral_driver *spectral_driver_named(const char *name);

bool spectral_has(const struct spectral_driver *driver, const char *parameter);

/* Such as "zheevd". It lasts until the next call. */
const char *spectral_routine_name(const struct spectral_driver *driver, enum gpublas_type type);

#endif
