/* Products with a triangular or mirrored square a of order m, which is read where it lies. Either
 * it is small, or only the blocks on its diagonal take part. The host makes a mirrored one's stored
 * triangle the lower, and takes a unit diagonal out of a triangle's band.
 *
 * A block computes a tile of `height` rows, SIDE steps of k at a time. Its threads form a square of
 * that side, and each has one element of every such square in the tile. So all have the same share
 * of a triangle. */
#include "storage.h"

#define SIDE 16
#define SQUARES (STRUCTURED_TILE_ELEMENTS / BLOCK_THREADS)
#define MOST_SQUARES (BLOCK_ORDER / SIDE)

/* In shared memory k runs slowest. Padding keeps transposing stores off a single bank. */
#define PITCH(extent) ((extent) + 1)
/* The panel of b has one more row, of zeros. */
#define PANELS_ELEMENTS ((SIDE + 1) * (PITCH(BLOCK_ORDER) + PITCH(BLOCK_ORDER / 2)))

#define EACH_SQUARE(i, extent)                                                                     \
    _Pragma("unroll") for (int i = 0; i < MOST_SQUARES; i++) if (i < (extent) / SIDE)

enum storage { TRIANGULAR, PACKED, MIRRORED };

struct tile {
    int top, height, width;
    long left;
    int columns;         /* of c, from `left` on, but at most the width */
    int lowest, highest; /* a's diagonals that take part */
    enum storage storage;
};

struct place {
    int down, across;
};

/* Neighbouring threads take neighbouring addresses. */
FUNCTION struct place place_in_square(bool is_row_major)
{
    const int along = THREAD_INDEX % SIDE, line = THREAD_INDEX / SIDE;
    const struct place at = {is_row_major ? line : along, is_row_major ? along : line};
    return at;
}

/* Whether any of a's square with this corner takes part. */
FUNCTION bool has_square(struct shape shape, struct tile tile, int top, int left)
{
    return top < (int)shape.m && left - top + SIDE > tile.lowest &&
           left - top - SIDE < tile.highest;
}

/* ---- Panels */

struct shares {
    stored of_a[MOST_SQUARES], of_b[MOST_SQUARES];
};

FUNCTION struct place place_in_a(struct shape shape, struct tile tile, int top, int left)
{
    return place_in_square(has(shape.a, LAYOUT_ROW_MAJOR) !=
                           (tile.storage == MIRRORED && top < left));
}

FUNCTION long index_in_a(struct shape shape, struct tile tile, int i, int k)
{
    return tile.storage == MIRRORED ? strided_index(shape.a, max(i, k), min(i, k))
           : tile.storage == PACKED ? index_in(shape.a, i, k)
                                    : strided_index(shape.a, i, k);
}

/* Whatever does not exist counts as zero. `b` is at the tile's first column. */
FUNCTION void fetch(struct shares *mine, GLOBAL const stored *a, GLOBAL const stored *b,
                    struct matrix_layout of_b, struct shape shape, struct tile tile, int first_k)
{
    const int m = (int)shape.m;
    const struct place in_b = place_in_square(has(of_b, LAYOUT_ROW_MAJOR));
    const int columns = first_k + in_b.down < m ? tile.columns - in_b.across : 0;
    b += strided_index(of_b, first_k + in_b.down, in_b.across);
    EACH_SQUARE (square, tile.width)
        mine->of_b[square] =
            square * SIDE < columns ? b[square * SIDE * of_b.column_stride] : zero();
    EACH_SQUARE (square, tile.height) {
        const int top = tile.top + square * SIDE;
        const struct place at = place_in_a(shape, tile, top, first_k);
        const int i = top + at.down, k = first_k + at.across;
        const bool exists = (max(i, k) < m) & (tile.lowest <= k - i) & (k - i <= tile.highest);
        mine->of_a[square] = exists ? a[index_in_a(shape, tile, i, k)] : zero();
    }
}

FUNCTION void publish(SHARED element *a_panel, SHARED element *b_panel, const struct shares *mine,
                      struct matrix_layout of_b, struct shape shape, struct tile tile, int first_k)
{
    const bool is_hermitian = tile.storage == MIRRORED && has(shape.a, LAYOUT_REAL_DIAGONAL);
    EACH_SQUARE (square, tile.height) {
        const int top = tile.top + square * SIDE;
        const struct place at = place_in_a(shape, tile, top, first_k);
        const int diagonal = first_k + at.across - top - at.down;
        const element x = value_of(shape.a, mine->of_a[square]);
        a_panel[at.across * PITCH(tile.height) + square * SIDE + at.down] =
            real_if(is_hermitian && diagonal == 0, conjugate_if(is_hermitian && diagonal > 0, x));
    }
    const struct place at = place_in_square(has(of_b, LAYOUT_ROW_MAJOR));
    EACH_SQUARE (square, tile.width)
        b_panel[at.down * PITCH(tile.width) + square * SIDE + at.across] =
            value_of(of_b, mine->of_b[square]);
}

/* ---- Sums */

struct sums {
    element x[SQUARES];
};

#define SUM(sums, tile, down, across) (sums)->x[((down) * (tile).width / SIDE + (across)) % SQUARES]

/* The zeros outside a triangle meet only the row of zeros, or they would turn an Inf into NaN. */
FUNCTION void multiply_panels(struct sums *sums, SHARED const element *a_panel,
                              SHARED const element *b_panel, struct shape shape, struct tile tile,
                              int first_k)
{
    const struct place me = place_in_square(has(shape.c, LAYOUT_ROW_MAJOR));
    EACH_SQUARE (i, tile.height) {
        const int top = tile.top + i * SIDE, diagonal = first_k - top - me.down,
                  first = tile.lowest - diagonal, last = tile.highest - diagonal;
        if (!has_square(shape, tile, top, first_k))
            continue;
#pragma unroll
        for (int k = 0; k < SIDE; k++) {
            const element x = a_panel[k * PITCH(tile.height) + i * SIDE + me.down];
            const int row = tile.storage == MIRRORED || ((first <= k) & (k <= last)) ? k : SIDE;
            EACH_SQUARE (j, tile.width)
                SUM(sums, tile, i, j) =
                    multiply_add(x, b_panel[row * PITCH(tile.width) + j * SIDE + me.across],
                                 SUM(sums, tile, i, j));
        }
    }
}

/* Afterwards the block has done with reading b. */
FUNCTION void multiply(struct sums *sums, GLOBAL const stored *a, GLOBAL const stored *b,
                       struct matrix_layout of_b, struct shape shape, struct tile tile,
                       SHARED element *panels)
{
    SHARED element *a_panel = panels, *b_panel = panels + SIDE * PITCH(tile.height);
    const bool is_block_diagonal = has(shape.a, LAYOUT_LOWER_BLOCKS),
               starts_late = is_block_diagonal || tile.lowest >= 0,
               ends_early = is_block_diagonal || tile.highest <= 0;
    const int start = starts_late ? tile.top : 0,
              end = min(ends_early ? tile.top + tile.height : (int)shape.m, (int)shape.m);
#pragma unroll
    for (int i = 0; i < SQUARES; i++)
        sums->x[i] = zero();
    if (THREAD_INDEX < tile.width)
        b_panel[SIDE * PITCH(tile.width) + THREAD_INDEX] = zero();
    b += tile.left * of_b.column_stride;
    struct shares mine;
    fetch(&mine, a, b, of_b, shape, tile, start);
#pragma unroll 1
    for (int first_k = start; first_k < end; first_k += SIDE) {
        publish(a_panel, b_panel, &mine, of_b, shape, tile, first_k);
        BLOCK_BARRIER();
        if (first_k + SIDE < end)
            fetch(&mine, a, b, of_b, shape, tile, first_k + SIDE);
        multiply_panels(sums, a_panel, b_panel, shape, tile, first_k);
        GLOBAL_BARRIER();
    }
}

/* ---- Outputs */

#define EACH_OUTPUT(i, j, tile)                                                                    \
    EACH_SQUARE (i, (tile).height)                                                                 \
        EACH_SQUARE (j, (tile).width)

/* Where a thread's outputs are, or their like in a matrix that has only `rows` of c's rows. */
struct patch {
    long corner, row_step, column_step;
    int first, end, columns; /* counted from the thread's first output */
};

FUNCTION struct patch patch_in(struct matrix_layout layout, int first_row, int rows,
                               struct shape shape, struct tile tile)
{
    const struct place me = place_in_square(has(shape.c, LAYOUT_ROW_MAJOR));
    const int top = tile.top + me.down - first_row;
    const struct patch patch = {strided_index(layout, top, tile.left + me.across),
                                SIDE * layout.row_stride,
                                SIDE * layout.column_stride,
                                -top,
                                rows - top,
                                tile.columns - me.across};
    return patch;
}

FUNCTION bool is_in(struct patch patch, int i, int j)
{
    return patch.first <= i * SIDE && i * SIDE < patch.end && j * SIDE < patch.columns;
}

FUNCTION long index_of(struct patch patch, int i, int j)
{
    return patch.corner + i * patch.row_step + j * patch.column_step;
}

/* sums = alpha * sums + beta * the matrix, which beta = 0 leaves unread. */
FUNCTION void blend_with(struct sums *sums, struct tile tile, element alpha, element beta,
                         GLOBAL const stored *matrix, struct patch patch)
{
    EACH_OUTPUT (i, j, tile) {
        const element old =
            !is_zero(beta) && is_in(patch, i, j) ? matrix[index_of(patch, i, j)] : zero();
        SUM(sums, tile, i, j) = blend(alpha, SUM(sums, tile, i, j), beta, old);
    }
}

FUNCTION void store(const struct sums *sums, struct tile tile, GLOBAL stored *c, struct patch patch)
{
    EACH_OUTPUT (i, j, tile)
        if (is_in(patch, i, j))
            c[index_of(patch, i, j)] = SUM(sums, tile, i, j);
}

/* ---- The kernels. Each member has shape.tiles strips of columns, of shape.splits blocks each. */

FUNCTION int member_index(struct shape shape)
{
    return BLOCK_INDEX / (int)shape.splits / (int)shape.tiles;
}

FUNCTION struct tile first_tile(struct shape shape, int height, enum storage storage)
{
    struct tile tile;
    tile.height = height;
    tile.width = STRUCTURED_TILE_ELEMENTS / height;
    tile.top = BLOCK_INDEX % (int)shape.splits * height;
    tile.left = (long)(BLOCK_INDEX / (int)shape.splits % (int)shape.tiles) * tile.width;
    tile.columns = (int)smaller(shape.n - tile.left, tile.width);
    tile.lowest = storage == MIRRORED ? -TRI_ORDER : (int)larger(shape.a.lowest, -TRI_ORDER);
    tile.highest = storage == MIRRORED ? TRI_ORDER : (int)smaller(shape.a.highest, TRI_ORDER);
    tile.storage = storage;
    return tile;
}

/* c = alpha * a * c, plus the k rows of b from row `origin` on */
FUNCTION void trmm(GLOBAL const stored *a, GLOBAL const stored *b, GLOBAL stored *c,
                   struct shape shape, element alpha, struct tile tile, SHARED element *panels)
{
    a += member_index(shape) * shape.a.batch_stride;
    c += member_index(shape) * shape.c.batch_stride;
    struct sums sums;
    multiply(&sums, a, c, shape.c, shape, tile, panels);
    const struct patch in_c = patch_in(shape.c, 0, (int)shape.m, shape, tile);
    if (has(shape.a, LAYOUT_UNIT_DIAGONAL))
        blend_with(&sums, tile, one(), one(), c, in_c);
    blend_with(&sums, tile, alpha, one(), b,
               patch_in(shape.b, (int)shape.origin, (int)shape.k, shape, tile));
    store(&sums, tile, c, in_c);
}

/* c = alpha * a * b + beta * c */
FUNCTION void symm(GLOBAL const stored *a, GLOBAL const stored *b, GLOBAL stored *c,
                   struct shape shape, element alpha, element beta, struct tile tile,
                   SHARED element *panels)
{
    struct sums sums;
    multiply(&sums, a, b, shape.b, shape, tile, panels);
    const struct patch in_c = patch_in(shape.c, 0, (int)shape.m, shape, tile);
    blend_with(&sums, tile, alpha, beta, c, in_c);
    store(&sums, tile, c, in_c);
}

/* Except on Hopper, complex types would spill from as few registers. */
#if IS_COMPLEX && __CUDA_ARCH__ != 900
#define BLOCKS_TO_A_UNIT (sizeof(element) > 8 ? 1 : 2)
#else
#define BLOCKS_TO_A_UNIT (sizeof(element) > 8 ? 2 : 3)
#endif

#define KERNELS_FOR(height)                                                                        \
    KERNEL_AMONG(BLOCK_THREADS, BLOCKS_TO_A_UNIT) trmm_##height(KERNEL_PARAMETERS)                 \
    {                                                                                              \
        AWAIT_EARLIER_KERNELS();                                                                   \
        SHARED_ARRAY element panels[PANELS_ELEMENTS];                                              \
        trmm(a, b, c, shape, element_of(alpha_parts), first_tile(shape, height, TRIANGULAR),       \
             panels);                                                                              \
    }                                                                                              \
    KERNEL_AMONG(BLOCK_THREADS, BLOCKS_TO_A_UNIT) symm_##height(KERNEL_PARAMETERS)                 \
    {                                                                                              \
        AWAIT_EARLIER_KERNELS();                                                                   \
        SHARED_ARRAY element panels[PANELS_ELEMENTS];                                              \
        symm(a, b, c, shape, element_of(alpha_parts), element_of(beta_parts),                      \
             first_tile(shape, height, MIRRORED), panels);                                         \
    }

KERNELS_FOR(32)
KERNELS_FOR(64)

/* For any storage. A block has `span` tiles, and writes each once no other needs its rows. */
KERNEL_AMONG(BLOCK_THREADS, 1) any_trmm(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element panels[PANELS_ELEMENTS];
#pragma unroll 1
    for (int turn = 0; turn < (int)shape.span; turn++) {
        struct tile tile = first_tile(shape, BLOCK_ORDER, PACKED);
        tile.top += BLOCK_ORDER * (tile.highest <= 0 ? (int)shape.span - 1 - turn : turn);
        trmm(a, b, c, shape, element_of(alpha_parts), tile, panels);
    }
}
