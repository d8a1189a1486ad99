/* c = tiles of k sweeps each, of the reflectors that `span` sweeps of a chase left in a. A thread
 * takes one column of the identity through all of a tile's reflectors.
 *
 * The sweeps' first reflectors act first, from the last sweep back, and then their second ones. So
 * each acts one row higher than the one before, and a thread keeps those rows in registers. */
#include "chase_sizes.h"
#include "storage.h"

/* Sums that do not wait for each other. */
#define CHAINS 4
/* Rows that are fetched while the ones before are in use, since a fetch outlasts a reflector. */
#define AHEAD (IS_COMPLEX ? 64 / REAL_BITS : 4)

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

/* Where a tile starts in a, less the layout's offset. */
FUNCTION long tile_offset(struct shape shape, int index)
{
    const int blocks = (int)shape.span / (int)shape.k;
    int course = (int)shape.origin;
    for (int count; index >= (count = (blocks - max(course, -course) + 1) / 2); course++)
        index -= count;
    return shape.k * ((max(course, -course) + 2 * index) * shape.a.row_stride +
                      (max(-course, 0) + index) * shape.a.column_stride);
}

/* The reflectors of BAND_WIDTH sweeps from `first`, that start `depth` rows below their own. */
FUNCTION void load_reflectors(SHARED element *reflectors, GLOBAL const stored *a,
                              struct shape shape, int first, int depth)
{
#pragma unroll
    for (int turn = 0; turn < BAND_WIDTH * BAND_WIDTH / CHASE_THREADS; turn++) {
        const int at = turn * CHASE_THREADS + THREAD_INDEX, sweep = first + at / BAND_WIDTH;
        reflectors[at] = a[strided_index(shape.a, sweep + depth + at % BAND_WIDTH, sweep)];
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
    element next[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
        next[i] = top[-i * stride];
#pragma unroll 1
    for (int sweep = BAND_WIDTH - 1; sweep >= 0; sweep -= AHEAD) {
        element firsts[AHEAD];
        top -= sweep >= AHEAD ? AHEAD * stride : 0;
#pragma unroll
        for (int i = 0; i < AHEAD; i++) {
            firsts[i] = next[i];
            next[i] = top[-i * stride];
        }
#pragma unroll
        for (int i = 0; i < AHEAD; i++, row -= stride)
            *row = reflect_and_slide(&window, reflectors + (sweep - i) * BAND_WIDTH, firsts[i],
                                     nothing);
    }
#pragma unroll
    for (int i = 1; i < BAND_WIDTH; i++, rows += stride)
        *rows = window.rows[i];
}

KERNEL(CHASE_THREADS) accumulate(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element reflectors[BAND_WIDTH * BAND_WIDTH];
    const int sweeps = (int)shape.k, runs = sweeps / BAND_WIDTH;
    const long stride = shape.c.row_stride;
    const int tile = BLOCK_INDEX / (int)shape.tiles;
    const int j = BLOCK_INDEX % (int)shape.tiles * CHASE_THREADS + THREAD_INDEX;
    const bool has_column = j < 2 * sweeps;
    GLOBAL stored *column = c + strided_index(shape.c, tile * shape.n, has_column ? j : 0);
    for (int i = 0; i < 2 * sweeps && has_column; i++)
        column[i * stride] = i == j ? one() : zero();

    a += tile_offset(shape, tile);
    int turn = 0;
    do {
        const int depth = turn / runs * BAND_WIDTH, first = (runs - 1 - turn % runs) * BAND_WIDTH;
        load_reflectors(reflectors, a, shape, first, depth);
        BLOCK_BARRIER();
        /* Other columns are still 0 in these rows. */
        if (j >= first && j < sweeps + depth + BAND_WIDTH)
            reflect_column(column + (first + depth) * stride, stride, reflectors,
                           (int)shape.first_step);
        BLOCK_BARRIER();
    } while (++turn < runs * runs);
}
