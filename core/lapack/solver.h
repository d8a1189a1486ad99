/* LAPACK's routines as data, and on device memory. */
#ifndef GPUBLAS_LAPACK_SOLVER_H
#define GPUBLAS_LAPACK_SOLVER_H

#include "device/emitter.h"
#include "op/call.h"

/* Views that a routine lacks are empty. Every routine works from the left and on a lower triangle,
 * so a call for the right side, or for an upper triangle, has its view transposed. */
struct solver {
    enum family family;
    struct gpublas_view a;
    struct gpublas_view b;           /* the right-hand sides, or ormqr's C */
    struct gpublas_view pivots, tau; /* columns; pivots are i64 */
    struct gpublas_view info;        /* one i64 */
    /* Whether b meets the transpose, and the conjugate, of the matrix that a's factors make. */
    bool transposes, conjugates;
    enum gpublas_precision precision;
};

/* Describes a valid call, and returns whether it has any work to do. Each view's buffer is the
 * call's pointer for it, and info has none. */
bool solver_describe(const struct call *call, struct solver *solver);

/* Whether a is replaced by its factors, so that pivots and tau are outputs. */
static inline bool solver_factors(enum family family)
{
    return family == FAMILY_GETRF || family == FAMILY_GESV || family == FAMILY_POTRF ||
           family == FAMILY_POSV || family == FAMILY_GEQRF;
}

static inline bool solver_writes_a(enum family family)
{
    return family != FAMILY_GETRS && family != FAMILY_POTRS && family != FAMILY_ORMQR;
}

/* Whether it is one of Cholesky's family, whose a is a triangle. */
static inline bool solver_is_hermitian(const struct solver *solver) { return solver->a.structure; }

/* The terms of a routine that is given its factors, which are sound. */
enum gpublas_status solver_use_factors(struct emitter *emitter, const struct solver *solver);

/* Asks the device about every primitive, and queues none. Buffers may be NULL. The scratch may
 * pass its limit by a few thousand of the matrices' rows and columns. */
enum gpublas_status solver_dry_run(struct device *device, const struct solver *solver,
                                   int64_t scratch_limit, struct dry_run *dry_run);

/* Queues the routine, which always writes info. gesv, posv, getri and potri wait for info midway,
 * and leave the rest undone unless it is 0. Without pivots, getri leaves out its last step, the
 * exchange of columns. Any failure but GPUBLAS_DEVICE_FAULT comes before anything is queued. */
enum gpublas_status solver_run(struct stream *stream, const struct solver *solver,
                               struct dry_run *dry_run);

/* The same, for a solver that has had `dry_run` under this limit, on a stream with that scratch. */
enum gpublas_status solver_queue(struct stream *stream, const struct solver *solver,
                                 int64_t scratch_limit, const struct dry_run *dry_run);

#endif
