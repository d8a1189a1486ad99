#include "abi/entry.h"

#include "abi/arguments.h"
#include "abi/errors.h"
#include "abi/groups.h"
#include "dispatch/dispatch.h"
#include "host/forward.h"
#include "host/probe.h"
#include "op/row_major.h"
#include "op/validate.h"

struct conventions conventions_of_callers(const struct binding *binding)
{
    return binding->library ? host_conventions(binding->library) : (struct conventions){0};
}

bool passes_unseen(const struct binding *binding, const struct call *call)
{
    const enum family family = call->routine.family;
    const bool may_gain = is_level_3(family) || is_solver(family);
    return (may_gain ? call_enclosing_volume(call) : 0) < binding->small_volume;
}

bool accept_call(const struct binding *binding, struct call *call)
{
    const struct host *host = binding->host;
    call->takes_conjugate_flag = host && host->takes_conjugate_flag;
    if (!binding->target && !is_solver(call->routine.family))
        call_forgive_empty_matrices(call);
    return call_is_valid(call);
}

#define READ_ALL(family)                                                                           \
    case FAMILY_##family:                                                                          \
        SIGNATURE_##family(READ, _) break;

/* Returns the place for the result, if the caller gave one. */
static void *read_call(struct reader *reader, struct call *call)
{
    void *place =
        reader->calling.returns == RETURNS_BY_FIRST_ARGUMENT ? read_address(reader) : NULL;
    read_layout(reader, call);
    switch (call->routine.family) {
        FAMILIES(READ_ALL)
    }
    call->wide_pivots = reader->calling.wide_integers;
    return reader->calling.returns == RETURNS_BY_LAST_ARGUMENT ? read_address(reader) : place;
}

static void deliver(const struct reader *reader, const struct call *call, void *place)
{
    const enum result_kind kind = call->routine.result;
    const bool is_narrow = kind == RESULT_INDEX && !reader->calling.wide_integers;
    if (place)
        memcpy(place, call->result,
               is_narrow ? sizeof(int32_t) : gpublas_type_bytes(type_of_result(kind)));
    else if (kind != RESULT_NOTHING)
        frame_set_result(reader->frame, kind, reader->calling, *call->result);
}

/* Returns whether the result is in the call, and not where the caller expects it. */
static bool run(const struct binding *binding, const struct reader *reader, struct call *call)
{
    if (call->row_major)
        to_column_major(call);
    /* At level 1 a negative length is legal and means 0, which any host's integers can hold. */
    call->n = larger(call->n, 0);
    if (is_workspace_query(call) || passes_unseen(binding, call)) {
        dispatch_to_host(call, binding->host);
        return true;
    }
    struct frame original = frame_as_read(reader);
    if (!dispatch(call, &(struct destination){binding->host, binding->target, &original}))
        return true;
    reader->frame->result = original.result;
    memcpy(reader->frame->reals, original.reals, sizeof original.reals);
    return false;
}

function *enter(struct binding *binding, struct frame *frame)
{
    function *target = binding->target;
    if (target && forward_nesting() == NESTING_IN_BLAS)
        return target;
    const struct conventions conventions = conventions_of_callers(binding);
    if (conventions.is_nonstandard)
        return binding->direct = target;

    union result result = {.as_COMPLEX_DOUBLE = 0};
    struct call call = {routine_table[binding->symbol.routine], .result = &result};
    struct reader reader = {frame, calling_of(binding->symbol, conventions),
                            .type = call.routine.type};
    if (call.routine.family == FAMILY_GEMM_BATCH)
        return enter_groups(binding, &reader);
    void *place = read_call(&reader, &call);
    const bool is_accepted = accept_call(binding, &call);
    if (target && (!is_accepted || is_workspace_query(&call) || passes_unseen(binding, &call)))
        return target;
    if (!is_accepted) {
        result.as_INDEX = -first_bad_argument(&call).position;
        report_bad_argument(&call, reader.calling);
    }
    if (!is_accepted || run(binding, &reader, &call))
        deliver(&reader, &call, place);
    return NULL;
}
