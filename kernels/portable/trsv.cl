/* Solves with a lower triangle a of order m, in any storage, in place in the one column of c.
 *
 * A block takes a stripe of rows, and several of its threads share each row's sum. In step s the
 * blocks from s on take in stripe s - 1 of the solution, and block s solves for its own. No read of
 * a is waited for: the next tile is already in registers, and the diagonal's in shared memory. */
#include "divisor.h"
#include "steps.h"
#include "storage.h"

#define STRIPE STRIPE_ROWS_FOR((int)sizeof(element))
#define LANES (BLOCK_THREADS / STRIPE)
#define SHARE (STRIPE / LANES)
#define OCTET 8

/* In a tile. */
struct seat {
    int row, lane;
};

/* Neighbouring threads read neighbouring addresses. */
FUNCTION struct seat take_seat(struct shape shape)
{
    const bool by_rows = has(shape.a, LAYOUT_ROW_MAJOR);
    struct seat me;
    me.row = by_rows ? THREAD_INDEX / LANES : THREAD_INDEX % STRIPE;
    me.lane = by_rows ? THREAD_INDEX % LANES : THREAD_INDEX / STRIPE;
    return me;
}

FUNCTION int top_row(void) { return BLOCK_INDEX * STRIPE; }

/* Row i meets column j only if i - j is at most this. */
FUNCTION int reach_of(struct shape shape) { return (int)smaller(-shape.a.lowest, shape.m); }

FUNCTION bool is_off_diagonal(struct shape shape, int i, int j)
{
    return j < i && i < (int)shape.m && i - j <= reach_of(shape);
}

/* ---- Tiles, of the block's rows and the columns from `left` on */

FUNCTION void fetch(element share[SHARE], GLOBAL const stored *a, struct shape shape,
                    struct seat me, int left)
{
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++) {
        const int i = top_row() + me.row, j = left + me.lane + turn * LANES;
        share[turn] = is_off_diagonal(shape, i, j) ? a[index_in(shape.a, i, j)] : zero();
    }
}

FUNCTION element times_solution(const element share[SHARE], GLOBAL const stored *c,
                                struct shape shape, struct seat me, int left)
{
    element sum = zero();
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++) {
        const int j = left + me.lane + turn * LANES;
        const element solved = c[strided_index(shape.c, j, 0)];
        if (is_off_diagonal(shape, top_row() + me.row, j))
            sum = multiply_add(value_of(shape.a, share[turn]), solved, sum);
    }
    return sum;
}

/* ---- The diagonal's tile, where the first STRIPE threads have a row each */

struct diagonal {
    element triangle[STRIPE * (STRIPE + 1) / 2]; /* packed by rows */
    struct divisor divisors[STRIPE];
    element sums[LANES][STRIPE];
    element unsolved[STRIPE];
};

FUNCTION int packed(int i, int j) { return i * (i + 1) / 2 + j; }

FUNCTION bool has_own_row(struct shape shape)
{
    return THREAD_INDEX < STRIPE && top_row() + THREAD_INDEX < shape.m;
}

FUNCTION void load_diagonal(SHARED struct diagonal *tile, GLOBAL const stored *a,
                            struct shape shape, struct seat me)
{
    const int i = top_row() + THREAD_INDEX;
    const element pivot = has_own_row(shape) && !has(shape.a, LAYOUT_UNIT_DIAGONAL)
                              ? value_of(shape.a, a[index_in(shape.a, i, i)])
                              : one();
    element share[SHARE];
    fetch(share, a, shape, me, top_row());
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++)
        if (me.lane + turn * LANES <= me.row)
            tile->triangle[packed(me.row, me.lane + turn * LANES)] = value_of(shape.a, share[turn]);
    if (THREAD_INDEX < STRIPE)
        tile->divisors[THREAD_INDEX] = divisor_of(pivot);
}

/* Every thread solves for all eight rows from `left` on, and so waits for no other. Returns what
 * that makes of its own row's x. */
FUNCTION element solve_octet(element x, SHARED const struct diagonal *tile, int left, int reach)
{
    element octet[OCTET];
#pragma unroll
    for (int k = 0; k < OCTET; k++)
        octet[k] = tile->unsolved[left + k];
#pragma unroll
    for (int k = 0; k < OCTET; k++) {
        const int j = left + k, distance = THREAD_INDEX - j;
        const element solved = quotient(octet[k], tile->divisors[j]);
#pragma unroll
        for (int i = k + 1; i < OCTET; i++)
            if (i - k <= reach)
                octet[i] =
                    multiply_add(tile->triangle[packed(left + i, j)], negate(solved), octet[i]);
        const element updated =
            multiply_add(tile->triangle[packed(THREAD_INDEX, j)], negate(solved), x);
        x = distance == 0 ? solved : distance > 0 && distance <= reach ? updated : x;
    }
    return x;
}

/* For so many rows, which is 0 in the blocks whose turn it is not. */
FUNCTION element substitute(element x, SHARED struct diagonal *tile, int rows, int reach)
{
#pragma unroll 1
    for (int left = 0; left < rows; left += OCTET) {
        if (THREAD_INDEX / OCTET == left / OCTET)
            tile->unsolved[THREAD_INDEX] = x;
        BLOCK_BARRIER();
        if (THREAD_INDEX < STRIPE && THREAD_INDEX >= left)
            x = solve_octet(x, tile, left, reach);
    }
    return x;
}

KERNEL_AMONG(BLOCK_THREADS, 2) trsv(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct diagonal tile;
    const int first = (int)shape.first_step, end = (int)shape.end_step;
    const struct seat me = take_seat(shape);
    const long own = strided_index(shape.c, top_row() + THREAD_INDEX, 0);
    const bool is_unsolved = BLOCK_INDEX >= first && has_own_row(shape);

    element x = is_unsolved ? c[own] : zero(), share[SHARE];
    if (first == 0)
        x = scale(element_of(alpha_parts), x);
    else
        fetch(share, a, shape, me, (first - 1) * STRIPE);
    if (first <= BLOCK_INDEX && BLOCK_INDEX < end)
        load_diagonal(&tile, a, shape, me);
    for (int step = first; step < end; step++) {
        const bool is_mine = BLOCK_INDEX == step, takes_in = step > 0 && BLOCK_INDEX >= step;
        if (takes_in)
            tile.sums[me.lane][me.row] = times_solution(share, c, shape, me, (step - 1) * STRIPE);
        if (BLOCK_INDEX > step && step + 1 < end)
            fetch(share, a, shape, me, step * STRIPE);
        BLOCK_BARRIER();
        if (takes_in && THREAD_INDEX < STRIPE)
            for (int lane = 0; lane < LANES; lane++)
                x = add(x, negate(tile.sums[lane][THREAD_INDEX]));
        x = substitute(x, &tile, is_mine ? min((int)shape.m - top_row(), STRIPE) : 0,
                       reach_of(shape));
        if (is_unsolved && (is_mine || (BLOCK_INDEX >= end && step == end - 1)))
            c[own] = x;
        STEP_BARRIER(shape);
    }
}
