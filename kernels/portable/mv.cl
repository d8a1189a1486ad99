/* c = alpha * a * b + beta * c, for a matrix a of m x k in any storage. Several lanes of a block
 * share each row. Several blocks may too: they leave their sums in scratch, as a matrix of
 * m x splits, which mv_finish adds up. */
#include "row_sums.h"

/* One thread's sum, and the column that it takes next. */
struct walk {
    element sum;
    long k;
};

#define CAREFUL_BURST 4

/* Over any columns, until it has reached `goal`. Those from `end` on take no part. */
FUNCTION struct walk walk_with_care(struct walk at, long goal, long end, long row,
                                    GLOBAL const stored *a, GLOBAL const stored *b,
                                    struct shape shape)
{
    for (; at.k < goal; at.k += CAREFUL_BURST * shape.lanes) {
        stored left[CAREFUL_BURST], right[CAREFUL_BURST];
#pragma unroll
        for (int i = 0; i < CAREFUL_BURST; i++) {
            const long k = at.k + i * shape.lanes;
            const bool takes_part = k < end && is_stored(shape.a, row, k);
            left[i] = takes_part ? a[index_in(shape.a, row, k)] : narrow(zero());
            right[i] = takes_part ? b[strided_index(shape.b, k, 0)] : narrow(zero());
        }
#pragma unroll
        for (int i = 0; i < CAREFUL_BURST; i++)
            at.sum = multiply_add(
                fitted_to(shape.a, row, at.k + i * shape.lanes, value_of(shape.a, left[i])),
                value_of(shape.b, right[i]), at.sum);
    }
    return at;
}

/* Over columns that are evenly spaced, all stored, and off the main diagonal. It may stop short. */
FUNCTION struct walk walk_in_bursts(struct walk at, long end, long row, GLOBAL const stored *a,
                                    GLOBAL const stored *b, struct shape shape)
{
    const long a_step = shape.lanes * shape.a.column_stride,
               b_step = shape.lanes * shape.b.row_stride;
    a += index_in(shape.a, row, at.k);
    b += strided_index(shape.b, at.k, 0);
    for (; at.k + (BURST - 1) * shape.lanes < end; at.k += BURST * shape.lanes) {
        /* The matrix comes from memory, and the vector mostly from the cache. */
        stored left[BURST];
#pragma unroll
        for (int i = 0; i < BURST; i++, a += a_step)
            left[i] = *a;
#pragma unroll
        for (int i = 0; i < BURST; i++, b += b_step)
            at.sum = multiply_add(value_of(shape.a, left[i]), value_of(shape.b, *b), at.sum);
    }
    return at;
}

/* A block's rows all start at the same column, which keeps their reads together. */
FUNCTION element lane_sum(struct seat me, GLOBAL const stored *a, GLOBAL const stored *b,
                          struct shape shape)
{
    const long bottom = me.top + BLOCK_THREADS / (int)shape.lanes - 1;
    const long begin = larger(me.top + shape.a.lowest, 0) + me.split * shape.span;
    const long end = smaller(smaller(bottom + shape.a.highest + 1, shape.k), begin + shape.span);
    struct walk at = {zero(), begin + me.lane};
    if (shape.a.column_growth == 0) {
        at =
            walk_with_care(at, smaller(bottom + shape.a.lowest + 1, end), end, me.row, a, b, shape);
        at = walk_in_bursts(at, smaller(me.top + shape.a.highest, end), me.row, a, b, shape);
    }
    return walk_with_care(at, end, end, me.row, a, b, shape).sum;
}

KERNEL_AMONG(BLOCK_THREADS, REAL_BITS == 64 ? 3 : 4) mv(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element sums[BLOCK_THREADS];
    const struct seat me = take_seat(shape, has(shape.a, LAYOUT_ROW_MAJOR));
    const element mine = me.row < shape.m ? lane_sum(me, a, b, shape) : zero();
    const element sum = add_lanes(sums, me, (int)shape.lanes, mine);
    if (me.lane != 0 || me.row >= shape.m)
        return;
    if (shape.splits > 1)
        *split_sum(scratch, shape, me.row, me.split) = sum;
    else
        finish_row(c, shape, me.row, alpha_parts, sum, beta_parts);
}

KERNEL(BLOCK_THREADS) mv_finish(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element sums[BLOCK_THREADS];
    add_split_sums(c, scratch, shape, take_seat(shape, false), shape.splits, sums, alpha_parts,
                   beta_parts);
}
