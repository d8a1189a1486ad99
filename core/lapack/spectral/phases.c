#include "lapack/spectral/phases.h"

#include "lapack/spectral/workspace.h"

/* Divides its first columns by their phases. An output cannot be conjugated, so this works on what
 * is in memory. */
static struct gpublas_op removing(struct gpublas_view phases, struct gpublas_view vectors)
{
    const struct span both = span_of(smaller(phases.rows, vectors.columns));
    const struct gpublas_view stored =
        columns_of(view_conjugated_if(vectors.conjugate, vectors), both);
    return scaling_columns(stored, view_conjugated_if(!vectors.conjugate, rows_of(phases, both)),
                           stored);
}

enum gpublas_status apply_phase_rule(struct emitter *emitter, struct gpublas_view vectors,
                                     struct gpublas_view partners)
{
    if (view_is_empty(&vectors))
        return GPUBLAS_OK;
    const double scratch_used = emitter->scratch_used;
    struct gpublas_view phases;
    TRY(search_columns(emitter, GPUBLAS_REDUCE_PHASE, vectors, &phases));
    TRY(emit(emitter, removing(phases, vectors)));
    TRY(emit(emitter, removing(phases, partners)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}
