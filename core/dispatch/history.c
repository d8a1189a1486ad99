#include "dispatch/history.h"

#include <math.h>

enum { TRUSTED_SAMPLES = 3 };

/* A call this long is believed at once: page faults and waking threads cannot explain it. */
#define LONG_CALL_SECONDS 0.1

/* After the other route has spent so many times this one's estimate, a trial costs a small part
 * of that time. */
enum { CALLS_BEFORE_TRIAL = 16, CALLS_BEFORE_FORGETTING = 100 };

/* Calls of one kind are similar if their flops are within a factor of 2, their flops per byte
 * within 4, and both or neither have the CPUs to themselves. */
struct estimate history_correct(struct route_history kinds[WORKLOAD_KINDS],
                                const struct workload *work, double modelled)
{
    struct route_history *route = &kinds[work->kind];
    const double flops = work->flops;
    const int64_t size = smaller(ilogb(flops + 1), SIZE_CLASSES - 1);
    const int64_t shape = smaller(ilogb(flops / fmax(work->bytes, 1) + 1) / 2, SHAPE_CLASSES - 1);
    struct history *history = &route->classes[work->other_callers > 0][work->type][size][shape];
    const int samples = history->samples;
    if (samples >= TRUSTED_SAMPLES)
        return (struct estimate){modelled * history->ratio, modelled, false, history, route};
    /* A route that is always far slower than its model, as a serial host is, need not show that
     * again at every size. Good news needs no second opinion. */
    const double prior = fmax(1, route->best_long_ratio / 2),
                 seconds = modelled * (samples > 0 ? fmin(prior, history->ratio) : prior);
    return (struct estimate){seconds, modelled,
                             history->seconds_passed_over > CALLS_BEFORE_TRIAL * seconds, history,
                             route};
}

/* First calls pay for page faults and start-up, so the best of the first few counts. After that the
 * estimate follows the mean, but one stall moves it by a quarter at most. */
void estimate_learn(const struct estimate *estimate, double measured_seconds)
{
    struct history *history = estimate->history;
    const float ratio = (float)(measured_seconds / estimate->modelled), known = history->ratio;
    const int samples = history->samples;
    history->ratio = samples == 0                ? ratio
                     : samples < TRUSTED_SAMPLES ? fminf(ratio, known)
                                                 : known + (fminf(ratio, 3 * known) - known) / 8;

    /* Only a call that was expected to take a while: a short one may have met a stall. */
    const bool is_long =
        measured_seconds > LONG_CALL_SECONDS && estimate->modelled > LONG_CALL_SECONDS / 20;
    if (samples < TRUSTED_SAMPLES)
        history->samples = is_long ? TRUSTED_SAMPLES : samples + 1;
    /* A trial's calls come in a row, since a lone one would find cold caches and sleeping threads.
     */
    if (history->samples == TRUSTED_SAMPLES)
        history->seconds_passed_over = 0;
    const float best = estimate->route->best_long_ratio;
    if (best == 0 ? is_long : ratio < best)
        estimate->route->best_long_ratio = ratio;
}

void estimate_pass_over(const struct estimate *estimate, double seconds)
{
    struct history *history = estimate->history;
    const float passed = history->seconds_passed_over + (float)seconds;
    history->seconds_passed_over = passed;
    if (passed > CALLS_BEFORE_FORGETTING * estimate->seconds) {
        history->seconds_passed_over = 0;
        history->samples = 0;
        estimate->route->best_long_ratio = 0;
    }
}
