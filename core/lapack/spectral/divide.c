#include "lapack/spectral/divide.h"

#include "lapack/spectral/workspace.h"

enum { OFF_DIAGONAL, DIAGONAL };
enum { VALUE, FIRST, LAST, VALUE_COLUMNS };

/* Blocks are this large at most, times a power of 2. Then the last merge is never very uneven. */
enum { GREATEST_ODD_PART = 8 };

/* `count` blocks along the diagonal, whose first has these halves. */
struct blocks {
    struct span upper, lower;
    int64_t count, stride;
};

static struct gpublas_view column_of(struct gpublas_view view, int64_t j)
{
    return columns_of(view, (struct span){j, 1});
}

static struct span whole(struct blocks blocks)
{
    return span_between(blocks.upper.start, span_end(blocks.lower));
}

/* These rows, of a matrix that has a row for each value, in each block. */
static struct gpublas_view in_each(struct blocks blocks, struct gpublas_view view, struct span rows,
                                   int64_t columns)
{
    view = view_part(view, rows, span_of(columns));
    view.batch_stride = blocks.count > 1 ? blocks.stride : 0;
    return view;
}

static enum gpublas_status emit_for_each(struct emitter *emitter, struct blocks blocks,
                                         struct gpublas_op op)
{
    op.batch = blocks.count;
    return emit(emitter, op);
}

static bool is_singular(const struct conquest *conquest)
{
    return conquest->merge == GPUBLAS_MERGE_SINGULAR;
}

static int64_t sides_of(const struct conquest *conquest) { return is_singular(conquest) ? 2 : 1; }

struct conquest conquest_of(struct emitter *emitter, enum gpublas_variant merge,
                            enum gpublas_type type, int64_t order)
{
    const int64_t count = order + (merge == GPUBLAS_MERGE_SINGULAR);
    return (struct conquest){merge, scratch_matrix(emitter, real_type_of(type), order, 2),
                             .values =
                                 scratch_matrix(emitter, real_type_of(type), count, VALUE_COLUMNS)};
}

/* ---- Merging */

/* Gives the merged vectors in new scratch. A device writes them fastest by rows. */
static enum gpublas_status merge(struct emitter *emitter, const struct conquest *conquest,
                                 struct blocks blocks, struct gpublas_view *merged)
{
    const struct span rows = whole(blocks);
    const bool has_vectors = conquest->wants[RIGHT_VECTORS] || conquest->wants[LEFT_VECTORS];
    *merged = view_transposed(scratch_batch(emitter, conquest->values.type,
                                            has_vectors ? sides_of(conquest) * rows.length : 0,
                                            has_vectors ? rows.length : 0, blocks.count));
    struct gpublas_op op = operation_of(GPUBLAS_MERGE, conquest->merge, *merged,
                                        in_each(blocks, conquest->values, rows, VALUE_COLUMNS));
    op.b = in_each(blocks, conquest->diagonals, (struct span){blocks.lower.start - 1, 1},
                   sides_of(conquest));
    op.origin = blocks.upper.length;
    return emit_for_each(emitter, blocks, op);
}

/* The halves' vectors times those, around the two blocks of zeros. The output may lack the last
 * row. */
static enum gpublas_status multiply_out(struct emitter *emitter, struct gpublas_view halves,
                                        struct blocks blocks, struct gpublas_view merged,
                                        struct gpublas_view output)
{
    const struct span spans[] = {blocks.upper, blocks.lower};
    for (int i = 0; i < COUNT_OF(spans); i++) {
        const struct span inner = {spans[i].start - blocks.upper.start, spans[i].length},
                          kept = span_overlap(inner, span_of(output.rows));
        TRY(emit_for_each(
            emitter, blocks,
            product_of(
                1,
                in_each(blocks, halves, (struct span){spans[i].start, kept.length}, inner.length),
                rows_of(merged, inner), 0, rows_of(output, kept))));
    }
    return GPUBLAS_OK;
}

static enum gpublas_status merge_in_place(struct emitter *emitter, const struct conquest *conquest,
                                          struct blocks blocks)
{
    const double scratch_used = emitter->scratch_used;
    const struct span rows = whole(blocks);
    struct gpublas_view merged;
    TRY(merge(emitter, conquest, blocks, &merged));
    const struct gpublas_view product =
        scratch_batch(emitter, merged.type, merged.rows, merged.rows, blocks.count);
    for (enum vector_side side = 0; side < SIDE_COUNT; side++) {
        if (!conquest->wants[side])
            continue;
        const struct gpublas_view halves = conquest->halves[side];
        TRY(multiply_out(emitter, halves, blocks,
                         columns_of(merged, (struct span){side * rows.length, rows.length}),
                         product));
        TRY(emit_for_each(emitter, blocks,
                          copying(product, in_each(blocks, halves, rows, rows.length))));
    }
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* ---- Dividing */

static enum gpublas_status solve_blocks(struct emitter *emitter, const struct conquest *conquest,
                                        struct span block, int64_t stride);

static int64_t upper_length(struct span block) { return divide_up(block.length, 2); }

/* Where equal halves fill the diagonal, both are one batch. */
static enum gpublas_status solve_halves(struct emitter *emitter, const struct conquest *conquest,
                                        struct span block, int64_t stride)
{
    const struct span upper = {block.start, upper_length(block)};
    if (stride == 2 * upper.length && stride == block.length)
        return solve_blocks(emitter, conquest, upper, upper.length);
    TRY(solve_blocks(emitter, conquest, upper, stride));
    return solve_blocks(emitter, conquest, span_between(span_end(upper), span_end(block)), stride);
}

/* Solves this block and each that is a multiple of `stride` after it. The last may be cut short. */
static enum gpublas_status solve_blocks(struct emitter *emitter, const struct conquest *conquest,
                                        struct span block, int64_t stride)
{
    if (block.length <= 1)
        return GPUBLAS_OK;
    TRY(solve_halves(emitter, conquest, block, stride));
    const int64_t order = conquest->values.rows, half = upper_length(block),
                  count = (order - span_end(block) + stride) / stride,
                  last = block.start + count * stride;
    const struct blocks uncut = {{block.start, half},
                                 {block.start + half, block.length - half},
                                 count,
                                 stride},
                        cut = {{last, half}, span_between(last + half, order), 1, stride};
    TRY(count > 0 ? merge_in_place(emitter, conquest, uncut) : GPUBLAS_OK);
    return cut.lower.length > 0 ? merge_in_place(emitter, conquest, cut) : GPUBLAS_OK;
}

/* Each block is one element, whose vector is 1. Its singular value is 0, since all rows are left to
 * the merges. Its eigenvalue lacks what they will add. */
static enum gpublas_status begin_with_elements(struct emitter *emitter,
                                               const struct conquest *conquest)
{
    const struct gpublas_view values = column_of(conquest->values, VALUE),
                              one = scratch_matrix(emitter, values.type, 1, 1),
                              ones = repeated(one, values.rows),
                              off = column_of(conquest->diagonals, OFF_DIAGONAL);
    TRY(set_to_one(emitter, one));
    for (int64_t j = FIRST; j <= LAST; j++)
        TRY(emit(emitter, adding(1, ones, 0, column_of(conquest->values, j))));
    for (enum vector_side side = 0; side < SIDE_COUNT; side++)
        if (conquest->wants[side])
            TRY(emit(emitter, adding(1, ones, 0, column_of(conquest->halves[side], 0))));
    if (is_singular(conquest))
        return emit(emitter, filling_with_zeros(values));
    TRY(emit(emitter, adding(1, column_of(conquest->diagonals, DIAGONAL), 0, values)));
    TRY(emit(emitter, adding(-1, off, 1, values)));
    return emit(emitter, adding(-1, rows_of(off, span_of(off.rows - 1)), 1,
                                rows_of(values, span_between(1, values.rows))));
}

static struct blocks last_merge(const struct conquest *conquest)
{
    return (struct blocks){span_of(conquest->split),
                           span_between(conquest->split, conquest->values.rows), .count = 1};
}

enum gpublas_status divide_and_conquer(struct emitter *emitter, struct conquest *conquest)
{
    const int64_t order = conquest->values.rows;
    int64_t power = 1;
    while (order > GREATEST_ODD_PART * power)
        power *= 2;
    const struct span all = span_of(round_up(order, power));
    conquest->split = upper_length(all);
    for (enum vector_side side = 0; side < SIDE_COUNT; side++)
        conquest->halves[side] = scratch_matrix(emitter, conquest->values.type, order,
                                                conquest->wants[side] ? conquest->split : 0);
    TRY(begin_with_elements(emitter, conquest));
    conquest->merged = conquest->halves[RIGHT_VECTORS];
    if (order == 1)
        return GPUBLAS_OK;
    TRY(solve_halves(emitter, conquest, all, all.length));
    return merge(emitter, conquest, last_merge(conquest), &conquest->merged);
}

enum gpublas_status expand_vectors(struct emitter *emitter, const struct conquest *conquest,
                                   enum vector_side side, int64_t first, struct gpublas_view output)
{
    const struct span columns = {side * conquest->values.rows + first, output.columns};
    return multiply_out(emitter, conquest->halves[side], last_merge(conquest),
                        columns_of(conquest->merged, columns), output);
}
