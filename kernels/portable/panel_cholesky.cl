/* Cholesky's factor of the lower triangle c, of order m <= TRI_ORDER, by one block. Every element
 * is rounded as in the reference potrf of a lower triangle.
 *
 * The triangle is cut into square patches, and each thread keeps one element of every patch in
 * registers. Once it is done with a column of patches, the others move up the diagonal, so that no
 * register needs an index.
 *
 * A step finishes a slab of a few columns. Roots and reciprocals make that slow, so the block is
 * two teams, which own every other slab. While one team finishes its slab, with a thread for each
 * row, the other takes the two slabs before out of all its elements, and hands over its next. */
#include "pivots.h"
#include "root.h"
#include "storage.h"

#define PATCH 16
#define PATCHES (TRI_ORDER / PATCH)
#define SLAB 2

/* The copies of the update, each for a constant count of patches. In c64 more would spill. */
#if !IS_COMPLEX || REAL_BITS == 32
#define COPIES 5
#elif defined(__NVCC__) && __CUDA_ARCH__ <= 1000
#define COPIES 4
#else
#define COPIES 0
#endif

#define TEAM (THREAD_INDEX / TRI_ORDER)
#define ROW (THREAD_INDEX % TRI_ORDER)
#define DOWN (ROW % PATCH)
#define ACROSS ((ROW / PATCH / SLAB * 2 + TEAM) * SLAB + ROW / PATCH % SLAB)

/* Patches may hang over the triangle's end. */
struct slab {
    element columns[SLAB][TRI_ORDER + PATCH];
};

/* In a step, `current` is finished and `next` is handed over. */
struct ring {
    SHARED struct slab *older, *old, *current, *next;
};

FUNCTION struct ring turned(struct ring ring)
{
    const struct ring later = {ring.old, ring.current, ring.next, ring.older};
    return later;
}

/* ---- The trailing triangle */

/* Only x[p][q] with q <= p is used. */
struct share {
    element x[PATCHES][PATCHES];
};

FUNCTION void load(struct share *mine, GLOBAL const stored *c, struct shape shape)
{
    c += strided_index(shape.c, DOWN, ACROSS);
#pragma unroll
    for (int p = 0; p < PATCHES; p++, c += PATCH * shape.c.row_stride) {
        GLOBAL const stored *place = c;
#pragma unroll
        for (int q = 0; q <= p; q++, place += PATCH * shape.c.column_stride) {
            const bool exists = (p * PATCH + DOWN < (int)shape.m) & (q < p || ACROSS <= DOWN);
            mine->x[p][q] = exists ? *place : zero();
        }
    }
}

FUNCTION void move_up(struct share *mine)
{
#pragma unroll
    for (int p = 1; p < PATCHES; p++)
#pragma unroll
        for (int q = 1; q <= p; q++)
            mine->x[p - 1][q - 1] = mine->x[p][q];
}

/* In so many rows of patches. What has been handed over, or is above the diagonal, becomes junk. */
FUNCTION void take_out(struct share *mine, SHARED const element *column, int rows)
{
    element across[PATCHES];
#pragma unroll
    for (int p = 0; p < PATCHES; p++) {
        if (p >= rows)
            continue;
        const element down = column[p * PATCH + DOWN];
        across[p] = conjugate_if(true, column[p * PATCH + ACROSS]);
#pragma unroll
        for (int q = 0; q <= p; q++)
            mine->x[p][q] = unfused_update(mine->x[p][q], down, across[q]);
    }
}

FUNCTION void prepare_in(struct share *mine, struct ring ring, int corner, int slab, int rows)
{
#if IS_COMPLEX
#pragma unroll 1
#else
#pragma unroll
#endif
    for (int k = 0; k < 2 * SLAB; k++)
        take_out(mine, (k < SLAB ? ring.older : ring.old)->columns[k % SLAB] + corner, rows);
#pragma unroll
    for (int p = 0; p < PATCHES; p++)
        if (p < rows && ACROSS / SLAB == slab)
            ring.next->columns[ACROSS % SLAB][corner + p * PATCH + DOWN] = mine->x[p][0];
}

/* Hands over that slab of the first patches, which then lacks only the part of the current one.
 * Constant arguments leave no tests among the updates. */
FUNCTION void prepare_slab(struct share *mine, struct ring ring, int order, int corner, int slab)
{
    const int rest = order - corner;
    if (COPIES == 0)
        prepare_in(mine, ring, corner, slab, (rest + PATCH - 1) / PATCH);
    else if (rest > (COPIES == 5 ? TRI_ORDER - PATCH : TRI_ORDER / 4 * 3))
        prepare_in(mine, ring, corner, slab, PATCHES);
    else if (rest > TRI_ORDER / 4 * 3)
        prepare_in(mine, ring, corner, slab, PATCHES - 1);
    else if (rest > TRI_ORDER / 2)
        prepare_in(mine, ring, corner, slab, PATCHES / 4 * 3);
    else if (rest > TRI_ORDER / 4)
        prepare_in(mine, ring, corner, slab, PATCHES / 2);
    else
        prepare_in(mine, ring, corner, slab, PATCHES / 4);
}

/* ---- A slab */

/* From column `left` on, in the thread's row, which is at `out`. Every thread also factors the
 * square on the diagonal, and so waits for no other. In x, its own row follows the square's. */
FUNCTION void finish_slab(GLOBAL stored *out, long stride, struct ring ring, int left,
                          bool is_upper)
{
    element x[SLAB + 1][SLAB], diagonal[SLAB];
#pragma unroll
    for (int j = 0; j < SLAB; j++)
#pragma unroll
        for (int i = j; i <= SLAB; i++) {
            const int row = i < SLAB ? left + i : ROW;
            x[i][j] = ring.current->columns[j][row];
#pragma unroll
            for (int k = 0; k < SLAB; k++)
                x[i][j] = unfused_update(x[i][j], ring.old->columns[k][row],
                                         conjugate_if(true, ring.old->columns[k][left + j]));
        }
#pragma unroll
    for (int k = 0; k < SLAB; k++) {
        const real pivot = real_part(x[k][k]);
        const struct root root = root_of(pivot);
        diagonal[k] = make_element(pivot > 0 ? root.value : pivot, 0);
#pragma unroll
        for (int i = k + 1; i <= SLAB; i++) {
            x[i][k] = scaled(x[i][k], root.value, root.reciprocal, is_upper);
#pragma unroll
            for (int j = k + 1; j < SLAB; j++)
                if (j <= i)
                    x[i][j] = unfused_update(x[i][j], x[i][k], conjugate_if(true, x[j][k]));
        }
    }
#pragma unroll
    for (int k = 0; k < SLAB; k++, out += stride) {
        if (ROW >= left + SLAB)
            ring.current->columns[k][ROW] = x[SLAB][k];
        if (ROW >= left + k)
            *out = ROW == left + k ? diagonal[k] : x[SLAB][k];
    }
}

KERNEL_AMONG(BLOCK_THREADS, 1) panel_cholesky(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct slab slabs[4];
    struct ring ring = {slabs, slabs + 1, slabs + 2, slabs + 3};
    const int order = (int)shape.m;
    const long stride = shape.c.column_stride;
    GLOBAL stored *out = c + strided_index(shape.c, ROW, -SLAB);
    struct share mine;
    load(&mine, c, shape);
    /* Zeros stand in for the slabs before the first. */
#pragma unroll
    for (int k = 0; k < SLAB; k++)
        slabs[TEAM].columns[k][ROW] = slabs[TEAM + 2].columns[k][ROW] = zero();
    GLOBAL_BARRIER();
#pragma unroll 1
    for (int corner = 0; corner < order + SLAB; corner += PATCH) {
#pragma unroll 1
        for (int slab = 0; slab < min(order + 2 * SLAB - 1 - corner, PATCH) / SLAB; slab++) {
            const int left = corner + (slab - 1) * SLAB;
            if (TEAM != slab % 2 && left >= 0 && ROW >= left && ROW < order) {
                if (has(shape.c, LAYOUT_ROW_MAJOR))
                    finish_slab(out, stride, ring, left, true);
                else
                    finish_slab(out, stride, ring, left, false);
            } else if (TEAM == slab % 2 && left + SLAB < order) {
                prepare_slab(&mine, ring, order, corner, slab);
            }
            ring = turned(ring);
            out += SLAB * stride;
            BLOCK_BARRIER();
        }
        move_up(&mine);
    }
}
