#include "check/solvers/random_cases.h"

#include "check/solvers/input.h"
#include "check/subject.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The host's LAPACK makes the inputs, and its own BLAS calls are to stay there. */
static void offload_each_solver(void)
{
    EACH_SOLVER (solver)
        for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++) {
            char variable[32];
            snprintf(variable, sizeof variable, "GPUBLAS_%s_OFFLOAD", routine_name(solver, type));
            for (char *letter = variable; *letter; letter++)
                *letter = (char)toupper(*letter);
            setenv(variable, "always", true);
        }
}

void subject_open_for_solvers(const char *device)
{
    if (strcmp(device, "host") != 0)
        offload_each_solver();
    subject_open_with(device, "never");
}

/* Under LAPACK's names, the host decides whether to factor when there is no right-hand side. */
static bool has_work(solver_api *api, const struct call *call)
{
    const struct arguments *given = &call->arguments;
    const struct gpublas_view *a = &call->arrays[A].view, *b = &call->arrays[B].view;
    const bool needs_b = b->buffer && (takes_factors(given->solver) || api == call_fortran);
    return a->rows > 0 && a->columns > 0 && (!needs_b || (b->rows > 0 && b->columns > 0));
}

static bool is_for_host(enum gpublas_type type)
{
    return subject_is("host") || (gpublas_type_is_double(type) && !subject.device.has_f64);
}

static void with_route_checked(solver_api *api, struct call *call)
{
    struct trace_entry entry;
    subject_read_trace(&entry);
    api(call);
    EXPECT(subject_read_trace(&entry) == 1);
    EXPECT(strcmp(entry.routine, routine_name(call->arguments.solver, call->arguments.type)) == 0);
    if (subject_declined(&entry))
        return;
    if (strcmp(entry.route,
               has_work(api, call) && !is_for_host(call->arguments.type) ? subject.plugin : "host") != 0)
        fail_test("%s ran on %s: %s", entry.routine, entry.route, entry.reason);
}

static void call_subject(struct call *call) { call_native(subject.context, subject.queue, call); }

void fortran_solver_api(struct call *call) { with_route_checked(call_fortran, call); }

void native_solver_api(struct call *call) { with_route_checked(call_subject, call); }

struct trial random_trial(enum solver solver, int64_t m, int64_t n, int64_t k, uint64_t *random)
{
    struct trial trial = {{solver, .m = m, .n = n, .k = k}, .seed = random_next(random)};
    struct arguments *given = &trial.arguments;
    trial.gap = random_between(random, 0, 3);
    given->side = "LR"[random_next(random) % 2];
    given->uplo = "LU"[random_next(random) % 2];
    given->trans = "NTC"[random_next(random) % 3];
    if (solver == ORGQR)
        given->n = smaller(m, n);
    if (solver == ORMQR && given->side == 'R')
        *given = (struct arguments){solver, .side = 'R', .trans = given->trans, .m = n, .n = m};
    given->k = solver == ORGQR ? smaller(given->n, k) : solver == ORMQR ? smaller(m, k) : k;
    return trial;
}

/* Hosts have answers of their own for these. */
static bool is_a_corner(const struct trial *trial, solver_api *api)
{
    return trial->content == WITH_NAN || trial->content == WITH_INFINITY ||
           trial->content == SUBNORMAL ||
           (api == fortran_solver_api && trial->arguments.solver == GESV &&
            trial->arguments.k == 0);
}

uint64_t run_on_subject(struct trial trial, solver_api *api)
{
    const bool on_host = is_for_host(trial.arguments.type);
    if (on_host || subject.may_decline)
        trial.gap += 2; /* OpenBLAS reads past the end of a row */
    return on_host && is_a_corner(&trial, api) ? 0 : trial_run(trial, api);
}

/* The types and the APIs take turns. Most sizes are past a panel, and some past a triangle. */
void run_random_solver_cases(enum solver solver, const struct options *options)
{
    const int64_t largest = options->largest ? smaller(options->largest, 200) : 200;
    uint64_t random = (uint64_t)options->seed << 32 ^ solver;
    for (int64_t turn = solver; turn < solver + options->cases; turn++) {
        const int64_t m = random_between(&random, 1, largest),
                      n = random_between(&random, 1, largest),
                      k = random_between(&random, 1, divide_up(largest, 2));
        struct trial trial = random_trial(solver, m, n, k, &random);
        trial.arguments.type = turn / 2 % 4;
        run_on_subject(trial, turn % 2 ? native_solver_api : fortran_solver_api);
    }
}
