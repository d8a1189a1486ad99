/* Exchanges rows of the m x n matrix c, by the k pivots in a, for each of a batch. A block takes
 * `span` columns.
 *
 * Making the exchanges in turn would wait for memory k times. So the block takes a round of pivots
 * at once: each thread traces where its two rows' final contents come from, and all
 * move together. */
#include "storage.h"

struct move {
    int from, to; /* equal if there is nothing to move */
};

FUNCTION int partner_of(GLOBAL const stored *a, struct shape shape, int row)
{
    const long pivot = ((GLOBAL const long *)a)[strided_index(shape.a, row, 0)];
    return pivot > shape.origin && pivot <= shape.origin + shape.m ? (int)(pivot - shape.origin - 1)
                                                                   : row;
}

FUNCTION int exchanged(int row, int one, int other)
{
    return row == one ? other : row == other ? one : row;
}

/* The round's pivots belong to `count` rows from `top`. A thread fills its own row, and its partner
 * if no other thread does. */
FUNCTION void trace(struct move moves[2], SHARED const int *partners, int top, int count,
                    bool is_backward)
{
    const int mine = min(THREAD_INDEX, count - 1), partner = partners[mine];
    bool is_taken = partner >= top && partner < top + count;
    moves[0].from = moves[0].to = top + mine;
    moves[1].from = moves[1].to = partner;
    for (int turn = 0; turn < count; turn++) {
        const int i = is_backward ? turn : count - 1 - turn, other = partners[i];
        moves[0].from = exchanged(moves[0].from, top + i, other);
        moves[1].from = exchanged(moves[1].from, top + i, other);
        is_taken |= other == partner && i < mine;
    }
    if (THREAD_INDEX >= count)
        moves[0].from = moves[0].to;
    if (THREAD_INDEX >= count || is_taken)
        moves[1].from = moves[1].to;
}

FUNCTION void move_burst(GLOBAL stored *c, struct matrix_layout layout, const struct move moves[2],
                         long left, long end)
{
    stored held[2][BURST];
#pragma unroll
    for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < BURST; j++)
            held[i][j] = moves[i].from != moves[i].to && left + j < end
                             ? c[strided_index(layout, moves[i].from, left + j)]
                             : zero();
    GLOBAL_BARRIER();
#pragma unroll
    for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < BURST; j++)
            if (moves[i].from != moves[i].to && left + j < end)
                c[strided_index(layout, moves[i].to, left + j)] = held[i][j];
}

KERNEL(BLOCK_THREADS) permute(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY int partners[BLOCK_THREADS];
    const bool is_backward = shape.variant == VARIANT_BACKWARD;
    const int member = BLOCK_INDEX / (int)shape.tiles;
    shape.a.offset += member * shape.a.batch_stride;
    shape.c.offset += member * shape.c.batch_stride;
    const long start = BLOCK_INDEX % (int)shape.tiles * shape.span,
               end = smaller(start + shape.span, shape.n);
    const int rounds = ((int)shape.k + BLOCK_THREADS - 1) / BLOCK_THREADS;
    for (int round = 0; round < rounds; round++) {
        const int top = (is_backward ? rounds - 1 - round : round) * BLOCK_THREADS;
        const int count = min((int)shape.k - top, (int)BLOCK_THREADS);
        partners[THREAD_INDEX] = partner_of(a, shape, top + min(THREAD_INDEX, count - 1));
        GLOBAL_BARRIER();
        struct move moves[2];
        trace(moves, partners, top, count, is_backward);
        for (long left = start; left < end; left += BURST)
            move_burst(c, shape.c, moves, left, end);
    }
}
