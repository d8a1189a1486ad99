#include "native/by_host.h"

#include "cpu/extensions.h"
#include "dispatch/hosts.h"
#include "native/operand.h"

#include <math.h>
#include <stdlib.h>

/* Some hosts read the inputs of such a call all the same, and these have not been fetched. */
static bool only_scales(const struct gpublas_op *op)
{
    return gpublas_scalar_is_zero(op->alpha) && op->variant != GPUBLAS_MAP_SCALE &&
           op->variant != GPUBLAS_MAP_ROTATE;
}

static struct call call_on(const struct request *request, const struct task *task,
                           const struct operand *operands, int count)
{
    struct call call = call_on_operands(task->call, operands, count);
    call.a = request->rotation ? (void *)task->rotation : call.a;
    /* Some hosts give 0 for a norm unless its increment is positive. */
    if (call.routine.family == FAMILY_NRM2) {
        call.n = call.incx ? call.n : 1;
        call.incx = larger(llabs(call.incx), 1);
    }
    return call;
}

static enum gpublas_status run_on(struct gpublas_queue *queue, const struct request *request,
                                  const struct task *task, struct operand *operands, int count)
{
    for (int i = 0; i < count; i++)
        TRY(operand_fetch(queue, &operands[i]));
    union result value = {.as_COMPLEX_DOUBLE = 0};
    struct call call = call_on(request, task, operands, count);
    call.result = &value;
    if (task->type == GPUBLAS_I8 && !only_scales(&task->op)) {
        static const double one = 1, zero = 0;
        call.alpha = &one;
        call.beta = &zero;
    }
    if (request->result && view_is_empty(&task->op.a))
        scalar_write(real_type_of(call.routine.type), task->op.beta, &value);
    else if (only_scales(&task->op) && !on_host_is_chained(call.routine.family, task->precision))
        extension_scale(&call);
    else
        on_host_run(hosts_runner(NULL), &call, task->precision);

    if (call.routine.family == FAMILY_NRM2 && call.n < task->call.n)
        scalar_write(
            task->op.c.type,
            gpublas_real(scalar_read(task->op.c.type, &value).real * sqrt((double)task->call.n)),
            &value);

    enum gpublas_status status =
        request->result ? result_deliver(queue, request->result, &value) : GPUBLAS_OK;
    for (const struct operand *operand = operands;
         operand < operands + count && status == GPUBLAS_OK; operand++)
        if (operand->view == &task->op.c ||
            (operand->view == &task->op.a && operation_writes_a(&task->op)))
            status = operand_give_back(queue, operand, &task->op);
    return first_failure(status, gpublas_queue_finish(queue));
}

static enum gpublas_status run_at_once(struct gpublas_queue *queue, const struct request *request,
                                       const struct task *task)
{
    if (!call_is_within(&task->call, INT32_MAX))
        return FAIL(GPUBLAS_UNSUPPORTED, "%s: the host BLAS takes sizes and strides up to 2^31 - 1",
                    request->function);

    const struct gpublas_view *views[] = {&task->op.a, &task->op.b, &task->op.c};
    struct operand operands[COUNT_OF(views)];
    int count = 0;
    for (int i = 0; i < COUNT_OF(views) - (request->result != NULL); i++)
        if (!view_is_empty(views[i]))
            operands[count++] = operand_of(views[i], task->op.batch);
    const enum gpublas_status status = run_on(queue, request, task, operands, count);
    operands_free(operands, count);
    return status;
}

/* Copying such a batch whole would mostly copy the gaps. */
static bool is_scattered(const struct gpublas_view *view)
{
    return !view_is_empty(view) &&
           (view->batch_stride > INT32_MAX || view->batch_stride / 4 > view_extent(view, 1));
}

static enum gpublas_status run_member(struct gpublas_queue *queue, const struct request *request,
                                      struct task task, int64_t member)
{
    struct gpublas_view *views[] = {&task.op.a, &task.op.b, &task.op.c};
    struct gpublas_array arrays[COUNT_OF(views)];
    for (int i = 0; i < COUNT_OF(views); i++) {
        void **field = array_field(&task.call, i);
        arrays[i] =
            gpublas_at(*(const struct gpublas_array *)*field, member * views[i]->batch_stride);
        *field = views[i]->buffer = &arrays[i];
    }
    task.op.batch = task.call.batch = 1;
    task.call.stride_a = task.call.stride_b = task.call.stride_c = 0;
    return run_at_once(queue, request, &task);
}

enum gpublas_status run_by_host(struct gpublas_queue *queue, const struct request *request,
                                const struct task *task)
{
    if (!hosts_own(NAMING_PLAIN, ROUTINE_dgemm))
        return FAIL(GPUBLAS_UNAVAILABLE, NO_HOST_MESSAGE);
    const struct gpublas_op *op = &task->op;
    if (!is_batch(task->call.routine.family) ||
        !(is_scattered(&op->a) || is_scattered(&op->b) || is_scattered(&op->c)))
        return run_at_once(queue, request, task);
    for (int64_t member = 0; member < op->batch; member++)
        TRY(context_outcome_of_part(queue->context, member,
                                    run_member(queue, request, *task, member)));
    return GPUBLAS_OK;
}
