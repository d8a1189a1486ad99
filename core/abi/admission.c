#include "abi/admission.h"

#include "dispatch/any_call.h"
#include "host/probe.h"

struct conventions conventions_of_callers(const struct binding *binding)
{
    const bool is_wide = spelling_table[binding->symbol.spelling].has_wide_integers;
    return binding->library ? host_conventions(binding->library)
                            : (struct conventions){.wide_integers = is_wide};
}

bool passes_unseen(const struct binding *binding, const struct call *call)
{
    const enum family family = call->routine.family;
    const bool may_gain = is_level_3(family) || is_driver(family);
    return (may_gain ? call_volume(call) : 0) < binding->small_volume;
}

bool accept_call(const struct binding *binding, struct call *call)
{
    const struct host *host = binding->host;
    call->takes_conjugate_flag = host && host->takes_conjugate_flag;
    if (!binding->target && !is_driver(call->routine.family))
        call_forgive_empty_matrices(call);
    return call_is_valid(call);
}
