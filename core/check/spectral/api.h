/* One call of a spectral driver, and the APIs that make it. */
#ifndef GPUBLAS_CHECK_SPECTRAL_API_H
#define GPUBLAS_CHECK_SPECTRAL_API_H

#include "check/solvers/array.h"
#include "check/spectral/table.h"

#include <gpublas/gpublas.h>

enum { SPECTRAL_ARRAY_COUNT = 5 };

struct spectral_call {
    struct spectral_case given;
    double vl, vu;
    union {
        struct {
            struct array a, b, z, vt, w; /* z is also the SVD's u, and w its s */
        };
        struct array arrays[SPECTRAL_ARRAY_COUNT];
    };
    int32_t *indices; /* isuppz or ifail: 2n of them */
    int32_t found, rank, info;
    bool is_ours; /* it ran on a device, and so keeps gpublas's rules besides LAPACK's */
};

struct spectral_call spectral_call_clone(const struct spectral_call *call);
void spectral_call_free(const struct spectral_call *call);

enum spectral_api { FORTRAN_API, NATIVE_API, ROW_MAJOR_API, LAPACKE_API, SPECTRAL_API_COUNT };

/* These return when the results are in the call's arrays. The native API is the subject's. */
void spectral_call_through(enum spectral_api api, struct spectral_call *call);
/* The host's LAPACK, whatever the settings say, for a driver that is native. */
void spectral_call_host(struct spectral_call *call);

#endif
