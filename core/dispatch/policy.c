#include "dispatch/policy.h"

#include "lapack/calls.h"

#include <math.h>

/* Estimates are rough, and a tie is not worth a device. */
#define REQUIRED_GAIN 1.1

/* What a started device adds to the process's exit. */
#define DEVICE_EXIT_SECONDS 0.1

/* The share of its time so far that a process may lose to a start. */
#define BEARABLE_LOSS 0.05

/* Fewer calls of a driver are as likely to be all that there are, as in Newton's method. */
#define LOOP_CALLS 8

/* A model is seldom further out than this. */
#define MODEL_ERROR 2

/* About where a device overtakes a few cores, and its link keeps up with them. */
#define FIXED_LEAST_FLOPS 1e9
#define FIXED_LEAST_FLOPS_PER_BYTE 16

int64_t policy_small_volume(enum gpublas_type type)
{
    return 128 * 128 * 128 / (gpublas_type_is_complex(type) ? 4 : 1);
}

bool policy_is_small(const struct call *call)
{
    return call_effort(call) < policy_small_volume(call->routine.type);
}

/* Such as twice the underflow threshold, which LAPACK's manual suggests. The driver compares any
 * other with the norm. */
static bool has_tiny_abstol(const struct call *call)
{
    const double abstol = call->range ? call_anorm(call) : 0;
    return abstol > 0 && abstol < (gpublas_type_is_double(call->routine.type) ? 1e-290 : 1e-30);
}

const char *policy_screen(const struct call *call, const struct circumstances *circumstances)
{
    if (circumstances->offload == OFFLOAD_NEVER)
        return REASON_NEVER;
    if (has_only_scalars(call->routine.family))
        return REASON_ONLY_SCALARS;
    if (circumstances->offload == OFFLOAD_AUTO && !may_gain(call->routine.family))
        return REASON_LINK_TOO_SLOW;
    if (!circumstances->has_work)
        return REASON_NO_WORK;
    if (circumstances->offload == OFFLOAD_AUTO && policy_is_small(call))
        return REASON_SMALL;
    if (has_tiny_abstol(call))
        return REASON_NEEDS_ACCURACY;
    if (circumstances->forked)
        return REASON_FORKED;
    return circumstances->exiting ? REASON_EXITING : NULL;
}

const char *policy_given_up(enum gpublas_status status)
{
    return status == NEEDS_SCALING    ? REASON_NEEDS_SCALING
           : status == NEEDS_ACCURACY ? REASON_NEEDS_ACCURACY
           : status == GRADED         ? REASON_GRADED
           : status == RANK_IN_DOUBT  ? REASON_RANK_IN_DOUBT
           : status == NOT_FINITE     ? REASON_NOT_FINITE
           : status == NOT_DEFINITE   ? REASON_NOT_DEFINITE
           : status == NOT_ACCURATE   ? REASON_NOT_ACCURATE
                                      : NULL;
}

/* A device serves one call at a time, and the threads' time passes together. */
double policy_gain(double seconds_without, double seconds_with, int callers)
{
    const double served = fmin(seconds_without / seconds_with / callers, 1);
    return (seconds_without - seconds_with) * served / callers;
}

/* Nothing says what calls will follow, so a start that this one does not repay is a bet. It is safe
 * once the process is too old to feel the loss, and good once the calls look like a loop. Products
 * usually come in loops, whereas a few drivers in a row are usually the steps of one solution. */
bool policy_start(const struct prospects *prospects)
{
    const double cost = DEVICE_START_SECONDS + DEVICE_EXIT_SECONDS, stake = prospects->at_stake;
    const double noticeable_loss = cost / 4, large_call_gain = cost / 8;
    const bool is_safe = stake + BEARABLE_LOSS * prospects->process_age > cost * REQUIRED_GAIN &&
                         stake + prospects->lost_by_all > noticeable_loss,
               is_long_loop =
                   prospects->lost_by_routine > cost && prospects->calls_of_routine >= LOOP_CALLS,
               is_large_loop =
                   stake > large_call_gain &&
                   (prospects->lost_by_all > 2 * cost ||
                    (prospects->is_product && prospects->lost_by_routine > noticeable_loss));
    return stake > 0 && (is_safe || is_long_loop || is_large_loop);
}

const char *policy_wait(double seconds_so_far, double seconds_at_stake)
{
    const double left = fmax(DEVICE_START_SECONDS - seconds_so_far, seconds_so_far / 4);
    return left * REQUIRED_GAIN < seconds_at_stake ? NULL : REASON_STARTING;
}

const char *policy_compare(double host_seconds, double device_seconds)
{
    return device_seconds * REQUIRED_GAIN < host_seconds ? NULL : REASON_HOST_FASTER;
}

bool policy_is_worth_trial(double loser_seconds, double winner_seconds)
{
    return loser_seconds < MODEL_ERROR * winner_seconds;
}

const char *policy_fixed_rule(double flops, double bytes)
{
    const bool gains = flops >= FIXED_LEAST_FLOPS && flops >= FIXED_LEAST_FLOPS_PER_BYTE * bytes;
    return gains ? NULL : REASON_BELOW_FIXED_RULE;
}
