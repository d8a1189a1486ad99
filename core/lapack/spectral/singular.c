#include "lapack/spectral/singular.h"

#include "lapack/spectral/decomposition.h"

enum gpublas_status square_svd(struct emitter *emitter, const struct singular_problem *problem,
                               enum outcome *outcome)
{
    struct decomposition decomposition = {
        .vectors = {[RIGHT_VECTORS] = problem->v, [LEFT_VECTORS] = problem->u}};
    TRY(find_values(emitter, problem->a, &decomposition, outcome));
    return *outcome == SOLVED
               ? finish_decomposition(emitter, &decomposition, 0, problem->values, outcome)
               : GPUBLAS_OK;
}

double svd_scratch(int64_t order, bool has_vectors)
{
    return decomposition_scratch(false, order, has_vectors ? order : 0);
}
