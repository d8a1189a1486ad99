/* Times routines on device-resident data, from call to completion, through the native API and the
 * rig's peers. They take turns in one queue, on the same buffers.
 * Usage: bench_on_device ROUNDS CASE..., or bench_clblast or bench_alone likewise. See cases.h.
 *
 * A contender that fails or is wrong gets no row, and the other cases still run. */
#include "bench/rig.h"
#include "bench/sample.h"

#include <stdio.h>
#include <stdlib.h>

enum { CONTENDER_LIMIT = 4, CALL_LIMIT = 32 };

/* In a sample this long, the first launch and the final wait count for little. */
static const double sample_seconds = 2e-3;
/* After an eigensolver or an SVD has taken this long, only the call that is checked is timed. */
static const double long_call_seconds = 1;

struct entrant {
    const struct contender *contender;
    struct timings timings;
    const char *refusal;
    double last_seconds;
    double error; /* of a gemm */
};

static void upload(struct gpublas_queue *queue, const struct operand *operand, struct placed to)
{
    if (!operand->data)
        return;
    must(gpublas_upload(queue, operand_count(operand), operand->data, to.array));
    must(gpublas_queue_finish(queue));
}

static void download(struct gpublas_queue *queue, struct placed from, const struct operand *operand)
{
    if (!operand->data)
        return;
    must(gpublas_download(queue, operand_count(operand), from.array, operand->data));
    must(gpublas_queue_finish(queue));
}

static struct placed place(struct gpublas_queue *queue, const struct operand *operand)
{
    if (!operand->data)
        return (struct placed){0};
    const struct placed placed = rig_allocate(operand->type, operand_count(operand));
    upload(queue, operand, placed);
    return placed;
}

static struct placed_problem place_problem(struct gpublas_queue *queue,
                                           const struct problem *problem)
{
    return (struct placed_problem){problem,
                                   queue,
                                   .a = place(queue, &problem->a),
                                   .b = place(queue, &problem->b),
                                   .start = place(queue, &problem->start),
                                   .aside = place(queue, &problem->aside),
                                   .u = place(queue, &problem->u),
                                   .vt = place(queue, &problem->vt),
                                   .info = rig_allocate(GPUBLAS_I64, 1),
                                   .c = rig_allocate(problem->c.type, operand_count(&problem->c))};
}

/* Queues the calls back to back, and gives the time for each. */
static double time_calls(struct entrant *entrant, const struct placed_problem *placed, int calls)
{
    const struct operand *old_c = &placed->problem->start;
    if (old_c->data)
        must(gpublas_copy(placed->queue, operand_count(old_c), placed->start.array, 1,
                          placed->c.array, 1));
    rig_finish();
    const double start = seconds_now();
    for (int call = 0; call < calls && !entrant->refusal; call++)
        entrant->refusal = entrant->contender->call(placed);
    rig_finish();
    return entrant->last_seconds = (seconds_now() - start) / calls;
}

/* Returns the number of calls in a sample, which is the same for all entrants. A first call may
 * load a kernel or allocate, so a second one is timed unless the routine works in place. */
static int warm_up(struct entrant *entrants, int count, const struct placed_problem *placed)
{
    double shortest = sample_seconds;
    for (struct entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        time_calls(entrant, placed, 1);
        if (!placed->problem->start.data && !entrant->refusal)
            shortest = fmin(shortest, time_calls(entrant, placed, 1));
    }
    return (int)fmin(ceil(sample_seconds / shortest), CALL_LIMIT);
}

/* A very long sum takes seconds to sample, and only emulation's promise needs that. */
static bool is_sampled(const struct problem *problem)
{
    return problem->is.routine->family == GEMM &&
           (problem->is.k <= 1 << 16 || problem->is.routine->precision == GPUBLAS_EMULATED);
}

/* Notes the error of the gemm whose result is in c. */
static bool is_accurate(struct entrant *entrant, const struct problem *problem)
{
    const struct sampled_error error = sample_error(problem);
    entrant->error = error.largest;
    const bool emulates =
        entrant->contender == &native_api && problem->is.routine->precision == GPUBLAS_EMULATED;
    if (!emulates || error.keeps_promise)
        return true;
    fprintf(stderr, "gpublas breaks its promise in %s, with an error of %.2g\n", problem->is.name,
            error.largest);
    return false;
}

/* Makes one more call, since the contenders share c. */
static bool is_right(struct entrant *entrant, const struct placed_problem *placed)
{
    struct problem problem = *placed->problem;
    const char *name = entrant->contender->name;
    problem_reset(&problem);
    if (!problem.start.data)
        upload(placed->queue, &problem.c, placed->c);
    upload(placed->queue, &problem.aside, placed->aside);
    upload(placed->queue, &problem.u, placed->u);
    upload(placed->queue, &problem.vt, placed->vt);
    const double seconds = time_calls(entrant, placed, 1);
    if (entrant->timings.count == 0)
        entrant->timings = (struct timings){{seconds}, 1};
    if (entrant->refusal) {
        fprintf(stderr, "%s refuses %s: %s\n", name, problem.is.name, entrant->refusal);
        return false;
    }
    download(placed->queue, placed->c, &problem.c);
    download(placed->queue, placed->aside, &problem.aside);
    download(placed->queue, placed->u, &problem.u);
    download(placed->queue, placed->vt, &problem.vt);
    if (entrant->contender->gives_v)
        problem.vt = transpose_of(problem.vt);
    if (entrant->contender->has_32_bit_pivots)
        problem_narrow_pivots(&problem);
    return problem_solved(&problem, name) &&
           (!is_sampled(&problem) || is_accurate(entrant, &problem));
}

static bool compete(struct gpublas_queue *queue, const char *name, int rounds)
{
    struct problem problem = problem_new(name);
    const struct routine *routine = problem.is.routine;
    const struct placed_problem placed = place_problem(queue, &problem);
    struct entrant entrants[CONTENDER_LIMIT] = {{.contender = &native_api}};
    int count = 1;
    if (routine->precision == GPUBLAS_REPRODUCIBLE)
        entrants[count++].contender = &native_ieee;
    for (const struct contender *peer = rig_peers(&placed); peer->name; peer++)
        entrants[count++].contender = peer;

    /* The chip slows as it heats, so they take turns to go first. */
    const int calls = warm_up(entrants, count, &placed);
    for (int round = 0; round < rounds; round++)
        for (int turn = 0; turn < count; turn++) {
            struct entrant *entrant = &entrants[(round + turn) % count];
            if (!is_spectral(routine->family) || entrant->last_seconds < long_call_seconds)
                entrant->timings.seconds[entrant->timings.count++] =
                    time_calls(entrant, &placed, calls);
        }

    bool all_right = true;
    for (struct entrant *entrant = entrants; entrant < entrants + count; entrant++)
        if (is_right(entrant, &placed))
            print_median(problem.is.name, entrant->contender->name, entrant->timings, problem.work,
                         is_sampled(&problem) ? &entrant->error : NULL);
        else
            all_right = false;
    rig_free(placed.a);
    rig_free(placed.b);
    rig_free(placed.c);
    rig_free(placed.start);
    rig_free(placed.aside);
    rig_free(placed.u);
    rig_free(placed.vt);
    rig_free(placed.info);
    problem_free(&problem);
    return all_right;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        give_up("usage: %s ROUNDS CASE..., where a case is such as dgemm:8192", argv[0]);
    const int rounds = parse_rounds(argv[1]);
    for (int i = 2; i < argc; i++)
        parse_case(argv[i]);

    struct gpublas_queue *queue = rig_open();
    bool all_right = true;
    for (int i = 2; i < argc; i++)
        all_right &= compete(queue, argv[i], rounds);
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
