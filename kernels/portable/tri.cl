/* Solves with, or multiplies by, a lower triangle a of order m <= TRI_ORDER, in place in the n
 * columns of c, for each of a batch. The host turns an upper triangle into a lower one by reversing
 * the indices.
 *
 * A thread keeps a few octets of rows in registers, for WIDTH of its block's columns. In each step,
 * one octet's owners deal with the diagonal block and publish the octet, and the later octets take
 * in its part. No block is inverted, and nothing outside the triangle meets the data. */
#include "divisor.h"
#include "storage.h"

#define OCTET 8
#define COLUMNS TRI_COLUMNS_FOR(IS_COMPLEX)
#define GROUP_THREADS 32
#define GROUPS (BLOCK_THREADS / GROUP_THREADS)
#define WIDTH (COLUMNS / GROUP_THREADS)
#define OWNED (TRI_ORDER / OCTET / GROUPS)
#define SHARE (TRI_ORDER * OCTET / BLOCK_THREADS)

struct octet {
    element x[OCTET][WIDTH];
};

FUNCTION int owned_octet(int slot) { return slot * GROUPS + THREAD_INDEX / GROUP_THREADS; }

FUNCTION int owned_column(int j) { return j * GROUP_THREADS + THREAD_INDEX % GROUP_THREADS; }

/* A thread's way through its share of a rectangle. Neighbouring threads get neighbouring addresses.
 * `index` ignores growth. */
struct cursor {
    int row, column, row_step, column_step;
    long index, index_step;
};

FUNCTION struct cursor cursor_in(struct matrix_layout layout, int rows, int columns)
{
    const bool by_rows = has(layout, LAYOUT_ROW_MAJOR);
    struct cursor at;
    at.row = by_rows ? THREAD_INDEX / columns : THREAD_INDEX % rows;
    at.column = by_rows ? THREAD_INDEX % columns : THREAD_INDEX / rows;
    at.row_step = by_rows ? BLOCK_THREADS / columns : 0;
    at.column_step = by_rows ? 0 : BLOCK_THREADS / rows;
    at.index = strided_index(layout, at.row, at.column);
    at.index_step = at.row_step * layout.row_stride + at.column_step * layout.column_stride;
    return at;
}

FUNCTION struct cursor advanced(struct cursor at)
{
    at.row += at.row_step;
    at.column += at.column_step;
    at.index += at.index_step;
    return at;
}

/* ---- c passes through shared memory, a slab of rows at a time, on its way to its owners
 * and back */

#define SLAB_ROWS 32
#define SLAB_PITCH (SLAB_ROWS + 1)
#define SLAB_OCTETS (SLAB_ROWS / OCTET)

FUNCTION void move_slab(SHARED element *slab, GLOBAL stored *c, struct shape shape, int top,
                        int columns, bool is_load)
{
    const int rows = (int)shape.m - top;
    struct cursor at = cursor_in(shape.c, SLAB_ROWS, COLUMNS);
    c += top * shape.c.row_stride;
#pragma unroll
    for (int turn = 0; turn < SLAB_ROWS * COLUMNS / BLOCK_THREADS; turn++, at = advanced(at)) {
        const bool exists = at.row < rows && at.column < columns;
        if (is_load)
            slab[at.column * SLAB_PITCH + at.row] = exists ? c[at.index] : one();
        else if (exists)
            c[at.index] = slab[at.column * SLAB_PITCH + at.row];
    }
}

/* `octet` counts from the top of the slab, and may lie outside it. */
FUNCTION void move_octet(struct octet *mine, SHARED element *slab, int octet, element alpha,
                         bool is_load)
{
    if (octet < 0 || octet >= SLAB_OCTETS)
        return;
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
#pragma unroll
        for (int i = 0; i < OCTET; i++) {
            SHARED element *place = slab + owned_column(j) * SLAB_PITCH + octet * OCTET + i;
            if (is_load)
                mine->x[i][j] = scale(alpha, *place);
            else
                *place = mine->x[i][j];
        }
}

FUNCTION void move_all(struct octet mine[OWNED], SHARED element *slab, GLOBAL stored *c,
                       struct shape shape, int columns, element alpha, bool is_load)
{
#pragma unroll 1
    for (int top = 0; top < shape.m; top += SLAB_ROWS) {
        if (is_load)
            move_slab(slab, c, shape, top, columns, true);
        BLOCK_BARRIER();
#pragma unroll
        for (int slot = 0; slot < OWNED; slot++)
            move_octet(&mine[slot], slab, owned_octet(slot) - top / OCTET, alpha, is_load);
        BLOCK_BARRIER();
        if (!is_load)
            move_slab(slab, c, shape, top, columns, false);
    }
}

/* ---- The triangle */

/* A panel is one octet of a's columns. Padding keeps transposing stores off a single bank. */
#define PITCH (TRI_ORDER + 4)

FUNCTION int reach_of(struct shape shape) { return (int)smaller(-shape.a.lowest, TRI_ORDER); }

FUNCTION void fetch_from(element share[SHARE], GLOBAL const stored *a, struct shape shape, int step,
                         bool has_growth)
{
    const int left = step * OCTET, nearest = has(shape.a, LAYOUT_UNIT_DIAGONAL) ? 1 : 0;
    struct cursor at = cursor_in(shape.a, TRI_ORDER, OCTET);
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++, at = advanced(at)) {
        const int distance = at.row - left - at.column;
        const long index = has_growth ? index_in(shape.a, at.row, left + at.column)
                                      : at.index + left * shape.a.column_stride;
        share[turn] = at.row < (int)shape.m && nearest <= distance && distance <= reach_of(shape)
                          ? a[index]
                          : one();
    }
}

FUNCTION void fetch(element share[SHARE], GLOBAL const stored *a, struct shape shape, int step)
{
    if (shape.a.row_growth != 0 || shape.a.column_growth != 0)
        fetch_from(share, a, shape, step, true);
    else
        fetch_from(share, a, shape, step, false);
}

FUNCTION void publish(SHARED element *panel, const element share[SHARE], struct shape shape)
{
    struct cursor at = cursor_in(shape.a, TRI_ORDER, OCTET);
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++, at = advanced(at))
        panel[at.column * PITCH + at.row] = value_of(shape.a, share[turn]);
}

/* Row i of a block meets its column k only if i - k is at most `reach`. */
struct block {
    SHARED const element *corner;
    int reach;
};

FUNCTION struct block block_of(SHARED const element *panel, struct shape shape, int octet, int step)
{
    struct block block;
    block.corner = panel + octet * OCTET;
    block.reach = reach_of(shape) - (octet - step) * OCTET;
    return block;
}

FUNCTION void take_in(struct octet *mine, struct block block, int i, int k,
                      const element factors[WIDTH])
{
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        if (i - k <= block.reach)
            mine->x[i][j] = multiply_add(block.corner[k * PITCH + i], factors[j], mine->x[i][j]);
}

/* Finishes row k of the diagonal block, and publishes what later rows multiply its column by. */
FUNCTION void finish_row(struct octet *mine, struct block block, int k, bool solves, bool is_unit,
                         SHARED const struct divisor *divisors, SHARED element *published)
{
    element factors[WIDTH];
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
        const element old = mine->x[k][j];
        mine->x[k][j] = !solves   ? scale(block.corner[k * PITCH + k], old)
                        : is_unit ? old
                                  : quotient(old, divisors[k]);
        factors[j] = solves ? negate(mine->x[k][j]) : old;
        published[k * COLUMNS + owned_column(j)] = factors[j];
    }
#pragma unroll
    for (int i = k + 1; i < OCTET; i++)
        take_in(mine, block, i, k, factors);
}

FUNCTION void finish_octet(struct octet *mine, struct block block, bool solves, bool is_unit,
                           SHARED const struct divisor *divisors, SHARED element *published)
{
#pragma unroll
    for (int k = 0; k < OCTET; k++)
        finish_row(mine, block, solves ? k : OCTET - 1 - k, solves, is_unit, divisors, published);
}

FUNCTION void update_octet(struct octet *mine, struct block block, SHARED const element *published)
{
#pragma unroll 2
    for (int k = 0; k < OCTET; k++) {
        element factors[WIDTH];
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            factors[j] = published[k * COLUMNS + owned_column(j)];
#pragma unroll
        for (int i = 0; i < OCTET; i++)
            take_in(mine, block, i, k, factors);
    }
}

/* Slabs and panels take turns in `staged`. */
struct common {
    element staged[COLUMNS * SLAB_PITCH > OCTET *PITCH ? COLUMNS *SLAB_PITCH : OCTET *PITCH];
    element published[OCTET * COLUMNS];
    struct divisor divisors[TRI_ORDER];
};

FUNCTION void prepare_divisors(SHARED struct common *common, GLOBAL const stored *a,
                               struct shape shape)
{
    const int i = THREAD_INDEX;
    if (i < TRI_ORDER && !has(shape.a, LAYOUT_UNIT_DIAGONAL))
        common->divisors[i] =
            divisor_of(i < shape.m ? value_of(shape.a, a[index_in(shape.a, i, i)]) : one());
}

FUNCTION void run_step(struct octet mine[OWNED], SHARED struct common *common, struct shape shape,
                       int step, bool solves)
{
    SHARED const element *panel = common->staged;
    SHARED element *published = common->published;
#pragma unroll
    for (int slot = 0; slot < OWNED; slot++)
        if (owned_octet(slot) == step)
            finish_octet(&mine[slot], block_of(panel, shape, step, step), solves,
                         has(shape.a, LAYOUT_UNIT_DIAGONAL), common->divisors + step * OCTET,
                         published);
    BLOCK_BARRIER();
#pragma unroll
    for (int slot = 0; slot < OWNED; slot++) {
        const struct block block = block_of(panel, shape, owned_octet(slot), step);
        const struct block full = {block.corner, TRI_ORDER};
        if (owned_octet(slot) <= step || owned_octet(slot) * OCTET >= shape.m)
            continue;
        /* A constant reach leaves no tests in the code. */
        if (block.reach >= OCTET - 1)
            update_octet(&mine[slot], full, published);
        else
            update_octet(&mine[slot], block, published);
    }
    BLOCK_BARRIER();
}

FUNCTION void run_block(GLOBAL const stored *a, GLOBAL stored *c, struct shape shape, element alpha,
                        SHARED struct common *common, bool solves)
{
    SHARED element *staged = common->staged;
    const long member = BLOCK_INDEX / (int)shape.tiles,
               left = (long)(BLOCK_INDEX % (int)shape.tiles) * COLUMNS;
    const int columns = (int)smaller(shape.n - left, COLUMNS);
    a += member * shape.a.batch_stride;
    c += member * shape.c.batch_stride + left * shape.c.column_stride;

    /* A product goes from the bottom up, so that it needs no row that it has overwritten. */
    const int steps = ((int)shape.m + OCTET - 1) / OCTET, direction = solves ? 1 : -1;
    int step = solves ? 0 : steps - 1;
    element share[SHARE];
    fetch(share, a, shape, step);
    if (solves)
        prepare_divisors(common, a, shape);

    struct octet mine[OWNED];
    move_all(mine, staged, c, shape, columns, alpha, true);
    for (int done = 0; done < steps; done++, step += direction) {
        publish(staged, share, shape);
        BLOCK_BARRIER();
        fetch(share, a, shape, max(step + direction, 0));
        run_step(mine, common, shape, step, solves);
    }
    move_all(mine, staged, c, shape, columns, one(), false);
}

/* On Blackwell f32 would spill, if it left room for a second block. */
#if IS_COMPLEX || (__CUDA_ARCH__ >= 1000 && REAL_BITS == 32)
#define BLOCKS_TO_A_UNIT 1
#else
#define BLOCKS_TO_A_UNIT 2
#endif

KERNEL_AMONG(BLOCK_THREADS, BLOCKS_TO_A_UNIT) tri_solve(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct common common;
    run_block(a, c, shape, element_of(alpha_parts), &common, true);
}

KERNEL_AMONG(BLOCK_THREADS, BLOCKS_TO_A_UNIT) tri_multiply(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct common common;
    run_block(a, c, shape, element_of(alpha_parts), &common, false);
}
