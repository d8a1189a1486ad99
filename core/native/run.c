/* Runs and records calls of native routines. */
#include "base/caller_state.h"
#include "base/text.h"
#include "blas/sequence.h"
#include "dispatch/observer.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "lapack/calls.h"
#include "native/request.h"

/* A result that is for the host, or for nobody, goes to the queue's own memory. */
static enum gpublas_status find_place_for(struct gpublas_queue *queue, struct gpublas_view *result,
                                          int64_t count)
{
    struct device *device = &queue->context->device;
    const size_t bytes = count * sizeof(union result);
    if (queue->result.buffer && queue->result_bytes < bytes) {
        const struct gpublas_memory outgrown = queue->result;
        TRY(stream_finish(&queue->stream));
        queue->result.buffer = NULL;
        TRY(device->plugin->free(device->handle, outgrown));
    }
    if (!queue->result.buffer) {
        TRY(device->plugin->alloc(device->handle, GPUBLAS_MEMORY_DEVICE, bytes, &queue->result));
        queue->result_bytes = bytes;
    }
    result->buffer = queue->result.buffer;
    return stream_prepare(&queue->stream, &(struct dry_run){.transfers = count > 1});
}

/* In parts that a stream can take. */
static enum gpublas_status fetch_result(struct stream *stream, struct gpublas_view view,
                                        int64_t count, char *to)
{
    const int64_t element = (int64_t)gpublas_type_bytes(view.type),
                  most = STREAM_TRANSFER_BYTES / element;
    for (int64_t first = 0; first < count; first += most)
        TRY(stream_fetch(stream, rows_of(view, span_from(first, most, count)),
                         to + first * element));
    return GPUBLAS_OK;
}

static enum gpublas_status run_on_device(struct gpublas_queue *queue, struct request *request)
{
    struct stream *stream = &queue->stream;
    const struct gpublas_result *result = request->result;
    struct gpublas_view *view = result_view(request);
    if (!view->buffer && (result || is_of_driver(request)))
        TRY(find_place_for(queue, view, result ? result_count(request) : 1));
    double rcond = 0;
    if (is_of_driver(request)) {
        struct problem problem = request->problem;
        problem.rcond = &rcond;
        problem.count = &(int64_t){0};
        const enum gpublas_status status =
            emitter_run(stream, emit_problem, &problem, &request->dry_run);
        const bool info_says_so = result && is_unsolved(status);
        TRY(info_says_so ? GPUBLAS_OK : status);
        TRY(count_deliver(queue, request, *problem.count));
    } else {
        TRY(emitter_run(stream, emit_operation, &request->op, &request->dry_run));
    }
    if (result && yields_rcond(request)) {
        union result value;
        element_write(result->array.type, &value, 0, rcond);
        TRY(result_deliver(queue, result, 0, &value));
        TRY(stream_finish(stream));
    } else if (result && result->host) {
        TRY(fetch_result(stream, *view, result_count(request), result->host));
    }
    /* To record the precision that was really used, we have to wait for the guard. */
    if (stream->verdict_count > 0) {
        TRY(stream_finish(stream));
        stream_take_verdicts(stream, &request->dry_run);
    }
    return GPUBLAS_OK;
}

enum gpublas_status request_run_checked(struct gpublas_queue *queue, struct request *request)
{
    static union result no_info; /* outlives its upload, which is only queued */
    request->reason = request->has_work ? REASON_RESIDENT : REASON_NO_WORK;
    if (!request->has_work) {
        for (int64_t i = 0; request->result && i < result_count(request); i++)
            TRY(result_deliver(queue, request->result, i, &no_info));
        return count_deliver(queue, request, 0);
    }
    if (request->stays_on_host) {
        request->reason = request->stays_on_host;
    } else if (!queue->context->is_host) {
        struct caller_state caller;
        caller_state_set_aside(&caller);
        const enum gpublas_status status = run_on_device(queue, request);
        caller_state_restore(&caller);
        request->on_device = status != GPUBLAS_UNSUPPORTED && !policy_given_up(status);
        /* The core may refuse it before the plugin is asked. */
        if (status == GPUBLAS_OUT_OF_MEMORY)
            return FAIL(status, "%s: out of memory for the workspace of %s",
                        queue->context->device.id, request->function);
        if (request->on_device)
            return context_outcome(queue->context, status);
        request->reason = status == GPUBLAS_UNSUPPORTED ? REASON_DECLINED : policy_given_up(status);
    }
    return request_run_by_host(queue, request);
}

/* Narrow types have no letter in BLAS. Halves get OpenBLAS's. */
void request_record(const struct gpublas_queue *queue, const struct request *request, double start)
{
    static const char letters[] = {[GPUBLAS_F16] = 'h', [GPUBLAS_BF16] = 'b', [GPUBLAS_I8] = 'i'};
    char name[32];
    struct record record = observer_describe(&request->call, request->precision, request->reason);
    if (type_is_narrow(request->type)) {
        text_format(name, sizeof name, "%c%s", letters[request->type], record.routine + 1);
        record.routine = name;
    }
    if (request->on_device)
        observer_place(&record, &queue->context->device, &request->dry_run);
    record.amounts.flops = call_flops(&request->call);
    record.amounts.seconds = seconds_now() - start;
    observer_record(&record);
}

static enum gpublas_status run_single(struct gpublas_queue *queue, struct request *request)
{
    TRY(request_check(queue, request));
    return request_run_checked(queue, request);
}

/* ---- Lists of arrays */

/* How far an array lies beyond the one before it, if a stride can say so; else -1. */
static int64_t step_to(const struct gpublas_array *array)
{
    const struct gpublas_array *previous = array - 1;
    const bool is_alike = array->buffer == previous->buffer && array->type == previous->type;
    return is_alike && previous->offset >= 0 && array->offset >= previous->offset
               ? array->offset - previous->offset
               : -1;
}

/* The longest strided batch that starts at this place in the lists. */
static struct request strided_run_at(const struct request *lists, int64_t first)
{
    struct request run = *lists;
    struct call *call = &run.call;
    call->a = (struct gpublas_array *)call->a + first;
    call->b = (struct gpublas_array *)call->b + first;
    call->c = (struct gpublas_array *)call->c + first;
    const struct gpublas_array *a = call->a, *b = call->b, *c = call->c;
    call->batch = 1;
    const int64_t most = lists->call.batch - first;
    if (most == 1)
        return run;
    const int64_t step_a = step_to(a + 1), step_b = step_to(b + 1), step_c = step_to(c + 1);
    if (step_a < 0 || step_b < 0 || step_c < larger(capped_product(call->ldc, call->n), 0))
        return run;
    int64_t count = 2;
    while (count < most && step_to(a + count) == step_a && step_to(b + count) == step_b &&
           step_to(c + count) == step_c)
        count++;
    call->stride_a = step_a;
    call->stride_b = step_b;
    call->stride_c = step_c;
    call->batch = count;
    return run;
}

static enum gpublas_status run_each(struct gpublas_queue *queue, const struct request *lists,
                                    struct request *run)
{
    for (int64_t first = 0; first < lists->call.batch; first += run->call.batch) {
        *run = strided_run_at(lists, first);
        TRY(context_outcome_of_part(queue->context, first, run_single(queue, run)));
    }
    return GPUBLAS_OK;
}

/* Checks all of the runs before it begins one. Leaves the request as it is to be recorded. */
static enum gpublas_status run_lists(struct gpublas_queue *queue, struct request *request)
{
    /* The other arguments are still checked. With no array to give a type, it counts as f32. */
    static struct gpublas_array none = {.type = GPUBLAS_F32};
    const struct request lists = *request;
    const struct gpublas_array *a = lists.call.a, *c = lists.call.c;
    struct call *call = &request->call;
    const int64_t count = call->batch;
    if (count < 0 || (count > 0 && (!a || !call->b || !c)))
        return REFUSE("%s: %s", request->function,
                      count < 0 ? "batch is negative" : "a list is NULL");
    if (count == 0) {
        call->a = call->b = call->c = &none;
        return run_single(queue, request);
    }
    for (int64_t first = 0; first < count; first += call->batch) {
        *request = strided_run_at(&lists, first);
        TRY(request_check(queue, request));
        if (a[first].type != a->type || c[first].type != c->type)
            return REFUSE("%s: the lists mix types", request->function);
    }
    /* To go through long lists can take longer than their products. */
    if (call->batch == count)
        TRY(request_run_checked(queue, request));
    else
        TRY(run_each(queue, &lists, request));
    call->routine = routine_table[ROUTINE_sgemm_batch + call->routine.type];
    call->batch = count;
    return GPUBLAS_OK;
}

enum gpublas_status request_run(struct gpublas_queue *queue, struct request *request)
{
    const double start = observer_is_active() ? seconds_now() : 0;
    TRY((request->has_lists ? run_lists : run_single)(queue, request));
    queue->next_precision = GPUBLAS_PRECISION_DEFAULT;
    if (observer_is_active())
        request_record(queue, request, start);
    return GPUBLAS_OK;
}
