#include "lapack/qr.h"

#include "blas/ops.h"
#include "lapack/factor.h"
#include "op/status.h"

/* ---- A block of reflectors
 *
 * Reflector i takes v(i) * w(i) from C, where w(i) is y(i)^H times what the reflectors before it
 * have left of C, and y(i) is v(i) times tau(i) or its conjugate. So W solves a triangular system
 * whose matrix is one half of Y^H * V, with a unit diagonal. LAPACK's T is never formed, and
 * no tau is divided by. */
struct reflectors {
    struct gpublas_view v, y, triangle;
};

/* Copies a block's reflectors to scratch. They stand for Q, or for its transpose, conjugate or
 * both. */
static enum gpublas_status gather(struct emitter *emitter, const struct solver *solver,
                                  struct span block, bool transposes, bool conjugates,
                                  struct reflectors *h)
{
    const struct gpublas_view stored = view_part(solver->a,
                                                 span_between(block.start, solver->a.rows), block),
                              top = view_part(solver->a, block, block);
    h->v = emitter_scratch_like(emitter, &stored);
    h->y = emitter_scratch_like(emitter, &stored);
    h->triangle = triangle_of(emitter_scratch_like(emitter, &top), transposes ? LOWER : UPPER, 0);

    struct gpublas_op fill =
        filling(view_conjugated_if(transposes != conjugates,
                                   triangle_of(stored, LOWER, GPUBLAS_UNIT_DIAGONAL)),
                h->v);
    TRY(emit(emitter, fill));
    fill.b = view_conjugated_if(!conjugates, view_transposed(rows_of(solver->tau, block)));
    fill.c = h->y;
    TRY(emit(emitter, fill));
    TRY(emit(emitter, product_of(1, adjoint(h->y), h->v, 0, h->triangle)));
    h->triangle.structure |= GPUBLAS_UNIT_DIAGONAL;
    return GPUBLAS_OK;
}

/* Finds W in scratch, and gives the product that then applies the reflectors to c. */
static enum gpublas_status weigh(struct emitter *emitter, const struct reflectors *h,
                                 struct gpublas_view c, struct gpublas_op *update)
{
    const struct gpublas_view top = rows_of(c, span_of(h->v.columns)),
                              w = emitter_scratch_like(emitter, &top);
    *update = product_of(-1, h->v, w, 1, c);
    TRY(emit(emitter, product_of(1, adjoint(h->y), c, 0, w)));
    return emit(emitter, solving(h->triangle, w));
}

static enum gpublas_status apply(struct emitter *emitter, const struct reflectors *h,
                                 struct gpublas_view c)
{
    struct gpublas_op update;
    TRY(weigh(emitter, h, c, &update));
    return emit(emitter, update);
}

/* ---- geqrf */

static struct gpublas_op panel(const struct solver *solver, struct span columns)
{
    const struct span rows = span_between(columns.start, solver->a.rows);
    return factoring(GPUBLAS_PANEL_QR, view_part(solver->a, rows, columns),
                     rows_of(solver->tau, columns), rows.start);
}

static enum gpublas_status prepare(struct emitter *emitter, const struct solver *solver,
                                   struct span done, struct span columns, struct gpublas_op *update)
{
    struct reflectors h;
    TRY(gather(emitter, solver, done, true, true, &h));
    return weigh(emitter, &h,
                 view_part(solver->a, span_between(done.start, solver->a.rows), columns), update);
}

enum gpublas_status qr_factor(struct emitter *emitter, const struct solver *solver)
{
    static const struct factor_method method = {GPUBLAS_PANEL_WIDTH, panel, NULL, prepare,
                                                .block_cost = 5};
    return factor(emitter, solver, &method);
}

/* ---- orgqr */

/* From the last block to the first, each meets only rows and columns from its own on. */
enum gpublas_status qr_form_q(struct emitter *emitter, const struct solver *solver)
{
    const struct gpublas_view a = solver->a;
    const int64_t count = solver->tau.rows;
    const double scratch_used = emitter->scratch_used;
    TRY(emit(emitter, filling_with_identity(columns_of(a, span_between(count, a.columns)))));
    for (struct span block = last_block(count); block.length > 0; block = last_block(block.start)) {
        struct reflectors h;
        TRY(gather(emitter, solver, block, false, false, &h));
        TRY(emit(emitter, filling_with_identity(columns_of(a, block))));
        TRY(apply(
            emitter, &h,
            view_part(a, span_between(block.start, a.rows), span_between(block.start, a.columns))));
        emitter->scratch_used = scratch_used;
    }
    return GPUBLAS_OK;
}

/* ---- ormqr */

enum gpublas_status qr_apply_q(struct emitter *emitter, const struct solver *solver)
{
    const int64_t count = solver->tau.rows, blocks = divide_up(count, SOLVER_BLOCK);
    const double scratch_used = emitter->scratch_used;
    for (int64_t turn = 0; turn < blocks; turn++) {
        const int64_t place = solver->transposes ? turn : blocks - 1 - turn;
        const struct span block = span_from(place * SOLVER_BLOCK, SOLVER_BLOCK, count);
        struct reflectors h;
        TRY(gather(emitter, solver, block, solver->transposes, solver->conjugates, &h));
        TRY(apply(emitter, &h, rows_of(solver->b, span_between(block.start, solver->b.rows))));
        emitter->scratch_used = scratch_used;
    }
    return GPUBLAS_OK;
}
