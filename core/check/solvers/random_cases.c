#include "check/solvers/random_cases.h"

#include "check/solvers/input.h"
#include "check/subject.h"

#include <string.h>

/* The host's LAPACK makes the inputs, and its own BLAS calls are to stay there. */
void subject_open_for_solvers(const char *device)
{
    EACH_SOLVER (solver)
        for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
            subject_offload(device, routine_name(solver, type));
    subject_open_with(device, "never");
}

/* Under LAPACK's names, the host decides what to do when there is no right-hand side. gels clears B
 * even for an empty matrix. */
static bool has_work(bool is_native, const struct call *call)
{
    const enum solver solver = call->arguments.solver;
    const struct gpublas_view *a = &call->arrays[A].view, *b = &call->arrays[B].view;
    const bool has_a = a->rows > 0 && a->columns > 0, has_b = b->rows > 0 && b->columns > 0;
    if (solver == GELS)
        return has_b;
    return has_a && (has_b || !b->buffer || (is_native && solver_yields_info(solver)));
}

static void call_subject(struct call *call) { call_native(subject.context, subject.queue, call); }

static void with_route_checked(solver_api *api, struct call *call)
{
    struct trace_entry entry;
    subject_read_trace(&entry);
    api(call);
    const int count = subject_read_trace(&entry);
    if (count != 1)
        fail_test("the trace has %d calls, and info is %d", count, (int)call->info);
    EXPECT(strcmp(entry.routine, routine_name(call->arguments.solver, call->arguments.type)) == 0);
    /* The rcond of an empty matrix is 1 on either route. */
    if (subject_declined(&entry) ||
        (solver_has(call->arguments.solver, "rcond") && call->arguments.n == 0))
        return;
    const bool is_served =
        has_work(api == call_subject, call) && !subject_leaves_to_host(call->arguments.type);
    const bool is_scaled = is_served && strstr(entry.reason, "LAPACK would scale");
    if (strcmp(entry.route, is_served && !is_scaled ? subject.plugin : "host") != 0 ||
        (is_served && call->scaling == (is_scaled ? NEVER_SCALES : MUST_SCALE)))
        fail_test("%s ran on %s: %s", entry.routine, entry.route, entry.reason);
}

void fortran_solver_api(struct call *call) { with_route_checked(call_fortran, call); }

void native_solver_api(struct call *call) { with_route_checked(call_subject, call); }

void lapacke_solver_api(struct call *call) { with_route_checked(call_lapacke, call); }

void row_major_solver_api(struct call *call) { with_route_checked(call_lapacke_row_major, call); }

solver_api *const solver_apis[SOLVER_API_COUNT] = {fortran_solver_api, native_solver_api,
                                                   row_major_solver_api, lapacke_solver_api};

struct trial random_trial(enum solver solver, int64_t m, int64_t n, int64_t k, uint64_t *random)
{
    struct trial trial = {.arguments.solver = solver, .seed = random_next(random)};
    struct arguments *given = &trial.arguments;
    trial.gap = random_between(random, 0, 3);
    given->side = "LR"[random_next(random) % 2];
    given->uplo = "LU"[random_next(random) % 2];
    given->trans = "NTC"[random_next(random) % 3];
    given->diag = "NU"[random_next(random) % 2];
    given->norm = "1OI"[random_next(random) % 3];
    given->nb = random_between(random, 1, 70);
    const bool has_side = solver_has(solver, "side");
    if (takes_reflectors(solver) && !has_side)
        n = smaller(m, n);
    given->k = takes_reflectors(solver) ? smaller(has_side ? m : n, k) : k;
    const bool is_turned = has_side ? given->side == 'R' : factoring_of(solver) == GELQF;
    given->m = is_turned ? n : m;
    given->n = is_turned ? m : n;
    return trial;
}

/* Hosts have answers of their own for these. */
static bool is_a_corner(const struct trial *trial, solver_api *api)
{
    return trial->content == WITH_NAN || trial->content == WITH_INFINITY ||
           trial->content == SUBNORMAL ||
           (api != native_solver_api && trial->arguments.solver == GESV && trial->arguments.k == 0);
}

uint64_t run_on_subject(struct trial trial, solver_api *api)
{
    const bool on_host = subject_leaves_to_host(trial.arguments.type);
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
        trial.arguments.type = (turn + turn / SOLVER_API_COUNT) % 4;
        run_on_subject(trial, solver_apis[turn % SOLVER_API_COUNT]);
    }
}
