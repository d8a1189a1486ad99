#include "dispatch/route.h"

#include "algo/gemm.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "exec/plugins.h"

#include <fenv.h>
#include <math.h>

/* What an earlier start would have saved. */
static _Atomic int64_t microseconds_lost;

/* The estimated work of other threads' calls that hold or await each device. */
static _Atomic int64_t backlog_microseconds[DEVICE_LIMIT];

static int64_t microseconds(double seconds) { return (int64_t)(fmin(seconds, 1e9) * 1e6); }

static const char *screen(const struct call *call, enum offload offload)
{
    const struct setting_value *general = runtime_settings()->general;
    return policy_screen(call, &(struct circumstances){
                                   .offload = offload,
                                   .guarantee_asked = general[SETTING_REPRODUCIBLE].number ||
                                                      general[SETTING_VERIFY].number,
                                   .forked = runtime_is_forked(),
                                   .exiting = runtime_is_exiting(),
                               });
}

static bool try_device(struct device *device, const struct gpublas_op *gemm, struct route *route)
{
    if (!device_open(device))
        return false;
    const struct plan plan = plan_blocks(gemm, device->memory_budget);
    if (!device_offer(device, &plan.block, &route->offer))
        return false;
    route->device = device;
    route->on_device = device_estimate(device, gemm, &plan, &route->offer);
    return true;
}

static void find_device(const struct gpublas_op *gemm, struct route *route)
{
    /* A driver's threads inherit our floating-point environment, traps and all. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    const struct plugin *plugin;
    for (int place = 0; !route->device && (plugin = plugin_at(runtime_settings(), place)); place++)
        for (int i = 0; i < plugin->device_count && !try_device(plugin->devices[i], gemm, route);)
            i++;
    fesetenv(&environment);
}

/* The reason to stay on the host, found without starting or asking any device; or NULL. */
static const char *weigh_unseen(const struct gpublas_op *gemm, struct route *route)
{
    const char *reason = policy_compare(route->on_host.seconds, least_device_seconds(gemm));
    if (plugins_started())
        return reason;
    route->typical_device_seconds = typical_device_seconds(gemm);
    return reason ? reason
                  : policy_start((double)microseconds_lost / 1e6,
                                 route->on_host.seconds - route->typical_device_seconds);
}

static const char *reason_to_stay(const struct call *call, enum host_kind host,
                                  enum offload offload, struct route *route)
{
    const char *reason = screen(call, offload);
    if (reason)
        return reason;
    const struct gpublas_op gemm = gemm_primitive(call);
    if (offload == OFFLOAD_AUTO) {
        route->on_host = host_estimate(host, &gemm);
        if ((reason = weigh_unseen(&gemm, route)))
            return reason;
    }
    find_device(&gemm, route);
    if (!route->device)
        return REASON_NO_DEVICE;
    if (offload == OFFLOAD_ALWAYS)
        return NULL;
    const double backlog = (double)backlog_microseconds[route->device->serial] / 1e6;
    return policy_compare(route->on_host.seconds, route->on_device.seconds + backlog);
}

void route_choose(const struct call *call, enum host_kind host, struct route *route)
{
    const enum offload offload = runtime_offload(call->routine.id);
    *route = (struct route){.offloads = false};
    route->reason = reason_to_stay(call, host, offload, route);
    if (!route->reason) {
        route->offloads = true;
        route->reason = offload == OFFLOAD_ALWAYS ? REASON_ALWAYS : REASON_DEVICE_FASTER;
    }
}

void route_begin(const struct route *route)
{
    if (route->offloads)
        backlog_microseconds[route->device->serial] += microseconds(route->on_device.seconds);
}

void route_end(const struct route *route, double seconds)
{
    if (route->offloads)
        backlog_microseconds[route->device->serial] -= microseconds(route->on_device.seconds);
    const struct estimate *taken = route->offloads ? &route->on_device : &route->on_host;
    const struct estimate *other = route->offloads ? &route->on_host : &route->on_device;
    if (taken->history && seconds > 0)
        estimate_learn(taken, seconds);
    if (other->history)
        estimate_pass_over(other, seconds);
    if (route->typical_device_seconds > 0 && seconds > route->typical_device_seconds)
        microseconds_lost += microseconds(seconds - route->typical_device_seconds);
}
