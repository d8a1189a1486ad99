/* What uses the factors of a batch of small matrices: substitution with a lower triangle a of order
 * m in the n columns of c, in the order of tri.cl; and the exchanges, copies and searches around
 * it. */
#include "members.h"

/* ---- Substitution */

/* For a few columns. A thread has one element, and a block one column of each of its members. */
KERNEL(BLOCK_THREADS) solve_by_rows(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element solved[BLOCK_THREADS];
    const struct worker me = this_worker(shape);
    const int m = (int)shape.m, i = me.exists && me.lane < m ? me.lane : -1;
    const bool is_unit = has(shape.a, LAYOUT_UNIT_DIAGONAL);
    a += member_index(shape.a, me, i, 0);
    c += member_index(shape.c, me, i, me.tile);
    element x = i >= 0 ? scale(element_of(alpha_parts), *c) : zero();
    for (int left = 0; left < m; left += BURST) {
        element row[BURST];
#pragma unroll
        for (int j = 0; j < BURST; j++)
            row[j] = left + j <= i - is_unit ? a[(left + j) * shape.a.column_stride] : one();
#pragma unroll 1
        for (int j = left; j < min(left + BURST, m); j++) {
            const element factor = value_of(shape.a, row[0]);
            if (i == j)
                solved[THREAD_INDEX] = x = is_unit ? x : divide(x, factor);
            MEMBER_BARRIER(shape.lanes);
            if (i > j)
                x = multiply_add(factor, negate(solved[THREAD_INDEX - i + j]), x);
#pragma unroll
            for (int later = 1; later < BURST; later++)
                row[later - 1] = row[later];
        }
    }
    if (i >= 0)
        *c = x;
}

/* The columns of a that are on their way from memory at any time. */
#define COLUMNS_AHEAD 3

/* For many. A thread keeps a column of c in registers. That shifts after each row, so that no
 * register needs an index. The member's threads fetch a's columns together, one element each, and
 * pass them on through two places in shared memory, by turns. */
FUNCTION void solve_column(GLOBAL const stored *a, GLOBAL stored *c, struct shape shape,
                           element alpha, int height, SHARED element *passed)
{
    const struct worker me = this_worker(shape);
    const long column = me.tile * shape.lanes + me.lane,
               down_diagonal = shape.a.row_stride + shape.a.column_stride;
    const bool is_unit = has(shape.a, LAYOUT_UNIT_DIAGONAL),
               has_column = me.exists && column < shape.n;
    /* A thread fetches one diagonal, of this length. */
    const int m = (int)shape.m, length = me.exists && me.lane >= is_unit ? m - me.lane : 0;
    a += member_index(shape.a, me, me.lane, 0);
    c += member_index(shape.c, me, 0, column);
    element x[PANEL_WIDTH], ahead[COLUMNS_AHEAD];
#pragma unroll
    for (int j = 0; j < COLUMNS_AHEAD; j++, a += down_diagonal)
        ahead[j] = j < length ? *a : zero();
#pragma unroll
    for (int i = 0; i < PANEL_WIDTH; i++)
        x[i] = i < height && i < m && has_column ? scale(alpha, c[i * shape.c.row_stride]) : zero();
#pragma unroll 1
    for (int j = 0; j < m; j++, a += down_diagonal, c += shape.c.row_stride) {
        SHARED element *factors = passed + j % 2 * BLOCK_THREADS + THREAD_INDEX - me.lane;
        factors[me.lane] = value_of(shape.a, ahead[0]);
#pragma unroll
        for (int later = 1; later < COLUMNS_AHEAD; later++)
            ahead[later - 1] = ahead[later];
        ahead[COLUMNS_AHEAD - 1] = j + COLUMNS_AHEAD < length ? *a : zero();
        MEMBER_BARRIER(shape.lanes);
        const element solved = is_unit ? x[0] : divide(x[0], factors[0]);
#pragma unroll
        for (int group = 0; group < PANEL_WIDTH; group += BURST)
            if (group < height && group < m - j) {
#pragma unroll
                for (int i = group; i < group + BURST; i++)
                    if (i > 0)
                        x[i - 1] = multiply_add(factors[i], negate(solved), x[i]);
            }
        if (has_column)
            *c = solved;
    }
}

#define SOLVE_BY_COLUMNS(height, blocks)                                                           \
    KERNEL_AMONG(BLOCK_THREADS, blocks) solve_by_columns_##height(KERNEL_PARAMETERS)               \
    {                                                                                              \
        AWAIT_EARLIER_KERNELS();                                                                   \
        SHARED_ARRAY element passed[2 * BLOCK_THREADS];                                            \
        solve_column(a, c, shape, element_of(alpha_parts), height, passed);                        \
    }

SOLVE_BY_COLUMNS(8, 2)
SOLVE_BY_COLUMNS(16, 2)
SOLVE_BY_COLUMNS(32, PANEL_BLOCKS_TO_A_UNIT(sizeof(element)))

/* ---- Around it */

/* A thread makes the k exchanges of one column, in turn. */
KERNEL(BLOCK_THREADS) exchange(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    const struct worker me = this_worker(shape);
    const long column = me.tile * shape.lanes + me.lane;
    const int k = me.exists && column < shape.n ? (int)shape.k : 0;
    c += member_index(shape.c, me, 0, column);
#pragma unroll 1
    for (int turn = 0; turn < k; turn++) {
        const int i = shape.variant == VARIANT_BACKWARD ? k - 1 - turn : turn;
        const long pivot = *integer_at(a, shape.a, me, i);
        if (pivot <= shape.origin || pivot > shape.origin + shape.m)
            continue;
        GLOBAL stored *upper = c + i * shape.c.row_stride,
                      *lower = c + (pivot - shape.origin - 1) * shape.c.row_stride;
        const stored kept = *upper;
        *upper = *lower;
        *lower = kept;
    }
}

/* c = a, with zeros where that stores nothing. If k is not 0, only where b is not 0 either. */
KERNEL(BLOCK_THREADS) copy(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    const struct worker me = this_worker(shape);
    if (!me.exists || (shape.k != 0 && *integer_at(b, shape.b, me, 0) == 0))
        return;
    const unsigned m = (unsigned)shape.m, size = m * (unsigned)shape.n,
                   lanes = (unsigned)shape.lanes;
#pragma unroll 1
    for (unsigned at = me.tile * lanes + me.lane; at < size; at += (unsigned)shape.tiles * lanes) {
        const long i = at % m, j = at / m;
        const bool is_one = has(shape.a, LAYOUT_UNIT_DIAGONAL) && j - i == shape.a.diagonal;
        c[member_index(shape.c, me, i, j)] =
            is_one                     ? one()
            : is_stored(shape.a, i, j) ? value_of(shape.a, a[member_index(shape.a, me, i, j)])
                                       : zero();
    }
}

/* In the k elements of a. */
KERNEL(BLOCK_THREADS) first_zero(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    const struct worker me = this_worker(shape);
    if (!me.exists)
        return;
    long place = 0;
#pragma unroll 4
    for (long i = shape.k; i > 0; i--)
        place = is_zero(a[member_index(shape.a, me, i - 1, 0)]) ? i : place;
    *integer_at(c, shape.c, me, 0) = place;
}
