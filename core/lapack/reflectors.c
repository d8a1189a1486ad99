#include "lapack/reflectors.h"

#include "lapack/factor.h"

/* Sets all of h but its triangle. */
static enum gpublas_status copy_reflectors(struct emitter *emitter, const struct problem *problem,
                                           struct span block, bool transposes, bool conjugates,
                                           struct reflectors *h)
{
    const struct gpublas_view a = problem->a,
                              stored = view_part(a, span_between(block.start, a.rows), block),
                              v = view_conjugated_if(
                                  transposes != conjugates,
                                  triangle_of(stored, LOWER, GPUBLAS_UNIT_DIAGONAL));
    h->v = emitter_scratch_like(emitter, &stored);
    h->scaled = view_transposed(emitter_scratch_like(emitter, &stored));

    struct gpublas_op scale = filling(view_conjugated_if(true, v), view_transposed(h->scaled));
    scale.b = view_conjugated_if(conjugates, view_transposed(rows_of(problem->tau, block)));
    TRY(emit(emitter, filling(v, h->v)));
    return emit(emitter, scale);
}

enum gpublas_status load_reflectors(struct emitter *emitter, const struct problem *problem,
                                    struct span block, bool transposes, bool conjugates,
                                    struct reflectors *h)
{
    const struct gpublas_view top = view_part(problem->a, block, block);
    TRY(copy_reflectors(emitter, problem, block, transposes, conjugates, h));
    h->triangle = triangle_of(emitter_scratch_like(emitter, &top), transposes ? LOWER : UPPER, 0);
    TRY(emit(emitter, product_of(1, h->scaled, h->v, 0, h->triangle)));
    h->triangle.structure |= GPUBLAS_UNIT_DIAGONAL;
    return GPUBLAS_OK;
}

/* Forms W in scratch, and gives the product that then applies the reflectors to c. */
static enum gpublas_status form_w(struct emitter *emitter, const struct reflectors *h,
                                  struct gpublas_view c, struct gpublas_op *update)
{
    const struct gpublas_view top = rows_of(c, span_of(h->v.columns)),
                              w = emitter_scratch_like(emitter, &top);
    *update = product_of(-1, h->v, w, 1, c);
    TRY(emit(emitter, product_of(1, h->scaled, c, 0, w)));
    return emit(emitter, solving(h->triangle, w));
}

enum gpublas_status apply_reflectors(struct emitter *emitter, const struct reflectors *h,
                                     struct gpublas_view c)
{
    struct gpublas_op update;
    TRY(form_w(emitter, h, c, &update));
    return emit(emitter, update);
}

/* ---- Factoring */

static struct gpublas_op panel(const struct problem *problem, struct span columns)
{
    const struct span rows = span_between(columns.start, problem->a.rows);
    return factoring(GPUBLAS_PANEL_QR, view_part(problem->a, rows, columns),
                     rows_of(problem->tau, columns), rows.start);
}

/* One product gives both the triangle and W's right-hand side, since the columns follow the
 * reflectors. Below the product's diagonal, what is stored above them meets only zeros. */
static enum gpublas_status prepare_neighbours(struct emitter *emitter,
                                              const struct problem *problem, struct span done,
                                              struct span columns, struct gpublas_op *update)
{
    const struct span rows = span_between(done.start, problem->a.rows), left = span_of(done.length);
    const struct gpublas_view both = view_part(problem->a, rows,
                                               span_between(done.start, span_end(columns))),
                              top = rows_of(both, left),
                              product = emitter_scratch_like(emitter, &top),
                              w = columns_of(product, span_between(done.length, both.columns));
    struct reflectors h;
    TRY(copy_reflectors(emitter, problem, done, true, true, &h));
    *update = product_of(-1, h.v, w, 1, view_part(problem->a, rows, columns));
    TRY(emit(emitter, product_of(1, h.scaled, both, 0, product)));
    return emit(emitter,
                solving(triangle_of(columns_of(product, left), LOWER, GPUBLAS_UNIT_DIAGONAL), w));
}

static enum gpublas_status prepare(struct emitter *emitter, const struct problem *problem,
                                   struct span done, struct span columns, struct gpublas_op *update)
{
    /* Only within a block does a launch more matter. */
    if (span_end(done) == columns.start && done.length + columns.length <= DRIVER_BLOCK)
        return prepare_neighbours(emitter, problem, done, columns, update);
    struct reflectors h;
    TRY(load_reflectors(emitter, problem, done, true, true, &h));
    return form_w(emitter, &h,
                  view_part(problem->a, span_between(done.start, problem->a.rows), columns),
                  update);
}

const struct factor_method householder = {GPUBLAS_PANEL_WIDTH, panel,        NULL, prepare,
                                          .block_cost = 1.25,  .arrivals = 4};

int64_t qr_multiply_adds(const struct call *call)
{
    const int64_t least = smaller(call->m, call->n), most = larger(call->m, call->n);
    return volume(least, least, 3 * most - least) / 3;
}

/* ---- Applying Q */

enum gpublas_status apply_q(struct emitter *emitter, const struct problem *problem)
{
    const int64_t count = problem->tau.rows, blocks = divide_up(count, DRIVER_BLOCK);
    const double scratch_used = emitter->scratch_used;
    for (int64_t turn = 0; turn < blocks && !view_is_empty(&problem->b); turn++) {
        const int64_t place = problem->transposes ? turn : blocks - 1 - turn;
        const struct span block = span_from(place * DRIVER_BLOCK, DRIVER_BLOCK, count);
        struct reflectors h;
        TRY(load_reflectors(emitter, problem, block, problem->transposes, problem->conjugates, &h));
        TRY(apply_reflectors(emitter, &h,
                             rows_of(problem->b, span_between(block.start, problem->b.rows))));
        emitter->scratch_used = scratch_used;
    }
    return GPUBLAS_OK;
}

/* C * op(Q) is the transpose of op(Q)^T * C^T. */
void describe_side(const struct call *call, struct problem *problem)
{
    const bool is_right = call->side == 'R';
    problem->b = is_right ? view_transposed(problem->b) : problem->b;
    problem->conjugates = call->trans_a != 'N';
    problem->transposes = problem->conjugates != is_right;
}

int64_t apply_q_multiply_adds(const struct call *call)
{
    const bool is_right = call->side == 'R';
    return volume(call->k, is_right ? call->m : call->n,
                  2 * (is_right ? call->n : call->m) - call->k);
}

/* ---- Memory */

/* Two copies of a block of reflectors, and of half of the next. */
double reflector_scratch(const struct problem *problem)
{
    const double width = (double)smaller(problem->tau.rows, DRIVER_BLOCK),
                 columns = (double)larger(problem->a.columns, problem->b.columns);
    return width * (3 * (double)problem->a.rows + columns + 2 * width) +
           factor_copy_elements(problem);
}

bool can_split_reflectors(const struct problem *problem, int64_t budget)
{
    return has_room_for_columns(problem, budget) &&
           larger(problem->a.columns, problem->b.columns) > 1;
}
