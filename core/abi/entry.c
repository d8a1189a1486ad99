#include "abi/entry.h"

#include "abi/arguments.h"
#include "abi/auxiliary.h"
#include "base/text.h"
#include "cpu/long_copy.h"
#include "device/pointers.h"
#include "dispatch/dispatch.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "host/forward.h"
#include "host/handlers.h"
#include "host/library.h"
#include "lapack/calls.h"
#include "native/resident.h"

/* ---- The terms on which a binding takes a call */

struct conventions conventions_of_callers(const struct binding *binding)
{
    const bool is_wide = spelling_table[binding->symbol.spelling].has_wide_integers;
    return binding->library ? host_conventions(binding->library)
                            : (struct conventions){.wide_integers = is_wide};
}

int64_t unrouted_volume(const struct routine_traits *routine)
{
    const enum offload offload = runtime_offload(routine->id);
    if (is_detached)
        return INT64_MAX;
    if (offload == OFFLOAD_ALWAYS ||
        on_host_is_chained(routine->family, runtime_precision(routine->id)))
        return 0;
    if (offload == OFFLOAD_NEVER)
        return INT64_MAX;
    return routine->family == FAMILY_COPY ? LONG_COPY_VOLUME
           : may_gain(routine->family)    ? policy_small_volume(routine->type)
                                          : INT64_MAX;
}

/* Whether the settings and its size let this valid call go to the host unseen. A host's own calls
 * are never recorded. */
static bool passes_unseen(const struct binding *binding, const struct call *call)
{
    const int64_t limit =
        forward_nesting() == NESTING_NONE ? binding->small_volume : unrouted_volume(&call->routine);
    return is_workspace_query(call) ||
           (may_gain(call->routine.family) ? call_effort(call) : 0) < limit;
}

/* If the binding has a target, the call is judged as it is; otherwise once its empty matrices have
 * been forgiven. */
static struct bad_argument check_call(const struct binding *binding, struct call *call)
{
    const struct host *host = binding->host;
    call->takes_conjugate_flag = host && host->is_openblas;
    if (!binding->target && !is_driver(call->routine.family))
        call_forgive_empty_matrices(call);
    return first_bad_argument(call);
}

/* A program with 64-bit integers may define this one instead. */
EXPORT __attribute__((weak)) __typeof__(xerbla_) xerbla_64_;

/* For a call that no host routine can judge. The handler may never return, so no lock may
 * be held. */
static void report_bad_argument(const struct call *call, int position, struct calling calling)
{
    const char *name = routine_names[call->routine.id];
    const bool is_cblas = calling.interface == INTERFACE_CBLAS;
    const bool has_wide_handler = calling.wide_integers && xerbla_64_;
    if (!is_cblas || has_wide_handler) {
        handlers_report(has_wide_handler ? xerbla_64_ : xerbla_, name,
                        position + (!is_cblas && call->routine.family == FAMILY_OMATCOPY));
        return;
    }
    struct symbol_name symbol;
    text_format(symbol.text, sizeof symbol.text, "cblas_%s", name);
    /* While this is set, handlers written for the reference renumber the position. Ours
     * is right. */
    if (RowMajorStrg)
        RowMajorStrg = 0;
    cblas_xerbla(position + 1, symbol.text, "");
}

/* ---- One call */

#define READ_BLAS(family)                                                                          \
    case FAMILY_##family:                                                                          \
        SIGNATURE_##family(READ) break;
#define READ_DRIVER(name, family, yields, ...)                                                     \
    case FAMILY_##family:                                                                          \
        __VA_ARGS__ break;

/* Returns the place for the result, if the caller gave one. */
static void *read_call(struct reader *reader, struct call *call)
{
    void *place =
        reader->calling.returns == RETURNS_BY_FIRST_ARGUMENT ? read_address(reader) : NULL;
    read_layout(reader, call);
    switch (call->routine.family) {
        BLAS_FAMILIES(READ_BLAS)
        DRIVERS_AND_BATCHES(READ_DRIVER, READ)
    case FAMILY_COUNT:
        break;
    }
    call->lacks_workspace = call->refuses_nan = reader->calling.interface == INTERFACE_LAPACKE;
    call->wide_pivots = reader->calling.wide_integers;
    place = reader->calling.returns == RETURNS_BY_LAST_ARGUMENT ? read_address(reader) : place;
    call->infos = is_driver_batch(call->routine.family) ? place : NULL;
    return place;
}

static void deliver(const struct reader *reader, const struct call *call, void *place)
{
    const enum result_kind kind = call->routine.result;
    const bool is_narrow = kind == RESULT_INDEX && !reader->calling.wide_integers;
    /* A batch's own result is only for a bad argument, which MKL gives every member. */
    if (call->infos)
        for (int64_t i = 0; call->result->as_INDEX < 0 && i < call->batch; i++)
            info_set(call, i, call->result->as_INDEX);
    else if (place)
        memcpy(place, call->result,
               is_narrow ? sizeof(int32_t) : gpublas_type_bytes(type_of_result(kind)));
    else if (kind != RESULT_NOTHING)
        frame_set_result(reader->frame, kind, reader->calling, *call->result);
}

/* Returns whether the result is in the call, and not where the caller expects it. */
static bool run(const struct binding *binding, const struct reader *reader, struct call *call)
{
    if (call->row_major && !is_driver(call->routine.family))
        to_column_major(call);
    /* At level 1 a negative length is legal and means 0, which any host's integers can hold. */
    call->n = larger(call->n, 0);
    if (passes_unseen(binding, call)) {
        dispatch_to_host(call, binding->host);
        return true;
    }
    struct frame original = {0};
    copy_as_read(reader, &original);
    function *entry = has_short_stride(call) ? NULL : binding->target;
    if (!dispatch(call, &(struct destination){binding->host, entry, &original,
                                              .is_ours = binding->is_ours}))
        return true;
    reader->frame->result = original.result;
    memcpy(reader->frame->reals, original.reals, sizeof original.reals);
    return false;
}

/* Returns false if the CPU can use all of this valid call's arrays, and is to have it. A refusal is
 * reported as a bad argument. */
static bool run_if_resident(const struct call *call, struct calling calling)
{
    const int position = program_has_gpu_driver ? first_gpu_argument(call) : 0;
    if (!position)
        return false;
    const enum resident_outcome outcome =
        resident_run(call, is_workspace_query(call) || !may_gain(call->routine.family) ||
                               call_effort(call) < unrouted_volume(&call->routine));
    if (outcome == RESIDENT_REFUSED) {
        call->result->as_INDEX =
            is_driver(call->routine.family) ? -position - is_lapacke(calling.interface) : 0;
        report_bad_argument(call, position, calling);
    }
    return outcome != RESIDENT_ON_HOST;
}

/* ---- gemm_batch, whose arguments are lists with an item for each group of products */

struct groups {
    const struct binding *binding;
    struct calling calling;
    struct call model;    /* has the routine, the layout and the count */
    const int64_t *lists; /* in the frame: an address for each parameter but the count */
};

/* A bad count of groups is a bad argument of an empty first one. */
static struct call group_as_given(const struct groups *groups, int64_t group, int64_t first_member)
{
    const struct parameter *parameter = parameters_of(FAMILY_GEMM_BATCH);
    struct call call = groups->model;
    call.group_count = smaller(call.group_count, 1);
    for (const int64_t *word = groups->lists; call.group_count >= 0 && parameter->name;
         word++, parameter++) {
        const char *list = (const char *)*word;
        if (parameter->kind == PARAMETER_TRANS)
            PARAMETER_FIELD(char, &call, parameter) =
                (char)(groups->calling.interface == INTERFACE_CBLAS
                           ? letter_of(((const int *)list)[group], CBLAS_TRANS)
                           : flag_of(list[group]));
        else if (parameter->kind == PARAMETER_SCALAR)
            PARAMETER_FIELD(const void *, &call, parameter) =
                list + group * gpublas_type_bytes(call.routine.type);
        else if (parameter->kind == PARAMETER_ARRAY)
            PARAMETER_FIELD(void *, &call, parameter) = list ? (void **)list + first_member : NULL;
        else if (parameter->offset != offsetof(struct call, group_count))
            PARAMETER_FIELD(int64_t, &call, parameter) =
                integer_at(list, group, groups->calling.wide_integers);
    }
    return call;
}

/* A call_reader, for groups that have been accepted. */
static struct call read_group(const void *context, int64_t group, int64_t first_member)
{
    const struct groups *groups = context;
    struct call call = group_as_given(groups, group, first_member);
    check_call(groups->binding, &call);
    return call;
}

/* A list that is not needed may be NULL. */
static void *member_at(void **list, int64_t i) { return list ? list[i] : NULL; }

/* With any matrix in a GPU's memory, each product is a call of its own. Without `runs`, this only
 * says whether there is one. */
static bool take_members(const struct groups *groups, bool runs)
{
    for (int64_t group = 0, first = 0; group < groups->model.group_count; group++) {
        const struct call all = read_group(groups, group, first);
        for (int64_t i = 0; i < all.batch; i++, first++) {
            struct call call = all;
            call.routine = routine_table[member_routine(all.routine.id)];
            call.batch = call.group_count = 0;
            call.a = member_at(all.a, i);
            call.b = member_at(all.b, i);
            call.c = member_at(all.c, i);
            call.result = &(union result){.as_INDEX = 0};
            if (!runs &&
                any_is_on_gpu((int64_t[]){(intptr_t)call.a, (intptr_t)call.b, (intptr_t)call.c}, 7))
                return true;
            if (!runs || run_if_resident(&call, groups->calling))
                continue;
            if (call.row_major)
                to_column_major(&call);
            dispatch(&call, &(struct destination){.host = groups->binding->host});
        }
    }
    return false;
}

static void run_groups_on_host(const struct groups *groups)
{
    for (int64_t group = 0, first = 0; group < groups->model.group_count; group++) {
        struct call call = read_group(groups, group, first);
        if (call.row_major)
            to_column_major(&call);
        dispatch_to_host(&call, groups->binding->host);
        first += call.batch;
    }
}

/* If any group is bad, we run none. Out of line, to keep its calls off the stack of all others. */
__attribute__((noinline)) static function *enter_groups(const struct binding *binding,
                                                        struct reader *reader)
{
    struct groups groups = {binding, reader->calling,
                            .model = {routine_table[binding->symbol.routine], .trans_a = 'N',
                                      .trans_b = 'N', .lda = 1, .ldb = 1, .ldc = 1}};
    read_layout(reader, &groups.model);
    groups.lists = &reader->frame->words[reader->words];
    reader->words +=
        (int)(parameter_named(FAMILY_GEMM_BATCH, "group_count") - parameters_of(FAMILY_GEMM_BATCH));
    const int64_t count = groups.model.group_count = read_integer(reader);
    reader->words++; /* the groups' sizes */
    reader->flags += 2;
    function *target = binding->target;
    bool is_unseen = true;
    for (int64_t group = 0; group < (count < 0 ? 1 : count); group++) {
        struct call call = group_as_given(&groups, group, 0);
        const struct bad_argument bad = check_call(binding, &call);
        if (bad.name && !target)
            report_bad_argument(&call, bad.position, reader->calling);
        if (bad.name)
            return target;
        is_unseen &= passes_unseen(binding, &call);
    }
    if (program_has_gpu_driver && take_members(&groups, false)) {
        take_members(&groups, true);
        return NULL;
    }
    if (target && is_unseen)
        return target;
    if (is_detached) {
        run_groups_on_host(&groups);
        return NULL;
    }
    struct frame original = {0};
    copy_as_read(reader, &original);
    dispatch_groups(
        read_group, &groups, count,
        &(struct destination){binding->host, target, &original, .is_ours = binding->is_ours});
    return NULL;
}

/* ---- Any call */

function *enter(struct binding *binding, struct frame *frame)
{
    function *target = binding->target;
    forward_note_call(frame);
    if (target && forward_has_routed(binding->symbol.routine))
        return target;
    const struct conventions conventions = conventions_of_callers(binding);
    if (conventions.is_nonstandard) {
        binding->direct = target;
        return target;
    }

    union result result = {.as_COMPLEX_DOUBLE = 0};
    struct call call = {routine_table[binding->symbol.routine], .result = &result};
    struct reader reader = {frame, calling_of(binding->symbol, conventions),
                            .type = call.routine.type};
    if (call.routine.family == FAMILY_GEMM_BATCH)
        return enter_groups(binding, &reader);
    void *place = read_call(&reader, &call);
    if (!binding->arrays)
        binding->arrays = reader.arrays;
    const struct bad_argument bad = check_call(binding, &call);
    if (!bad.name && run_if_resident(&call, reader.calling)) {
        deliver(&reader, &call, place);
        return NULL;
    }
    if (target && (bad.name || (passes_unseen(binding, &call) && !has_short_stride(&call))))
        return dispatch_long_copy(&call, binding->host) ? NULL : target;
    if (bad.name)
        report_bad_argument(&call, bad.position, reader.calling);
    const int refused = bad.name                      ? bad.position
                        : !target && call.refuses_nan ? first_nan_argument(&call)
                                                      : 0;
    call.refuses_nan &= target != NULL;
    if (bad.name || refused)
        result.as_INDEX = -refused - is_lapacke(reader.calling.interface);
    if (bad.name || refused || run(binding, &reader, &call))
        deliver(&reader, &call, place);
    return NULL;
}
