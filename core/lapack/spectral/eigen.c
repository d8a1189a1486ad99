#include "lapack/spectral/eigen.h"

#include "lapack/spectral/decomposition.h"
#include "lapack/spectral/phases.h"
#include "lapack/spectral/workspace.h"

#include <math.h>

/* The first of these places whose value, as the caller will see it, is above the bound. */
static enum gpublas_status first_above(struct emitter *emitter,
                                       const struct decomposition *decomposition,
                                       struct span places, double bound, int64_t *first)
{
    int64_t end = span_end(places);
    *first = bound == INFINITY ? end : places.start;
    while (*first < end && bound > -INFINITY) {
        const int64_t middle = (*first + end) / 2;
        double value;
        TRY(fetch_real(emitter, rows_of(decomposition->values, (struct span){middle, 1}), &value));
        value /= decomposition->scale;
        if ((gpublas_type_is_double(decomposition->values.type) ? value : (float)value) > bound)
            end = middle;
        else
            *first = middle + 1;
    }
    return GPUBLAS_OK;
}

static enum gpublas_status select_values(struct emitter *emitter,
                                         const struct decomposition *decomposition,
                                         const struct selection *wanted, struct span *found)
{
    int64_t first, end;
    TRY(first_above(emitter, decomposition, wanted->places, wanted->above, &first));
    TRY(first_above(emitter, decomposition, wanted->places, wanted->up_to, &end));
    *found = span_between(first, end);
    /* The dry run had wider products. These must not buy speed with more scratch than it took. */
    if (found->length < wanted->places.length)
        emitter->scratch_limit = smaller(emitter->scratch_limit, (int64_t)emitter->scratch_reached);
    return GPUBLAS_OK;
}

enum gpublas_status hermitian_eigen(struct emitter *emitter, const struct eigenproblem *problem,
                                    int64_t *count, enum outcome *outcome)
{
    struct gpublas_view a = problem->a;
    a.structure |= GPUBLAS_MIRRORED | (gpublas_type_is_complex(a.type) ? GPUBLAS_REAL_DIAGONAL : 0);
    struct decomposition decomposition = {true, .vectors[RIGHT_VECTORS] = problem->vectors};
    struct gpublas_view *vectors = &decomposition.vectors[RIGHT_VECTORS];
    struct span found = problem->wanted.places;
    *count = 0;
    TRY(find_values(emitter, a, &decomposition, outcome));
    if (*outcome != SOLVED)
        return GPUBLAS_OK;
    if (emitter->stream)
        TRY(select_values(emitter, &decomposition, &problem->wanted, &found));
    *count = found.length;
    vectors->columns = smaller(vectors->columns, found.length);
    TRY(finish_decomposition(emitter, &decomposition, found.start,
                             rows_of(problem->values, span_of(found.length)), outcome));
    return apply_phase_rule(emitter, *vectors, columns_of(*vectors, span_of(0)));
}

double eigen_scratch(int64_t order, int64_t vectors)
{
    return decomposition_scratch(true, order, vectors);
}
