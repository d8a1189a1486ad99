/* c = alpha * a * b + beta * c, where a is mirrored and of order m, and its lower triangle is read
 * once. The host turns any other storage into that, by transposing and by reversing the indices.
 *
 * A block goes down `span` rows of a stripe of columns. Each element adds to its row's sum, and its
 * image to its column's. In scratch, row i of the split sums gets one from each stripe up to its
 * own, and then one from each of that stripe's blocks. symv_finish adds them up. */
#include "row_sums.h"

#define GROUP_THREADS 32
#define GROUPS (BLOCK_THREADS / GROUP_THREADS)
#define WIDTH (GROUPS * BURST)
#define DEPTH (SYMV_ROWS / GROUP_THREADS)
#define LANE (THREAD_INDEX % GROUP_THREADS)
#define GROUP (THREAD_INDEX / GROUP_THREADS)

/* A group's columns, as one of its threads has them. */
struct columns {
    int first;
    SHARED const element *factors;
    element sums[BURST];
};

FUNCTION element factor_at(GLOBAL const stored *b, struct shape shape, int i)
{
    return i < shape.m ? value_of(shape.b, b[strided_index(shape.b, i, 0)]) : zero();
}

/* Of SYMV_ROWS rows from `top` on. If they are `plain`, all are there and below the diagonal. */
FUNCTION void multiply_rows(struct columns *mine, SHARED element *row_sums, GLOBAL const stored *a,
                            GLOBAL const stored *b, struct shape shape, int top, bool plain)
{
    const bool is_hermitian = has(shape.a, LAYOUT_REAL_DIAGONAL);
    stored tile[DEPTH][BURST];
#pragma unroll
    for (int k = 0; k < BURST; k++) {
        const int j = mine->first + k;
        const long start = index_in(shape.a, 0, j);
#pragma unroll
        for (int down = 0; down < DEPTH; down++) {
            const int i = top + down * GROUP_THREADS + LANE;
            tile[down][k] =
                plain || (j <= i && i < shape.m) ? a[start + i * shape.a.row_stride] : zero();
        }
    }
#pragma unroll
    for (int down = 0; down < DEPTH; down++) {
        const int i = top + down * GROUP_THREADS + LANE;
        const element factor = factor_at(b, shape, i);
        element sum = zero();
#pragma unroll
        for (int k = 0; k < BURST; k++) {
            const int j = mine->first + k;
            const element x =
                real_if(!plain && is_hermitian && i == j, value_of(shape.a, tile[down][k]));
            if (plain || j <= i)
                sum = multiply_add(x, mine->factors[k], sum);
            if (plain || j < i)
                mine->sums[k] = multiply_add(conjugate_if(is_hermitian, x), factor, mine->sums[k]);
        }
        row_sums[GROUP * SYMV_ROWS + down * GROUP_THREADS + LANE] = sum;
    }
}

FUNCTION element sum_of(SHARED const element *terms, int count, int stride)
{
    element sum = zero();
#pragma unroll 8
    for (int i = 0; i < count; i++)
        sum = add(sum, terms[i * stride]);
    return sum;
}

/* The rows' sums take turns between two halves of `staged`, which saves a barrier. The columns'
 * come last, with padding. */
#define HALF (GROUPS * SYMV_ROWS)
#define PITCH (GROUP_THREADS + 1)

KERNEL_AMONG(BLOCK_THREADS, 2) symv(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element staged[WIDTH * PITCH > 2 * HALF ? WIDTH * PITCH : 2 * HALF];
    SHARED_ARRAY element factors[WIDTH];
    const int m = (int)shape.m, stripe = BLOCK_INDEX % (int)shape.tiles,
              split = BLOCK_INDEX / (int)shape.tiles, left = stripe * WIDTH,
              begin = left + split * (int)shape.span, end = min(begin + (int)shape.span, m);
    struct columns mine;
    mine.first = left + GROUP * BURST;
    mine.factors = factors + GROUP * BURST;
#pragma unroll
    for (int k = 0; k < BURST; k++)
        mine.sums[k] = zero();
    if (THREAD_INDEX < WIDTH)
        factors[THREAD_INDEX] = factor_at(b, shape, left + THREAD_INDEX);
    BLOCK_BARRIER();
#pragma unroll 1
    for (int top = begin, turn = 0; top < end; top += SYMV_ROWS, turn++) {
        SHARED element *row_sums = staged + turn % 2 * HALF;
        if (top >= left + WIDTH && top + SYMV_ROWS <= m)
            multiply_rows(&mine, row_sums, a, b, shape, top, true);
        else
            multiply_rows(&mine, row_sums, a, b, shape, top, false);
        BLOCK_BARRIER();
        if (THREAD_INDEX < min(m - top, SYMV_ROWS))
            *split_sum(scratch, shape, top + THREAD_INDEX, stripe) =
                sum_of(row_sums + THREAD_INDEX, GROUPS, SYMV_ROWS);
    }
    BLOCK_BARRIER();
#pragma unroll
    for (int k = 0; k < BURST; k++)
        staged[(GROUP * BURST + k) * PITCH + LANE] = mine.sums[k];
    BLOCK_BARRIER();
    if (begin < m && THREAD_INDEX < min(m - left, WIDTH))
        *split_sum(scratch, shape, left + THREAD_INDEX, stripe + 1 + split) =
            sum_of(staged + THREAD_INDEX * PITCH, GROUP_THREADS, 1);
}

KERNEL(BLOCK_THREADS) symv_finish(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element sums[BLOCK_THREADS];
    const struct seat me = take_seat(shape, false);
    const int stripe = (int)me.row / WIDTH, span = (int)shape.span,
              blocks = ((int)shape.m - stripe * WIDTH + span - 1) / span;
    add_split_sums(c, scratch, shape, me, stripe + 1 + blocks, sums, alpha_parts, beta_parts);
}

/* For short rows, in any storage and any band. Each has its own lanes, which read it whole, so one
 * launch is enough. */
KERNEL_AMONG(BLOCK_THREADS, 2) short_symv(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element sums[BLOCK_THREADS];
    const struct seat me = take_seat(shape, true);
    const bool is_hermitian = has(shape.a, LAYOUT_REAL_DIAGONAL);
    const long reach = larger(shape.a.highest, -shape.a.lowest), i = me.row,
               end = i < shape.m ? smaller(i + reach + 1, shape.k) : 0;
    element mine = zero();
    for (long first = larger(i - reach, 0) + me.lane; first < end;
         first += SYMV_BURST * shape.lanes) {
        stored left[SYMV_BURST], right[SYMV_BURST];
#pragma unroll
        for (int turn = 0; turn < SYMV_BURST; turn++) {
            const long j = first + turn * shape.lanes;
            const bool is_image = !is_stored(shape.a, i, j);
            left[turn] =
                j < end ? a[index_in(shape.a, is_image ? j : i, is_image ? i : j)] : zero();
            right[turn] = j < end ? b[strided_index(shape.b, j, 0)] : zero();
        }
#pragma unroll
        for (int turn = 0; turn < SYMV_BURST; turn++) {
            const long j = first + turn * shape.lanes;
            const element x = conjugate_if(is_hermitian && !is_stored(shape.a, i, j),
                                           value_of(shape.a, left[turn]));
            mine = multiply_add(fitted_to(shape.a, i, j, x), value_of(shape.b, right[turn]), mine);
        }
    }
    const element sum = add_lanes(sums, me, (int)shape.lanes, mine);
    if (me.lane == 0 && i < shape.m)
        finish_row(c, shape, i, alpha_parts, sum, beta_parts);
}
