#include "dispatch/offload.h"

#include "base/exit.h"
#include "base/log.h"
#include "base/pool.h"
#include "cpu/thread_limit.h"
#include "dispatch/hosts.h"
#include "dispatch/policy.h"
#include "dispatch/router.h"
#include "dispatch/runtime.h"
#include "lapack/batch.h"
#include "lapack/solve.h"
#include "staging/team.h"
#include "verify/verify.h"

#include <math.h>

_Static_assert((int)SHARE_LIMIT <= (int)TEAM_LIMIT, "every share has a thread");

/* One device's work on the call. */
struct attempt {
    const struct route *route;
    struct session session;
    enum finding finding;
    int verifying_threads; /* 0 without precision.verify */
    double seconds;
};

static void run_operation(struct attempt *attempt, const struct gpublas_op *op)
{
    if (op->primitive == GPUBLAS_GEMM && attempt->verifying_threads)
        verified_run(&attempt->session, &attempt->finding, op, attempt->verifying_threads);
    else
        session_run(&attempt->session, op);
}

/* ---- Several devices. Each thread holds one lease at a time, so calls cannot deadlock. */

static void run_share(struct team *team, void *context, int index)
{
    struct attempt *attempt = (struct attempt *)context + index;
    const struct route *route = attempt->route;
    const double start = seconds_now();
    struct parts parts;
    attempt->session.team = team;
    share_parts(&route->op, route->shares.list[index].span, &parts);
    parts_make_upright(&parts);
    for (int i = 0; i < parts.count; i++)
        run_operation(attempt, &parts.ops[i]);
    attempt->seconds = seconds_now() - start;
}

/* ---- The whole call */

static const char *reason_for_failure(const struct attempt *attempt)
{
    if (attempt->finding != FOUND_RIGHT)
        return attempt->finding == FOUND_WRONG ? REASON_FOUND_WRONG : REASON_UNVERIFIABLE;
    if (policy_given_up(attempt->session.status))
        return policy_given_up(attempt->session.status);
    switch (attempt->session.status) {
    case GPUBLAS_OK:
        return NULL;
    case GPUBLAS_OUT_OF_MEMORY:
        return REASON_OUT_OF_MEMORY;
    case GPUBLAS_UNSUPPORTED:
        return REASON_UNSUPPORTED;
    default:
        return REASON_DEVICE_FAILED;
    }
}

static void warn_of_memory(const struct session *session)
{
    if (session->status == GPUBLAS_OUT_OF_MEMORY &&
        !atomic_exchange(&session->device->warned_of_memory, true))
        log_message(GPUBLAS_LOG_WARN, "%s is out of memory; the host computes while it is",
                    session->device->id);
}

static void conclude(const struct attempt *attempts, const struct call *call, struct route *route)
{
    double longest = 0;
    int successes = 0;
    route->dry_run = (struct dry_run){.seconds = 0};
    for (int i = 0; i < route->shares.count; i++) {
        const struct session *session = &attempts[i].session;
        const char *failure = reason_for_failure(&attempts[i]);
        struct share *share = &route->shares.list[i];
        share->failed = failure;
        if (failure) {
            route->host_stepped_in = true;
            route->needs_host_alone = session->status == RANK_IN_DOUBT;
            route->reason = failure;
            warn_of_memory(session);
            continue;
        }
        successes++;
        share->seconds = attempts[i].seconds - session->idle_seconds;
        longest = fmax(longest, share->seconds);
        dry_run_add(&route->dry_run, &session->dry_run);
    }
    route_end(route, call, route->host_stepped_in ? 0 : longest);
    route->offloads = successes > 0;
}

bool offload_run(const struct call *call, struct host *host, struct route *route)
{
    struct attempt attempts[SHARE_LIMIT] = {0};
    const int verifying_threads =
        runtime_settings()->general[SETTING_VERIFY].number ? threads_allowed(host) : 0;
    for (int i = 0; i < route->shares.count; i++) {
        struct device *device = route->shares.list[i].device;
        attempts[i] =
            (struct attempt){route,
                             {device, hosts_runner(host), route->is_driver ? NULL : call,
                              route->method, route->precision, .budget = device->memory_budget,
                              .is_forced = runtime_offload(call->routine.id) == OFFLOAD_ALWAYS},
                             .finding = FOUND_RIGHT,
                             verifying_threads};
    }
    exit_watch_thread();
    route_begin(route);
    /* A copier that had to share a busy CPU would hold up the whole transfer. */
    const int posters = route->work.other_callers + route->shares.count - 1;
    pool_add_posters(posters);
    bool is_done = true;
    const double start = seconds_now();
    if (route->shares.count > 1) {
        team_run(route->shares.count, run_share, attempts);
    } else {
        if (route->is_driver)
            is_done = (call->batch ? batch_solve_call : solve_call)(&attempts->session, call,
                                                                    &route->problem);
        else
            run_operation(attempts, &route->op);
        attempts->seconds = seconds_now() - start;
    }
    pool_add_posters(-posters);
    conclude(attempts, call, route);
    return is_done;
}
