/* gpublas explain. */
#include "algo/gemm.h"
#include "cli/commands.h"
#include "dispatch/policy.h"
#include "dispatch/route.h"
#include "dispatch/runtime.h"
#include "exec/plugins.h"

#include <inttypes.h>
#include <stdlib.h>

static bool parse_size(const char *text, int64_t *size)
{
    char *end;
    *size = strtoll(text, &end, 10);
    return end != text && !*end && *size >= 0 && *size <= INT32_MAX;
}

static void print_route(const struct call *call, const struct route *route)
{
    printf("%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 "\n", routine_names[call->routine.id],
           call->m, call->n, call->k);
    printf("  route:      %s\n", route->offloads ? route->device->plugin_name : "host");
    printf("  reason:     %s\n", route->reason);
    printf("  precision:  ieee\n");
    if (route->device)
        printf("  device:     %s (%s)\n  kernel:     %s\n", route->device->id,
               route->device->info.name, route->offer.kernel);
    if (!gemm_has_work(call))
        return;

    const struct gpublas_op gemm = gemm_primitive(call);
    const double on_host = host_estimate(HOST_SYSTEM, &gemm).seconds;
    printf("  estimates:  host %.3g s", on_host);
    if (route->device)
        printf(", device %.3g s with its transfers", route->on_device.seconds);
    putchar('\n');
    if (route->offloads && route->on_host.history &&
        policy_start(0, on_host - typical_device_seconds(&gemm)))
        printf(
            "  start-up:   a new process keeps such calls on the host until it has lost %.1f s,\n"
            "              which is what starting a device takes\n",
            DEVICE_START_SECONDS);
}

int command_explain(int count, char **arguments)
{
    if (count != 4)
        return usage_error("expected a routine and three sizes");
    const struct routine_traits *routine = routine_named(arguments[0]);
    if (!routine || routine->family != FAMILY_GEMM)
        return usage_error("expected sgemm, dgemm, cgemm or zgemm, not \"%s\"%s", arguments[0],
                           routine ? ", which always runs on the host" : "");

    union result alpha, beta;
    scalar_write(routine->type, (struct gpublas_scalar){1, 0}, &alpha);
    scalar_write(routine->type, (struct gpublas_scalar){0, 0}, &beta);
    struct call call = {
        .routine = *routine, .trans_a = 'N', .trans_b = 'N', .alpha = &alpha, .beta = &beta};
    int64_t *sizes[] = {&call.m, &call.n, &call.k};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        if (!parse_size(arguments[1 + i], sizes[i]))
            return usage_error("expected a size from 0 to %d, not \"%s\"", INT32_MAX,
                               arguments[1 + i]);
    call.lda = call.ldc = larger(call.m, 1);
    call.ldb = larger(call.k, 1);

    /* The answer is for a process that has paid for its start-up. */
    plugin_at(runtime_settings(), 0);
    struct route route;
    route_choose(&call, HOST_SYSTEM, &route);
    print_route(&call, &route);
    return EXIT_SUCCESS;
}
