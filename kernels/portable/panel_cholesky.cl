/* Cholesky's factor of the lower triangle c, of order m <= TRI_ORDER, by one block. Every element
 * is rounded as in the reference potrf of a lower triangle.
 *
 * The triangle is cut into square patches, and each thread keeps one element of every patch in
 * registers. Once a column of patches is finished it is written out, and the others move up the
 * diagonal, so that no register needs an index. */
#include "device_math.h"
#include "storage.h"
#include "unfused.h"

#define PATCH 16
#define PATCHES (TRI_ORDER / PATCH)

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

/* The reference multiplies a lower triangle's column by the root's reciprocal, but divides the row
 * of an upper one, which is here transposed. */
FUNCTION element scaled_by_root(element x, real root, bool is_upper)
{
    const real re = real_part(x), im = imaginary_part(x);
    return is_upper ? make_element(re / root, im / root)
                    : make_element(re * (1 / root), im * (1 / root));
}

/* Finishes column k of the first patches, and puts it in `column` too. */
FUNCTION void finish_column(struct share *mine, int k, bool is_upper, SHARED element *unscaled,
                            SHARED element *column)
{
#pragma unroll
    for (int p = 0; p < PATCHES; p++)
        if (ACROSS == k)
            unscaled[p * PATCH + DOWN] = mine->x[p][0];
    BLOCK_BARRIER();
    if (THREAD_INDEX < TRI_ORDER) {
        const real pivot = real_part(unscaled[k]), root = ROOT(pivot);
        column[THREAD_INDEX] = THREAD_INDEX == k
                                   ? make_element(pivot > 0 ? root : pivot, 0)
                                   : scaled_by_root(unscaled[THREAD_INDEX], root, is_upper);
    }
    BLOCK_BARRIER();
#pragma unroll
    for (int p = 0; p < PATCHES; p++)
        if (ACROSS == k)
            mine->x[p][0] = column[p * PATCH + DOWN];
}

/* Takes column k's part out of the later columns, in what is left of the triangle. */
FUNCTION void update_later_columns(struct share *mine, int k, int order,
                                   SHARED const element *column)
{
    element across[PATCHES];
#pragma unroll
    for (int p = 0; p < PATCHES; p++)
        across[p] = conjugate_if(true, column[p * PATCH + ACROSS]);
#pragma unroll
    for (int p = 0; p < PATCHES; p++)
        if (p * PATCH < order) {
            const element down = column[p * PATCH + DOWN];
#pragma unroll
            for (int q = 0; q <= p; q++)
                if (q > 0 || ACROSS > k)
                    mine->x[p][q] = unfused_update(mine->x[p][q], down, across[q]);
        }
}

KERNEL_AMONG(BLOCK_THREADS, 1) panel_cholesky(KERNEL_PARAMETERS)
{
    SHARED_ARRAY element unscaled[TRI_ORDER];
    SHARED_ARRAY element column[TRI_ORDER];
    struct share mine;
    load(&mine, c, shape);
    for (int corner = 0; corner < shape.m; corner += PATCH) {
        const int order = (int)shape.m - corner;
        for (int k = 0; k < min(order, PATCH); k++) {
            finish_column(&mine, k, has(shape.c, LAYOUT_ROW_MAJOR), unscaled, column);
            update_later_columns(&mine, k, order, column);
        }
        retire_patches(&mine, c, shape, corner);
    }
}
