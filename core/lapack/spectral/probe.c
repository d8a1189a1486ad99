#include "lapack/spectral/probe.h"

#include "lapack/spectral/workspace.h"

#include <float.h>
#include <math.h>

static enum gpublas_status fetch_norm(struct emitter *emitter, struct gpublas_view column,
                                      double *norm)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view result = scratch_matrix(emitter, real_type_of(column.type), 1, 1);
    TRY(emit(emitter, operation_of(GPUBLAS_REDUCE, GPUBLAS_REDUCE_NRM2, column, result)));
    emitter->scratch_used = scratch_used;
    return fetch_real(emitter, result, norm);
}

/* Always the same real numbers in (-1, 1), from Knuth's linear congruential generator. */
static enum gpublas_status fill_at_random(struct emitter *emitter, struct gpublas_view x)
{
    double _Complex elements[512];
    uint64_t state = 1;
    for (int64_t top = 0; top < x.rows; top += COUNT_OF(elements)) {
        const struct span rows = span_from(top, COUNT_OF(elements), x.rows);
        for (int64_t i = 0; i < rows.length; i++) {
            state = state * 6364136223846793005 + 1442695040888963407;
            element_write(x.type, elements, i, ldexp((double)(int64_t)state, -63));
        }
        TRY(emitter_store(emitter, elements, rows_of(x, rows)));
    }
    return GPUBLAS_OK;
}

enum gpublas_status probe_begin(struct emitter *emitter, struct gpublas_view padded, int64_t order,
                                struct probe *probe)
{
    probe->x = scratch_matrix(emitter, padded.type, order, 1);
    probe->image = scratch_matrix(emitter, padded.type, order, 1);
    TRY(fill_at_random(emitter, probe->x));
    TRY(emit(emitter, product_with_vector(view_part(padded, span_of(order), span_of(order)),
                                          probe->x, probe->image)));
    return fetch_norm(emitter, flattened(padded), &probe->norm);
}

/* An error matrix times x has about its Frobenius norm, which is a small multiple of n * epsilon of
 * the matrix's own. At large orders it is under a tenth of that, and single precision needs the
 * closer bound to notice one wrong vector. NaN fails. */
static void judge(const struct probe *probe, double error, double norm, bool *holds)
{
    const double order = (double)probe->x.rows, ample = 8 * (order + 32);
    const double bound = gpublas_type_is_double(probe->x.type)
                             ? ample * DBL_EPSILON
                             : fmin(ample, order + 8192) * FLT_EPSILON;
    *holds &= error <= bound * norm;
}

enum gpublas_status probe_values(struct emitter *emitter, const struct probe *probe,
                                 struct gpublas_view values, bool *holds)
{
    double norm;
    TRY(fetch_norm(emitter, values, &norm));
    judge(probe, fabs(norm - probe->norm), probe->norm, holds);
    return GPUBLAS_OK;
}

/* Compares vectors^H * y with `expected`. */
static enum gpublas_status compare(struct emitter *emitter, const struct probe *probe,
                                   struct gpublas_view vectors, struct gpublas_view y,
                                   struct gpublas_view expected, double norm, bool *holds)
{
    const struct gpublas_view difference = scratch_matrix(emitter, y.type, expected.rows, 1);
    double error;
    TRY(emit(emitter, product_with_vector(adjoint(vectors), y, difference)));
    TRY(emit(emitter, adding(-1, expected, 1, difference)));
    TRY(fetch_norm(emitter, difference, &error));
    judge(probe, error, norm, holds);
    return GPUBLAS_OK;
}

enum gpublas_status probe_orthogonality(struct emitter *emitter, const struct probe *probe,
                                        struct gpublas_view vectors, bool *holds)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view x = rows_of(probe->x, span_of(vectors.columns)),
                              y = scratch_matrix(emitter, x.type, vectors.rows, 1);
    TRY(emit(emitter, product_with_vector(vectors, x, y)));
    TRY(compare(emitter, probe, vectors, y, x, sqrt((double)vectors.columns), holds));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

enum gpublas_status probe_residual(struct emitter *emitter, const struct probe *probe,
                                   struct gpublas_view u, struct gpublas_view values,
                                   struct gpublas_view v, bool *holds)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view factors = scratch_matrix(emitter, v.type, values.rows, 1),
                              along = scratch_matrix(emitter, v.type, values.rows, 1),
                              row = view_transposed(along);
    TRY(emit(emitter, filling_with_zeros(factors)));
    TRY(emit(emitter, adding(1, values, 0, real_parts_of(factors))));
    TRY(emit(emitter, product_with_vector(adjoint(v), probe->x, along)));
    TRY(emit(emitter, scaling_columns(row, factors, row)));
    TRY(compare(emitter, probe, u, probe->image, along, probe->norm, holds));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}
