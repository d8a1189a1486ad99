/* c += alpha * a * b, for a column a, a row b, and a matrix c of m x n in any storage. A thread
 * updates a burst of one row's elements, which its block's lanes take in turn. */
#include "storage.h"

FUNCTION element column_at(GLOBAL const stored *a, struct shape shape, long i)
{
    return value_of(shape.a, a[strided_index(shape.a, i, 0)]);
}

FUNCTION element row_at(GLOBAL const stored *b, struct shape shape, long j)
{
    return value_of(shape.b, b[strided_index(shape.b, 0, j)]);
}

/* Its reads are made together, so that their latencies overlap. */
#define CAREFUL_BURST (BURST / (IS_COMPLEX ? 4 : 2))

FUNCTION void update_with_care(GLOBAL const stored *a, GLOBAL const stored *b, GLOBAL stored *c,
                               struct shape shape, element alpha, long i, long first)
{
    const bool is_hermitian = has(shape.c, LAYOUT_REAL_DIAGONAL),
               has_mirror = shape.variant == VARIANT_PLUS_MIRROR;
    element old[CAREFUL_BURST], factors[CAREFUL_BURST], mirror_factors[CAREFUL_BURST];
#pragma unroll
    for (int turn = 0; turn < CAREFUL_BURST; turn++) {
        const long j = first + turn * shape.lanes;
        const bool is_output = j < shape.n && is_stored(shape.c, i, j);
        old[turn] = is_output ? c[index_in(shape.c, i, j)] : zero();
        factors[turn] = is_output ? row_at(b, shape, j) : zero();
        mirror_factors[turn] = is_output && has_mirror ? column_at(a, shape, j) : zero();
    }
    const element scaled = scale(alpha, column_at(a, shape, i)),
                  image = has_mirror ? conjugate_if(is_hermitian, row_at(b, shape, i)) : zero();
#pragma unroll
    for (int turn = 0; turn < CAREFUL_BURST; turn++) {
        const long j = first + turn * shape.lanes;
        element sum = multiply_add(scaled, factors[turn], old[turn]);
        if (has_mirror)
            sum = multiply_add(conjugate_if(is_hermitian, scale(alpha, mirror_factors[turn])),
                               image, sum);
        if (j < shape.n && is_stored(shape.c, i, j))
            c[index_in(shape.c, i, j)] = fitted_to(shape.c, i, j, sum);
    }
}

/* For one term, on elements that are evenly spaced, all stored, and off the main diagonal. */
FUNCTION void update_burst(GLOBAL const stored *a, GLOBAL const stored *b, GLOBAL stored *c,
                           struct shape shape, element alpha, long i, long first)
{
    const long step = shape.lanes * shape.c.column_stride;
    c += strided_index(shape.c, i, first);
    element old[BURST], factors[BURST];
#pragma unroll
    for (int turn = 0; turn < BURST; turn++) {
        old[turn] = c[turn * step];
        factors[turn] = row_at(b, shape, first + turn * shape.lanes);
    }
    const element scaled = scale(alpha, column_at(a, shape, i));
#pragma unroll
    for (int turn = 0; turn < BURST; turn++)
        c[turn * step] = multiply_add(scaled, factors[turn], old[turn]);
}

KERNEL_AMONG(BLOCK_THREADS, 4) rank(KERNEL_PARAMETERS)
{
    const int lanes = (int)shape.lanes, rows = BLOCK_THREADS / lanes, tiles = (int)shape.tiles;
    const long i = (long)(BLOCK_INDEX % tiles) * rows + THREAD_INDEX % rows;
    const long first = (long)(BLOCK_INDEX / tiles) * lanes * BURST + THREAD_INDEX / rows;
    const long last = first + (BURST - 1) * lanes;
    if (i >= shape.m || last - i < shape.c.lowest || first - i > shape.c.highest)
        return;
    if (shape.variant == VARIANT_PLAIN && shape.c.column_growth == 0 && last < shape.n &&
        first - i > shape.c.lowest && last - i < shape.c.highest) {
        update_burst(a, b, c, shape, element_of(alpha_parts), i, first);
        return;
    }
#pragma unroll 1
    for (long j = first; j <= last && j < shape.n; j += CAREFUL_BURST * lanes)
        update_with_care(a, b, c, shape, element_of(alpha_parts), i, j);
}
