#include "lapack/halves.h"

#include "blas/ops.h"
#include "cpu/laswp.h"
#include "lapack/host_walk.h"
#include "lapack/lu.h"

#include <string.h>

/* Enough for a column, a reflector, and their scratch. */
enum { LEAST_COLUMNS = 8 };

bool halving_helps(const struct solver *solver, int64_t budget)
{
    const enum family family = solver->family;
    const struct gpublas_view *a = &solver->a;
    const bool has_room = a->rows <= budget / LEAST_COLUMNS / (int64_t)gpublas_type_bytes(a->type);
    if (family == FAMILY_GEQRF || family == FAMILY_ORGQR || family == FAMILY_ORMQR)
        return has_room && larger(a->columns, solver->b.columns) > 1;
    if (family == FAMILY_GETRF || family == FAMILY_POTRF)
        return a->columns > (has_room ? 1 : GPUBLAS_PANEL_WIDTH);
    return true;
}

/* The first part of a count of at least 2. */
static int64_t half_of(int64_t count) { return count > CUT_ELEMENTS ? halved(count) : count / 2; }

/* A call like `whole` of the routine whose f32 form is `routine`. */
static struct call call_of(const struct call *whole, enum routine routine)
{
    struct call call = *whole;
    call.routine = routine_table[routine + whole->routine.type];
    return call;
}

/* The routine that factors for `whole`, on these columns of a, from the diagonal down. Its
 * pivots and info count from there. */
static int64_t factor_part(struct job *job, const struct call *whole, struct gpublas_view a,
                           struct span columns)
{
    const enum routine routine = whole->uplo     ? ROUTINE_spotrf
                                 : whole->pivots ? ROUTINE_sgetrf
                                                 : ROUTINE_sgeqrf;
    const int64_t done = columns.start;
    if (done >= a.rows)
        return 0;
    const struct gpublas_view part = view_part(a, span_between(done, a.rows), columns);
    struct call call = call_of(whole, routine);
    call.a = view_address(&part);
    call.m = call.uplo ? 0 : part.rows;
    call.n = part.columns;
    call.k = 0;
    if (routine == ROUTINE_sgetrf)
        call.pivots = (char *)call.pivots + done * (call.wide_pivots ? 8 : 4);
    if (routine == ROUTINE_sgeqrf)
        call.x = (char *)call.x + done * gpublas_type_bytes(a.type);
    const int64_t info = job_solve(job, call);
    return info > 0 ? done + info : 0;
}

/* Multiplies c from the left by the first `count` reflectors of `whole`, or their adjoint. */
static void reflect(struct job *job, const struct call *whole, int64_t count, bool is_adjoint,
                    struct gpublas_view c)
{
    struct call ormqr = call_of(whole, ROUTINE_sormqr);
    ormqr.side = 'L';
    ormqr.trans_a = (char)(!is_adjoint ? 'N' : gpublas_type_is_complex(c.type) ? 'C' : 'T');
    ormqr.n = c.columns;
    ormqr.k = count;
    ormqr.c = view_address(&c);
    ormqr.ldc = ormqr.lda;
    job_solve(job, ormqr);
}

/* ---- Factorizations */

static int64_t factor_rest_of_lu(struct job *job, const struct call *whole, struct gpublas_view a,
                                 struct span rest)
{
    const struct span top = span_of(smaller(rest.start, a.rows)),
                      below = span_between(top.length, a.rows),
                      later = span_between(top.length, smaller(a.rows, a.columns));
    const struct gpublas_view u = view_part(a, top, rest);
    laswp(columns_of(a, rest), whole, top, FROM_FIRST);
    job_compute(job, solving(triangle_of(view_part(a, top, top), LOWER, GPUBLAS_UNIT_DIAGONAL), u));
    job_compute(job, product_of(-1, view_part(a, below, top), u, 1, view_part(a, below, rest)));

    const int64_t info = factor_part(job, whole, a, rest);
    for (int64_t i = later.start; i < span_end(later); i++)
        pivot_set(whole, i, pivot_at(whole, i) + top.length);
    laswp(columns_of(a, span_of(rest.start)), whole, later, FROM_FIRST);
    return info;
}

void solve_for_corner(struct job *job, struct gpublas_view a, int64_t done)
{
    const struct span first = span_of(done);
    job_compute(job, solving_from_right(view_part(a, span_between(done, a.rows), first),
                                        adjoint(view_part(a, first, first))));
}

int64_t factor_rest(struct job *job, const struct call *whole, struct gpublas_view a, int64_t done)
{
    const struct span rest = span_between(done, a.columns);
    if (whole->pivots)
        return factor_rest_of_lu(job, whole, a, rest);
    if (whole->uplo) {
        const struct gpublas_view corner = view_part(a, rest, span_of(done));
        job_compute(job, product_of(-1, corner, adjoint(corner), 1, view_part(a, rest, rest)));
    } else {
        reflect(job, whole, smaller(done, a.rows), true, columns_of(a, rest));
    }
    return factor_part(job, whole, a, rest);
}

/* Cholesky stops at a bad pivot, and LU goes on. */
static int64_t factor_by_halves(struct job *job, const struct call *call, struct gpublas_view a)
{
    const int64_t done = a.columns > a.rows ? a.rows
                         : call->pivots     ? lu_cut(&a, half_of(a.columns))
                                            : half_of(a.columns);
    const int64_t info = factor_part(job, call, a, span_of(done));
    if (call->uplo && info > 0)
        return info;
    if (call->uplo)
        solve_for_corner(job, a, done);
    const int64_t later_info = factor_rest(job, call, a, done);
    return info > 0 ? info : later_info;
}

/* ---- Right-hand sides */

void solve_for_columns(struct job *job, const struct call *whole, const struct solver *solver,
                       struct span columns)
{
    const struct gpublas_view b = columns_of(solver->b, columns);
    if (view_is_empty(&b))
        return;
    struct call call = *whole;
    if (solver->family == FAMILY_ORMQR) {
        call.c = view_address(&b);
        *(call.side == 'L' ? &call.n : &call.m) = b.columns;
    } else {
        call = call_of(whole, whole->uplo ? ROUTINE_spotrs : ROUTINE_sgetrs);
        call.b = view_address(&b);
        call.k = b.columns;
        if (solver->family == FAMILY_GESV)
            call.trans_a = 'N';
    }
    job_solve(job, call);
}

static int64_t factor_then_solve(struct job *job, const struct call *call,
                                 const struct solver *solver)
{
    const int64_t info = factor_part(job, call, solver->a, span_of(solver->a.columns));
    if (info == 0)
        solve_for_columns(job, call, solver, span_of(solver->b.columns));
    return info;
}

/* ---- Reflectors */

/* The call for the columns of a from `done` on, below that many rows. */
static struct call from_reflector(const struct call *whole, const struct solver *solver,
                                  int64_t done)
{
    const struct gpublas_view a = view_part(solver->a, span_between(done, solver->a.rows),
                                            span_between(done, solver->a.columns)),
                              tau = rows_of(solver->tau,
                                            span_between(smaller(done, whole->k), whole->k));
    struct call call = *whole;
    call.a = view_address(&a);
    call.x = view_address(&tau);
    call.k = tau.rows;
    *(call.side == 'R' ? &call.n : &call.m) = a.rows;
    return call;
}

void form_first_columns(struct job *job, const struct call *whole, int64_t count)
{
    struct call call = *whole;
    call.n = count;
    call.k = smaller(call.k, count);
    job_solve(job, call);
}

static void form_q_by_halves(struct job *job, const struct call *call, const struct solver *solver)
{
    const int64_t half = half_of(call->n);
    const struct gpublas_view right = columns_of(solver->a, span_between(half, call->n));
    struct call trailing = from_reflector(call, solver, half);
    trailing.n = right.columns;
    job_solve(job, trailing);
    for (int64_t j = 0; j < right.columns; j++)
        memset(view_element(&right, 0, j), 0, half * gpublas_type_bytes(right.type));
    reflect(job, call, smaller(call->k, half), false, right);
    form_first_columns(job, call, half);
}

/* Halves whichever takes more memory: b, or the reflectors with their two copies in scratch. */
static void apply_q_by_halves(struct job *job, const struct call *call, const struct solver *solver)
{
    const int64_t count = call->k, columns = solver->b.columns;
    if (count == 1 || columns > count + 2 * smaller(count, SOLVER_BLOCK)) {
        solve_for_columns(job, call, solver, span_of(half_of(columns)));
        solve_for_columns(job, call, solver, span_between(half_of(columns), columns));
        return;
    }
    const int64_t half = half_of(count);
    const struct gpublas_view foot = rows_of(solver->b, span_between(half, solver->b.rows));
    struct call first = *call, second = from_reflector(call, solver, half);
    first.k = half;
    second.c = view_address(&foot);
    job_solve(job, solver->transposes ? first : second);
    job_solve(job, solver->transposes ? second : first);
}

/* ---- Any solver */

int64_t solve_by_halves(struct job *job, const struct call *call, const struct solver *solver)
{
    switch (solver->family) {
    case FAMILY_GETRF:
    case FAMILY_POTRF:
    case FAMILY_GEQRF:
        return factor_by_halves(job, call, solver->a);
    case FAMILY_GESV:
    case FAMILY_POSV:
        return factor_then_solve(job, call, solver);
    case FAMILY_ORGQR:
        form_q_by_halves(job, call, solver);
        return 0;
    case FAMILY_ORMQR:
        apply_q_by_halves(job, call, solver);
        return 0;
    default:
        return host_walk_solver(job, call, solver);
    }
}
