/* Times solvers of any size through gpublas, under the caller's settings, and straight to the
 * host's LAPACK. The two take many short turns, so that a difference of a few percent shows. Usage:
 * bench_any_size ROUNDS GPUBLAS HOST CASE... See cases.h.
 *
 * It first calls zgemm, so that GPUBLAS_ZGEMM_OFFLOAD=always has a device started. */
#include "bench/fortran.h"

#include <stdlib.h>

enum { OURS, HOST, CONTENDERS };

/* Small calls are timed in batches, on as many copies as fit in a core's cache. */
enum { BATCH_BYTES = 128 << 10 };

/* Routing has learnt its costs after so many calls. */
enum { LEARNING_CALLS = 4 };

static const char *const names[CONTENDERS] = {"gpublas", "host"};
static const double turn_seconds = 1e-3;

struct batch {
    const struct problem *problem;
    char *copies;
    size_t count, bytes_each;
};

/* Gives the time of one call. One thread restores the inputs, since more would go on spinning. */
static double take_turn(const struct entry *entry, const struct batch *batch)
{
    double seconds = 0, calls = 0;
    while (seconds < turn_seconds) {
        for (size_t i = 0; i < batch->count; i++)
            memcpy(batch->copies + i * batch->bytes_each, batch->problem->start.data,
                   batch->bytes_each);
        const double start = seconds_now();
        for (size_t i = 0; i < batch->count; i++)
            fortran_call(entry, batch->problem, batch->copies + i * batch->bytes_each);
        seconds += seconds_now() - start;
        calls += (double)batch->count;
    }
    return seconds / calls;
}

/* A clear lead needs few rounds. */
static bool has_run_enough(const struct timings *timings, double seconds)
{
    const bool leads = median_of(timings[HOST]) > 1.5 * median_of(timings[OURS]);
    return leads ? seconds > 0.25 : seconds > 1.2 && timings->count >= 5;
}

/* Checks the last result of a turn. */
static void check(const struct batch *batch, const char *contender)
{
    struct problem last = *batch->problem;
    last.c.data = batch->copies + (batch->count - 1) * batch->bytes_each;
    if (!problem_solved(&last, contender))
        exit(EXIT_FAILURE);
}

static void compete(void *const *libraries, const char *name, int rounds)
{
    struct problem problem = fortran_problem(name);
    if (!is_driver(problem.is.routine->family))
        give_up("%s is no solver", problem.is.routine->name);
    const size_t bytes = operand_bytes(&problem.c), count = divide_up(BATCH_BYTES, (int64_t)bytes);
    const struct batch batch = {&problem, must_allocate(count * bytes), count, bytes};
    struct entry entries[CONTENDERS];
    for (int i = 0; i < CONTENDERS; i++) {
        entries[i] = fortran_entry(libraries[i], &problem);
        for (int call = 0; call < (i == OURS ? LEARNING_CALLS : 1); call++)
            take_turn(&entries[i], &batch);
        check(&batch, names[i]);
    }
    let_threads_settle();

    struct timings timings[CONTENDERS] = {0};
    const double start = seconds_now();
    for (int round = 0; round < rounds; round++) {
        for (int turn = 0; turn < CONTENDERS; turn++) {
            const int i = (round + turn) % CONTENDERS;
            timings[i].seconds[timings[i].count++] = take_turn(&entries[i], &batch);
        }
        if (has_run_enough(timings, seconds_now() - start))
            break;
    }
    for (int i = 0; i < CONTENDERS; i++) {
        print_median(problem.is.name, names[i], timings[i], (struct work){0}, NULL);
        free(entries[i].workspace);
    }
    free(batch.copies);
    problem_free(&problem);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        give_up("usage: bench_any_size ROUNDS GPUBLAS HOST CASE...");
    const int rounds = parse_rounds(argv[1]);
    void *libraries[] = {must_open(argv[2]), must_open(argv[3])};

    struct problem starter = fortran_problem("zgemm:64");
    const struct entry zgemm = fortran_entry(libraries[OURS], &starter);
    fortran_call(&zgemm, &starter, starter.c.data);
    problem_free(&starter);

    for (int i = 4; i < argc; i++)
        compete(libraries, argv[i], rounds);
    return EXIT_SUCCESS;
}
