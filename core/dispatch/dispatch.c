#include "dispatch/dispatch.h"

#include "base/caller_state.h"
#include "base/stack.h"
#include "dispatch/hosts.h"
#include "dispatch/observer.h"
#include "dispatch/offload.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "host/forward.h"
#include "op/row_major.h"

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
 * work before and after that runs aside from both. */

struct passage {
    const struct call *call;
    const struct destination *destination;
    bool is_observed, has_directed_rounding;
    double start, host_start, flops;
    struct route route;
};

static void passage_begin(struct passage *passage, const struct destination *destination)
{
    passage->destination = destination;
    passage->is_observed = observer_is_active() && forward_nesting() == NESTING_NONE;
    passage->has_directed_rounding = caller_has_directed_rounding();
    passage->start = passage->flops = 0;
}

static void choose(struct passage *passage)
{
    const struct call *call = passage->call;
    passage->start = passage->start > 0 ? passage->start : seconds_now();
    if (passage->has_directed_rounding)
        passage->route = (struct route){.reason = REASON_DIRECTED_ROUNDING,
                                        .has_work = true,
                                        .op.precision = runtime_precision(call->routine.id)};
    else
        route_choose(call, passage->destination->host, &passage->route);
}

/* Only the host knows the workspace that is best for it, and any call may stay there. */
static void store_best_workspace(const struct call *call, struct host *host)
{
    struct call query = *call;
    query.lwork = -1;
    query.result = &(union result){.as_INDEX = 0};
    hosts_run(host, &query);
}

static void choose_and_offload(void *context)
{
    struct passage *passage = context;
    const struct call *call = passage->call;
    choose(passage);
    passage->flops += call_flops(call);
    if (passage->route.offloads) {
        offload_run(call, passage->destination->host, &passage->route);
        if (has_workspace(call->routine.family))
            store_best_workspace(call, passage->destination->host);
    }
    passage->host_start = seconds_now();
}

static bool is_done(const struct route *route) { return route->offloads || route->host_stepped_in; }

/* Whether the host's own routine is to compute the call. */
static bool is_left_to_host(const struct passage *passage)
{
    return !is_done(&passage->route) &&
           !on_host_is_chained(passage->call->routine.family, passage->route.op.precision);
}

/* Some hosts read, or complain of, a level-3 call that has nothing to do. */
static void finish_on_host(const struct passage *passage)
{
    const struct route *route = &passage->route;
    if (!is_done(route) && (route->has_work || !is_level_3(passage->call->routine.family)))
        run_on_host(
            (struct host_work){passage->call, passage->destination->host, route->op.precision});
}

static bool host_is_timed(const struct route *route)
{
    return !is_done(route) && route->on_host.history;
}

static void learn(void *context)
{
    const struct passage *passage = context;
    if (host_is_timed(&passage->route))
        route_end(&passage->route, passage->call, seconds_now() - passage->host_start);
}

static void record(const struct passage *passage)
{
    const struct route *route = &passage->route;
    struct record record = observer_describe(passage->call, route->op.precision, route->reason);
    struct share_names names;
    if (route->offloads) {
        observer_place(&record, route->shares.list[0].device, &route->dry_run);
        shares_name(&route->shares, &names);
        record.route = names.plugins;
        record.device = names.devices;
    }
    record.flops = passage->flops;
    record.seconds = seconds_now() - passage->start;
    observer_record(&record);
}

static void learn_and_record(void *context)
{
    const struct passage *passage = context;
    learn(context);
    if (passage->is_observed)
        record(passage);
}

bool dispatch(const struct call *call, const struct destination *destination)
{
    struct passage passage;
    passage_begin(&passage, destination);
    passage.call = call;
    stack_aside(choose_and_offload, &passage);
    const bool is_untouched = destination->entry && is_left_to_host(&passage);
    if (is_untouched)
        forward_frame(destination->entry, destination->frame, call->routine.result,
                      nesting_of(call->routine.family));
    else
        finish_on_host(&passage);
    if (passage.is_observed || host_is_timed(&passage.route))
        stack_aside(learn_and_record, &passage);
    return is_untouched;
}

/* ---- Groups */

struct batch {
    call_reader *read;
    const void *context;
    int64_t count;
    struct call call;
    struct passage passage;
    bool is_all_left_to_host;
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

/* Takes each group through `step`, and leaves the one to be recorded in the batch. */
static void for_each_group(struct batch *batch, void (*step)(struct batch *))
{
    struct call shown_call = {0};
    struct route shown_route = {0};
    batch->passage.flops = 0;
    for (int64_t group = 0, member = 0; group < batch->count; group++) {
        member = read_group(batch, group, member);
        step(batch);
        if (group == 0 || interest_of(&batch->passage.route) > interest_of(&shown_route)) {
            shown_call = batch->call;
            shown_route = batch->passage.route;
        }
    }
    batch->call = shown_call;
    batch->passage.route = shown_route;
}

static void dry_run_group(struct batch *batch)
{
    choose(&batch->passage);
    batch->passage.flops += call_flops(&batch->call);
    batch->is_all_left_to_host &= is_left_to_host(&batch->passage);
}

static void run_group(struct batch *batch)
{
    stack_aside(choose_and_offload, &batch->passage);
    finish_on_host(&batch->passage);
    stack_aside(learn, &batch->passage);
}

static void run_groups(void *batch) { for_each_group(batch, run_group); }

/* A timing of the whole batch is one of its group only if it has no other. */
static void record_batch(void *context)
{
    struct batch *batch = context;
    if (batch->is_all_left_to_host && batch->count == 1)
        learn(&batch->passage);
    if (batch->passage.is_observed && batch->count > 0)
        record(&batch->passage);
}

static void dry_run_batch(void *context)
{
    struct batch *batch = context;
    for_each_group(batch, dry_run_group);
    batch->passage.host_start = seconds_now();
}

void dispatch_groups(call_reader *read, const void *context, int64_t count,
                     const struct destination *destination)
{
    struct batch batch = {read, context, count, .is_all_left_to_host = destination->entry};
    passage_begin(&batch.passage, destination);
    batch.passage.call = &batch.call;
    if (destination->entry)
        stack_aside(dry_run_batch, &batch);
    if (batch.is_all_left_to_host)
        forward_frame(destination->entry, destination->frame, RESULT_NOTHING, NESTING_IN_BLAS);
    else
        stack_with_room(run_groups, &batch);
    stack_aside(record_batch, &batch);
}
