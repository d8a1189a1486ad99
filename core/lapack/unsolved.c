#include "lapack/unsolved.h"

#include "lapack/spectral/scaling.h"

#include <float.h>
#include <math.h>

enum gpublas_status set_info(struct emitter *emitter, const struct problem *problem, int64_t info)
{
    return emitter_store(emitter, &info, problem->info);
}

/* Storing info waits for the work before it. */
enum gpublas_status leave_unsolved(struct emitter *emitter, const struct problem *problem,
                                   enum gpublas_status reason, int64_t info)
{
    *problem->count = 0;
    TRY(emit(emitter, scaling_column(NAN, problem->values)));
    TRY(set_info(emitter, problem, info));
    return emitter_give_up(emitter, reason);
}

enum gpublas_status require_solved(struct emitter *emitter, const struct problem *problem,
                                   enum outcome outcome)
{
    return outcome == SOLVED
               ? GPUBLAS_OK
               : leave_unsolved(emitter, problem,
                                outcome == FAILED_CHECK ? NOT_ACCURATE : NOT_FINITE, 1);
}

/* A dry run meets the operation that a failure would need. */
enum gpublas_status require_finite(struct emitter *emitter, const struct problem *problem,
                                   struct gpublas_view matrix, double *size)
{
    if (!emitter->stream)
        TRY(emit(emitter, scaling_column(NAN, problem->values)));
    const double scratch_used = emitter->scratch_used;
    if (matrix.structure) {
        matrix.structure |= GPUBLAS_MIRRORED;
        TRY(emitter_pack(emitter, &matrix));
    }
    TRY(matrix_size(emitter, matrix, size));
    emitter->scratch_used = scratch_used;
    return require_solved(emitter, problem, isfinite(*size) ? SOLVED : INPUT_NOT_FINITE);
}

struct gpublas_op scaling_column(double factor, struct gpublas_view column)
{
    struct gpublas_op map = operation_of(GPUBLAS_MAP, GPUBLAS_MAP_SCALE, column, column);
    map.alpha = gpublas_real(factor);
    return map;
}

double epsilon_of(enum gpublas_type type)
{
    return gpublas_type_is_double(type) ? DBL_EPSILON : FLT_EPSILON;
}
