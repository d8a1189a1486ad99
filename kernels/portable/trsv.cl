/* Solves with a lower triangle a of order m, in any storage, in place in the one column of c.
 *
 * A block takes a stripe of rows, and several of its threads share each row's sum. In step s the
 * blocks from s on take in stripe s - 1 of the solution, and block s solves for its own and sends
 * it: scratch has a slot for each real. No read of a is waited for: the next tile is already in
 * registers, and the diagonal's in shared memory. */
#include "messages.h"
#include "substitution.h"

#define STRIPE STRIPE_ROWS_FOR((int)sizeof(element))
#define LANES (BLOCK_THREADS / STRIPE)
#define SHARE (STRIPE / LANES)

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

FUNCTION void receive_stripe(SHARED element *solution, GLOBAL const struct message *slots, int step)
{
    if (THREAD_INDEX < STRIPE * PARTS)
        ((SHARED real *)solution)[THREAD_INDEX] =
            real_in(receive(slots + step * STRIPE * PARTS + THREAD_INDEX, step));
}

/* ---- Tiles, of the block's rows and the columns from `left` on */

/* Along a row an index is at most quadratic, so two differences give them all. */
FUNCTION void fetch(element share[SHARE], GLOBAL const stored *a, struct shape shape,
                    struct seat me, int left)
{
    const int i = top_row() + me.row, j = left + me.lane;
    const int distance = i < (int)shape.m ? i - j : 0;
    long index = index_in(shape.a, i, j), stride = index_in(shape.a, i, j + LANES) - index;
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++) {
        const bool exists =
            (distance > turn * LANES) & reaches(form_of(shape), distance - turn * LANES);
        share[turn] = exists ? a[index] : zero();
        index += stride;
        stride += shape.a.column_growth * LANES * LANES;
    }
}

FUNCTION element times_solution(const element share[SHARE], SHARED const element *solution,
                                struct shape shape, struct seat me, int left)
{
    element sums[2] = {zero(), zero()};
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++) {
        const int j = me.lane + turn * LANES;
        const element solved =
            top_row() + me.row - left - j <= form_of(shape).reach ? solution[j] : zero();
        sums[turn % 2] = multiply_add(value_of(shape.a, share[turn]), solved, sums[turn % 2]);
    }
    return add(sums[0], sums[1]);
}

/* ---- The diagonal's tile, where the first STRIPE threads have a row each */

#define PITCH (STRIPE + TIER)

struct diagonal {
    element panels[STRIPE / 2 * PITCH];
    element unsolved[STRIPE];
    struct divisor divisors[STRIPE];
};

/* A panel is a tier's columns, from row `top` down. A short one lies under a long one. */
FUNCTION SHARED element *panel_at(SHARED struct diagonal *tile, int top)
{
    return tile->panels +
           (top < STRIPE / 2 ? top * PITCH : (STRIPE - TIER - top) * PITCH + top + TIER);
}

FUNCTION void load_diagonal(SHARED struct diagonal *tile, GLOBAL const stored *a,
                            struct shape shape, struct seat me)
{
    const element pivot = diagonal_element(a, shape, top_row() + THREAD_INDEX % STRIPE);
    element share[SHARE];
    fetch(share, a, shape, me, top_row());
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++) {
        const int j = me.lane + turn * LANES, top = j / TIER * TIER;
        if (me.row >= top)
            panel_at(tile, top)[(j - top) * PITCH + me.row - top] = value_of(shape.a, share[turn]);
    }
    if (THREAD_INDEX < STRIPE)
        tile->divisors[THREAD_INDEX] = divisor_of(pivot);
}

/* Every thread solves for the whole tier, and so waits for no other. Returns what that makes of
 * its own row's x. */
FUNCTION element solve_tier(element x, SHARED struct diagonal *tile, int top, struct form form)
{
    SHARED const element *panel = panel_at(tile, top);
    const int row = THREAD_INDEX - top;
    element tier[TIER], solved = x;
#pragma unroll
    for (int k = 0; k < TIER; k++)
        tier[k] = tile->unsolved[top + k];
    substitute(tier, panel, PITCH, tile->divisors + top, form);
#pragma unroll
    for (int k = 0; k < TIER; k++) {
        if (reaches(form, row - k))
            x = multiply_add(panel[k * PITCH + row], negate(tier[k]), x);
        solved = row == k ? tier[k] : solved;
    }
    return row < TIER ? solved : x;
}

/* For so many rows, which is 0 in the blocks whose turn it is not. */
FUNCTION element solve_rows(element x, SHARED struct diagonal *tile, int rows, struct form form)
{
#pragma unroll 1
    for (int top = 0; top < rows; top += TIER) {
        if (THREAD_INDEX / TIER * TIER == top)
            tile->unsolved[THREAD_INDEX] = x;
        BLOCK_BARRIER();
        if (THREAD_INDEX < STRIPE && THREAD_INDEX >= top)
            x = solve_tier(x, tile, top, form);
    }
    return x;
}

FUNCTION element solve_stripe(element x, SHARED struct diagonal *tile, int rows, struct form form)
{
    const bool is_whole = form.reach >= rows - 1;
    /* To divide by ones is quicker than to test for them. */
    const struct form band = {form.reach, false, false};
    x = solve_rows(x, tile, is_whole ? 0 : rows, band);
    x = solve_rows(x, tile, is_whole && form.is_unit ? rows : 0, whole_form(true));
    return solve_rows(x, tile, is_whole && !form.is_unit ? rows : 0, whole_form(false));
}

KERNEL_AMONG(BLOCK_THREADS, 2) trsv(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct diagonal tile;
    SHARED_ARRAY element solution[STRIPE], sums[LANES][STRIPE];
    GLOBAL struct message *slots = (GLOBAL struct message *)(scratch + shape.scratch_offset);
    const int first = (int)shape.first_step, end = (int)shape.end_step;
    const int rows = min((int)shape.m - top_row(), STRIPE);
    const struct seat me = take_seat(shape);
    const long own = strided_index(shape.c, top_row() + THREAD_INDEX, 0);
    const bool is_unsolved = BLOCK_INDEX >= first && THREAD_INDEX < rows;

    clear_slots(slots, shape.m * PARTS, shape);
    element x = is_unsolved ? c[own] : zero();
    if (first <= BLOCK_INDEX && BLOCK_INDEX < end)
        load_diagonal(&tile, a, shape, me);
    if (first == 0)
        x = scale(element_of(alpha_parts), x);
    for (int step = first; step < end; step++) {
        const bool is_mine = BLOCK_INDEX == step, takes_in = step > 0 && BLOCK_INDEX >= step;
        element share[SHARE];
        if (takes_in) {
            fetch(share, a, shape, me, (step - 1) * STRIPE);
            receive_stripe(solution, slots, step - 1);
        }
        BLOCK_BARRIER();
        if (takes_in)
            sums[me.lane][me.row] = times_solution(share, solution, shape, me, (step - 1) * STRIPE);
        BLOCK_BARRIER();
        if (takes_in && THREAD_INDEX < STRIPE)
            for (int lane = 0; lane < LANES; lane++)
                x = add(x, negate(sums[lane][THREAD_INDEX]));
        x = solve_stripe(x, &tile, is_mine ? rows : 0, form_of(shape));
        if (is_unsolved && is_mine)
            send_element((GLOBAL struct element_message *)slots + step * STRIPE + THREAD_INDEX, x,
                         step);
        if (is_unsolved && (is_mine || (BLOCK_INDEX >= end && step == end - 1)))
            c[own] = x;
        MESSAGE_BARRIER(shape);
    }
}
