#include "check/api.h"

#include "check/oracle.h"
#include "check/subject.h"

#include <stdlib.h>
#include <string.h>

static int reported_errors;

/* Every problem is legal, so neither the library nor its host may report one. */
__attribute__((visibility("default"))) void xerbla_(void) { reported_errors++; }

bool runs_on_host(const struct problem *p)
{
    const bool needs_f64 = gpublas_type_is_double(p->type) ||
                           gpublas_type_is_double(p->output_type) ||
                           p->routine->traits & SUMS_IN_F64;
    return subject_is("host") || (needs_f64 && !subject.device.has_f64);
}

bool may_run_on_host(const struct problem *p) { return runs_on_host(p) || subject.may_decline; }

/* From host memory only level 3's products are split to fit. Another call whose operands take most
 * of the smallest memory limit is the host's under that limit. */
static bool may_exceed_memory_limit(const struct problem *p)
{
    size_t bytes = 0;
    EACH_OPERAND(p, operand) bytes += operand_bytes(operand);
    const bool splits = routine_level(p->routine) == 3 && routine_multiplies(p->routine);
    return getenv("GPUBLAS_DISPATCH_MEMORY_LIMIT") && !splits && bytes > 3 << 20;
}

static bool route_is_right(const struct api *api, const struct problem *p,
                           const struct trace_entry *entry)
{
    const bool on_host = strcmp(entry->route, "host") == 0, on_plugin = subject_is(entry->route);
    if (on_host && strstr(entry->reason, "out of memory"))
        return may_exceed_memory_limit(p);
    if (on_host && strstr(entry->reason, "could not be verified"))
        return p->values == VALUES_ONE_INFINITY || p->values == VALUES_ONE_NAN;
    if (subject_is("host") || !problem_is_idle(p))
        return runs_on_host(p) ? on_host : on_plugin;
    if (api == &native_api)
        return on_host || on_plugin;
    return on_host && strcmp(entry->reason, "nothing to compute") == 0;
}

bool api_check(const struct api *api, const struct problem *p)
{
    struct trace_entry entry;
    progress_announce("%s: %s", api->name, problem_text(p));
    EACH_OPERAND(p, operand) memcpy(operand->after, operand->before, operand_bytes(operand));
    subject_read_trace(&entry);
    reported_errors = 0;
    api->call(p);
    if (reported_errors)
        fail_test("it was reported as illegal");
    const int calls = subject_read_trace(&entry);
    if (subject_declined(&entry))
        return false;
    oracle_check(p);
    if (calls != 1 || !route_is_right(api, p, &entry))
        fail_test("the trace has %d lines, the last for %s on %s: %s", calls, entry.routine,
                  entry.route, entry.reason);
    return true;
}
