#include "check/projection.h"

#include "base/common.h"

#include <stdlib.h>

/* Going tile by tile keeps a transposed or mirrored read within the caches. */
enum { TILE_ROWS = 128, TILE_COLUMNS = 32 };

static struct projection zeros(int64_t length)
{
    const struct projection row = {calloc(length + 1, sizeof *row.at), length};
    if (!row.at)
        abort();
    return row;
}

struct projection signs(int64_t length)
{
    const struct projection row = zeros(length);
    uint64_t state = length;
    for (int64_t i = 0; i < length; i++)
        component_add(&row.at[i], i > 0 && random_next(&state) % 2 ? -1 : 1);
    return row;
}

struct projection project(struct gpublas_view matrix) { return times(signs(matrix.rows), matrix); }

/* Adds rows `top` to before `end` of column j. Most large matrices are plain and real, and can do
 * without complex arithmetic, which is ten times as slow. */
static void add_terms(struct component *sum, struct projection row, bool row_is_real,
                      const struct gpublas_view *matrix, int64_t top, int64_t end, int64_t j)
{
    const bool is_f64 = matrix->type == GPUBLAS_F64;
    if (!row_is_real || matrix->structure || matrix->row_growth ||
        (!is_f64 && matrix->type != GPUBLAS_F32)) {
        for (int64_t i = top; i < end; i++)
            if (view_has(matrix, i, j))
                component_add(sum, row.at[i].value * view_get(matrix, i, j));
        return;
    }
    long double value = 0, squares = 0;
    for (int64_t i = top, at = element_index(matrix, top, j); i < end;
         i++, at += matrix->row_stride) {
        const long double term =
            creall(row.at[i].value) *
            (is_f64 ? ((const double *)matrix->buffer)[at] : ((const float *)matrix->buffer)[at]);
        value += term;
        squares += term * term;
    }
    sum->value += value;
    sum->squares += squares;
}

struct projection times(struct projection row, struct gpublas_view matrix)
{
    const struct projection product = zeros(matrix.columns);
    bool row_is_real = true;
    for (int64_t i = 0; i < matrix.rows; i++)
        row_is_real &= cimagl(row.at[i].value) == 0;
#pragma omp parallel for schedule(dynamic) if (matrix.rows * matrix.columns > WORTH_THREADS)
    for (int64_t left = 0; left < matrix.columns; left += TILE_COLUMNS)
        for (int64_t top = 0; top < matrix.rows; top += TILE_ROWS)
            for (int64_t j = left; j < smaller(left + TILE_COLUMNS, matrix.columns); j++)
                add_terms(&product.at[j], row, row_is_real, &matrix, top,
                          smaller(top + TILE_ROWS, matrix.rows), j);
    free(row.at);
    return product;
}

struct projection plus(struct projection left, struct projection right)
{
    for (int64_t i = 0; i < left.length; i++) {
        left.at[i].value += right.at[i].value;
        left.at[i].squares += right.at[i].squares;
    }
    free(right.at);
    return left;
}

struct projection resized(struct projection row, int64_t length)
{
    const struct projection copy = zeros(length);
    for (int64_t i = 0; i < smaller(length, row.length); i++)
        copy.at[i] = row.at[i];
    free(row.at);
    return copy;
}
