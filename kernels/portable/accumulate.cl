/* c = the product of the reflectors that k sweeps of a chase left in a. A block takes one member,
 * and each of its threads takes a column of the identity through all of them.
 *
 * The sweeps' first reflectors act first, from the last sweep back, and then their second ones. So
 * each acts one row higher than the one before, and a thread keeps those rows in registers. */
#include "storage.h"

/* Sums that do not wait for each other. */
#define CHAINS 4

/* rows[i] is the row that the next reflector's element i meets. Its first is still in memory. */
struct window {
    element rows[BAND_WIDTH];
};

/* Applies h, whose first element is tau, and moves up a row. Returns the row that leaves.
 *
 * Beside a window of the widest elements, registers have no room for h. The compiler cannot know
 * that `nothing` is 0, and so reads h again. */
FUNCTION element reflect_and_slide(struct window *window, SHARED const element *h, element top,
                                   int nothing)
{
    element sums[CHAINS];
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        sums[i] = i == 0 ? top : zero();
#pragma unroll
    for (int i = 1; i < BAND_WIDTH; i++)
        sums[i % CHAINS] =
            multiply_add(conjugate_if(true, h[i]), window->rows[i], sums[i % CHAINS]);
    const element sum = add(add(sums[0], sums[1]), add(sums[2], sums[3]));
    const element share = multiply_add(negate(h[0]), sum, zero());

    h += sizeof(element) > 8 ? nothing : 0;
    const element bottom = multiply_add(h[BAND_WIDTH - 1], share, window->rows[BAND_WIDTH - 1]);
#pragma unroll
    for (int i = BAND_WIDTH - 2; i > 0; i--)
        window->rows[i + 1] = multiply_add(h[i], share, window->rows[i]);
    window->rows[1] = add(top, share);
    return bottom;
}

/* The reflectors of BAND_WIDTH sweeps from `first`, that start `depth` rows below their own. */
FUNCTION void load_reflectors(SHARED element *reflectors, GLOBAL const stored *a,
                              struct shape shape, int first, int depth)
{
    for (int at = THREAD_INDEX; at < BAND_WIDTH * BAND_WIDTH; at += BLOCK_THREADS) {
        const int sweep = first + at / BAND_WIDTH;
        reflectors[at] = a[BLOCK_INDEX * shape.a.batch_stride +
                           strided_index(shape.a, sweep + depth + at % BAND_WIDTH, sweep)];
    }
}

/* Takes a column through those, whose first sweep's starts at `rows`. */
FUNCTION void reflect_column(GLOBAL stored *rows, long stride, SHARED const element *reflectors,
                             int nothing)
{
    struct window window;
    GLOBAL stored *top = rows + (BAND_WIDTH - 1) * stride, *row = top;
#pragma unroll
    for (int i = 1; i < BAND_WIDTH; i++)
        window.rows[i] = *(row += stride);
    element next = *top;
    for (int sweep = BAND_WIDTH - 1; sweep >= 0; sweep--, row -= stride) {
        const element first = next;
        top -= sweep > 0 ? stride : 0;
        next = *top;
        *row = reflect_and_slide(&window, reflectors + sweep * BAND_WIDTH, first, nothing);
    }
#pragma unroll
    for (int i = 1; i < BAND_WIDTH; i++, top += stride)
        *top = window.rows[i];
}

KERNEL(BLOCK_THREADS) accumulate(KERNEL_PARAMETERS)
{
    SHARED_ARRAY element reflectors[BAND_WIDTH * BAND_WIDTH];
    const int sweeps = (int)shape.k, runs = sweeps / BAND_WIDTH;
    const long stride = shape.c.row_stride;
    const bool has_column = THREAD_INDEX < 2 * sweeps;
    GLOBAL stored *column = c + BLOCK_INDEX * shape.c.batch_stride +
                            strided_index(shape.c, 0, has_column ? THREAD_INDEX : 0);
    for (int i = 0; i < 2 * sweeps && has_column; i++)
        column[i * stride] = i == THREAD_INDEX ? one() : zero();

    int turn = 0;
    do {
        const int depth = turn / runs * BAND_WIDTH, first = (runs - 1 - turn % runs) * BAND_WIDTH;
        load_reflectors(reflectors, a, shape, first, depth);
        BLOCK_BARRIER();
        if (has_column)
            reflect_column(column + (first + depth) * stride, stride, reflectors,
                           (int)shape.first_step);
        BLOCK_BARRIER();
    } while (++turn < runs * runs);
}
