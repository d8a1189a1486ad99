#include "lapack/trtri.h"

#include "blas/ops.h"
#include "op/status.h"

static enum gpublas_status invert_small(struct emitter *emitter, struct gpublas_view upper)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view inverse = emitter_scratch_like(emitter, &upper);
    TRY(emit(emitter, filling_with_identity(inverse)));
    TRY(emit(emitter, solving_from_right(inverse, upper)));
    TRY(emit(emitter, copying(GPUBLAS_PACK, inverse, triangle_of(upper, UPPER, 0))));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

enum gpublas_status invert_upper(struct emitter *emitter, struct gpublas_view upper)
{
    if (upper.rows <= GPUBLAS_TRI_ORDER)
        return invert_small(emitter, upper);
    const struct span first = span_of(halved(upper.rows)),
                      second = span_between(first.length, upper.rows);
    const struct gpublas_view head = view_part(upper, first, first),
                              corner = view_part(upper, first, second),
                              tail = view_part(upper, second, second);
    TRY(invert_upper(emitter, head));
    TRY(emit(emitter, multiplying(-1, head, corner)));
    TRY(emit(emitter, solving_from_right(corner, tail)));
    return invert_upper(emitter, tail);
}
