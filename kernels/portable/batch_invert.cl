/* The inverse of each of a batch of small matrices c, from its LU factors there and the pivots in
 * a. A thread solves x * A = its row of the identity, in registers, and reads the factors through
 * the cache. That has the small residual of LAPACK's method. b takes the info, and a singular
 * member keeps its factors. */
#include "members.h"

#define EACH_COLUMN(j, width) _Pragma("unroll") for (int j = 0; j < TINY_ORDER; j++) if (j < width)

/* Each of a member's threads has one element of these. */
struct common {
    element reciprocals[BLOCK_THREADS];
    int pivots[BLOCK_THREADS], destinations[BLOCK_THREADS];
    bool is_singular[BLOCK_THREADS];
};

FUNCTION void divide_by_upper(element x[TINY_ORDER], GLOBAL const stored *column, long stride,
                              SHARED const element *reciprocals, int n, int width)
{
    EACH_COLUMN (j, width)
        if (j < n) {
            EACH_COLUMN (k, j)
                x[j] = multiply_add(negate(x[k]), column[k], x[j]);
            x[j] = scale(reciprocals[j], x[j]);
            column += stride;
        }
}

/* `column` starts past L's last. */
FUNCTION void divide_by_lower(element x[TINY_ORDER], GLOBAL const stored *column, long stride,
                              int n, int width)
{
#pragma unroll
    for (int j = TINY_ORDER - 1; j >= 0; j--)
        if (j < width && j < n) {
            column -= stride;
            EACH_COLUMN (k, width)
                if (k > j)
                    x[j] = multiply_add(negate(x[k]), k < n ? column[k] : zero(), x[j]);
        }
}

/* Where the exchanges of columns, from the last to the first, take this one. */
FUNCTION int destination_of(int column, SHARED const int *pivots, int n)
{
#pragma unroll 1
    for (int j = n - 1; j >= 0; j--)
        column = column == j ? pivots[j] : column == pivots[j] ? j : column;
    return column;
}

/* From 1, or 0. */
FUNCTION int first_of(SHARED const bool *marks, int n)
{
    int place = 0;
#pragma unroll 1
    for (int j = n; j > 0; j--)
        place = marks[j - 1] ? j : place;
    return place;
}

FUNCTION void invert(GLOBAL const stored *a, GLOBAL const stored *b, GLOBAL stored *c,
                     struct shape shape, SHARED struct common *common, int width)
{
    const struct worker me = this_worker(shape);
    const int n = me.exists && me.lane < shape.n ? (int)shape.n : 0, first = THREAD_INDEX - me.lane;
    const long stride = shape.c.column_stride;
    c += member_index(shape.c, me, 0, 0);
    const long pivot = n > 0 ? *integer_at(a, shape.a, me, me.lane) : 0;
    const element diagonal = n > 0 ? c[me.lane * (stride + 1)] : one();
    common->pivots[THREAD_INDEX] = pivot > 0 && pivot <= n ? (int)pivot - 1 : me.lane;
    common->reciprocals[THREAD_INDEX] = divide(one(), diagonal);
    common->is_singular[THREAD_INDEX] = is_zero(diagonal);
    BLOCK_BARRIER();
    common->destinations[THREAD_INDEX] = destination_of(me.lane, common->pivots + first, n);
    const int info = first_of(common->is_singular + first, n);
    if (me.exists && me.lane == 0)
        *integer_at(b, shape.b, me, 0) = info;

    const int order = info == 0 ? n : 0;
    element x[TINY_ORDER];
    EACH_COLUMN (j, width)
        x[j] = j == me.lane ? one() : zero();
    divide_by_upper(x, c, stride, common->reciprocals + first, order, width);
    divide_by_lower(x, c + order * stride, stride, order, width);
    GLOBAL_BARRIER();
    EACH_COLUMN (j, width)
        if (j < order)
            c[THREAD_INDEX - first + common->destinations[first + j] * stride] = x[j];
}

/* That a multiprocessor's registers hold, by the bytes of a row. */
#define BLOCKS_FOR(width) ((width) * sizeof(element) > 192 ? 1 : 2)

#define GETRI(width)                                                                               \
    KERNEL_AMONG(BLOCK_THREADS, BLOCKS_FOR(width)) getri_##width(KERNEL_PARAMETERS)                \
    {                                                                                              \
        AWAIT_EARLIER_KERNELS();                                                                   \
        SHARED_ARRAY struct common common;                                                         \
        invert(a, b, c, shape, &common, width);                                                    \
    }

GETRI(8)
GETRI(16)
GETRI(24)
