#include "check/solvers/trial.h"

#include "check/progress.h"
#include "check/solvers/input.h"
#include "check/solvers/residual.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct outcome {
    struct trial trial;
    struct array matrix;
    struct call before, after;
};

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

static void check_untouched(const struct outcome *o)
{
    static const char *const complaints[] = {[A] = "A changed where it should not",
                                             [B] = "B or C changed where it should not",
                                             [PIVOTS] = "the pivots changed where they should not",
                                             [TAU] = "tau changed where it should not"};
    const enum solver solver = o->trial.arguments.solver;
    const bool factors = !takes_factors(solver), succeeded = o->after.info == 0;
    const bool is_output[] = {[A] = factors || (succeeded && !result(o, B).buffer),
                              [B] = succeeded,
                              [PIVOTS] = factors,
                              [TAU] = factors};
    for (int role = 0; role < ROLE_COUNT; role++)
        require(array_is_intact(&o->after.arrays[role], &o->before.arrays[role], is_output[role]),
                complaints[role]);
}

static void check_info(const struct outcome *o)
{
    const enum solver factoring = factoring_of(o->trial.arguments.solver);
    const bool stops = factoring != GEQRF && (o->trial.content == DEGENERATE ||
                                              (factoring == POTRF && !is_finite_input(o)));
    if (o->trial.content == TIED || (factoring == GETRF && !is_finite_input(o)))
        require(o->after.info >= 0 && o->after.info <= result(o, PIVOTS).rows, "info is illegal");
    else
        require(o->after.info == (stops ? o->trial.place : 0), "info is wrong");
}

static void check_against_host(const struct outcome *o)
{
    struct call host = call_clone(&o->before);
    call_host(&host);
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

static void check_qr(const struct outcome *o)
{
    const struct arguments *given = &o->trial.arguments;
    const struct call *holder = given->solver == GEQRF ? &o->after : &o->before;
    const struct reflectors q = {holder->arrays[A].view, holder->arrays[TAU].view};
    const long double order = sqrtl(q.vectors.rows);
    if (given->solver == ORGQR) {
        require_small(o, residual_of_columns(q, result(o, A)), order);
    } else if (given->solver == ORMQR) {
        require_small(o,
                      residual_of_product(q, given->side, given->trans, o->before.arrays[B].view,
                                          result(o, B)),
                      order);
    } else if (is_finite_input(o)) {
        require_small(o, residual_of_factors(o->matrix.view, project_qr(q)), order);
        require_small(o, residual_of_reflectors(q), order);
        for (int64_t j = 0; j < q.tau.rows; j++) {
            require(cimagl(view_get(&q.vectors, j, j)) == 0, "R's diagonal is not real");
            require(j >= o->trial.place || view_get(&q.tau, j, 0) == 0, "tau is not 0");
        }
    }
}

static bool is_all_finite(operand view)
{
    for (int64_t j = 0; j < view.columns; j++)
        for (int64_t i = 0; i < view.rows; i++)
            if (view_stores(&view, i, j) && !is_finite(view_get(&view, i, j)))
                return false;
    return true;
}

static void check_results(const struct outcome *o)
{
    const enum solver solver = o->trial.arguments.solver;
    operand a = unfolded(o->matrix.view);
    if (solver == GETRF || solver == GESV)
        check_lu(o);
    if (solver == POTRF || solver == POSV)
        check_cholesky(o);
    if (solver >= GEQRF)
        check_qr(o);
    if (!is_finite_input(o))
        require(!is_all_finite(result(o, A)), "the Inf or NaN has vanished");
    else if (o->after.info == 0 && (solver == GETRI || solver == POTRI))
        require_small(o, residual_of_inverse(a, unfolded(result(o, A))), 1);
    else if (o->after.info == 0 && solver < GEQRF && result(o, B).buffer)
        require_small(o,
                      residual_of_solution(transposed(a, o->trial.arguments.trans), result(o, B),
                                           o->before.arrays[B].view),
                      1);
}

static void settle_flags(struct arguments *given)
{
    if (given->solver == ORMQR && given->trans != 'N')
        given->trans = gpublas_type_is_complex(given->type) ? 'C' : 'T';
    if (given->solver != ORMQR)
        given->side = 'L';
    if (given->solver != ORMQR && given->solver != GETRS)
        given->trans = 'N';
}

static void announce(const struct trial *trial)
{
    const struct arguments *given = &trial->arguments;
    progress_announce("%s, side %c, uplo %c, trans %c, m %" PRId64 ", n %" PRId64 ", k %" PRId64
                      ", gap %" PRId64 ", content %d at %" PRId64 ", seed %" PRIu64,
                      routine_name(given->solver, given->type), given->side, given->uplo,
                      given->trans, given->m, given->n, given->k, trial->gap, trial->content,
                      trial->place, trial->seed);
}

uint64_t trial_run(struct trial trial, solver_api *api)
{
    settle_flags(&trial.arguments);
    announce(&trial);
    struct outcome o = {.trial = trial};
    o.before = input_new(&trial, &o.matrix);
    o.after = call_clone(&o.before);
    api(&o.after);
    check_info(&o);
    check_untouched(&o);
    check_results(&o);

    uint64_t digest = 0;
    for (int role = 0; role < ROLE_COUNT; role++)
        digest = array_digest(&o.after.arrays[role], digest);
    call_free(&o.after);
    call_free(&o.before);
    array_free(&o.matrix);
    return digest;
}
