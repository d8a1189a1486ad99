#include "dispatch/dispatch.h"

#include "base/caller_state.h"
#include "cpu/long_copy.h"
#include "device/plugins.h"
#include "dispatch/callers.h"
#include "dispatch/hosts.h"
#include "dispatch/observer.h"
#include "dispatch/offload.h"
#include "dispatch/policy.h"
#include "dispatch/router.h"
#include "dispatch/runtime.h"
#include "host/forward.h"
#include "lapack/calls.h"
#include "op/call.h"

#include <fenv.h>
#include <stdlib.h>

/* ---- The host */

struct host_work {
    const struct call *call;
    struct host *host;
    enum gpublas_precision precision;
};

static void do_host_work(void *context)
{
    const struct host_work *work = context;
    on_host_run(hosts_runner(work->host), work->call, work->precision);
}

/* A cancellation would leave the output half written, and helpers on the thread's stack. */
static void run_on_host(struct host_work work)
{
    const int cancellation = cancellation_suspend();
    stack_with_room(do_host_work, &work);
    cancellation_resume(cancellation);
}

void dispatch_to_host(const struct call *call, struct host *host)
{
    run_on_host((struct host_work){call, host, GPUBLAS_IEEE});
}

/* ---- One call
 *
 * The destination's entry runs on the caller's stack and in its floating-point environment. Our own
 * work before and after that runs aside from both, and so does the route, which is large. */

struct call_state {
    const struct call *call;
    const struct destination *destination;
    bool is_observed, has_directed_rounding;
    double start, host_start, flops, waited;

    /* What is kept of the route. */
    bool is_done, has_work, needs_host_alone;
    const char *reason;
    enum gpublas_precision precision;
    struct route *timed_route; /* an allocated copy, if it is to learn the host's time */
};

static struct call_state call_state_of(const struct call *call,
                                       const struct destination *destination)
{
    return (struct call_state){call, destination,
                               observer_is_active() && forward_nesting() == NESTING_NONE,
                               .has_directed_rounding = caller_has_directed_rounding()};
}

static void keep_outcome(struct call_state *state, const struct route *route)
{
    state->has_work = route->has_work;
    state->reason = route->reason;
    state->precision = route->precision;
}

static void choose(struct call_state *state, struct route *route)
{
    const struct call *call = state->call;
    const double now = state->is_observed ? observer_begin() : seconds_now();
    state->start = state->start > 0 ? state->start : now;
    state->flops += call_flops(call);
    if (state->has_directed_rounding)
        *route = (struct route){.reason = REASON_DIRECTED_ROUNDING,
                                .has_work = true,
                                .precision = runtime_precision(call->routine.id)};
    else
        route_choose(call, state->destination->host, route);
    /* Nothing but a start makes the choice this slow. */
    if (route->shares.count > 0 && seconds_now() - now > 0.02)
        state->waited += seconds_now() - now;
    keep_outcome(state, route);
}

static void start_timing_host(struct call_state *state, const struct route *route)
{
    const bool is_timed = !route->offloads && !route->host_stepped_in && route->on_host.history;
    state->timed_route = is_timed ? malloc(sizeof *route) : NULL;
    if (state->timed_route) {
        *state->timed_route = *route;
        state->host_start = seconds_now();
    }
}

static void learn(void *context)
{
    struct call_state *state = context;
    if (state->timed_route)
        route_end(state->timed_route, state->call, seconds_now() - state->host_start);
    free(state->timed_route);
    state->timed_route = NULL;
}

/* Only the host knows the workspace that is best for it, and any call may stay there. */
static void store_best_workspace(const struct call *call, struct host *host)
{
    struct call query = *call;
    query.lwork = -1;
    query.result = &(union result){.as_INDEX = 0};
    hosts_run(host, &query);
}

static void choose_and_offload(struct call_state *state, struct route *route)
{
    const struct call *call = state->call;
    struct host *host = state->destination->host;
    choose(state, route);
    if (route->offloads && state->destination->prepare)
        state->destination->prepare(state->destination->context);
    state->is_done = route->offloads && offload_run(call, host, route);
    state->reason = route->reason;
    state->needs_host_alone = route->needs_host_alone;
    if (state->is_done && call->lwork > 0)
        store_best_workspace(call, host);
    start_timing_host(state, route);
}

/* Some hosts read, or complain of, a level-3 call that has nothing to do. */
static bool is_idle(const struct call_state *state)
{
    return !state->has_work && is_level_3(state->call->routine.family);
}

/* Whether the host's own routine is to compute the call. */
static bool is_left_to_host(const struct call_state *state)
{
    return !state->is_done && !(is_idle(state) && state->destination->is_ours) &&
           !on_host_is_chained(state->call->routine.family, state->precision);
}

static void finish_on_host(const struct call_state *state)
{
    if (!state->is_done && !is_idle(state))
        run_on_host((struct host_work){state->call, state->destination->host, state->precision});
}

/* Levels 1 and 2 have no estimate, and a small call needs none. A batch's route is of one group. */
static double seconds_saved(const struct call_state *state, const struct route *route, double taken)
{
    const struct call *call = state->call;
    struct host *host = state->destination->host;
    if (route->method != STAGE_IN_STEPS || !hosts_blas_of(host))
        return 0;
    if (policy_is_small(call))
        return -taken;
    const double estimate = route->on_host.seconds > 0 ? route->on_host.seconds
                                                       : host_estimate(host, &route->work).seconds;
    return estimate * state->flops / call_flops(call) - taken;
}

/* The route may be NULL for a call that stayed on the host. */
static void record(const struct call_state *state, const struct route *route)
{
    if (!observer_is_active())
        return;
    struct record record = observer_describe(state->call, state->precision, state->reason);
    record.amounts =
        (union amounts){{seconds_now() - state->start, state->flops, .waited = state->waited}};
    struct share_names names;
    if (route && route->offloads) {
        observer_place(&record, route->shares.list[0].device, &route->dry_run);
        shares_name(&route->shares, &names);
        record.route = names.plugins;
        record.device = names.devices;
        record.amounts.saved = seconds_saved(state, route, record.amounts.seconds);
    }
    if (state->is_observed)
        observer_record(&record);
    else
        observer_credit(&record.amounts);
}

static void try_devices(void *context)
{
    struct call_state *state = context;
    struct route route;
    choose_and_offload(state, &route);
    if (state->is_done)
        record(state, &route);
}

static void learn_and_record(void *state)
{
    learn(state);
    record(state, NULL);
}

static void foresee(void *context)
{
    const struct host_work *work = context;
    route_foresee_factorization(work->call, work->host);
}

bool dispatch_long_copy(const struct call *call, struct host *host)
{
    static _Thread_local int64_t last_extent;
    if (!long_copy(call, host))
        return false;
    const int64_t extent = call->n * call->incx;
    if (call->incx > 1 && extent != last_extent && !plugins_started())
        stack_aside(foresee, &(struct host_work){.call = call, .host = host});
    last_extent = extent;
    return true;
}

static bool goes_to_entry(const struct call_state *state)
{
    return state->destination->entry && is_left_to_host(state);
}

static void compute_on_host(void *context)
{
    const struct call_state *state = context;
    const struct destination *destination = state->destination;
    const enum routine own = state->call->routine.id;
    if (goes_to_entry(state))
        forward_frame(destination->entry, destination->frame,
                      &routine_table[destination->prepare ? member_routine(own) : own]);
    else
        finish_on_host(state);
}

static bool route_and_run(const struct call *call, const struct destination *destination)
{
    struct call_state state = call_state_of(call, destination);
    stack_aside(try_devices, &state);
    if (state.is_done)
        return false;
    state.is_done = call->routine.family == FAMILY_COPY &&
                    runtime_offload(call->routine.id) != OFFLOAD_NEVER &&
                    dispatch_long_copy(call, destination->host);
    const bool is_untouched = goes_to_entry(&state);
    if (state.needs_host_alone)
        forward_all_of(compute_on_host, &state);
    else
        compute_on_host(&state);
    if (is_untouched && destination->prepare && fetestexcept(FE_INVALID))
        call->result->as_INDEX = 1;
    if (state.is_observed || state.timed_route)
        stack_aside(learn_and_record, &state);
    return is_untouched;
}

/* A small call comes here only to be observed or forced, and must not sway the routes of others. */
bool dispatch(const struct call *call, const struct destination *destination)
{
    if (!may_gain(call->routine.family) || policy_is_small(call))
        return route_and_run(call, destination);
    callers_enter();
    const bool is_untouched = route_and_run(call, destination);
    callers_leave();
    return is_untouched;
}

/* ---- Groups */

struct batch {
    call_reader *read;
    const void *context;
    int64_t count;
    struct call call;
    struct call_state state;
    bool is_all_left_to_host;
    struct route *route; /* of the group at hand, during for_each_group */
};

/* Returns the next group's first member. */
static int64_t read_group(struct batch *batch, int64_t group, int64_t first_member)
{
    batch->call = batch->read(batch->context, group, first_member);
    if (batch->call.row_major)
        to_column_major(&batch->call);
    return first_member + batch->call.batch;
}

/* The trace has one line for all of a batch's groups, which must not hide a device's failure, nor
 * show an empty group in place of one with work. */
static int interest_of(const struct route *route)
{
    return route->host_stepped_in ? 3 : route->offloads ? 2 : route->has_work;
}

/* Takes each group through `step`. Leaves the one to be recorded in the batch, and returns
 * its route. */
static struct route for_each_group(struct batch *batch, void (*step)(struct batch *))
{
    struct call shown_call = {0};
    struct route route, shown_route = {0};
    batch->route = &route;
    batch->state.flops = 0;
    for (int64_t group = 0, member = 0; group < batch->count; group++) {
        member = read_group(batch, group, member);
        step(batch);
        if (group == 0 || interest_of(&route) > interest_of(&shown_route)) {
            shown_call = batch->call;
            shown_route = route;
        }
    }
    batch->route = NULL;
    batch->call = shown_call;
    keep_outcome(&batch->state, &shown_route);
    return shown_route;
}

static void dry_run_group(struct batch *batch)
{
    choose(&batch->state, batch->route);
    batch->is_all_left_to_host &= !batch->route->offloads && is_left_to_host(&batch->state);
}

/* A timing of the whole batch is one of its group only if it has no other. */
static void dry_run_batch(void *context)
{
    struct batch *batch = context;
    const struct route route = for_each_group(batch, dry_run_group);
    if (batch->is_all_left_to_host && batch->count == 1)
        start_timing_host(&batch->state, &route);
}

static void offload_group(void *context)
{
    struct batch *batch = context;
    choose_and_offload(&batch->state, batch->route);
}

static void run_group(struct batch *batch)
{
    stack_aside(offload_group, batch);
    finish_on_host(&batch->state);
    stack_aside(learn, &batch->state);
}

static void record_batch(void *context)
{
    const struct batch *batch = context;
    record(&batch->state, batch->route);
}

static void run_groups(void *context)
{
    struct batch *batch = context;
    struct route route = for_each_group(batch, run_group);
    batch->route = &route;
    stack_aside(record_batch, batch);
    batch->route = NULL;
}

void dispatch_groups(call_reader *read, const void *context, int64_t count,
                     const struct destination *destination)
{
    struct batch batch = {read, context, count, .is_all_left_to_host = destination->entry};
    batch.state = call_state_of(&batch.call, destination);
    batch.state.is_observed &= count > 0;
    callers_enter();
    if (destination->entry)
        stack_aside(dry_run_batch, &batch);
    if (batch.is_all_left_to_host) {
        forward_frame(destination->entry, destination->frame, &batch.call.routine);
        stack_aside(learn_and_record, &batch.state);
    } else {
        stack_with_room(run_groups, &batch);
    }
    callers_leave();
}
