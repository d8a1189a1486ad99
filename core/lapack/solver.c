#include "lapack/solver.h"

#include "blas/operands.h"
#include "blas/ops.h"
#include "lapack/cholesky.h"
#include "lapack/lu.h"
#include "lapack/qr.h"
#include "op/status.h"

/* ---- Description */

static struct gpublas_view indices(const struct call *call, void *data, int64_t length)
{
    struct gpublas_view column = operand_column(call, data, length, 1);
    column.type = GPUBLAS_I64;
    return column;
}

static void describe_square(const struct call *call, struct solver *solver)
{
    solver->a = operand_matrix(call, call->a, call->n, call->n, call->lda);
    solver->b = operand_matrix(call, call->b, call->n, call->k, call->ldb);
    if (call->uplo) {
        /* The transpose of a Hermitian matrix is its conjugate. */
        solver->conjugates = call->uplo == 'U';
        solver->a = triangle_of(solver->conjugates ? view_transposed(solver->a) : solver->a, LOWER,
                                GPUBLAS_REAL_DIAGONAL);
    } else {
        solver->pivots = indices(call, call->pivots, call->n);
        solver->transposes = call->trans_a == 'T' || call->trans_a == 'C';
        solver->conjugates = call->trans_a == 'C';
    }
}

static void describe_ormqr(const struct call *call, struct solver *solver)
{
    const struct gpublas_view c = operand_matrix(call, call->c, call->m, call->n, call->ldc);
    const bool is_right = call->side == 'R';
    solver->b = is_right ? view_transposed(c) : c;
    solver->a = operand_matrix(call, call->a, solver->b.rows, call->k, call->lda);
    solver->tau = operand_column(call, call->x, call->k, 1);
    solver->conjugates = call->trans_a != 'N';
    solver->transposes = solver->conjugates != is_right;
}

bool solver_describe(const struct call *call, struct solver *solver)
{
    const enum family family = call->routine.family;
    const struct gpublas_view none = operand_column(call, NULL, 0, 1);
    const int64_t order = smaller(call->m, call->n);
    *solver = (struct solver){
        family,      .a = operand_matrix(call, call->a, call->m, call->n, call->lda),
        .b = none,   .pivots = indices(call, NULL, 0),
        .tau = none, .info = indices(call, NULL, 1)};
    if (family == FAMILY_GETRF)
        solver->pivots = indices(call, call->pivots, order);
    else if (family == FAMILY_GEQRF || family == FAMILY_ORGQR)
        solver->tau = operand_column(call, call->x, family == FAMILY_GEQRF ? order : call->k, 1);
    else if (family == FAMILY_ORMQR)
        describe_ormqr(call, solver);
    else
        describe_square(call, solver);
    return !view_is_empty(&solver->a) && (solver_writes_a(family) || !view_is_empty(&solver->b));
}

/* ---- Running */

/* LAPACK's info is the place of the first bad element on the factor's diagonal. */
static enum gpublas_status find_info(struct emitter *emitter, const struct solver *solver)
{
    const enum family family = solver->family;
    const bool needs_positive = family == FAMILY_POTRF || family == FAMILY_POSV;
    const bool can_fail = needs_positive || family == FAMILY_GETRF || family == FAMILY_GESV ||
                          family == FAMILY_GETRI || family == FAMILY_POTRI;
    struct gpublas_view diagonal = plain(solver->a);
    diagonal.rows = can_fail ? smaller(diagonal.rows, diagonal.columns) : 0;
    diagonal.columns = 1;
    diagonal.row_stride += diagonal.column_stride;
    struct gpublas_op search = copying(GPUBLAS_REDUCE, diagonal, solver->info);
    search.variant = needs_positive ? GPUBLAS_REDUCE_FIRST_NOT_POSITIVE : GPUBLAS_REDUCE_FIRST_ZERO;
    return emit(emitter, search);
}

typedef enum gpublas_status phase(struct emitter *emitter, const struct solver *solver);

/* info is found between a routine's two phases. */
static const struct phases {
    phase *factor, *use;
    bool use_needs_success;
} phases[] = {
    [FAMILY_GETRF] = {.factor = lu_factor},
    [FAMILY_GETRS] = {.use = lu_solve},
    [FAMILY_GESV] = {lu_factor, lu_solve, true},
    [FAMILY_GETRI] = {NULL, lu_invert, true},
    [FAMILY_POTRF] = {.factor = cholesky_factor},
    [FAMILY_POTRS] = {.use = cholesky_solve},
    [FAMILY_POSV] = {cholesky_factor, cholesky_solve, true},
    [FAMILY_POTRI] = {NULL, cholesky_invert, true},
    [FAMILY_GEQRF] = {.factor = qr_factor},
    [FAMILY_ORGQR] = {.use = qr_form_q},
    [FAMILY_ORMQR] = {.use = qr_apply_q},
};

static enum gpublas_status emit_solver(struct emitter *emitter, const void *subject)
{
    const struct solver *solver = subject;
    const struct phases *own = &phases[solver->family];
    emitter->precision = solver->precision;
    if (own->factor)
        TRY(own->factor(emitter, solver));
    TRY(find_info(emitter, solver));
    int64_t info = 0;
    if (own->use_needs_success && emitter->stream)
        TRY(stream_fetch(emitter->stream, &solver->info, &info));
    return own->use && info == 0 ? own->use(emitter, solver) : GPUBLAS_OK;
}

enum gpublas_status solver_use_factors(struct emitter *emitter, const struct solver *solver)
{
    emitter->precision = solver->precision;
    return phases[solver->family].use(emitter, solver);
}

enum gpublas_status solver_dry_run(struct device *device, const struct solver *solver,
                                   int64_t scratch_limit, struct dry_run *dry_run)
{
    return emitter_dry_run(device, emit_solver, solver, scratch_limit, dry_run);
}

enum gpublas_status solver_run(struct stream *stream, const struct solver *solver,
                               struct dry_run *dry_run)
{
    return emitter_run(stream, emit_solver, solver, dry_run);
}

enum gpublas_status solver_queue(struct stream *stream, const struct solver *solver,
                                 int64_t scratch_limit, const struct dry_run *dry_run)
{
    return emitter_queue(stream, emit_solver, solver, scratch_limit, dry_run);
}
