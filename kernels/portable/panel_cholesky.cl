/* Cholesky's factor of the lower triangle c, of order m <= TRI_ORDER, by one block. Every element
 * is rounded as in the reference potrf of a lower triangle.
 *
 * The triangle is cut into square patches, and each thread keeps one element of every patch in
 * registers. Once a column of patches is finished it is written out, and the others move up the
 * diagonal, so that no register needs an index. */
#include "device_math.h"
#include "pivots.h"
#include "storage.h"

#define PATCH 16
#define PATCHES (TRI_ORDER / PATCH)

/* In c64 on AMD chips and after sm_100, a loop without tests would spill. */
#if (defined(__HIP__) || __CUDA_ARCH__ > 1000) && IS_COMPLEX && REAL_BITS == 64
#define HAS_REGISTERS_TO_SPECIALISE 0
#else
#define HAS_REGISTERS_TO_SPECIALISE 1
#endif

#define DOWN (THREAD_INDEX % PATCH)
#define ACROSS (THREAD_INDEX / PATCH)

/* Only x[p][q] with q <= p is used. */
struct share {
    element x[PATCHES][PATCHES];
};

FUNCTION bool exists(struct shape shape, int i, int j) { return j <= i && i < shape.m; }

FUNCTION void load(struct share *mine, GLOBAL const stored *c, struct shape shape)
{
#pragma unroll
    for (int p = 0; p < PATCHES; p++)
#pragma unroll
        for (int q = 0; q <= p; q++) {
            const int i = p * PATCH + DOWN, j = q * PATCH + ACROSS;
            mine->x[p][q] = exists(shape, i, j) ? c[strided_index(shape.c, i, j)] : zero();
        }
}

FUNCTION void retire_patches(struct share *mine, GLOBAL stored *c, struct shape shape, int corner)
{
#pragma unroll
    for (int p = 0; p < PATCHES; p++) {
        const int i = corner + p * PATCH + DOWN, j = corner + ACROSS;
        if (exists(shape, i, j))
            c[strided_index(shape.c, i, j)] = mine->x[p][0];
#pragma unroll
        for (int q = 1; q <= p; q++)
            mine->x[p - 1][q - 1] = mine->x[p][q];
    }
}

/* Finishes column k of the first patches, which is in `column`, and takes its part out of the later
 * columns, in so many rows of patches. */
FUNCTION void finish_column(struct share *mine, int k, SHARED const element *column, bool is_upper,
                            int rows)
{
    const real pivot = real_part(column[k]), root = ROOT(pivot), reciprocal = 1 / root;
    element across[PATCHES];
#pragma unroll
    for (int p = 0; p < PATCHES; p++) {
        if (p >= rows)
            continue;
        const element down = scaled(column[p * PATCH + DOWN], root, reciprocal, is_upper);
        across[p] =
            conjugate_if(true, scaled(column[p * PATCH + ACROSS], root, reciprocal, is_upper));
#pragma unroll
        for (int q = 0; q <= p; q++)
            if (q > 0 || ACROSS > k)
                mine->x[p][q] = unfused_update(mine->x[p][q], down, across[q]);
        if (ACROSS == k)
            mine->x[p][0] = p == 0 && DOWN == k ? make_element(pivot > 0 ? root : pivot, 0) : down;
    }
}

/* Columns take turns between the two `columns`, which saves a barrier. */
FUNCTION void finish_columns(struct share *mine, int order, SHARED element (*columns)[TRI_ORDER],
                             bool is_upper, int rows)
{
#pragma unroll 1
    for (int k = 0; k < min(order, PATCH); k++) {
        SHARED element *column = columns[k % 2];
#pragma unroll
        for (int p = 0; p < PATCHES; p++)
            if (p < rows && ACROSS == k)
                column[p * PATCH + DOWN] = mine->x[p][0];
        BLOCK_BARRIER();
        finish_column(mine, k, column, is_upper, rows);
    }
}

/* `order` is that of what is left. Constant arguments leave no tests in the loop. */
FUNCTION void finish_patches(struct share *mine, int order, SHARED element (*columns)[TRI_ORDER],
                             bool is_upper)
{
    if (order > TRI_ORDER / 4 * 3)
        finish_columns(mine, order, columns, is_upper, PATCHES);
    else if (order > TRI_ORDER / 2)
        finish_columns(mine, order, columns, is_upper, PATCHES / 4 * 3);
    else if (order > TRI_ORDER / 4)
        finish_columns(mine, order, columns, is_upper, PATCHES / 2);
    else
        finish_columns(mine, order, columns, is_upper, PATCHES / 4);
}

KERNEL_AMONG(BLOCK_THREADS, 1) panel_cholesky(KERNEL_PARAMETERS)
{
    SHARED_ARRAY element columns[2][TRI_ORDER];
    struct share mine;
    load(&mine, c, shape);
    for (int corner = 0; corner < shape.m; corner += PATCH) {
        if (!HAS_REGISTERS_TO_SPECIALISE)
            finish_columns(&mine, (int)shape.m - corner, columns, has(shape.c, LAYOUT_ROW_MAJOR),
                           ((int)shape.m - corner + PATCH - 1) / PATCH);
        else if (has(shape.c, LAYOUT_ROW_MAJOR))
            finish_patches(&mine, (int)shape.m - corner, columns, true);
        else
            finish_patches(&mine, (int)shape.m - corner, columns, false);
        retire_patches(&mine, c, shape, corner);
    }
}
