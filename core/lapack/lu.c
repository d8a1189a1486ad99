#include "lapack/lu.h"

#include "blas/ops.h"
#include "lapack/factor.h"
#include "lapack/trtri.h"
#include "op/status.h"

static struct gpublas_view unit_lower(struct gpublas_view a)
{
    return triangle_of(a, LOWER, GPUBLAS_UNIT_DIAGONAL);
}

static struct gpublas_op permuting(enum gpublas_variant direction, struct gpublas_view pivots,
                                   struct gpublas_view c)
{
    struct gpublas_op permute = copying(GPUBLAS_PERMUTE, pivots, c);
    permute.variant = direction;
    return permute;
}

/* ---- getrf */

static struct gpublas_op panel(const struct solver *solver, struct span columns)
{
    const struct span rows = span_between(columns.start, solver->a.rows);
    return factoring(GPUBLAS_PANEL_LU, view_part(solver->a, rows, columns),
                     rows_of(solver->pivots, columns), rows.start);
}

static struct gpublas_op exchange(const struct solver *solver, struct span done,
                                  struct span columns)
{
    const struct span rows = span_between(done.start, solver->a.rows);
    struct gpublas_op permute = permuting(GPUBLAS_PLAIN, rows_of(solver->pivots, done),
                                          view_part(solver->a, rows, columns));
    permute.origin = rows.start;
    return permute;
}

static enum gpublas_status prepare(struct emitter *emitter, const struct solver *solver,
                                   struct span done, struct span columns, struct gpublas_op *update)
{
    const struct gpublas_view a = solver->a, u = view_part(a, done, columns);
    const struct span below = span_between(span_end(done), a.rows);
    *update = product_of(-1, view_part(a, below, done), u, 1, view_part(a, below, columns));
    return emit(emitter, solving(unit_lower(view_part(a, done, done)), u));
}

enum gpublas_status lu_factor(struct emitter *emitter, const struct solver *solver)
{
    /* Only panels round as the reference does. With a margin, they alone meet a small singular
     * block on the diagonal, even one that lies across two of them. */
    const bool has_margin = emitter->device->info.capabilities & GPUBLAS_CAN_PANEL_MARGIN;
    struct factor_method method = {GPUBLAS_PANEL_WIDTH, panel, exchange, prepare,
                                   .block_cost = 2.5};
    method.margin = has_margin ? GPUBLAS_PANEL_MARGIN : 0;
    return factor(emitter, solver, &method);
}

static bool is_zero(const void *element, enum gpublas_type type)
{
    const double *wide = element;
    const float *narrow = element;
    const int last = gpublas_type_is_complex(type);
    return gpublas_type_is_double(type) ? wide[0] == 0 && wide[last] == 0
                                        : narrow[0] == 0 && narrow[last] == 0;
}

/* Whether no block that fits a margin lies across this cut. */
static bool is_between_blocks(const struct gpublas_view *a, int64_t cut)
{
    for (int64_t j = larger(cut - GPUBLAS_PANEL_MARGIN, 0); j < cut; j++)
        for (int64_t i = cut; i < smaller(j + GPUBLAS_PANEL_MARGIN + 1, a->rows); i++)
            if (!is_zero(view_element(a, i, j), a->type))
                return false;
    return true;
}

int64_t lu_cut(const struct gpublas_view *a, int64_t wanted)
{
    for (int64_t cut = wanted; cut > 0 && cut >= wanted - GPUBLAS_PANEL_MARGIN; cut--)
        if (is_between_blocks(a, cut))
            return cut;
    return wanted;
}

/* ---- getrs */

enum gpublas_status lu_solve(struct emitter *emitter, const struct solver *solver)
{
    const struct gpublas_view a = view_conjugated_if(solver->conjugates, solver->a), b = solver->b;
    const struct gpublas_view l = unit_lower(a), u = triangle_of(a, UPPER, 0);
    if (solver->transposes) {
        TRY(emit(emitter, solving(view_transposed(u), b)));
        TRY(emit(emitter, solving(view_transposed(l), b)));
        return emit(emitter, permuting(GPUBLAS_PERMUTE_BACKWARD, solver->pivots, b));
    }
    TRY(emit(emitter, permuting(GPUBLAS_PLAIN, solver->pivots, b)));
    TRY(emit(emitter, solving(l, b)));
    return emit(emitter, solving(u, b));
}

/* ---- getri */

/* Solves X * L = U^-1 for these columns of X, given the later ones. Their part of L moves to
 * scratch, to make way. */
static enum gpublas_status solve_for_block(struct emitter *emitter, struct gpublas_view a,
                                           struct span block)
{
    const double scratch_used = emitter->scratch_used;
    const struct span later = span_between(span_end(block), a.rows), top = span_of(block.length);
    const struct gpublas_view x = columns_of(a, block),
                              foot = rows_of(x, span_between(block.start, a.rows)),
                              l = emitter_scratch_like(emitter, &foot);
    TRY(emit(emitter, filling(unit_lower(foot), l)));
    TRY(emit(emitter, filling(triangle_of(foot, UPPER, 0), foot)));
    if (later.length > 0)
        TRY(emit(emitter, product_of(-1, columns_of(a, later),
                                     rows_of(l, span_between(top.length, l.rows)), 1, x)));
    TRY(emit(emitter, solving_from_right(x, unit_lower(rows_of(l, top)))));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

enum gpublas_status lu_invert(struct emitter *emitter, const struct solver *solver)
{
    const struct gpublas_view a = solver->a;
    TRY(invert_upper(emitter, triangle_of(a, UPPER, 0)));
    for (struct span block = last_block(a.rows); block.length > 0; block = last_block(block.start))
        TRY(solve_for_block(emitter, a, block));
    if (view_is_empty(&solver->pivots))
        return GPUBLAS_OK;
    return emit(emitter, permuting(GPUBLAS_PERMUTE_BACKWARD, solver->pivots, view_transposed(a)));
}
