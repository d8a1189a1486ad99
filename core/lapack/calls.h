/* Questions about a call that BLAS's tables answer for its routines, and a driver for itself; and a
 * driver's call as a problem. */
#ifndef GPUBLAS_LAPACK_CALLS_H
#define GPUBLAS_LAPACK_CALLS_H

#include "lapack/driver.h"
#include "op/validate.h"

/* A batch has its members' driver. */
const struct driver *driver_of(enum family family);

struct bad_argument first_bad_argument(const struct call *call);

static inline bool call_is_valid(const struct call *call) { return !first_bad_argument(call).name; }

/* The rest take a valid call. */

static inline int64_t member_count(const struct call *call)
{
    return is_batch(call->routine.family) ? call->batch : 1;
}

/* Whether it is a batch of solves with a stride shorter than its array, which MKL refuses even for
 * an input or a single member. */
bool has_short_stride(const struct call *call);

/* m * n * k of the products that enclose it at level 3, or a driver's multiply-adds. */
static inline int64_t call_volume(const struct call *call)
{
    const enum family family = call->routine.family;
    return is_driver(family)
               ? capped_product(driver_of(family)->multiply_adds(call), member_count(call))
               : call_enclosing_volume(call);
}

/* What the host's call for a member of a batch of drivers costs, in multiply-adds. */
enum { MEMBER_CALL_VOLUME = 1000 };

/* What decides whether a call is too small to route: its volume, but in a batch of drivers at
 * least the cost of calling the host once for each member. */
static inline int64_t call_effort(const struct call *call)
{
    const enum family family = call->routine.family;
    return is_driver(family) && is_batch(family)
               ? larger(call_volume(call), capped_product(MEMBER_CALL_VOLUME, call->batch))
               : call_volume(call);
}

/* Real floating-point operations, to leading order. */
static inline double call_flops(const struct call *call)
{
    return (is_driver(call->routine.family) ? (double)call_volume(call)
                                            : blas_multiply_adds(call)) *
           (gpublas_type_is_complex(call->routine.type) ? 8 : 2);
}

/* A driver's arrays, as its `run` wants them. Each view's buffer is the call's pointer for it. */
struct problem problem_of(const struct call *call);

/* The same, as the caller stores them. */
struct problem problem_as_given(const struct call *call);

/* The same again, with a triangle for each matrix of which the call touches no more. */
struct problem problem_as_touched(const struct call *call);

/* The first argument, from 1, that LAPACKE would refuse for a NaN; else 0. */
int first_nan_argument(const struct call *call);

/* How many integers a call that has found so many eigenvalues writes to isuppz or ifail. */
int64_t vector_notes_length(const struct call *call, int64_t found);

/* Writes those as a success does, and LAPACKE's superb. */
void call_write_notes(const struct call *call, int64_t found);

#endif
