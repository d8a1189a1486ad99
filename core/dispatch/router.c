#include "dispatch/router.h"

#include "blas/describe.h"
#include "dispatch/callers.h"
#include "dispatch/candidates.h"
#include "dispatch/example_call.h"
#include "dispatch/policy.h"
#include "dispatch/prospects.h"
#include "dispatch/runtime.h"
#include "dispatch/start.h"
#include "host/forward.h"
#include "lapack/calls.h"
#include "lapack/staged.h"
#include "loader/lock.h"

#include <math.h>

/* Of a host call that has every CPU. Its threads wait for the one that shares with the start. */
#define SLOWDOWN_BESIDE_START 3

static const char *screen(const struct call *call, enum offload offload, bool has_work)
{
    return policy_screen(call, &(struct circumstances){
                                   .offload = offload,
                                   .has_work = has_work,
                                   .forked = runtime_is_forked(),
                                   .exiting = runtime_is_exiting(),
                               });
}

/* ---- Starting devices */

/* The starting thread needs the loader's lock, and may be what holds it. */
static bool start_can_proceed(double at_stake)
{
    return loader_lock_is_available(start_seconds_so_far() > 0 ? at_stake : 0.05) &&
           !loader_lock_is_held_here();
}

/* Returns why the call must do without the device, or NULL once that has had its start. A wait ends
 * when it has cost all that was at stake. */
static const char *await_start(double at_stake, double since)
{
    while (seconds_now() - since < at_stake)
        if (start_wait_briefly())
            return NULL;
    return REASON_STARTING;
}

/* What the next device would save this call, if that takes so long without. */
static double gain_of(const struct route *route, double without)
{
    return policy_gain(without, route->seconds_with_next_device, 1 + route->work.other_callers);
}

/* The same as await_start, but first asks whether to start the next device, and whether to wait. */
static const char *start_next_device(const struct call *call, struct host *host,
                                     struct route *route, double without, double since)
{
    const double so_far = start_seconds_so_far();
    if (so_far == 0 && !prospects_favour_start(&call->routine, gain_of(route, without), without))
        return REASON_NOT_WORTH_STARTING;
    const bool competes = route->on_host.history && host_has_every_cpu(host, &route->work);
    const double at_stake =
        (competes ? SLOWDOWN_BESIDE_START : 1) * without - route->seconds_with_next_device;
    const char *reason = policy_wait(so_far, at_stake);
    if (!reason && !start_can_proceed(at_stake))
        reason = REASON_INSIDE_LOADER;
    if (so_far == 0 && !start_begin(call->routine.id, route->open_devices))
        return REASON_NO_DEVICE;
    prospects_reset();
    return reason ? reason : await_start(at_stake, since);
}

/* Finds devices, and starts the next in the background if that pays. */
static const char *find_devices(const struct call *call, struct host *host, int awaited,
                                struct route *route)
{
    for (const double since = seconds_now();;) {
        const char *reason = candidates_award(awaited, route);
        if (route->seconds_with_next_device == 0)
            return reason;
        const double without = fmin(route->on_host.history ? route->on_host.seconds : INFINITY,
                                    reason ? INFINITY : route->shares.seconds);
        const char *delay = start_next_device(call, host, route, without, since);
        if (delay)
            return reason ? delay : NULL;
    }
}

/* ---- By estimate */

/* A route that loses narrowly, and has hardly been timed, now and then gets a call. */
static const char *compare_routes(struct route *route)
{
    const double host = route->on_host.seconds, device = route->shares.seconds;
    const char *reason = policy_compare(host, device);
    route->is_trial =
        reason
            ? route->shares.list[0].estimate.is_due_for_trial && policy_is_worth_trial(device, host)
            : route->on_host.is_due_for_trial && policy_is_worth_trial(host, device);
    return !route->is_trial ? reason : reason ? NULL : REASON_TRIAL;
}

static const char *weigh(const struct call *call, struct host *host, struct route *route)
{
    route->work.other_callers = callers_beside_one();
    /* A library with batches of its own shares their members among its threads. */
    if (is_driver_batch(call->routine.family) && host && host_has(host, call->routine.id))
        route->work.most_cores = route->work.on_host.bytes = route->work.on_host.step_seconds = 0;
    route->on_host = host_estimate(host, &route->work);
    const char *reason = policy_compare(route->on_host.seconds, least_device_seconds(&route->work));
    reason = reason ? reason : find_devices(call, host, 0, route);
    return reason ? reason : compare_routes(route);
}

/* ---- By rule */

/* Reproducible mode's. It waits for the first device; further ones change no bit of the result. */
static const char *apply_fixed_rule(const struct call *call, struct host *host, struct route *route)
{
    const struct workload *work = &route->work;
    const char *reason = policy_fixed_rule(work->flops, work->bytes);
    reason = reason ? reason : find_devices(call, host, 1, route);
    if (reason || !route->is_driver)
        return reason;
    const int64_t budget = route->shares.list[0].device->memory_budget;
    return staged_surely_fits(&route->problem, budget)
               ? NULL
               : policy_fixed_rule(work->flops, driver_traffic(&route->problem, work, budget));
}

/* ---- A call's route */

static const char *reason_to_stay(const struct call *call, struct host *host, enum offload offload,
                                  struct route *route)
{
    const char *reason = screen(call, offload, route->has_work);
    if (reason)
        return reason;
    if (offload == OFFLOAD_ALWAYS)
        return candidates_award(SHARE_LIMIT, route);
    return route->precision == GPUBLAS_REPRODUCIBLE ? apply_fixed_rule(call, host, route)
                                                    : weigh(call, host, route);
}

/* Hosts differ on whether a driver factors its matrix when it has no right-hand side. */
static bool lacks_right_sides(const struct call *call)
{
    const enum family family = call->routine.family;
    return call->k == 0 && parameter_named(family, "b") && parameter_named(family, "k");
}

static void describe_for_route(const struct call *call, struct route *route)
{
    const enum family family = call->routine.family;
    *route = (struct route){.precision = runtime_precision(call->routine.id),
                            .method = is_level_3(family) || is_driver(family) ? STAGE_IN_STEPS
                                                                              : STAGE_AS_IMAGE,
                            .is_driver = is_driver(family)};
    if (route->is_driver) {
        route->problem = problem_of(call);
        route->problem.precision = route->precision;
        /* The host's SVD of a tall matrix begins with QR, whose rounding would pass for a value. */
        route->problem.reveals_rank |=
            route->problem.driver->panel == GPUBLAS_PANEL_QR && forward_is_in_spectral();
        route->has_work =
            member_count(call) > 0 && problem_has_work(&route->problem) && !lacks_right_sides(call);
        route->work = workload_of_driver(call, &route->problem);
        return;
    }
    route->has_work = describe(call, &route->op);
    route->op.precision = route->precision;
    if (route->has_work && is_level_3(family))
        route->work = workload_of_operation(&route->op);
}

void route_choose(const struct call *call, struct host *host, struct route *route)
{
    const enum offload offload = runtime_offload(call->routine.id);
    describe_for_route(call, route);
    route->reason = reason_to_stay(call, host, offload, route);
    if (!route->reason && call->refuses_nan && first_nan_argument(call)) {
        route->reason = REASON_HAS_NAN;
        route->on_host.history = NULL;
    }
    if (!route->reason) {
        route->offloads = true;
        route->reason = offload == OFFLOAD_ALWAYS                  ? REASON_ALWAYS
                        : route->precision == GPUBLAS_REPRODUCIBLE ? REASON_FIXED_RULE
                        : route->is_trial                          ? REASON_TRIAL
                                                                   : REASON_DEVICE_FASTER;
    }
}

void route_choose_after_start(const struct call *call, struct route *route)
{
    for (;;) {
        while (!start_wait_briefly())
            continue;
        route_choose(call, NULL, route);
        if (route->seconds_with_next_device == 0 ||
            !start_begin(call->routine.id, route->open_devices))
            return;
    }
}

void route_foresee_factorization(const struct call *copy, struct host *host)
{
    const struct call lu = example_call(&routine_table[ROUTINE_sgetrf + copy->routine.type],
                                        copy->n, larger(copy->incx, 1), 0);
    if (screen(&lu, runtime_offload(lu.routine.id), true))
        return;
    const struct problem problem = problem_of(&lu);
    const struct workload work = workload_of_driver(&lu, &problem);
    const double without = host_estimate(host, &work).seconds;
    if (prospects_favour_start(&lu.routine, without - typical_device_seconds(&work), without))
        start_begin(lu.routine.id, 0);
}

void route_begin(const struct route *route) { candidates_begin(&route->shares); }

static void review(const struct estimate *estimate, bool was_taken, double seconds)
{
    if (estimate->history && seconds > 0)
        (was_taken ? estimate_learn : estimate_pass_over)(estimate, seconds);
}

void route_end(const struct route *route, const struct call *call, double seconds)
{
    if (route->offloads)
        candidates_end(&route->shares);
    if (route->seconds_with_next_device > 0 && start_seconds_so_far() == 0)
        prospects_add_loss(&call->routine, gain_of(route, seconds), seconds);
    /* A driver that met a bad pivot may have stopped at any point. */
    if (route->is_driver && call->result->as_INDEX != 0)
        return;
    review(&route->on_host, !route->offloads, seconds);
    for (int i = 0; i < route->shares.count + route->shares.left_out; i++) {
        const struct share *share = &route->shares.list[i];
        const bool was_taken = route->offloads && i < route->shares.count;
        review(&share->estimate, was_taken, was_taken ? share->seconds : seconds);
    }
}
