/* c = alpha * a, for matrices of m x n. Reads and writes both run along the lines of their
 * matrices, so where those differ a block passes one tile through shared memory. */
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

/* A thread's elements of a tile are evenly spaced, and the first `count` of them exist. */
struct run {
    long start, step;
    int place, place_step, count;
};

#define LINES_IN_TURN (BLOCK_THREADS / SIDE)

FUNCTION struct run run_in(struct matrix_layout layout, struct shape shape, long top, long left)
{
    const bool by_rows = has(layout, LAYOUT_ROW_MAJOR);
    const struct place at = place_in_tile(by_rows, 0);
    const long rows = shape.m - top - at.down, columns = shape.n - left - at.across;
    const int lines = rows > 0 && columns > 0 ? (int)smaller(by_rows ? rows : columns, SIDE) : 0;
    const struct run run = {strided_index(layout, top + at.down, left + at.across),
                            LINES_IN_TURN * (by_rows ? layout.row_stride : layout.column_stride),
                            at.across * PITCH + at.down, LINES_IN_TURN * (by_rows ? 1 : PITCH),
                            (lines + LINES_IN_TURN - 1) / LINES_IN_TURN};
    return run;
}

/* For an alpha that is not 0, and matrices with no structure. */
KERNEL(BLOCK_THREADS) pack_across_lines(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY stored tile[SIDE * PITCH];
    const long top = (long)(BLOCK_INDEX % (int)shape.tiles) * SIDE;
    const long left = (long)(BLOCK_INDEX / (int)shape.tiles) * SIDE;
    const struct run from = run_in(shape.a, shape, top, left),
                     to = run_in(shape.c, shape, top, left);
    stored x[TURNS];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        x[turn] = turn < from.count ? a[from.start + turn * from.step] : narrow(zero());
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        tile[from.place + turn * from.place_step] = x[turn];
    BLOCK_BARRIER();
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (turn < to.count)
            c[to.start + turn * to.step] = narrow(scale(
                element_of(alpha_parts), value_of(shape.a, tile[to.place + turn * to.place_step])));
}

/* The same, where both lie by columns. A thread has a burst of one row's elements, which its
 * block's lanes take in turn. */
KERNEL(BLOCK_THREADS) pack_along_lines(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    const int lanes = (int)shape.lanes, rows = BLOCK_THREADS / lanes, tiles = (int)shape.tiles;
    const long i = (long)(BLOCK_INDEX % tiles) * rows + THREAD_INDEX % rows;
    const long j = (long)(BLOCK_INDEX / tiles) * lanes * BURST + THREAD_INDEX / rows;
    const int columns = i < shape.m ? (int)smaller(shape.n - j, BURST * lanes) : 0;
    const long a_step = lanes * shape.a.column_stride, c_step = lanes * shape.c.column_stride;
    a += strided_index(shape.a, i, j);
    c += strided_index(shape.c, i, j);
    stored x[BURST];
#pragma unroll
    for (int turn = 0; turn < BURST; turn++)
        x[turn] = turn * lanes < columns ? a[turn * a_step] : narrow(zero());
#pragma unroll
    for (int turn = 0; turn < BURST; turn++)
        if (turn * lanes < columns)
            c[turn * c_step] = narrow(scale(element_of(alpha_parts), value_of(shape.a, x[turn])));
}

KERNEL(BLOCK_THREADS) pack_structured(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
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
    AWAIT_EARLIER_KERNELS();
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
