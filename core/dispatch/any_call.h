/* Questions that BLAS's tables answer for its routines, and a driver for itself. */
#ifndef GPUBLAS_DISPATCH_ANY_CALL_H
#define GPUBLAS_DISPATCH_ANY_CALL_H

#include "lapack/calls.h"

static inline struct bad_argument first_bad_argument(const struct call *call)
{
    return (is_driver(call->routine.family) ? driver_bad_argument : blas_bad_argument)(call);
}

static inline bool call_is_valid(const struct call *call) { return !first_bad_argument(call).name; }

/* Of a valid call: m * n * k of the products that enclose it at level 3, or a driver's
 * multiply-adds. */
static inline int64_t call_volume(const struct call *call)
{
    const enum family family = call->routine.family;
    return is_driver(family) ? driver_of(family)->multiply_adds(call) : call_enclosing_volume(call);
}

/* Real floating-point operations, to leading order. */
static inline double call_flops(const struct call *call)
{
    return (is_driver(call->routine.family) ? (double)call_volume(call)
                                            : blas_multiply_adds(call)) *
           (gpublas_type_is_complex(call->routine.type) ? 8 : 2);
}

#endif
