#include "check/solvers/checks.h"

#include "check/progress.h"
#include "check/solvers/residual.h"

#include <stdio.h>

static void require(bool holds, const char *complaint)
{
    if (!holds)
        fail_test("%s", complaint);
}

/* LAPACK's own tests allow 30 roundoffs for each unit of order. */
static void require_small(const struct outcome *o, long double residual, long double order)
{
    const long double roundoffs = residual / format_of(o->trial.arguments.type).roundoff;
    char complaint[96];
    snprintf(complaint, sizeof complaint, "a residual of %.3Lg roundoffs is over %.3Lg", roundoffs,
             29 + order);
    require(roundoffs <= 29 + order, complaint);
}

static struct gpublas_view result(const struct outcome *o, enum role role)
{
    return o->after.arrays[role].view;
}

static bool is_finite_input(const struct outcome *o)
{
    return o->trial.content != WITH_NAN && o->trial.content != WITH_INFINITY;
}

/* The whole matrix, where the view is one triangle of a Hermitian one. */
static struct gpublas_view unfolded(struct gpublas_view view)
{
    view.structure |= view.structure ? GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL : 0;
    return view;
}

/* The host's results, which the caller frees. */
static struct call by_host(const struct outcome *o)
{
    struct call host = call_clone(&o->before);
    call_host(&host);
    return host;
}

/* ---- LU, Cholesky and triangles */

static void check_against_host(const struct outcome *o)
{
    struct call host = by_host(o);
    require(array_is_intact(&o->after.arrays[PIVOTS], &host.arrays[PIVOTS], false),
            "the pivots are not the host's");
    require(o->after.info == host.info, "info is not the host's");
    call_free(&host);
}

static void check_lu(const struct outcome *o)
{
    operand factors = result(o, A), pivots = result(o, PIVOTS);
    require(pivots_are_in_range(pivots, factors.rows), "a pivot is out of range");
    if (!is_finite_input(o))
        return;
    require(multipliers_are_bounded(factors), "a multiplier is too large");
    require_small(o, residual_of_factors(o->matrix.view, project_lu(factors, pivots)), pivots.rows);
    /* In doubles, random candidates are too far apart for rounding to change their order. */
    if (o->trial.content == TIED ||
        (o->trial.content == RANDOM && gpublas_type_is_double(factors.type)))
        check_against_host(o);
}

static void check_cholesky(const struct outcome *o)
{
    const int64_t order = o->after.info ? o->after.info - 1 : o->trial.arguments.n;
    operand factor = leading(result(o, A), order, order);
    for (int64_t i = 0; i < order; i++)
        require(creall(view_get(&factor, i, i)) > 0 && cimagl(view_get(&factor, i, i)) == 0,
                "the diagonal is not positive");
    require_small(o,
                  residual_of_factors(unfolded(leading(o->matrix.view, order, order)),
                                      project_cholesky(factor, o->trial.arguments.uplo)),
                  sqrtl(order));
}

static bool has_succeeded(const struct outcome *o)
{
    return is_finite_input(o) && o->after.info == 0;
}

/* The matrix that is solved or inverted, as a view of this storage. */
static struct gpublas_view meant_by(const struct outcome *o, struct gpublas_view stored)
{
    return factoring_of(o->trial.arguments.solver) == POTRF ? unfolded(stored) : stored;
}

static void check_solution(const struct outcome *o)
{
    operand a = transposed(meant_by(o, o->matrix.view), o->trial.arguments.trans);
    if (has_succeeded(o))
        require_small(o, residual_of_solution(a, result(o, B), o->before.arrays[B].view), 1);
}

static void check_lu_and_solution(const struct outcome *o)
{
    check_lu(o);
    check_solution(o);
}

static void check_cholesky_and_solution(const struct outcome *o)
{
    check_cholesky(o);
    check_solution(o);
}

static void check_inverse(const struct outcome *o)
{
    if (has_succeeded(o))
        require_small(
            o, residual_of_inverse(meant_by(o, o->matrix.view), meant_by(o, result(o, A))), 1);
}

/* U U^H, or L^H L. */
static void check_square(const struct outcome *o)
{
    operand product = result(o, A),
            u = transposed(o->before.arrays[A].view, o->trial.arguments.uplo == 'U' ? 'N' : 'C');
    for (int64_t i = 0; i < product.rows; i++)
        require(cimagl(view_get(&product, i, i)) == 0, "the diagonal is not real");
    require_small(o, residual_of_factors(unfolded(product), times(project(u), transposed(u, 'C'))),
                  sqrtl(product.rows));
}

/* ---- Reflectors */

/* tau is a copy, which the caller frees, since with blocks it is the diagonals of T. */
static struct reflectors reflectors_of(const struct call *call)
{
    operand t = call->arrays[T].view, tau = call->arrays[TAU].view;
    const struct reflectors q = {as_for_qr(&call->arguments, call->arrays[A].view),
                                 matrix_new(call->arguments.type, 'N',
                                            t.buffer ? t.columns : tau.rows, 1, 0, 0,
                                            &(uint64_t){1})};
    for (int64_t j = 0; j < q.tau.rows; j++)
        view_set(&q.tau, j, 0, t.buffer ? view_get(&t, j % t.rows, j) : view_get(&tau, j, 0));
    return q;
}

static void check_qr(const struct outcome *o)
{
    if (!is_finite_input(o))
        return;
    const struct reflectors q = reflectors_of(&o->after);
    const long double order = sqrtl(q.vectors.rows);
    require_small(
        o, residual_of_factors(as_for_qr(&o->trial.arguments, o->matrix.view), project_qr(q)),
        order);
    require_small(o, residual_of_reflectors(q), order);
    if (result(o, T).buffer)
        require_small(o, residual_of_triangles(q, result(o, T)), order);
    for (int64_t j = 0; j < q.tau.rows; j++) {
        require(cimagl(view_get(&q.vectors, j, j)) == 0, "R's diagonal is not real");
        require(j >= o->trial.place || view_get(&q.tau, j, 0) == 0, "tau is not 0");
    }
    matrix_free(&q.tau);
}

static void check_q(const struct outcome *o)
{
    const struct reflectors q = reflectors_of(&o->before);
    require_small(o, residual_of_columns(q, as_for_qr(&o->trial.arguments, result(o, A))),
                  sqrtl(q.vectors.rows));
    matrix_free(&q.tau);
}

static void check_product(const struct outcome *o)
{
    const struct arguments *given = &o->trial.arguments;
    const struct reflectors q = reflectors_of(&o->before);
    const bool is_adjoint = (given->trans != 'N') != (factoring_of(given->solver) == GELQF);
    require_small(o,
                  residual_of_product(q, given->side, is_adjoint ? 'C' : 'N',
                                      o->before.arrays[B].view, result(o, B)),
                  sqrtl(q.vectors.rows));
    matrix_free(&q.tau);
}

/* ---- Least squares */

/* gels keeps tau to itself, so its reflectors can only be compared, and in doubles, where rounding
 * changes no sign. Where LAPACK has scaled the matrix, the factors stay scaled. */
static void check_factors_without_tau(const struct outcome *o)
{
    const struct arguments *given = &o->trial.arguments;
    operand a = as_for_qr(given, o->matrix.view), factors = as_for_qr(given, result(o, A));
    if (o->before.scaling == NEVER_SCALES)
        require_small(o, residual_of_r(a, triangle(factors, 'U', 0)), sqrtl(a.rows));
    if (o->trial.content == DEGENERATE ||
        (o->before.scaling == NEVER_SCALES && !gpublas_type_is_double(a.type)))
        return;
    const struct call host = by_host(o);
    require(residual_of_factors(host.arrays[A].view, project(result(o, A))) <
                sqrtl(format_of(a.type).roundoff),
            "the factors are not the host's");
    call_free(&host);
}

/* The solution of a x = b that has the least norm is a^H y for some y, which the host finds. */
static void check_minimum_norm(const struct outcome *o, operand a)
{
    struct call host = call_clone(&o->before);
    const char adjoint = gpublas_type_is_complex(a.type) ? 'C' : 'T';
    host.arguments.trans = (char)(host.arguments.trans == 'N' ? adjoint : 'N');
    array_copy(&o->after.arrays[B], &host.arrays[B]);
    call_host(&host);
    operand x = result(o, B), y = leading(host.arrays[B].view, a.rows, x.columns);
    require_small(o, residual_of_solution(transposed(a, 'C'), y, x), sqrtl(a.columns));
    call_free(&host);
}

static void check_least_squares(const struct outcome *o)
{
    const int64_t count = o->trial.arguments.k;
    operand a = transposed(o->matrix.view, o->trial.arguments.trans), whole = result(o, B),
            b = leading(o->before.arrays[B].view, a.rows, count),
            x = leading(whole, a.columns, count);
    if (a.rows == 0 || a.columns == 0 || count == 0) {
        require(array_is_intact(&o->after.arrays[A], &o->before.arrays[A], false), "A changed");
        for (int64_t i = 0; i < whole.rows * count; i++)
            require(view_get(&whole, i % whole.rows, i / whole.rows) == 0, "B is not 0");
        return;
    }
    if (is_finite_input(o))
        check_factors_without_tau(o);
    if (!has_succeeded(o))
        return;
    /* LAPACK leaves the rest of B scaled, and the y of a scaled matrix may overflow. */
    const bool is_scaled = o->before.scaling != NEVER_SCALES;
    const long double order = sqrtl(whole.rows);
    require_small(
        o, a.rows > a.columns ? residual_of_least_squares(a, x, b) : residual_of_solution(a, x, b),
        order);
    if (!is_scaled && a.rows > a.columns)
        require_small(o, residual_of_rest(a, x, b, trailing(whole, a.columns, 0)), order);
    if (!is_scaled && a.rows < a.columns)
        check_minimum_norm(o, a);
}

/* ---- Condition numbers */

/* A change of so many roundoffs in the matrix changes rcond by as many, in absolute terms. That
 * says nothing of a small one, which is held to its first digits. */
static void check_rcond(const struct outcome *o)
{
    const struct call host = by_host(o);
    const long double error = fabsl((long double)o->after.rcond - host.rcond);
    if (!(error <= host.rcond / 100))
        fail_test("rcond is %g, and the host's is %g", o->after.rcond, host.rcond);
    require_small(o, error, sqrtl(o->trial.arguments.n));
    call_free(&host);
}

/* ---- Every solver */

/* clang-format off */
const struct solver_check solver_checks[SOLVER_COUNT] = {
    [GETRF]  = {GETRF,        TAKES_MATRIX,  check_lu},
    [GETRS]  = {GETRF,        TAKES_FACTORS, check_solution},
    [GESV]   = {GETRF,        TAKES_MATRIX,  check_lu_and_solution},
    [GETRI]  = {GETRF,        TAKES_FACTORS, check_inverse},
    [POTRF]  = {POTRF,        TAKES_MATRIX,  check_cholesky},
    [POTRS]  = {POTRF,        TAKES_FACTORS, check_solution},
    [POSV]   = {POTRF,        TAKES_MATRIX,  check_cholesky_and_solution},
    [POTRI]  = {POTRF,        TAKES_FACTORS, check_inverse},
    [TRTRS]  = {NO_FACTORING, TAKES_FACTORS, check_solution},
    [TRTRI]  = {NO_FACTORING, TAKES_FACTORS, check_inverse},
    [LAUUM]  = {POTRF,        TAKES_FACTORS, check_square},
    [GEQRF]  = {GEQRF,        TAKES_MATRIX,  check_qr},
    [ORGQR]  = {GEQRF,        TAKES_FACTORS, check_q},
    [ORMQR]  = {GEQRF,        TAKES_FACTORS, check_product},
    [GELQF]  = {GELQF,        TAKES_MATRIX,  check_qr},
    [ORGLQ]  = {GELQF,        TAKES_FACTORS, check_q},
    [ORMLQ]  = {GELQF,        TAKES_FACTORS, check_product},
    [GEQRT]  = {GEQRT,        TAKES_MATRIX,  check_qr},
    [GEMQRT] = {GEQRT,        TAKES_FACTORS, check_product},
    [GELS]   = {GEQRF,        TAKES_MATRIX,  check_least_squares},
    [GECON]  = {GETRF,        TAKES_FACTORS, check_rcond},
    [POCON]  = {POTRF,        TAKES_FACTORS, check_rcond},
    [TRCON]  = {NO_FACTORING, TAKES_FACTORS, check_rcond},
};
/* clang-format on */

/* Factors are a result whatever info is. gels applies Q to B before it finds R singular. */
static void check_untouched(const struct outcome *o)
{
    static const char *const names[] = {
        [A] = "a", [B] = "b", [T] = "t", [PIVOTS] = "pivots", [TAU] = "tau"};
    const enum solver solver = o->trial.arguments.solver;
    for (int role = 0; role < ROLE_COUNT; role++) {
        const char *name = role == B && solver_has(solver, "c") ? "c" : names[role];
        const bool has_result =
            o->after.info == 0 || (role == B ? solver == GELS : !takes_factors(solver));
        if (!array_is_intact(&o->after.arrays[role], &o->before.arrays[role],
                             has_result && solver_writes(solver, name)))
            fail_test("%s changed where it should not", name);
    }
}

static void check_info(const struct outcome *o)
{
    const struct arguments *given = &o->trial.arguments;
    const enum solver factoring = factoring_of(given->solver);
    const bool stops =
        solver_yields_info(given->solver) && given->diag != 'U' &&
        (o->trial.content == DEGENERATE || (factoring == POTRF && !is_finite_input(o)));
    if (o->trial.content == TIED || (factoring == GETRF && !is_finite_input(o)))
        require(o->after.info >= 0 && o->after.info <= result(o, PIVOTS).rows, "info is illegal");
    else
        require(o->after.info == (stops ? o->trial.place : 0), "info is wrong");
}

void check_outcome(const struct outcome *o)
{
    check_info(o);
    check_untouched(o);
    solver_checks[o->trial.arguments.solver].check(o);
    if (!is_finite_input(o))
        require(!is_all_finite(result(o, A)), "the Inf or NaN has vanished");
}
