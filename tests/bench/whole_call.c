/* Times routines on malloc memory, from call to return, in several libraries that take turns.
 * Usage: bench_whole_call ROUNDS NAME=LIBRARY... CASE... See cases.h.
 *
 * NVBLAS reads its settings at its first call, from LIBRARY.conf here. Names with the same first
 * word are one library under several settings, and those that are clearly slower drop out. A
 * library that is ever wrong gets no row for that case. */
#include "bench/fortran.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { CONTENDER_LIMIT = 16 };

/* From this order on, the host makes one call, and beyond the next, only of a solver. */
enum { LARGE_FOR_HOST = 4096, LARGEST_HOST_PRODUCT = 8192 };

/* A timed call this long is not repeated. */
static const double long_call_seconds = 3;
/* How far a setting's best call may be behind another's, after two calls. */
static const double clearly_slower = 1.3;

struct contender {
    const char *name, *path;
    void *library;
};

struct entrant {
    const struct contender *contender;
    struct entry entry;
    struct timings timings;
    double best_seconds;
    bool is_done, is_wrong;
};

static struct contender load(char *argument)
{
    char *path = strchr(argument, '=');
    *path++ = '\0';
    return (struct contender){argument, path, must_open(path)};
}

static struct entrant enter(const struct contender *contender, const struct problem *problem)
{
    return (struct entrant){contender, fortran_entry(contender->library, problem),
                            .best_seconds = INFINITY};
}

static void play(struct entrant *entrant, const struct problem *problem, bool only_warms_up)
{
    char settings[PATH_MAX];
    snprintf(settings, sizeof settings, "%s.conf", entrant->contender->path);
    setenv("NVBLAS_CONFIG_FILE", settings, true);
    problem_reset(problem);
    let_threads_settle();
    const double start = seconds_now();
    fortran_call(&entrant->entry, problem, problem->c.data);
    const double seconds = seconds_now() - start;

    entrant->is_wrong = !problem_solved(problem, entrant->contender->name);
    entrant->is_done = entrant->is_wrong || (!only_warms_up && seconds > long_call_seconds);
    entrant->best_seconds = fmin(entrant->best_seconds, seconds);
    if (!only_warms_up)
        entrant->timings.seconds[entrant->timings.count++] = seconds;
}

/* The host is slow and steady, so it warms up on a small problem and then makes one call. */
static void play_once(struct entrant *host, const struct problem *problem)
{
    if (problem->is.m <= LARGEST_HOST_PRODUCT || is_driver(problem->is.routine->family)) {
        char name[32];
        snprintf(name, sizeof name, "%s:1024", problem->is.routine->name);
        struct problem small = fortran_problem(name);
        struct entrant warming = enter(host->contender, &small);
        play(&warming, &small, true);
        free(warming.entry.workspace);
        problem_free(&small);
        play(host, problem, false);
    }
    host->is_done = true;
}

static void drop_slow_settings(struct entrant *entrants, int count)
{
    for (struct entrant *slow = entrants; slow < entrants + count; slow++)
        for (const struct entrant *fast = entrants; fast < entrants + count; fast++) {
            const char *name = slow->contender->name;
            if (strncmp(name, fast->contender->name, strcspn(name, " ") + 1) == 0 &&
                !fast->is_wrong && slow->best_seconds > clearly_slower * fast->best_seconds)
                slow->is_done = true;
        }
}

static bool compete(const struct contender *contenders, int count, const char *name, int rounds)
{
    struct problem problem = fortran_problem(name);
    struct entrant entrants[CONTENDER_LIMIT];
    for (int i = 0; i < count; i++) {
        entrants[i] = enter(&contenders[i], &problem);
        if (strcmp(contenders[i].name, "host") == 0 && problem.is.m >= LARGE_FOR_HOST)
            play_once(&entrants[i], &problem);
    }
    for (int round = 0; round <= rounds; round++) {
        for (int i = 0; i < count; i++)
            if (!entrants[i].is_done)
                play(&entrants[i], &problem, round == 0);
        if (round > 0)
            drop_slow_settings(entrants, count);
    }

    bool all_right = true;
    for (int i = 0; i < count; i++) {
        if (!entrants[i].is_wrong)
            print_median(problem.is.name, contenders[i].name, entrants[i].timings, problem.work,
                         NULL);
        all_right &= !entrants[i].is_wrong;
        free(entrants[i].entry.workspace);
    }
    problem_free(&problem);
    return all_right;
}

int main(int argc, char **argv)
{
    static struct contender contenders[CONTENDER_LIMIT];
    if (argc < 4)
        give_up("usage: bench_whole_call ROUNDS NAME=LIBRARY... CASE...");
    const int rounds = parse_rounds(argv[1]);
    int count = 0;
    bool all_right = true;
    for (char **argument = argv + 2; *argument; argument++)
        if (!strchr(*argument, '='))
            all_right &= compete(contenders, count, *argument, rounds);
        else if (count < CONTENDER_LIMIT)
            contenders[count++] = load(*argument);
        else
            give_up("there is room for only %d libraries", CONTENDER_LIMIT);
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
