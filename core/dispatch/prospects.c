#include "dispatch/prospects.h"

#include "dispatch/policy.h"
#include "dispatch/rivals.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* Looking for rivals takes some microseconds. */
#define LEAST_ANNOUNCED_SECONDS 2e-3

/* A lost update does no harm. */
static _Atomic double lost_by_routine[ROUTINE_COUNT], lost_by_all;
static atomic_int calls_of_routine[ROUTINE_COUNT];
static double born_at;

static void note_birth(void) { born_at = seconds_now(); }

__attribute__((constructor)) static void watch_births(void)
{
    note_birth();
    pthread_atfork(NULL, NULL, note_birth);
}

/* Returns whether the gain was worth it. */
static bool announce(double gain, double seconds)
{
    if (gain > LEAST_ANNOUNCED_SECONDS)
        rivals_announce(seconds + DEVICE_START_SECONDS);
    return gain > LEAST_ANNOUNCED_SECONDS;
}

static bool favour_start_among(int contenders, const struct routine_traits *routine, double gain)
{
    return policy_start(&(struct prospects){.at_stake = gain / contenders,
                                            .lost_by_routine = lost_by_routine[routine->id],
                                            .lost_by_all = lost_by_all,
                                            .process_age = (seconds_now() - born_at) / contenders,
                                            .calls_of_routine = calls_of_routine[routine->id],
                                            .is_product = is_level_3(routine->family)});
}

/* Rivals can only turn a start down, so there is seldom a need to count them here. */
bool prospects_favour_start(const struct routine_traits *routine, double gain, double seconds)
{
    const bool has_announced = announce(gain, seconds);
    return favour_start_among(1, routine, gain) &&
           (!has_announced || favour_start_among(1 + rivals_count(), routine, gain));
}

/* Rivals are counted after the call, since the first workers of a pool began theirs alone. */
void prospects_add_loss(const struct routine_traits *routine, double gain, double seconds)
{
    const double loss = fmax(gain, 0) / (announce(gain, seconds) ? 1 + rivals_count() : 1);
    lost_by_routine[routine->id] = lost_by_routine[routine->id] + loss;
    lost_by_all = lost_by_all + loss;
    calls_of_routine[routine->id] += loss > 0;
}

void prospects_reset(void)
{
    if (atomic_exchange(&lost_by_all, 0) > 0)
        for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
            lost_by_routine[routine] = 0;
            calls_of_routine[routine] = 0;
        }
}
