/* c = alpha * a * c, for a column c and a triangle a of few elements, in any storage and band. One
 * block does it all, from a copy of c in shared memory, so it works in place. The host takes a unit
 * diagonal out of the band. */
#include "row_sums.h"

FUNCTION element lane_sum(GLOBAL const stored *a, SHARED const element *x, struct shape shape,
                          int row, int lane)
{
    const int lanes = (int)shape.lanes,
              end = row < shape.m ? (int)smaller(row + shape.a.highest + 1, shape.m) : 0;
    element sum = zero();
#pragma unroll 1
    for (int first = (int)larger(row + shape.a.lowest, 0) + lane; first < end;
         first += BURST * lanes) {
        stored burst[BURST];
#pragma unroll
        for (int i = 0; i < BURST; i++)
            burst[i] = a[index_in(shape.a, row, min(first + i * lanes, end - 1))];
#pragma unroll
        for (int i = 0; i < BURST; i++)
            if (first + i * lanes < end)
                sum = multiply_add(value_of(shape.a, burst[i]), x[first + i * lanes], sum);
    }
    return sum;
}

KERNEL(BLOCK_THREADS) short_trmv(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element x[SHORT_TRMV_ORDER], sums[BLOCK_THREADS];
    const int m = (int)shape.m, lanes = (int)shape.lanes;
    const struct seat me = take_seat(shape, has(shape.a, LAYOUT_ROW_MAJOR));
    for (int i = THREAD_INDEX; i < m; i += BLOCK_THREADS)
        x[i] = c[strided_index(shape.c, i, 0)];
    GLOBAL_BARRIER();
    /* Rows have several lanes only if one turn takes them all. */
#pragma unroll 1
    for (int top = 0; top < m; top += BLOCK_THREADS) {
        const int row = top + (int)me.row;
        const element sum = add_lanes(sums, me, lanes, lane_sum(a, x, shape, row, me.lane));
        if (me.lane == 0 && row < m)
            c[strided_index(shape.c, row, 0)] =
                scale(element_of(alpha_parts),
                      has(shape.a, LAYOUT_UNIT_DIAGONAL) ? add(sum, x[row]) : sum);
    }
}
