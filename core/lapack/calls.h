/* A driver's call: its checks, and its description as a problem. */
#ifndef GPUBLAS_LAPACK_CALLS_H
#define GPUBLAS_LAPACK_CALLS_H

#include "lapack/driver.h"
#include "op/validate.h"

const struct driver *driver_of(enum family family);

struct bad_argument driver_bad_argument(const struct call *call);

/* The rest take a valid call. */

/* Its arrays as the caller stores them. Each view's buffer is the call's pointer for it. */
struct problem problem_as_given(const struct call *call);

/* The same, as the driver's `run` wants them. */
struct problem problem_of(const struct call *call);

/* The first argument, from 1, that LAPACKE would refuse for a NaN; else 0. */
int first_nan_argument(const struct call *call);

#endif
