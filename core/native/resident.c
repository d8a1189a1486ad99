#include "native/resident.h"

#include "base/caller_state.h"
#include "base/log.h"
#include "base/text.h"
#include "blas/describe.h"
#include "device/pointers.h"
#include "dispatch/observer.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "host/forward.h"
#include "lapack/adapt.h"
#include "lapack/calls.h"
#include "native/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Scratch up to this size stays allocated between calls. */
#define KEPT_SCRATCH_BYTES (256 * (int64_t)MIB)

#define EACH_ARRAY(call, parameter)                                                                \
    for (const struct parameter *parameter = parameters_of((call)->routine.family);                \
         parameter->name; parameter++)                                                             \
        if (parameter->kind >= PARAMETER_ARRAY)

int first_gpu_argument(const struct call *call)
{
    EACH_ARRAY (call, parameter)
        if (location_of(PARAMETER_FIELD(void *const, call, parameter)).plugin)
            return parameter_position(&call->routine, parameter);
    return 0;
}

/* ---- The GPU: a native context inside the program's own, with its default stream as the queue */

static struct gpu {
    struct gpu *next;
    struct location location;
    pthread_mutex_t lock;
    struct gpublas_context *context;
    struct gpublas_queue *queue;
} * _Atomic gpus;

static bool is_same_device(struct location a, struct location b)
{
    return a.plugin == b.plugin && a.ordinal == b.ordinal;
}

/* Device memory decides before managed memory does. */
static enum gpublas_status find_owner(const struct call *call, struct location *owner)
{
    EACH_ARRAY (call, parameter) {
        const struct location found = location_of(PARAMETER_FIELD(void *const, call, parameter));
        const bool is_settled = owner->plugin && !owner->is_managed;
        if (!found.plugin || (found.is_managed && owner->plugin))
            continue;
        if (is_settled && !is_same_device(found, *owner))
            return REFUSE("its arrays are on two GPUs, %s:%d and %s:%d", owner->plugin,
                          owner->ordinal, found.plugin, found.ordinal);
        if (!is_settled || found.context)
            *owner = found;
    }
    return GPUBLAS_OK;
}

/* NULL if memory has run out. A second entry for one context does no harm. */
static struct gpu *gpu_at(struct location location)
{
    struct gpu *gpu = gpus;
    while (gpu &&
           !(is_same_device(gpu->location, location) && gpu->location.context == location.context))
        gpu = gpu->next;
    if (gpu || !(gpu = malloc(sizeof *gpu)))
        return gpu;
    *gpu = (struct gpu){gpus, location, .lock = PTHREAD_MUTEX_INITIALIZER};
    while (!atomic_compare_exchange_weak(&gpus, &gpu->next, gpu))
        continue;
    return gpu;
}

/* Waits for the program's earlier work. A queue that fails may only have outlived a reset of the
 * device, so it is opened again. */
static enum gpublas_status gpu_prepare(struct gpu *gpu)
{
    if (gpu->queue && gpublas_queue_finish(gpu->queue) == GPUBLAS_OK)
        return GPUBLAS_OK;
    gpublas_queue_free(gpu->queue);
    gpublas_context_free(gpu->context);
    gpu->queue = NULL;
    gpu->context = NULL;
    char id[32];
    text_format(id, sizeof id, "%s:%d", gpu->location.plugin, gpu->location.ordinal);
    const struct gpublas_context_options options = {sizeof options, id,
                                                    .native_context = gpu->location.context};
    TRY(gpublas_context_new(&options, &gpu->context));
    TRY(gpublas_queue_import(gpu->context, NULL, &gpu->queue));
    return gpublas_queue_finish(gpu->queue);
}

/* ---- Arrays */

/* Managed memory of another GPU counts as the host's. */
static bool is_resident(const struct gpu *gpu, const void *pointer)
{
    return is_same_device(location_of(pointer), gpu->location);
}

/* Copies from or to a small array of the caller's, wherever that is. */
static enum gpublas_status copy_small(const struct gpu *gpu, enum gpublas_direction direction,
                                      void *ours, void *callers, size_t bytes)
{
    const bool is_store = direction == GPUBLAS_UPLOAD;
    if (bytes == 0)
        return GPUBLAS_OK;
    if (!is_resident(gpu, callers)) {
        memcpy(is_store ? callers : ours, is_store ? ours : callers, bytes);
        return GPUBLAS_OK;
    }
    struct gpublas_array array;
    TRY(gpublas_buffer_import(gpu->context, callers, GPUBLAS_I8, (int64_t)bytes, &array));
    const enum gpublas_status status =
        array_copy(gpu->queue, direction, ours, array, (int64_t)bytes, 1);
    gpublas_buffer_free(array.buffer);
    return status == GPUBLAS_OK ? gpublas_queue_finish(gpu->queue) : status;
}

struct operand_array {
    struct gpublas_array array; /* first, so that a view's buffer leads here */
    const struct parameter *parameter;
    void *pointer;
    struct gpublas_buffer in_place;
    /* Of a host array that has a dense copy on the device: its lines, in `members` matrices. */
    struct gpublas_view lines;
    int64_t members;
    bool is_output;
};

/* Only the stored elements come down, since other threads may be at work between them. */
static enum gpublas_status copy_lines(const struct gpu *gpu, enum gpublas_direction direction,
                                      const struct operand_array *operand)
{
    const int64_t element = (int64_t)gpublas_type_bytes(operand->array.type);
    struct gpublas_view lines = operand->lines;
    const bool is_whole = direction == GPUBLAS_UPLOAD || !(lines.structure & GPUBLAS_BANDED);
    /* Members that follow on from one another are one wide matrix, and so one copy. */
    const bool are_joined =
        is_whole && lines.batch_stride == lines.columns * larger(lines.column_stride, lines.rows);
    lines.columns *= are_joined ? operand->members : 1;
    for (int64_t member = 0; member < (are_joined ? 1 : operand->members); member++) {
        const struct gpublas_view view = view_of_member(lines, member);
        for (int64_t j = 0, step = is_whole ? view.columns : 1; j < view.columns; j += step) {
            const struct span rows =
                is_whole ? span_of(view.rows) : view_stored_rows(&view, (struct span){j, 1});
            const struct gpublas_copy copy = {
                sizeof copy,
                direction,
                view_element(&view, rows.start, j),
                larger(view.column_stride, view.rows) * element,
                operand->array.buffer->memory.buffer,
                ((member * view.columns + j) * view.rows + rows.start) * element,
                view.rows * element,
                rows.length * element,
                step};
            if (rows.length > 0)
                TRY(DRIVE(gpu->context, copy2d, gpu->queue->stream.queue, &copy));
        }
    }
    return GPUBLAS_OK;
}

/* Gives the view's array a buffer. For a dense copy, that changes the call's strides. */
static enum gpublas_status place(const struct gpu *gpu, struct request *request,
                                 struct gpublas_view view, int64_t batch, bool is_input,
                                 bool is_output)
{
    struct operand_array *operand = view.buffer;
    if (!operand || view_is_empty(&view) || operand->array.buffer)
        return GPUBLAS_OK;
    const int64_t extent = view_extent(&view, batch);
    if (is_resident(gpu, operand->pointer))
        return gpublas_buffer_import(gpu->context, operand->pointer, view.type, extent,
                                     &operand->array);
    if (request->stays_on_host) {
        operand->in_place =
            (struct gpublas_buffer){gpu->context, {.host = operand->pointer}, .bytes = INT64_MAX};
        operand->array.buffer = &operand->in_place;
        return GPUBLAS_OK;
    }
    view = view_by_lines(view_without_unit_diagonal(view));
    view.buffer = operand->pointer;
    const int64_t size = view.rows * view.columns, members = view.batch_stride ? batch : 1;
    TRY(gpublas_buffer_new(gpu->context, view.type, capped_product(size, members),
                           &operand->array));
    const struct parameter *leading = operand->parameter + 1;
    const bool has_leading = leading->kind == PARAMETER_INTEGER && view.type != GPUBLAS_I64;
    if (has_leading)
        PARAMETER_FIELD(int64_t, &request->call, leading) = smaller(view.column_stride, view.rows);
    if (view.batch_stride)
        PARAMETER_FIELD(int64_t, &request->call, leading + has_leading) = size;
    operand->lines = view;
    operand->members = members;
    operand->is_output = is_output;
    return is_input ? copy_lines(gpu, GPUBLAS_UPLOAD, operand) : GPUBLAS_OK;
}

/* LAPACK leaves parts of an output alone, so those go up too. */
static enum gpublas_status place_all(const struct gpu *gpu, struct request *request)
{
    const struct call call = request->call;
    if (is_of_driver(request)) {
        const struct problem given = problem_as_touched(&call);
        for (enum operand i = 0; result_count(request) > 0 && i < OPERAND_COUNT; i++)
            TRY(place(gpu, request, given.operands[i], result_count(request), true,
                      driver_writes(given.driver, i)));
        return GPUBLAS_OK;
    }
    struct gpublas_op op;
    if (!describe(&call, &op))
        return GPUBLAS_OK;
    TRY(place(gpu, request, op.a, op.batch, true, false));
    TRY(place(gpu, request, op.b, op.batch, true, false));
    return place(gpu, request, op.c, op.batch,
                 op.primitive == GPUBLAS_TRI || !gpublas_scalar_is_zero(op.beta), true);
}

static enum gpublas_status place_and_run(const struct gpu *gpu, struct request *request,
                                         const struct operand_array *operands,
                                         const struct operand_array *end)
{
    TRY(place_all(gpu, request));
    TRY(request_describe(gpu->queue, request));
    TRY(request_run_checked(gpu->queue, request));
    TRY(gpublas_queue_finish(gpu->queue));
    for (const struct operand_array *operand = operands; operand < end; operand++)
        if (operand->is_output) {
            TRY(context_outcome_of_part(gpu->context, 1,
                                        copy_lines(gpu, GPUBLAS_DOWNLOAD, operand)));
            TRY(gpublas_queue_finish(gpu->queue));
        }
    return GPUBLAS_OK;
}

/* ---- The call */

/* `call` has 64-bit integers, and any rcond, on the host. With a reason to stay on the
 * host, that works on copies of the GPU's arrays. */
static enum gpublas_status run_request(const struct gpu *gpu, const struct call *call,
                                       const char *stays_on_host, double start)
{
    const struct routine_traits *routine = &call->routine;
    const enum yield yield =
        is_driver(routine->family) ? yield_of(routine->family) : YIELDS_NOTHING;
    const struct gpublas_result result =
        yield == YIELDS_RCOND
            ? gpublas_to_host(real_type_of(routine->type), call->rcond)
            : gpublas_to_host(GPUBLAS_I64, call->infos ? call->infos : call->result);
    struct request request = {routine_names[routine->id], .call = *call,
                              .result = yield == YIELDS_NOTHING ? NULL : &result,
                              .stays_on_host = stays_on_host, .type = routine->type};
    struct gpublas_result count = gpublas_to_host(GPUBLAS_I64, call->count);
    request.call.count = call->count ? &count : NULL;
    struct operand_array operands[OPERAND_COUNT], *end = operands;
    EACH_ARRAY (call, parameter)
        if (parameter->kind < PARAMETER_RESULT) {
            void **field = &PARAMETER_FIELD(void *, &request.call, parameter);
            const enum gpublas_type type = type_of_field(&request.call, field, routine->type);
            *end = (struct operand_array){{.type = type}, parameter, .pointer = *field};
            *field = end++;
        }
    enum gpublas_status status = place_and_run(gpu, &request, operands, end);
    if (status != GPUBLAS_OK)
        stream_finish(&gpu->queue->stream);
    for (struct operand_array *operand = operands; operand < end; operand++)
        if (operand->array.buffer != &operand->in_place)
            status = first_failure(status, gpublas_buffer_free(operand->array.buffer));
    TRY(status);
    request.reason = request.on_device ? REASON_GPU_POINTER : request.reason;
    if (observer_is_active() && forward_nesting() == NESTING_NONE)
        request_record(gpu->queue, &request, start);
    return context_outcome(gpu->context, stream_trim(&gpu->queue->stream, KEPT_SCRATCH_BYTES));
}

/* A generalized problem has changed its arrays before it can compare abstol with the norm. */
static const char *reason_to_stay_on_host(const struct call *call)
{
    if (call->routine.family == FAMILY_SYGVX && isgreater(call_anorm(call), 0))
        return REASON_NEEDS_ACCURACY;
    return runtime_offload(call->routine.id) == OFFLOAD_NEVER ? REASON_NEVER
           : caller_has_directed_rounding()                   ? REASON_DIRECTED_ROUNDING
                                                              : NULL;
}

/* Copies `count` of the caller's integers, from its `first`, to or from 64-bit ones. `room` has
 * space for as many. */
static enum gpublas_status copy_integers(const struct gpu *gpu, enum gpublas_direction direction,
                                         const struct call *given, void *callers, int64_t first,
                                         int64_t count, int64_t *wide, void *room)
{
    const bool is_wide = given->wide_pivots;
    const int64_t bytes = is_wide ? 8 : 4;
    for (int64_t i = 0; direction == GPUBLAS_UPLOAD && i < count; i++)
        integer_set(room, i, is_wide, wide[i]);
    TRY(copy_small(gpu, direction, room, (char *)callers + first * bytes, count * bytes));
    for (int64_t i = 0; direction == GPUBLAS_DOWNLOAD && i < count; i++)
        wide[i] = integer_at(room, i, is_wide);
    return GPUBLAS_OK;
}

/* Each member has `count`. Those with no gaps between them go together. */
static enum gpublas_status copy_pivots(const struct gpu *gpu, enum gpublas_direction direction,
                                       const struct call *given, int64_t count, int64_t *wide,
                                       void *room)
{
    const int64_t members = member_count(given),
                  at_once = given->stride_pivots == count ? members : 1;
    for (int64_t i = 0; count > 0 && i < members; i += at_once)
        TRY(copy_integers(gpu, direction, given, given->pivots, i * given->stride_pivots,
                          at_once * count, wide + i * count, room));
    return GPUBLAS_OK;
}

static enum gpublas_status run_anywhere(const struct gpu *gpu, const struct call *call,
                                        double start)
{
    const enum gpublas_status status = run_request(gpu, call, reason_to_stay_on_host(call), start);
    return status == GPUBLAS_OUT_OF_MEMORY ? run_request(gpu, call, REASON_OUT_OF_MEMORY, start)
                                           : status;
}

/* `wide` is zeros, with room for a count and for isuppz, twice. */
static enum gpublas_status run_spectral(const struct gpu *gpu, const struct call *given,
                                        int64_t *wide, double start)
{
    struct call call = *given;
    const int64_t order = call.m ? smaller(call.m, call.n) : call.n;
    int64_t *notes = wide + 1, *room = notes + 2 * order;
    call.count = given->count ? wide : NULL;
    call.isuppz = given->isuppz ? notes : NULL;
    call.wide_pivots = call.lacks_workspace = true;
    call_write_notes(&call, order);
    TRY(run_anywhere(gpu, &call, start));
    if (given->count)
        TRY(copy_integers(gpu, GPUBLAS_UPLOAD, given, given->count, 0, 1, wide, room));
    if (call.range)
        return copy_integers(gpu, GPUBLAS_UPLOAD, given, given->isuppz, 0,
                             vector_notes_length(given, *wide), notes, room);
    return copy_small(gpu, GPUBLAS_UPLOAD, notes, given->superb,
                      given->superb && call.m
                          ? larger(order - 1, 0) *
                                gpublas_type_bytes(real_type_of(call.routine.type))
                          : 0);
}

/* `wide` is zeros, with room for each member's pivots and info twice. */
static enum gpublas_status run_with_pivots(const struct gpu *gpu, const struct call *given,
                                           int64_t *wide, int64_t count, double start)
{
    struct call call = *given;
    const int64_t members = member_count(given);
    int64_t *infos = wide + members * count, *room = infos + members;
    double rcond = 0;
    call.pivots = given->pivots ? wide : NULL;
    call.infos = given->infos ? infos : NULL;
    call.stride_pivots = given->infos ? count : 0;
    call.rcond = &rcond;
    call.wide_pivots = call.lacks_workspace = true;
    TRY(copy_pivots(gpu, GPUBLAS_DOWNLOAD, given, count, wide, room));
    TRY(run_anywhere(gpu, &call, start));
    if (count > 0 && driver_writes(driver_of(call.routine.family), OPERAND_PIVOTS))
        TRY(copy_pivots(gpu, GPUBLAS_UPLOAD, given, count, wide, room));
    if (given->infos)
        TRY(copy_integers(gpu, GPUBLAS_UPLOAD, given, given->infos, 0, members, infos, room));
    return copy_small(gpu, GPUBLAS_UPLOAD, &rcond, given->rcond,
                      given->rcond ? gpublas_type_bytes(real_type_of(call.routine.type)) : 0);
}

/* A length in the first element of a workspace, if the call has that. */
static enum gpublas_status store_length(const struct gpu *gpu, enum gpublas_type type,
                                        int64_t length, void *workspace)
{
    union result value;
    workspace_length_write(type, length, &value);
    return copy_small(gpu, GPUBLAS_UPLOAD, &value, workspace,
                      workspace ? gpublas_type_bytes(type) : 0);
}

/* The caller's workspace is not used, so any valid size is the best. */
static enum gpublas_status run_on_gpu(const struct gpu *gpu, const struct call *call, double start)
{
    const enum family family = call->routine.family;
    const enum gpublas_type type = call->routine.type;
    const struct shapes shapes =
        is_driver(family) ? driver_of(family)->shapes(call) : (struct shapes){.pivots = 0};
    if (!is_workspace_query(call)) {
        const int64_t count = is_spectral(family) ? call->n : call->pivots ? shapes.pivots : 0;
        int64_t *wide = calloc(member_count(call) + 1, 2 * (count + 1) * sizeof *wide);
        const enum gpublas_status status = !wide ? OUT_OF_HOST_MEMORY()
                                           : is_spectral(family)
                                               ? run_spectral(gpu, call, wide, start)
                                               : run_with_pivots(gpu, call, wide, count, start);
        free(wide);
        TRY(status);
    }
    if (reports_all_workspaces(family)) {
        TRY(store_length(gpu, real_type_of(type), shapes.least_rwork, call->rwork));
        TRY(store_length(gpu, call->wide_pivots ? GPUBLAS_I64 : GPUBLAS_I32, shapes.least_iwork,
                         call->iwork));
    }
    return store_length(gpu, type, larger(call->lwork, shapes.least_work),
                        call->lwork ? call->work : NULL);
}

struct resident_call {
    const struct call *call;
    bool suits_host;
    enum resident_outcome outcome;
};

static bool is_device_memory(const void *pointer)
{
    const struct location location = location_of(pointer);
    return location.plugin && !location.is_managed;
}

static bool has_workspace_on_device(const struct call *call)
{
    return is_device_memory(call->work) ||
           (reports_all_workspaces(call->routine.family) &&
            (is_device_memory(call->rwork) || is_device_memory(call->iwork)));
}

static enum gpublas_status serve(struct resident_call *resident)
{
    const struct call *call = resident->call;
    const double start = seconds_now();
    const bool is_served = may_gain(call->routine.family);
    struct location owner = {.plugin = NULL};
    TRY(find_owner(call, &owner));
    if (!owner.is_managed && !is_served)
        return REFUSE("levels 1 and 2 take only host and managed memory. Use the native API");
    if (is_device_memory(call->alpha) || is_device_memory(call->beta))
        return REFUSE("alpha and beta must be in host memory");

    struct gpu *gpu = gpu_at(owner);
    if (!gpu)
        return OUT_OF_HOST_MEMORY();
    const bool may_stay =
        owner.is_managed || (is_workspace_query(call) && !has_workspace_on_device(call));
    enum gpublas_status status = GPUBLAS_OK;
    if (!may_stay || (!resident->suits_host && !reason_to_stay_on_host(call))) {
        pthread_mutex_lock(&gpu->lock);
        status = gpu_prepare(gpu);
        const bool runs = status == GPUBLAS_OK;
        status = runs ? run_on_gpu(gpu, call, start) : status;
        pthread_mutex_unlock(&gpu->lock);
        if (runs || !may_stay)
            return status;
    }
    if (is_served)
        finish_default_stream(owner);
    resident->outcome = RESIDENT_ON_HOST;
    return GPUBLAS_OK;
}

static void serve_or_explain(void *context)
{
    struct resident_call *resident = context;
    const enum gpublas_status status = serve(resident);
    if (status == GPUBLAS_OK)
        return;
    resident->outcome = RESIDENT_REFUSED;
    log_message(GPUBLAS_LOG_ERROR, "%s was given a GPU's memory, and %s: %s",
                routine_names[resident->call->routine.id],
                status == GPUBLAS_DEVICE_FAULT ? "failed" : "changed nothing",
                gpublas_last_error());
}

/* LAPACK gives such calls pointers past the end of an array, where a GPU's memory may begin. */
static bool has_empty_vectors(const struct call *call)
{
    const enum family family = call->routine.family;
    return !may_gain(family) && !has_only_scalars(family) &&
           (call->n <= 0 || (call->m == 0 && parameter_named(family, "m")));
}

enum resident_outcome resident_run(const struct call *call, bool suits_host)
{
    if (has_empty_vectors(call))
        return RESIDENT_ON_HOST;
    struct call twin = *call;
    if (twin.row_major && !is_driver(twin.routine.family))
        to_column_major(&twin);
    struct resident_call resident = {&twin, suits_host, RESIDENT_DONE};
    const int caller_errno = errno, cancellation = cancellation_suspend();
    stack_with_room(serve_or_explain, &resident);
    cancellation_resume(cancellation);
    errno = caller_errno;
    return resident.outcome;
}
