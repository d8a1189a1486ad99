/* Cholesky's factor of the lower triangle c, of order m <= TRI_ORDER, by one block. Every element
 * is rounded as in the reference potrf of a lower triangle.
 *
 * The triangle is cut into square patches, and each thread keeps one element of every patch in
 * registers. Once a column of patches is finished it is written out, and the others move up the
 * diagonal, so that no register needs an index. Each thread also keeps the diagonal elements of its
 * own columns, so that a column's owners can finish it without waiting for its pivot. */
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
    real diagonal[PATCHES];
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
#pragma unroll
    for (int q = 0; q < PATCHES; q++) {
        const int j = q * PATCH + ACROSS;
        mine->diagonal[q] = j < shape.m ? real_part(c[strided_index(shape.c, j, j)]) : 0;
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
        if (p > 0)
            mine->diagonal[p - 1] = mine->diagonal[p];
    }
}

/* The reference multiplies a lower triangle's column by the root's reciprocal, but divides the row
 * of an upper one, which is here transposed. Markstein's correction turns the one into the other.
 */
FUNCTION real over_root(real x, real root, real reciprocal, bool is_upper)
{
    const real product = rounded_product(x, reciprocal);
    if (!is_upper)
        return product;
    const real quotient = fma(fma(-product, root, x), reciprocal, product);
    return quotient == quotient ? quotient : product;
}

/* For the owners of a column of the first patches. They put it in `column` too. */
FUNCTION void finish_column(struct share *mine, bool is_upper, SHARED element *column)
{
    const real pivot = mine->diagonal[0], root = ROOT(pivot), reciprocal = 1 / root;
#pragma unroll
    for (int p = 0; p < PATCHES; p++) {
        const element x = mine->x[p][0];
        mine->x[p][0] =
            p == 0 && DOWN == ACROSS
                ? make_element(pivot > 0 ? root : pivot, 0)
                : make_element(over_root(real_part(x), root, reciprocal, is_upper),
                               over_root(imaginary_part(x), root, reciprocal, is_upper));
        column[p * PATCH + DOWN] = mine->x[p][0];
    }
}

/* Takes a finished column's part out of the columns of patches from `first` up to `end`, in so many
 * rows of patches. */
FUNCTION void update_patches(struct share *mine, SHARED const element *column, int first, int end,
                             int rows)
{
    element across[PATCHES];
#pragma unroll
    for (int p = 0; p < PATCHES; p++) {
        if (p < first || p >= rows)
            continue;
        const element down = column[p * PATCH + DOWN], own = column[p * PATCH + ACROSS];
        across[p] = conjugate_if(true, own);
        if (p < end)
            mine->diagonal[p] =
                real_part(unfused_update(make_element(mine->diagonal[p], 0), own, across[p]));
#pragma unroll
        for (int q = 0; q <= p; q++)
            if (q >= first && q < end)
                mine->x[p][q] = unfused_update(mine->x[p][q], down, across[q]);
    }
}

KERNEL_AMONG(BLOCK_THREADS, 1) panel_cholesky(KERNEL_PARAMETERS)
{
    /* Columns take turns between the two, which saves a barrier. */
    SHARED_ARRAY element columns[2][TRI_ORDER];
    const bool is_upper = has(shape.c, LAYOUT_ROW_MAJOR);
    struct share mine;
    load(&mine, c, shape);
    for (int corner = 0; corner < shape.m; corner += PATCH) {
        const int order = (int)shape.m - corner, count = min(order, PATCH);
        /* While column k's owners take its root, the others update with the column before it. */
        for (int k = 0; k <= count; k++) {
            SHARED const element *previous = columns[(k + 1) % 2];
            if (k > 0 && ACROSS >= k)
                update_patches(&mine, previous, 0, 1, PATCHES);
            if (ACROSS == k)
                finish_column(&mine, is_upper, columns[k % 2]);
            /* A constant count leaves no tests in the code. */
            if (k > 0 && order > TRI_ORDER / 2)
                update_patches(&mine, previous, 1, PATCHES, PATCHES);
            else if (k > 0)
                update_patches(&mine, previous, 1, PATCHES, PATCHES / 2);
            BLOCK_BARRIER();
        }
        retire_patches(&mine, c, shape, corner);
    }
}
