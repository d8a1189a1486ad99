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

struct projection times(struct projection row, struct gpublas_view matrix)
{
    const struct projection product = zeros(matrix.columns);
#pragma omp parallel for schedule(dynamic) if (matrix.rows * matrix.columns > WORTH_THREADS)
    for (int64_t left = 0; left < matrix.columns; left += TILE_COLUMNS)
        for (int64_t top = 0; top < matrix.rows; top += TILE_ROWS)
            for (int64_t j = left; j < smaller(left + TILE_COLUMNS, matrix.columns); j++)
                for (int64_t i = top; i < smaller(top + TILE_ROWS, matrix.rows); i++)
                    if (view_has(&matrix, i, j))
                        component_add(&product.at[j], row.at[i].value * view_get(&matrix, i, j));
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
