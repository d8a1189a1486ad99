/* Sums over the rows of a matrix, each shared among several lanes of a block, and among splits
 * whose sums wait in scratch. */
#ifndef GPUBLAS_KERNELS_ROW_SUMS_H
#define GPUBLAS_KERNELS_ROW_SUMS_H

#include "storage.h"

struct seat {
    long top; /* the block's first row */
    long row; /* may be past the last */
    int lane;
    int lane_gap; /* between the thread indices of neighbouring lanes */
    int split;
};

/* Neighbouring threads read neighbouring addresses. */
FUNCTION struct seat take_seat(struct shape shape, bool rows_are_contiguous)
{
    const int lanes = (int)shape.lanes, rows = BLOCK_THREADS / lanes, tiles = (int)shape.tiles;
    struct seat me;
    me.top = (long)(BLOCK_INDEX % tiles) * rows;
    me.row = me.top + (rows_are_contiguous ? THREAD_INDEX / lanes : THREAD_INDEX % rows);
    me.lane = rows_are_contiguous ? THREAD_INDEX % lanes : THREAD_INDEX / rows;
    me.lane_gap = rows_are_contiguous ? 1 : rows;
    me.split = BLOCK_INDEX / tiles;
    return me;
}

/* Lane 0 gets the sum over its row's lanes. */
FUNCTION element add_lanes(SHARED element *sums, struct seat me, int lanes, element mine)
{
    sums[THREAD_INDEX] = mine;
    for (int left = lanes / 2; left > 0; left /= 2) {
        BLOCK_BARRIER();
        if (me.lane < left)
            sums[THREAD_INDEX] = add(sums[THREAD_INDEX], sums[THREAD_INDEX + left * me.lane_gap]);
    }
    return sums[THREAD_INDEX];
}

FUNCTION GLOBAL element *split_sum(GLOBAL char *scratch, struct shape shape, long row, long split)
{
    return (GLOBAL element *)(scratch + shape.scratch_offset) + row + split * shape.m;
}

FUNCTION void finish_row(GLOBAL stored *c, struct shape shape, long row, real_pair alpha,
                         element sum, real_pair beta)
{
    const long index = strided_index(shape.c, row, 0);
    write_output(c, shape.c, index,
                 blend_with_output(c, shape.c, index, element_of(alpha), sum, element_of(beta)));
}

/* Finishes a row from its first `count` split sums. */
FUNCTION void add_split_sums(GLOBAL stored *c, GLOBAL char *scratch, struct shape shape,
                             struct seat me, long count, SHARED element *sums, real_pair alpha,
                             real_pair beta)
{
    element mine = zero();
#pragma unroll 4
    for (long split = me.lane; me.row < shape.m && split < count; split += shape.lanes)
        mine = add(mine, *split_sum(scratch, shape, me.row, split));
    const element sum = add_lanes(sums, me, (int)shape.lanes, mine);
    if (me.lane == 0 && me.row < shape.m)
        finish_row(c, shape, me.row, alpha, sum, beta);
}

#endif
