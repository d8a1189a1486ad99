/* c = alpha * a, for matrices of m x n. A block passes one tile through shared memory, so that both
 * its reads and its writes run along the lines of their matrices. */
#include "storage.h"

/* A tuned build may choose the tile. */
#if TILE_M
#define SIDE TILE_M
#else
#define SIDE PACK_TILE
#endif

#define TURNS (SIDE * SIDE / BLOCK_THREADS)
/* Padding keeps a transposing access off a single bank. */
#define PITCH (SIDE + 1)

struct place {
    int down, across;
};

FUNCTION struct place place_in_tile(bool is_row_major, int turn)
{
    const int along = THREAD_INDEX % SIDE, line = (THREAD_INDEX + turn * BLOCK_THREADS) / SIDE;
    struct place at;
    at.down = is_row_major ? line : along;
    at.across = is_row_major ? along : line;
    return at;
}

FUNCTION bool is_output(struct shape shape, long i, long j)
{
    return i < shape.m && j < shape.n && is_stored(shape.c, i, j);
}

/* A matrix that does not store all of its elements is mirrored. */
FUNCTION long source_index(struct matrix_layout layout, long i, long j)
{
    return is_stored(layout, i, j)
               ? strided_index(layout, i, j)
               : strided_index(layout, j - layout.diagonal, i + layout.diagonal);
}

FUNCTION element source_value(struct matrix_layout layout, long i, long j, stored x)
{
    const bool is_conjugate_image = has(layout, LAYOUT_REAL_DIAGONAL) && !is_stored(layout, i, j);
    return fitted_to(layout, i, j, conjugate_if(is_conjugate_image, value_of(layout, x)));
}

KERNEL(BLOCK_THREADS) pack(KERNEL_PARAMETERS)
{
    SHARED_ARRAY stored tile[SIDE * PITCH];
    const long top = (long)(BLOCK_INDEX % (int)shape.tiles) * SIDE;
    const long left = (long)(BLOCK_INDEX / (int)shape.tiles) * SIDE;
    const element alpha = element_of(alpha_parts);

    const bool reads_rows = has(shape.a, LAYOUT_ROW_MAJOR) == is_stored(shape.a, top, left);
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const struct place at = place_in_tile(reads_rows, turn);
        const long i = top + at.down, j = left + at.across;
        tile[at.across * PITCH + at.down] = is_output(shape, i, j) && !is_zero(alpha)
                                                ? a[source_index(shape.a, i, j)]
                                                : narrow(zero());
    }
    BLOCK_BARRIER();
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const struct place at = place_in_tile(has(shape.c, LAYOUT_ROW_MAJOR), turn);
        const long i = top + at.down, j = left + at.across;
        if (is_output(shape, i, j))
            c[strided_index(shape.c, i, j)] = narrow(
                scale(alpha, source_value(shape.a, i, j, tile[at.across * PITCH + at.down])));
    }
}

/* c = alpha * a, with zeros where a stores nothing, and with its columns scaled by b if k is
 * not 0. */
KERNEL(BLOCK_THREADS) pack_filled(KERNEL_PARAMETERS)
{
    for (int turn = 0; turn < TURNS; turn++) {
        const struct place at = place_in_tile(has(shape.c, LAYOUT_ROW_MAJOR), turn);
        const long i = (long)(BLOCK_INDEX % (int)shape.tiles) * SIDE + at.down;
        const long j = (long)(BLOCK_INDEX / (int)shape.tiles) * SIDE + at.across;
        if (!is_output(shape, i, j))
            continue;
        element x = zero();
        if (is_stored(shape.a, i, j) && !is_zero(element_of(alpha_parts))) {
            x = has(shape.a, LAYOUT_UNIT_DIAGONAL) && j - i == shape.a.diagonal
                    ? one()
                    : fitted_to(shape.a, i, j, value_of(shape.a, a[strided_index(shape.a, i, j)]));
            x = shape.k ? scale(value_of(shape.b, b[strided_index(shape.b, 0, j)]), x) : x;
            x = scale(element_of(alpha_parts), x);
        }
        c[strided_index(shape.c, i, j)] = narrow(x);
    }
}
