/* Times any routine on device-resident data beside its peers, in one queue and on the same buffers.
 * Usage: bench_sweep CASE..., or bench_sweep_host likewise. See trial.h.
 *
 * A peer that fails, or whose result is not ours, gets no row. Each case first prints a line of its
 * own, so that sweep.py can go on with the next if this one ends the program, as it does by
 * taking longer than any BENCH_CASE_SECONDS. */
#include "bench/sweeper/agreement.h"
#include "bench/sweeper/data.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ROUNDS = 6, CALL_LIMIT = 32 };

/* In a sample this long, the first launch and the final wait count for little. */
static const double sample_seconds = 1e-3;
/* The samples of a case stop after the first of these, but not at one round before the second. */
static const double enough_seconds = 0.015, long_seconds = 0.2;

struct entrant {
    const struct rival *rival;
    struct timings timings;
    int calls; /* in a sample */
};

/* Queues the calls back to back, and gives the time for each; or NaN if they are refused. */
static double time_calls(const struct rival *rival, const struct trial *trial, int calls)
{
    data_restore(trial);
    rig_finish();
    const char *refusal = NULL;
    const double start = seconds_now();
    for (int call = 0; call < calls && !refusal; call++)
        refusal = rival->call(trial);
    if (refusal)
        fprintf(stderr, "%s refuses %s: %s\n", rival->name, trial->name, refusal);
    rig_finish();
    return refusal ? NAN : (seconds_now() - start) / calls;
}

/* The first shows how many calls make a sample. A solver would spoil its own input for the next. */
static double take_sample(struct entrant *entrant, const struct trial *trial)
{
    double seconds = time_calls(entrant->rival, trial, entrant->calls ? entrant->calls : 1);
    if (!entrant->calls) {
        entrant->calls =
            is_solver(trial->routine) ? 1 : (int)fmin(ceil(sample_seconds / seconds), CALL_LIMIT);
        if (entrant->calls > 1)
            seconds = time_calls(entrant->rival, trial, entrant->calls);
    }
    if (isnan(seconds))
        exit(EXIT_FAILURE);
    entrant->timings.seconds[entrant->timings.count++] = seconds;
    return seconds * entrant->calls;
}

/* The chip slows as it heats, so they take turns to go first. */
static void take_samples(struct entrant *entrants, int count, const struct trial *trial)
{
    double spent = 0;
    for (int round = 0; round < MOST_ROUNDS && spent < (round < 3 ? long_seconds : enough_seconds);
         round++)
        for (int turn = 0; turn < count; turn++)
            spent += take_sample(&entrants[(round + turn) % count], trial);
}

/* The call that is checked also loads the kernels, and is not timed. */
static bool compete(const struct trial *trial)
{
    static const struct rival ours = {"gpublas", .call = call_native};
    if (isnan(time_calls(&ours, trial, 1)))
        return false;
    data_keep_as_ours(trial);
    struct entrant entrants[1 + PEER_LIMIT] = {{.rival = &ours}};
    int count = 1;
    bool all_right = true;
    for (const struct rival *peer = peers_for(trial); peer->name; peer++)
        if (!isnan(time_calls(peer, trial, 1)) && agrees_with_ours(trial, peer))
            entrants[count++].rival = peer;
        else
            all_right = false;
    if (count == 1)
        return false;
    take_samples(entrants, count, trial);
    for (int i = 0; i < count; i++)
        print_median(trial->name, entrants[i].rival->name, entrants[i].timings, (struct work){0},
                     NULL);
    return all_right;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        give_up("usage: %s CASE..., where a case is such as dtrsm:4096x48:LLNN", argv[0]);
    const char *time_limit = getenv("BENCH_CASE_SECONDS");
    struct gpublas_queue *queue = rig_open();
    bool all_right = true;
    for (int i = 1; i < argc; i++) {
        printf("{\"begun\": %d}\n", i);
        fflush(stdout);
        alarm(time_limit ? (unsigned)strtoul(time_limit, NULL, 10) : 0);
        struct trial trial = trial_named(argv[i]);
        trial.queue = queue;
        data_make(&trial);
        all_right &= compete(&trial);
        data_release(&trial);
    }
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
