#include "dispatch/offload.h"

#include "base/exit.h"
#include "base/log.h"
#include "dispatch/hosts.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "dispatch/verified.h"
#include "lapack/job.h"
#include "staging/copiers.h"
#include "staging/crew.h"

#include <math.h>

_Static_assert((int)SHARE_LIMIT <= (int)CREW_LIMIT, "every share has a thread");

static void run_operation(struct progress *progress, const struct gpublas_op *op)
{
    if (op->primitive == GPUBLAS_GEMM && runtime_settings()->general[SETTING_VERIFY].number)
        verified_run(progress, op);
    else
        progress_run(progress, op);
}

/* ---- Solvers */

static void stage_for_job(void *progress, const struct gpublas_op *op)
{
    progress_run(progress, op);
}

__attribute__((noinline)) static void run_solver(struct progress *progress)
{
    struct device *device = progress->device;
    struct job job = {device,
                      progress->on_host,
                      progress->route->solver.precision,
                      device->memory_budget,
                      stage_for_job,
                      progress,
                      .status = &progress->status,
                      .dry_run = &progress->dry_run};
    const double start = seconds_now();
    progress->call->result->as_INDEX = job_solve(&job, *progress->call);
    progress->seconds = seconds_now() - start - job.idle_seconds;
}

/* ---- Several devices. Each thread holds one lease at a time, so calls cannot deadlock. */

static void run_share(struct crew *crew, void *context, int index)
{
    struct progress *progress = (struct progress *)context + index;
    const struct route *route = progress->route;
    struct parts parts;
    progress->crew = crew;
    share_parts(&route->op, route->shares.list[index].span, &parts);
    parts_make_upright(&parts);
    for (int i = 0; i < parts.count; i++)
        run_operation(progress, &parts.ops[i]);
}

/* The first of `progresses` is ready, and is the model for the rest. */
static void run_shared(struct progress *progresses, const struct shares *shares)
{
    const int count = shares->count;
    for (int i = 1; i < count; i++) {
        progresses[i] = progresses[0];
        progresses[i].device = shares->list[i].device;
    }
    copiers_add_rivals(count - 1);
    crew_run(count, run_share, progresses);
    copiers_add_rivals(1 - count);
}

/* ---- The whole call */

static const char *reason_for_failure(const struct progress *progress)
{
    if (progress->finding != FOUND_RIGHT)
        return progress->finding == FOUND_WRONG ? REASON_FOUND_WRONG : REASON_UNVERIFIABLE;
    return progress->status == GPUBLAS_OUT_OF_MEMORY ? REASON_OUT_OF_MEMORY
           : progress->status == GPUBLAS_UNSUPPORTED ? REASON_UNSUPPORTED
                                                     : REASON_DEVICE_FAILED;
}

static void report_failure(const struct progress *progress, struct route *route)
{
    route->host_stepped_in = true;
    route->reason = reason_for_failure(progress);
    if (progress->status == GPUBLAS_OUT_OF_MEMORY &&
        !atomic_exchange(&progress->device->warned_of_memory, true))
        log_message(GPUBLAS_LOG_WARN, "%s is out of memory; the host computes while it is",
                    progress->device->id);
}

static void conclude(const struct progress *progresses, struct route *route)
{
    double longest = 0;
    int successes = 0;
    route->dry_run = (struct dry_run){.seconds = 0};
    for (int i = 0; i < route->shares.count; i++) {
        struct share *share = &route->shares.list[i];
        share->failed = !progress_is_good(&progresses[i]);
        if (share->failed) {
            report_failure(&progresses[i], route);
            continue;
        }
        successes++;
        share->seconds = progresses[i].seconds;
        longest = fmax(longest, share->seconds);
        dry_run_add(&route->dry_run, &progresses[i].dry_run);
    }
    route_end(route, progresses->call, route->host_stepped_in ? 0 : longest);
    route->offloads = successes > 0;
}

void offload_run(const struct call *call, struct host *host, struct route *route)
{
    struct progress progresses[SHARE_LIMIT];
    progresses[0] = (struct progress){call,
                                      hosts_runner(host),
                                      route,
                                      route->shares.list[0].device,
                                      .status = GPUBLAS_OK,
                                      .finding = FOUND_RIGHT};
    exit_watch_thread();
    route_begin(route);
    if (route->shares.count > 1)
        run_shared(progresses, &route->shares);
    else if (route->is_solver)
        run_solver(progresses);
    else
        run_operation(progresses, &route->op);
    conclude(progresses, route);
}
