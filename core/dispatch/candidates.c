#include "dispatch/candidates.h"

#include "base/caller_state.h"
#include "dispatch/observer.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "dispatch/start.h"
#include "lapack/batch.h"
#include "lapack/solve.h"
#include "lapack/staged.h"
#include "loader/lock.h"

#include <math.h>

/* The estimated work of other threads' calls that hold or await each device. */
static _Atomic int64_t backlog_microseconds[DEVICE_LIMIT];

/* A thread that queues could be computing, and holds up those behind it. If each queued for as long
 * as the host would take, none would gain. */
#define QUEUE_WEIGHT 3

/* A device that could not finish its share gets none for a while, if there are others. */
#define REST_SECONDS 10
static _Atomic double rests_until[DEVICE_LIMIT];

/* The devices that can serve a call. */
struct candidates {
    struct candidate list[SHARE_LIMIT];
    struct dry_run dry_runs[SHARE_LIMIT];
    int count, open_devices; /* the latter with those that declined */
    bool could_be_more;      /* more are wanted, and the next has yet to start */
};

static const char *reason_for_refusal(const struct device *device)
{
    return device->is_retired ? REASON_NO_DEVICE : REASON_UNSUPPORTED;
}

/* Each of the next two fills in a candidate, or returns the reason why its device cannot serve. */

static const char *try_operation(const struct route *route, struct candidate *candidate,
                                 struct dry_run *dry_run)
{
    const struct plan plan =
        staging_plan(route->method, &route->op, candidate->device->memory_budget);
    if (staging_dry_run(candidate->device, &plan, dry_run) != GPUBLAS_OK)
        return reason_for_refusal(candidate->device);
    const double blocks = (double)plan.blocks_m * (double)plan.blocks_n * (double)plan.blocks_k;
    candidate->traffic = plan_traffic(&plan, &route->op);
    candidate->compute_seconds = dry_run->seconds * blocks;
    return NULL;
}

static const char *try_driver(const struct route *route, struct candidate *candidate,
                              struct dry_run *dry_run)
{
    double flops_per_second;
    if (!staged_sample(candidate->device, &route->problem, dry_run, &flops_per_second))
        return reason_for_refusal(candidate->device);
    const int64_t budget = candidate->device->memory_budget;
    if (route->problem.batch && route->problem.sources &&
        !batch_goes_in_runs(&route->problem, budget))
        return REASON_TOO_LARGE;
    if (!staged_surely_fits(&route->problem, budget) &&
        !can_solve_by_parts(&route->problem, budget))
        return is_spectral(route->problem.driver->family) ? REASON_TOO_LARGE : REASON_TOO_TALL;
    candidate->traffic = driver_traffic(&route->problem, &route->work, budget);
    candidate->compute_seconds =
        (route->work.flops + route->work.extra_device_flops) / flops_per_second;
    return NULL;
}

/* A triangular routine's bits depend on the device, and the shares on timings. */
static int devices_wanted(const struct route *route)
{
    const bool may_share =
        route->method == STAGE_IN_STEPS && !route->is_driver &&
        !(route->op.primitive == GPUBLAS_TRI && operation_is_reproducible(&route->op));
    return may_share ? (int)smaller(runtime_devices_per_call(), SHARE_LIMIT) : 1;
}

/* A start's thread would wait even for this one, and so would PoCL's, which load each kernel with
 * dlopen. A call that may wait is the more patient, lest another thread's dlopen change its route.
 */
static bool plugins_can_load_code(bool may_wait)
{
    const bool others_load =
        start_may_need_loader() || runtime_settings()->general[SETTING_ALLOW_CPU].number;
    return loader_lock_is_available(may_wait ? 2 : 0.05) &&
           !(others_load && loader_lock_is_held_here());
}

static const char *add_candidate(const struct route *route, struct device *device,
                                 struct candidates *candidates)
{
    struct candidate *candidate = &candidates->list[candidates->count];
    *candidate = (struct candidate){.device = device};
    const char *refusal = (route->is_driver ? try_driver : try_operation)(
        route, candidate, &candidates->dry_runs[candidates->count]);
    const enum gpublas_type type = route->is_driver ? route->problem.a.type : route->op.c.type;
    if (!refusal && route->method == STAGE_IN_STEPS && route->precision == GPUBLAS_IEEE &&
        gpublas_type_is_double(type))
        observer_note_ieee_f64(device);
    /* Read last, so that threads which arrive together seldom all find the device free. */
    candidate->backlog_seconds = QUEUE_WEIGHT * (double)backlog_microseconds[device->serial] / 1e6;
    candidates->count += !refusal;
    return refusal;
}

/* Asks the devices in order until there are enough. Returns why there is none, or NULL. */
static const char *find_candidates(const struct route *route, int awaited,
                                   struct candidates *candidates)
{
    const char *reason = REASON_NO_DEVICE;
    const int wanted = devices_wanted(route);
    candidates->count = candidates->open_devices = candidates->could_be_more = 0;
    if (awaited > 0 && !plugins_can_load_code(true))
        return REASON_INSIDE_LOADER;
    for (int place = 0;; place++) {
        candidates->could_be_more = candidates->count >= awaited && !plugin_is_settled(place);
        const struct plugin *plugin = candidates->could_be_more ? NULL : start_plugin_now(place);
        for (int i = 0; plugin && i < plugin->device_count; i++) {
            struct device *device = plugin->devices[i];
            candidates->could_be_more = candidates->count >= awaited && start_is_needed_for(device);
            if (candidates->could_be_more)
                break;
            if (!start_device_now(device))
                continue;
            candidates->open_devices++;
            if (awaited == 0 && !plugins_can_load_code(false))
                return candidates->count > 0 ? NULL : REASON_INSIDE_LOADER;
            reason = add_candidate(route, device, candidates);
            if (candidates->count == wanted)
                return NULL;
        }
        if (!plugin || candidates->could_be_more)
            return candidates->count > 0 ? NULL : reason;
    }
}

/* Levels 1 and 2 are offloaded only on request, so they need no estimate. */
static void award_whole(const struct candidate *candidate, struct route *route)
{
    struct share *share = route->shares.list;
    share->device = candidate->device;
    if (route->method == STAGE_IN_STEPS)
        share->estimate = device_estimate(candidate->device, &route->work, candidate->traffic,
                                          candidate->compute_seconds);
    route->shares.count = 1;
    route->shares.seconds = share->estimate.seconds + candidate->backlog_seconds;
}

static void award_shares(struct candidates *candidates, struct route *route)
{
    const double now = seconds_now();
    for (struct candidate *candidate = candidates->list;
         candidate < candidates->list + candidates->count; candidate++)
        if (now < rests_until[candidate->device->serial])
            candidate->backlog_seconds = INFINITY;
    shares_divide(&route->op, candidates->list, candidates->count, &route->shares);
}

const char *candidates_award(int awaited, struct route *route)
{
    struct candidates candidates;
    struct caller_state caller;
    caller_state_set_aside(&caller);
    const char *reason = find_candidates(route, awaited, &candidates);
    route->shares.count = route->shares.left_out = 0;
    if (candidates.count == 1)
        award_whole(candidates.list, route);
    else if (candidates.count > 1)
        award_shares(&candidates, route);
    route->dry_run = (struct dry_run){.seconds = 0};
    for (int i = 0; i < candidates.count; i++)
        if (shares_include(&route->shares, candidates.list[i].device))
            dry_run_add(&route->dry_run, &candidates.dry_runs[i]);
    route->open_devices = candidates.open_devices;
    /* A further device is expected to be as fast as each of the others. */
    route->seconds_with_next_device =
        !candidates.could_be_more ? 0
        : reason                  ? typical_device_seconds(&route->work)
                 : route->shares.seconds * candidates.count / (candidates.count + 1);
    caller_state_restore(&caller);
    return reason;
}

static void add_to_backlog(const struct share *share, int sign)
{
    backlog_microseconds[share->device->serial] +=
        sign * (int64_t)(fmin(share->estimate.seconds, 1e9) * 1e6);
}

void candidates_begin(const struct shares *shares)
{
    for (int i = 0; i < shares->count; i++)
        add_to_backlog(&shares->list[i], 1);
}

void candidates_end(const struct shares *shares)
{
    for (const struct share *share = shares->list; share < shares->list + shares->count; share++) {
        add_to_backlog(share, -1);
        if (share->failed)
            rests_until[share->device->serial] = seconds_now() + REST_SECONDS;
    }
}
