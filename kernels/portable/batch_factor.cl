/* LU with partial pivoting, and Cholesky's factor, of each of a batch of m x n panels c. The first
 * k columns are factored, and any others updated. a takes the pivots, and b the info. Every element
 * is rounded as in the reference.
 *
 * A thread keeps one row in registers, from its one load to its one store. Rows never move between
 * threads: each only follows its position. Each entry is built for a width, so that narrow matrices
 * leave registers for more blocks. */
#include "device_math.h"
#include "members.h"
#include "pivots.h"

/* ---- A row
 *
 * It rotates after every four columns, so that the current ones are always the first four, and no
 * register needs an index. */

#define QUAD 4

struct row {
    element x[LU_PANEL_WIDTH];
};

#define EACH_COLUMN(i, width)                                                                      \
    _Pragma("unroll") for (int i = 0; i < LU_PANEL_WIDTH; i++) if (i < width)

FUNCTION void load_row(struct row *mine, GLOBAL const stored *from, long stride, int count,
                       int width)
{
    EACH_COLUMN (i, width)
        mine->x[i] = i < count ? from[i * stride] : zero();
}

FUNCTION void store_row(const struct row *mine, GLOBAL stored *to, long stride, int count,
                        int rotation, int width)
{
    EACH_COLUMN (i, width) {
        const int j = i + rotation < width ? i + rotation : i + rotation - width;
        if (j < count)
            to[j * stride] = mine->x[i];
    }
}

/* On Blackwell, rotating by four places at once would spill. */
#if __CUDA_ARCH__ >= 1000
#define PLACES 1
#else
#define PLACES QUAD
#endif

FUNCTION void rotate_row(struct row *mine, int width)
{
#pragma unroll 1
    for (int done = 0; done < QUAD; done += PLACES) {
        element first[PLACES];
        EACH_COLUMN (i, PLACES)
            first[i] = mine->x[i];
        EACH_COLUMN (i, width)
            mine->x[i] =
                i + PLACES < width ? mine->x[(i + PLACES) % LU_PANEL_WIDTH] : first[i % PLACES];
    }
}

FUNCTION element current_of(const struct row *mine, int step)
{
    element x = mine->x[0];
    EACH_COLUMN (i, QUAD)
        x = i == step ? mine->x[i] : x;
    return x;
}

/* Puts the multiplier in the current column, and takes that multiple of `pivot_row` from the later
 * ones, which end before `live`. */
FUNCTION void eliminate(struct row *mine, int step, element multiplier,
                        SHARED const element *pivot_row, int live, int width)
{
    EACH_COLUMN (i, QUAD)
        mine->x[i] = i > step    ? unfused_update(mine->x[i], multiplier, pivot_row[i])
                     : i == step ? multiplier
                                 : mine->x[i];
#pragma unroll
    for (int quad = QUAD; quad < LU_PANEL_WIDTH; quad += QUAD)
        if (quad < width && quad < live) {
            EACH_COLUMN (i, QUAD)
                mine->x[quad + i] =
                    unfused_update(mine->x[quad + i], multiplier, pivot_row[quad + i]);
        }
}

/* Each member has a pivot row in shared memory. The padding keeps neighbours on other banks. A
 * member has at least 4 lanes, and more than a third as many as the entry is wide. */
#define PITCH(width) ((width) + 16 / (int)sizeof(element))
#define SLOTS(width)                                                                               \
    ((width) <= 8 ? BLOCK_THREADS / 4 : (width) <= 16 ? BLOCK_THREADS / 8 : BLOCK_THREADS / 16)

/* How many blocks a multiprocessor's registers hold, by the bytes of a row. */
#define BLOCKS_FOR(width) BLOCKS_WITH_ROWS_OF((width) * sizeof(element))
#define BLOCKS_WITH_ROWS_OF(bytes)                                                                 \
    ((bytes) > 320                          ? 1                                                    \
     : (bytes) > 128 || sizeof(element) > 8 ? 2                                                    \
     : (bytes) > 64 || IS_COMPLEX           ? 3                                                    \
                                            : 4)

/* `failure` is the panel's first bad pivot, from 1, or 0. */
FUNCTION void report(GLOBAL const stored *b, struct shape shape, struct worker me, int failure)
{
    GLOBAL long *info = integer_at(b, shape.b, me, 0);
    if (me.exists && me.lane == 0 && (shape.origin == 0 || (failure > 0 && *info == 0)))
        *info = failure > 0 ? shape.origin + failure : 0;
}

/* ---- LU */

struct contender {
    real size;
    int position;
};

FUNCTION struct contender winner_of(struct contender p, struct contender q)
{
    const bool q_wins = outranks(q.size, q.position, p.size, p.position);
    const struct contender winner = {q_wins ? q.size : p.size, q_wins ? q.position : p.position};
    return winner;
}

/* Gives each of a member's threads the position of the best of their contenders. It is also a
 * barrier for them. */
FUNCTION int pivot_among(SHARED struct contender *field, struct contender own, int lane, int lanes)
{
#ifdef __CUDACC__
    if (lanes <= WARP_THREADS) {
#pragma unroll 1
        for (int distance = lanes / 2; distance > 0; distance /= 2)
            own = winner_of(own, {__shfl_xor_sync(~0U, own.size, distance),
                                  __shfl_xor_sync(~0U, own.position, distance)});
        __syncwarp();
        return own.position;
    }
#endif
    enum { FAN = 8 };
    field[THREAD_INDEX] = own;
    int count = lanes;
    for (; count > FAN; count /= FAN) {
        BLOCK_BARRIER();
        if (lane < count / FAN) {
#pragma unroll
            for (int i = 1; i < FAN; i++)
                own = winner_of(own, field[THREAD_INDEX + i * (count / FAN)]);
            field[THREAD_INDEX] = own;
        }
    }
    BLOCK_BARRIER();
    SHARED const struct contender *finalists = field + THREAD_INDEX - lane;
#pragma unroll 1
    for (int i = 0; i < count; i += 2)
        own = winner_of(own, winner_of(finalists[i], finalists[i + 1]));
    return own.position;
}

FUNCTION void getrf(GLOBAL stored *a, GLOBAL const stored *b, GLOBAL stored *c, struct shape shape,
                    SHARED struct contender *field, SHARED element *pivot_rows, int width)
{
    const struct worker me = this_worker(shape);
    const int k = (int)shape.k, n = (int)shape.n;
    const bool has_row = me.exists && me.lane < shape.m;
    SHARED element *pivot_row = pivot_rows + me.slot * PITCH(width);
    struct row mine;
    load_row(&mine, c + member_index(shape.c, me, me.lane, 0), shape.c.column_stride,
             has_row ? n : 0, width);
    GLOBAL_BARRIER();

    int position = me.lane < shape.m ? me.lane : -1, own_pivot = 0, failure = 0, left = 0;
    for (; left < k; left += QUAD) {
#pragma unroll 1
        for (int j = left; j < min(left + QUAD, k); j++) {
            const element x = current_of(&mine, j - left);
            const struct contender own = {pivot_size(x, position, j), position};
            const int pivot = pivot_among(field, own, me.lane, (int)shape.lanes);
            position = position == pivot ? j : position == j ? pivot : position;
            own_pivot = me.lane == j ? pivot : own_pivot;
#pragma unroll
            for (int quad = 0; quad < LU_PANEL_WIDTH; quad += QUAD)
                if (quad < width && quad < n - left && position == j) {
                    EACH_COLUMN (i, QUAD)
                        pivot_row[quad + i] = mine.x[quad + i];
                }
            MEMBER_BARRIER(shape.lanes);
            const element diagonal = pivot_row[j - left];
            failure = failure == 0 && is_zero(diagonal) ? j + 1 : failure;
            if (position > j)
                eliminate(&mine, j - left, multiplier_of(x, diagonal), pivot_row, n - left, width);
        }
        rotate_row(&mine, width);
    }

    store_row(&mine, c + member_index(shape.c, me, position, 0), shape.c.column_stride,
              has_row ? n : 0, left, width);
    if (me.exists && me.lane < k)
        *integer_at(a, shape.a, me, me.lane) = shape.origin + own_pivot + 1;
    report(b, shape, me, failure);
}

#define GETRF(width)                                                                               \
    KERNEL_AMONG(BLOCK_THREADS, BLOCKS_FOR(width)) getrf_##width(KERNEL_PARAMETERS)                \
    {                                                                                              \
        AWAIT_EARLIER_KERNELS();                                                                   \
        SHARED_ARRAY struct contender field[BLOCK_THREADS];                                        \
        SHARED_ARRAY element pivot_rows[SLOTS(width) * PITCH(width)];                              \
        getrf(a, b, c, shape, field, pivot_rows, width);                                           \
    }

GETRF(8)
GETRF(16)
GETRF(24)
GETRF(40)

/* A panel with more rows than a block has threads stays in memory. */
KERNEL_AMONG(BLOCK_THREADS, 3) getrf_tall(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct contender field[BLOCK_THREADS];
    SHARED_ARRAY element pivot_row[LU_PANEL_WIDTH];
    const struct worker me = this_worker(shape);
    const int m = (int)shape.m, n = (int)shape.n;
    int failure = 0;
    for (int j = 0; j < shape.k; j++) {
        struct contender own = {-2, -1};
#pragma unroll 1
        for (int i = j + me.lane; i < m; i += BLOCK_THREADS) {
            const struct contender next = {pivot_size(c[member_index(shape.c, me, i, j)], i, j), i};
            own = winner_of(own, next);
        }
        const int pivot = pivot_among(field, own, me.lane, (int)shape.lanes);
        if (me.lane == 0)
            *integer_at(a, shape.a, me, j) = shape.origin + pivot + 1;
        if (me.lane < n) {
            GLOBAL stored *upper = c + member_index(shape.c, me, j, me.lane),
                          *lower = c + member_index(shape.c, me, pivot, me.lane);
            pivot_row[me.lane] = *lower;
            *lower = *upper;
            *upper = pivot_row[me.lane];
        }
        GLOBAL_BARRIER();
        failure = failure == 0 && is_zero(pivot_row[j]) ? j + 1 : failure;
#pragma unroll 1
        for (int i = j + 1 + me.lane; i < m; i += BLOCK_THREADS) {
            GLOBAL stored *x = c + member_index(shape.c, me, i, j);
            const element multiplier = *x = multiplier_of(*x, pivot_row[j]);
#pragma unroll 1
            for (int later = j + 1; later < n; later++) {
                x += shape.c.column_stride;
                *x = unfused_update(*x, multiplier, pivot_row[later]);
            }
        }
        GLOBAL_BARRIER();
    }
    report(b, shape, me, failure);
}

/* ---- Cholesky. The pivot row is the conjugate of the finished column. */

FUNCTION void potrf(GLOBAL const stored *b, GLOBAL stored *c, struct shape shape,
                    SHARED real *pivots, SHARED element *pivot_rows, int width)
{
    const struct worker me = this_worker(shape);
    const int n = (int)shape.n, count = me.exists && me.lane < n ? me.lane + 1 : 0;
    SHARED element *pivot_row = pivot_rows + me.slot * PITCH(width);
    c += member_index(shape.c, me, me.lane, 0);
    struct row mine;
    load_row(&mine, c, shape.c.column_stride, count, width);

    int failure = 0, left = 0;
    for (; left < n; left += QUAD) {
#pragma unroll 1
        for (int j = left; j < min(left + QUAD, n); j++) {
            const element x = current_of(&mine, j - left);
            if (me.lane == j)
                pivots[me.slot] = real_part(x);
            MEMBER_BARRIER(shape.lanes);
            const real pivot = pivots[me.slot], root = ROOT(pivot);
            const element l = me.lane == j
                                  ? make_element(pivot > 0 ? root : pivot, 0)
                                  : scaled(x, root, 1 / root, has(shape.c, LAYOUT_ROW_MAJOR));
            failure = failure == 0 && !(pivot > 0) ? j + 1 : failure;
            pivot_row[me.lane] = conjugate_if(true, l);
            MEMBER_BARRIER(shape.lanes);
            eliminate(&mine, j - left, l, pivot_row + left, n - left, width);
        }
        rotate_row(&mine, width);
    }
    store_row(&mine, c, shape.c.column_stride, count, left, width);
    report(b, shape, me, failure);
}

#define POTRF(width)                                                                               \
    KERNEL_AMONG(BLOCK_THREADS, BLOCKS_FOR(width)) potrf_##width(KERNEL_PARAMETERS)                \
    {                                                                                              \
        AWAIT_EARLIER_KERNELS();                                                                   \
        SHARED_ARRAY real pivots[SLOTS(width)];                                                    \
        SHARED_ARRAY element pivot_rows[SLOTS(width) * PITCH(width)];                              \
        potrf(b, c, shape, pivots, pivot_rows, width);                                             \
    }

POTRF(8)
POTRF(16)
POTRF(32)
