#include "dispatch/dispatch.h"

#include "algo/gemm.h"
#include "dispatch/gateway.h"
#include "dispatch/observer.h"
#include "dispatch/policy.h"
#include "dispatch/route.h"
#include "dispatch/runtime.h"
#include "exec/staging.h"
#include "host/callers.h"
#include "op/row_major.h"

#include <errno.h>
#include <fenv.h>

static struct record record_on_host(enum routine routine, const char *reason)
{
    return (struct record){.routine = routine_names[routine],
                           .route = "host",
                           .device = "host",
                           .kernel = "host",
                           .precision = "ieee",
                           .reason = reason};
}

static void observe(const struct call *call, const struct route *route, double seconds)
{
    struct record record = record_on_host(call->routine.id, route->reason);
    const bool exchanged = has_exchanged_sizes(call);
    record.m = exchanged ? call->n : call->m;
    record.n = exchanged ? call->m : call->n;
    record.k = call->k;
    record.seconds = seconds;
    record.flops = call_flops(call);
    if (route->offloads) {
        record.route = route->device->plugin_name;
        record.device = route->device->id;
        record.kernel = route->offer.kernel;
    }
    observer_record(&record);
}

/* If the device fails, the host finishes and the route says so. */
static void run_on_device(const struct call *call, enum host_kind host, struct route *route)
{
    const struct gpublas_op gemm = gemm_primitive(call);
    struct staging_outcome outcome;
    fenv_t environment;
    int cancellation;
    /* A thread cancelled here would keep the lease, and leave copiers at its arrays. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    route_begin(route);
    const enum gpublas_status status = staging_run(route->device, &gemm, &route->offer, &outcome);
    route_end(route, status == GPUBLAS_OK ? outcome.seconds : 0);
    fesetenv(&environment);
    pthread_setcancelstate(cancellation, &cancellation);
    if (status == GPUBLAS_OK)
        return;

    route->offloads = false;
    route->reason = status == GPUBLAS_OUT_OF_MEMORY ? REASON_OUT_OF_MEMORY
                    : status == GPUBLAS_UNSUPPORTED ? REASON_NO_DEVICE
                                                    : REASON_DEVICE_FAILED;
    for (int i = 0; i < outcome.count; i++) {
        const struct call rest = gemm_call_for(call, outcome.windows[i]);
        runtime_run_on_host(host, &rest);
    }
}

static void run_on_host(const struct call *call, enum host_kind host, const struct route *route)
{
    const double start = route->on_host.history ? seconds_now() : 0;
    runtime_run_on_host(host, call);
    if (route->on_host.history)
        route_end(route, seconds_now() - start);
}

void dispatch(const struct call *call, enum host_kind host)
{
    const int caller_errno = errno;
    runtime_settings();
    const bool observed = observer_is_active();
    const double start = observed ? seconds_now() : 0;
    struct route route;
    route_choose(call, host, &route);
    if (route.offloads)
        run_on_device(call, host, &route);
    else
        run_on_host(call, host, &route);
    if (observed)
        observe(call, &route, seconds_now() - start);
    errno = caller_errno;
}

function *gpublas_private_divert(const void *return_address, enum routine routine,
                                 enum spelling spelling)
{
    struct caller *caller = caller_at(return_address);
    if (!caller)
        return NULL;
    const enum result_kind result = routine_table[routine].result;
    const bool returns_complex = has_disputed_result(result, spelling);
    const struct conventions *expected = &caller->shadowed.conventions;
    const char *reason = expected->wide_integers                            ? REASON_WIDE_INTEGERS
                         : returns_complex && expected->complex_by_argument ? REASON_COMPLEX_RESULT
                                                                            : NULL;
    if (!reason) {
        const uintptr_t key = caller_key(return_address, result, spelling);
        atomic_store_explicit(&gpublas_private_shortcuts.known_callers[key % KNOWN_CALLER_SLOTS],
                              key, memory_order_relaxed);
        return NULL;
    }
    function *entry = caller_own_entry(caller, routine, spelling);
    runtime_settings();
    if (entry && observer_is_active()) {
        const struct record record = record_on_host(routine, reason);
        observer_record(&record);
    }
    return entry;
}
