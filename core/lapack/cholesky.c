#include "lapack/cholesky.h"

#include "blas/ops.h"
#include "lapack/factor.h"
#include "lapack/trtri.h"
#include "op/status.h"

/* ---- potrf. Factoring columns touches only their square on the diagonal; the rows below it are
 * solved for when later columns need them. */

static struct gpublas_op panel(const struct solver *solver, struct span columns)
{
    return factoring(GPUBLAS_PANEL_CHOLESKY, view_part(solver->a, columns, columns), solver->tau,
                     columns.start);
}

static enum gpublas_status prepare(struct emitter *emitter, const struct solver *solver,
                                   struct span done, struct span columns, struct gpublas_op *update)
{
    const struct gpublas_view a = solver->a, below = view_part(a, columns, done);
    *update = product_of(-1, below, adjoint(below), 1, view_part(a, columns, columns));
    return emit(emitter, solving_from_right(below, adjoint(view_part(a, done, done))));
}

enum gpublas_status cholesky_factor(struct emitter *emitter, const struct solver *solver)
{
    static const struct factor_method method = {GPUBLAS_TRI_ORDER, panel, NULL, prepare,
                                                .block_cost = 4};
    return factor(emitter, solver, &method);
}

/* ---- potrs */

enum gpublas_status cholesky_solve(struct emitter *emitter, const struct solver *solver)
{
    const struct gpublas_view l = view_conjugated_if(solver->conjugates, solver->a);
    TRY(emit(emitter, solving(l, solver->b)));
    return emit(emitter, solving(adjoint(l), solver->b));
}

/* ---- potri */

/* Replaces a lower triangle L by that of L^H * L, as lauum does. */
static enum gpublas_status square(struct emitter *emitter, struct gpublas_view l)
{
    if (l.rows <= GPUBLAS_TRI_ORDER) {
        const double scratch_used = emitter->scratch_used;
        const struct gpublas_view copy = emitter_scratch_like(emitter, &l);
        TRY(emit(emitter, filling(l, copy)));
        TRY(emit(emitter, product_of(1, adjoint(copy), copy, 0, l)));
        emitter->scratch_used = scratch_used;
        return GPUBLAS_OK;
    }
    const struct span first = span_of(halved(l.rows)), second = span_between(first.length, l.rows);
    const struct gpublas_view head = view_part(l, first, first),
                              corner = view_part(l, second, first),
                              tail = view_part(l, second, second);
    TRY(square(emitter, head));
    TRY(emit(emitter, product_of(1, adjoint(corner), corner, 1, head)));
    TRY(emit(emitter, multiplying(1, adjoint(tail), corner)));
    return square(emitter, tail);
}

enum gpublas_status cholesky_invert(struct emitter *emitter, const struct solver *solver)
{
    TRY(invert_upper(emitter, view_transposed(solver->a)));
    return square(emitter, solver->a);
}
