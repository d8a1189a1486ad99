#include "lapack/spectral/band.h"

#include "blas/deep_product.h"
#include "lapack/spectral/workspace.h"

enum {
    WIDTH = GPUBLAS_BAND_WIDTH,
    /* Of the pending updates. More would make faster products, and larger rounding errors. */
    MOST_PENDING = 256,
};

/* The matrix as it now is: a - left * right^H. Updates wait in those two until they are deep enough
 * for a fast product. */
struct reduction {
    struct gpublas_view a, left, right;
    int64_t pending; /* of left's and right's columns */
    /* V * T, of the last panel's I - V * T * V^H, and below a's last row, left^H * V * T. It is
     * row-major, so any of its rows make a matrix without gaps. */
    struct gpublas_view vt;
    struct gpublas_view one;
};

/* Left and right hold only finite numbers, even where those mean nothing; see deep_rows. */
static enum gpublas_status begin_reduction(struct emitter *emitter, struct gpublas_view a,
                                           struct reduction *reduction)
{
    const int64_t depth = smaller(MOST_PENDING, 2 * a.columns);
    const struct gpublas_view both = scratch_matrix(emitter, a.type, a.rows, 2 * depth);
    *reduction = (struct reduction){a, columns_of(both, span_of(depth)),
                                    .right = columns_of(both, (struct span){depth, depth})};
    reduction->vt = view_transposed(scratch_matrix(emitter, a.type, WIDTH, a.rows + depth));
    reduction->one = scratch_matrix(emitter, a.type, 1, 1);
    TRY(set_to_one(emitter, reduction->one));
    return emit(emitter, filling_with_zeros(both));
}

static void turn_to_adjoint(struct reduction *reduction)
{
    const struct gpublas_view left = reduction->left;
    reduction->a = adjoint(reduction->a);
    reduction->left = reduction->right;
    reduction->right = left;
}

static struct gpublas_view pending_in(const struct reduction *reduction, struct gpublas_view tall,
                                      struct span rows)
{
    return view_part(tall, rows, span_of(reduction->pending));
}

/* The columns for one more update, after `skipped` others. */
static struct gpublas_view next_in(const struct reduction *reduction, struct gpublas_view tall,
                                   struct span rows, int64_t skipped)
{
    return view_part(tall, rows, (struct span){reduction->pending + skipped * WIDTH, WIDTH});
}

/* Applies the pending updates to a part of a, or to a copy of it. */
static enum gpublas_status bring_up_to_date(struct emitter *emitter,
                                            const struct reduction *reduction, struct window part,
                                            struct gpublas_view c)
{
    if (reduction->pending == 0)
        return GPUBLAS_OK;
    return emit(emitter,
                product_of(-1, pending_in(reduction, reduction->left, part.rows),
                           adjoint(pending_in(reduction, reduction->right, part.columns)), 1, c));
}

/* Sums over the rows from `top` down start higher, where V * T is 0, if that evens their pieces. */
static struct span deep_rows(const struct reduction *reduction, int64_t top)
{
    const int64_t order = reduction->a.rows, higher = order - depth_in_whole_pieces(order - top);
    return span_between(higher < 0 ? top : higher, order);
}

/* product = x^H * V * T, for an x with all of a's rows. */
static enum gpublas_status multiply_by_vt(struct emitter *emitter,
                                          const struct reduction *reduction, struct gpublas_view x,
                                          int64_t top, struct gpublas_view product)
{
    const struct span rows = deep_rows(reduction, top);
    return emit_deep_product(
        emitter, product_of(1, adjoint(rows_of(x, rows)), rows_of(reduction->vt, rows), 0, product),
        reduction->one);
}

/* T is tau, as a diagonal matrix, over a unit triangle that is V^H * V * tau above its diagonal. V
 * follows left's pending columns, so one product and one solve serve for both. */
static enum gpublas_status form_vt(struct emitter *emitter, const struct reduction *reduction,
                                   int64_t top, struct gpublas_view tau)
{
    const int64_t order = reduction->a.rows, pending = reduction->pending;
    const struct span rows = deep_rows(reduction, top);
    struct gpublas_view v = next_in(reduction, reduction->left, rows, 0),
                        gram = rows_of(reduction->vt, (struct span){order + pending, WIDTH});
    v.diagonal = rows.start - top;
    gram.diagonal = 0;
    struct gpublas_op scaling = scaling_columns(v, tau, rows_of(reduction->vt, rows));
    scaling.a = triangle_of(v, LOWER, 0);
    TRY(emit(emitter, scaling));
    TRY(multiply_by_vt(emitter, reduction, columns_of(reduction->left, span_of(pending + WIDTH)),
                       top, rows_of(reduction->vt, (struct span){order, pending + WIDTH})));
    return emit(emitter,
                solving_from_right(rows_of(reduction->vt, span_between(top, order + pending)),
                                   triangle_of(gram, UPPER, GPUBLAS_UNIT_DIAGONAL)));
}

/* Factors the block's columns from row `top` down, and updates them from its first row. V becomes
 * left's next columns. */
static enum gpublas_status factor_panel(struct emitter *emitter, const struct reduction *reduction,
                                        struct span block, int64_t first, int64_t top,
                                        struct gpublas_view tau)
{
    const int64_t order = reduction->a.rows;
    const struct window part = {span_between(first, order), block};
    const struct span rows = span_between(top, order);
    const struct gpublas_view stored = view_part(reduction->a, part.rows, block);
    const bool is_copied = !view_is_column_major(&stored);
    const struct gpublas_view columns =
        is_copied ? scratch_matrix(emitter, stored.type, stored.rows, WIDTH) : stored;
    struct gpublas_view panel = rows_of(columns, span_between(top - first, columns.rows));
    panel.diagonal = 0;
    TRY(is_copied ? emit(emitter, copying(stored, columns)) : GPUBLAS_OK);
    TRY(bring_up_to_date(emitter, reduction, part, columns));
    if (rows.length == 0)
        return GPUBLAS_OK;
    TRY(emit(emitter, factoring(GPUBLAS_PANEL_QR, panel, tau, 0)));
    if (is_copied)
        TRY(emit(emitter, copying(adjoint(columns), adjoint(stored))));
    TRY(emit(emitter, filling(triangle_of(panel, LOWER, GPUBLAS_UNIT_DIAGONAL),
                              next_in(reduction, reduction->left, rows, 0))));
    return form_vt(emitter, reduction, top, tau);
}

/* Right's next columns = (the matrix's part)^H * V * T. */
static enum gpublas_status multiply_by_panel(struct emitter *emitter,
                                             const struct reduction *reduction, struct window part)
{
    const struct gpublas_view y = next_in(reduction, reduction->right, part.columns, 0);
    TRY(multiply_by_vt(emitter, reduction, columns_of(reduction->a, part.columns), part.rows.start,
                       y));
    if (reduction->pending == 0)
        return GPUBLAS_OK;
    const struct gpublas_view along =
        rows_of(reduction->vt, (struct span){reduction->a.rows, reduction->pending});
    return emit(emitter,
                product_of(-1, pending_in(reduction, reduction->right, part.columns), along, 1, y));
}

static bool is_full(const struct reduction *reduction)
{
    return reduction->pending == reduction->left.columns;
}

/* ---- Hermitian */

/* Q^H * A * Q = A - V * W^H - W * V^H, where W = Y - V * (V * T)^H * Y / 2 and Y = A * V * T. */
static enum gpublas_status reflect_both_sides(struct emitter *emitter, struct reduction *reduction,
                                              struct span rest)
{
    const struct gpublas_view v = next_in(reduction, reduction->left, rest, 0),
                              w = next_in(reduction, reduction->right, rest, 0);
    const struct gpublas_view along = scratch_matrix(emitter, v.type, WIDTH, WIDTH);
    TRY(multiply_by_panel(emitter, reduction, (struct window){rest, rest}));
    TRY(multiply_by_vt(emitter, reduction,
                       next_in(reduction, reduction->right, span_of(reduction->a.rows), 0),
                       rest.start, along));
    TRY(emit(emitter, product_of(-0.5, v, adjoint(along), 1, w)));
    TRY(emit(emitter, copying(w, next_in(reduction, reduction->left, rest, 1))));
    TRY(emit(emitter, copying(v, next_in(reduction, reduction->right, rest, 1))));
    reduction->pending += INT64_C(2) * WIDTH;
    return GPUBLAS_OK;
}

/* Computes one triangle, and mirrors it so that the panels' products are plain ones. */
static enum gpublas_status update_hermitian(struct emitter *emitter, struct reduction *reduction,
                                            struct span rest)
{
    const struct gpublas_view trailing = view_part(reduction->a, rest, rest);
    struct gpublas_view above = triangle_of(trailing, UPPER, 0);
    above.below = -1;
    TRY(bring_up_to_date(emitter, reduction, (struct window){rest, rest},
                         triangle_of(trailing, LOWER, GPUBLAS_REAL_DIAGONAL)));
    reduction->pending = 0;
    return emit(
        emitter,
        copying(triangle_of(trailing, LOWER, GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL), above));
}

enum gpublas_status reduce_hermitian_to_band(struct emitter *emitter, struct gpublas_view a,
                                             struct gpublas_view tau)
{
    const double outside = emitter->scratch_used;
    struct reduction reduction;
    TRY(begin_reduction(emitter, a, &reduction));
    const double scratch_used = emitter->scratch_used;
    for (struct span block = span_of(WIDTH); block.start < a.columns; block.start += WIDTH) {
        const struct span rest = span_between(span_end(block), a.columns);
        TRY(factor_panel(emitter, &reduction, block, block.start, rest.start, rows_of(tau, block)));
        TRY(rest.length > 0 ? reflect_both_sides(emitter, &reduction, rest) : GPUBLAS_OK);
        emitter->scratch_used = scratch_used;
        TRY(is_full(&reduction) ? update_hermitian(emitter, &reduction, rest) : GPUBLAS_OK);
    }
    emitter->scratch_used = outside;
    return GPUBLAS_OK;
}

/* ---- General */

/* Clears the block's columns below row `top`: Q^H * A = A - V * (A^H * V * T)^H. */
static enum gpublas_status reflect_one_side(struct emitter *emitter, struct reduction *reduction,
                                            struct span block, int64_t top, struct gpublas_view tau)
{
    const int64_t order = reduction->a.rows;
    const struct window later = {span_between(top, order), span_between(span_end(block), order)};
    const double scratch_used = emitter->scratch_used;
    TRY(factor_panel(emitter, reduction, block, top, top, rows_of(tau, block)));
    TRY(later.columns.length > 0 ? multiply_by_panel(emitter, reduction, later) : GPUBLAS_OK);
    emitter->scratch_used = scratch_used;
    reduction->pending += WIDTH;
    return GPUBLAS_OK;
}

enum gpublas_status reduce_general_to_band(struct emitter *emitter, struct gpublas_view a,
                                           struct gpublas_view tau_q, struct gpublas_view tau_p)
{
    const double scratch_used = emitter->scratch_used;
    struct reduction reduction;
    TRY(begin_reduction(emitter, a, &reduction));
    for (struct span block = span_of(WIDTH);; block.start += WIDTH) {
        const struct span rest = span_between(span_end(block), a.columns);
        TRY(reflect_one_side(emitter, &reduction, block, block.start, tau_q));
        if (rest.length == 0)
            break;
        turn_to_adjoint(&reduction);
        TRY(reflect_one_side(emitter, &reduction, block, rest.start, tau_p));
        turn_to_adjoint(&reduction);
        if (is_full(&reduction)) {
            TRY(bring_up_to_date(emitter, &reduction, (struct window){rest, rest},
                                 view_part(a, rest, rest)));
            reduction.pending = 0;
        }
    }
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* The tall matrices, a copy of a panel, and the small products. */
double band_scratch(int64_t order)
{
    return (double)(order + MOST_PENDING) * (2 * MOST_PENDING + 4 * WIDTH);
}
