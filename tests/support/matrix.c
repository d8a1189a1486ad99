#include "support/matrix.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* What an element of c should become. */
static struct sum expected_at(const struct gpublas_op *gemm, int64_t row, int64_t column)
{
    if (!view_stores(&gemm->c, row, column))
        return (struct sum){.value = view_get(&gemm->c, row, column)};
    struct sum sum = {0};
    if (!gpublas_scalar_is_zero(gemm->beta))
        sum_add(&sum, gemm->beta.real + gemm->beta.imaginary * I, view_get(&gemm->c, row, column));
    sum_add_product(&sum, gemm->alpha.real + gemm->alpha.imaginary * I, &gemm->a, &gemm->b, row,
                    column);
    return sum;
}

static int64_t count_written_gaps(const struct gpublas_view *result)
{
    const int64_t element = (int64_t)gpublas_type_bytes(result->type);
    const unsigned char *bytes = result->buffer;
    int64_t written = 0, gap_start = 0;
    for (int64_t column = 0; column < result->columns && result->rows > 0; column++) {
        for (int64_t at = gap_start; at < element_index(result, 0, column) * element; at++)
            written += bytes[at] != NAN_BYTE;
        gap_start = element_index(result, result->rows, column) * element;
    }
    return written;
}

int64_t count_wrong(const struct gpublas_op *gemm, const void *result)
{
    struct gpublas_view got = gemm->c;
    got.buffer = (void *)result;
    const int64_t k = gemm->a.columns;
    const long double roundoff = (gpublas_type_is_double(got.type) ? DBL_EPSILON : FLT_EPSILON) / 2;
    const long double operations = (gpublas_type_is_complex(got.type) ? 2 : 1) * (k + 3);
    const int64_t sparsity = got.rows * got.columns * k / 4000000;
    const int64_t period = 1 + (sparsity < got.rows ? sparsity : got.rows - 1);

    int64_t wrong = count_written_gaps(&got);
    for (int64_t column = 0; column < got.columns; column++)
        for (int64_t row = column % period; row < got.rows; row += period) {
            const struct sum expected = expected_at(gemm, row, column);
            wrong += !(cabsl(view_get(&got, row, column) - expected.value) <=
                       operations * roundoff * expected.size);
        }
    return wrong;
}

wide *view_copied(const struct gpublas_view *view)
{
    wide *copy = calloc(view->rows * view->columns + 1, sizeof *copy);
    if (!copy)
        abort();
    for (int64_t column = 0; column < view->columns; column++)
        for (int64_t row = 0; row < view->rows; row++)
            if (view_stores(view, row, column))
                copy[row + column * view->rows] = view_get(view, row, column);
    return copy;
}
