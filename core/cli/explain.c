/* gpublas explain. */
#include "base/text.h"
#include "cli/commands.h"
#include "dispatch/example_call.h"
#include "dispatch/policy.h"
#include "dispatch/router.h"
#include "dispatch/runtime.h"
#include "lapack/calls.h"
#include "op/timed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool parse_size(const char *text, int64_t *size)
{
    char *end;
    *size = strtoll(text, &end, 10);
    return end != text && !*end && *size >= 0 && *size <= INT32_MAX;
}

static void print_devices(const struct route *route)
{
    const struct shares *shares = &route->shares;
    for (int i = 0; i < shares->count + shares->left_out; i++) {
        const struct share *share = &shares->list[i];
        printf("  %-11s %s (%s)", i < shares->count ? "device:" : "left out:", share->device->id,
               share->device->info.name);
        if (i >= shares->count)
            printf(", which would not shorten the call");
        else if (shares->count > 1)
            printf(", for %.0f%% of the work", 100 * share_fraction(&route->op, share->span));
        putchar('\n');
    }
    if (shares->count > 0)
        printf("  kernel:     %s\n", route->dry_run.kernel);
}

static void print_route(const struct call *call, const struct route *route)
{
    struct share_names names;
    shares_name(&route->shares, &names);
    printf("%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 "\n", routine_names[call->routine.id],
           call->m, call->n, call->k);
    printf("  route:      %s\n", route->offloads ? names.plugins : "host");
    printf("  reason:     %s\n", route->reason);
    const enum gpublas_precision used =
        route->offloads ? route->dry_run.precision : precision_on_host(route->precision);
    printf("  precision:  %s\n", precision_name(used));
    if (route->offloads && route->dry_run.fallback)
        printf("  fallback:   %s\n", route->dry_run.fallback);
    print_devices(route);
    if (!route->has_work)
        return;

    const double on_host = host_estimate(NULL, &route->work).seconds;
    printf("  estimates:  host %.3g s", on_host);
    if (route->shares.count > 0)
        printf(", device %.3g s with its transfers", route->shares.seconds);
    putchar('\n');
    if (route->offloads && route->on_host.history &&
        policy_wait(0, on_host - typical_device_seconds(&route->work)))
        puts("  start-up:   such a call does not wait for the device to start; see dispatch.start");
}

/* Returns an exit status. */
static int parse_call(const struct routine_traits *routine, char **sizes, int count,
                      struct call *call)
{
    const enum family family = routine->family;
    int64_t m = 0, n = 0, k = 0;
    const bool has_right_sides = is_driver(family) && parameter_named(family, "b");
    const struct {
        const char *field, *label;
        int64_t *value;
    } all[] = {{"m", "M", &m}, {"n", "N", &n}, {"k", has_right_sides ? "NRHS" : "K", &k}};
    char labels[16] = "";
    int64_t *values[COUNT_OF(all)];
    int wanted = 0;
    for (int i = 0; i < COUNT_OF(all); i++)
        if (parameter_named(family, all[i].field)) {
            text_append(labels, sizeof labels, " %s", all[i].label);
            values[wanted++] = all[i].value;
        }
    if (count != wanted)
        return usage_error("expected the sizes%s", labels);
    for (int i = 0; i < count; i++)
        if (!parse_size(sizes[i], values[i]))
            return usage_error("expected a size from 0 to %d, not \"%s\"", INT32_MAX, sizes[i]);
    *call = example_call(routine, m, n, k);
    if (!call_is_valid(call))
        return usage_error(
            "%c is out of range: Q has no more reflectors than vectors, and no more vectors than "
            "their length",
            flag_of(first_bad_argument(call).name[0]));
    return EXIT_SUCCESS;
}

int explain_least_order(enum routine gemm, struct route *route)
{
    static const int orders[] = {150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000, 10000};
    for (int i = 0; i < COUNT_OF(orders); i++) {
        const struct call call =
            example_call(&routine_table[gemm], orders[i], orders[i], orders[i]);
        route_choose_after_start(&call, route);
        if (route->offloads)
            return orders[i];
    }
    return 0;
}

int command_explain(int count, char **arguments)
{
    const struct timed_routine *timed = count > 0 ? timed_routine_named(arguments[0]) : NULL;
    if (timed) {
        printf("%s\n  route:      host\n  reason:     " REASON_ONLY_TIMED "\n", timed->name);
        return EXIT_SUCCESS;
    }
    const struct routine_traits *routine = count > 0 ? routine_named(arguments[0]) : NULL;
    if (routine && is_batch(routine->family))
        return usage_error("a batch's route is not explained; a trace of the call gives it");
    if (!routine || !may_gain(routine->family))
        return usage_error(
            "expected a level-3 routine or a solver, such as dgemm or dgesv, not \"%s\"",
            count > 0 ? arguments[0] : "");

    struct call call = {.routine = *routine};
    if (parse_call(routine, arguments + 1, count - 1, &call) != EXIT_SUCCESS)
        return EXIT_USAGE;
    struct route route;
    route_choose_after_start(&call, &route);
    print_route(&call, &route);
    return EXIT_SUCCESS;
}
