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
static double born_at;

static void note_birth(void) { born_at = seconds_now(); }

__attribute__((constructor)) static void watch_births(void)
{
    note_birth();
    pthread_atfork(NULL, NULL, note_birth);
}

static int contenders_for(double gain, double seconds)
{
    return 1 +
           (gain > LEAST_ANNOUNCED_SECONDS ? rivals_announce(seconds + DEVICE_START_SECONDS) : 0);
}

bool prospects_favour_start(const struct routine_traits *routine, double gain, double seconds)
{
    const int contenders = contenders_for(gain, seconds);
    return policy_start(&(struct prospects){.at_stake = gain / contenders,
                                            .lost_by_routine = lost_by_routine[routine->id],
                                            .lost_by_all = lost_by_all,
                                            .process_age = (seconds_now() - born_at) / contenders,
                                            .is_product = is_level_3(routine->family)});
}

/* Rivals are counted again, since the first workers of a pool began their calls alone. */
void prospects_add_loss(const struct routine_traits *routine, double gain, double seconds)
{
    const double loss = fmax(gain, 0) / contenders_for(gain, seconds);
    lost_by_routine[routine->id] = lost_by_routine[routine->id] + loss;
    lost_by_all = lost_by_all + loss;
}

void prospects_reset(void)
{
    if (atomic_exchange(&lost_by_all, 0) > 0)
        for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
            lost_by_routine[routine] = 0;
}
