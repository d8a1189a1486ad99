#include "native/by_host.h"

#include "cpu/extensions.h"
#include "dispatch/hosts.h"
#include "lapack/adapt.h"
#include "native/host_array.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* ---- BLAS */

/* Some hosts read the inputs of such a call all the same, and these have not been fetched. */
static bool only_scales(const struct gpublas_op *op)
{
    return gpublas_scalar_is_zero(op->alpha) && op->variant != GPUBLAS_MAP_SCALE &&
           op->variant != GPUBLAS_MAP_ROTATE;
}

static void call_blas(const struct request *request, const struct task *task, struct call call)
{
    static const double one = 1, zero = 0;
    call.a = request->rotation ? (void *)task->rotation : call.a;
    /* Some hosts give 0 for a norm unless its increment is positive. */
    if (call.routine.family == FAMILY_NRM2) {
        call.n = call.incx ? call.n : 1;
        call.incx = larger(llabs(call.incx), 1);
    }
    if (task->type == GPUBLAS_I8 && !only_scales(&task->op)) {
        call.alpha = &one;
        call.beta = &zero;
    }
    if (request->result && view_is_empty(&task->op.a))
        scalar_write(real_type_of(call.routine.type), task->op.beta, call.result);
    else if (only_scales(&task->op) && !on_host_is_chained(call.routine.family, task->precision))
        extension_scale(&call);
    else
        on_host_run(hosts_runner(NULL), &call, task->precision);

    if (call.routine.family == FAMILY_NRM2 && call.n < task->call.n) {
        const double of_one = scalar_read(task->op.c.type, call.result).real;
        scalar_write(task->op.c.type, gpublas_real(of_one * sqrt((double)task->call.n)),
                     call.result);
    }
}

static int list_blas_operands(const struct request *request, const struct gpublas_op *op,
                              struct host_array *operands)
{
    const struct gpublas_view *views[] = {&op->a, &op->b, &op->c};
    int count = 0;
    for (int i = 0; i < COUNT_OF(views) - (request->result != NULL); i++)
        if (!view_is_empty(views[i]))
            operands[count++] =
                host_array_of(views[i], op->batch,
                              views[i] == &op->c || (views[i] == &op->a && operation_writes_a(op)));
    return count;
}

/* ---- LAPACK */

static enum gpublas_status call_lapack(const struct request *request, const struct task *task,
                                       struct call call)
{
    /* LAPACK would follow a bad pivot out of the matrix. */
    for (int64_t i = 0; driver_reads(task->problem.driver, OPERAND_PIVOTS) && i < call.n; i++)
        if (pivot_at(&call, i) < 1 || pivot_at(&call, i) > call.n)
            return REFUSE("%s: pivots[%" PRId64 "] is %" PRId64 ", which is not a row of a",
                          request->function, i, pivot_at(&call, i));
    /* Some hosts' gesv does not factor unless it has a right-hand side. */
    if (call.routine.family == FAMILY_GESV && call.k == 0) {
        call.routine = routine_table[ROUTINE_sgetrf + call.routine.type];
        call.m = call.n;
    }
    union result info = {.as_INDEX = 0};
    if (yield_of(call.routine.family) == YIELDS_RCOND) {
        call.rcond = call.result;
        call.result = &info;
    }
    hosts_run(NULL, &call);
    return call.result->as_INDEX == NO_MEMORY_FOR_WORK ? OUT_OF_HOST_MEMORY() : GPUBLAS_OK;
}

static int list_driver_operands(const struct problem *problem, struct host_array *operands)
{
    int count = 0;
    for (enum operand i = 0; i < OPERAND_COUNT; i++)
        if (!view_is_empty(&problem->operands[i]) && driver_parameter(problem->driver, i))
            operands[count++] =
                host_array_of(&problem->operands[i], 1, driver_writes(problem->driver, i));
    return count;
}

/* ---- Either */

static enum gpublas_status run_on(struct gpublas_queue *queue, const struct request *request,
                                  const struct task *task, struct host_array *operands, int count)
{
    for (int i = 0; i < count; i++)
        TRY(host_array_fetch(queue, &operands[i]));
    union result value = {.as_COMPLEX_DOUBLE = 0};
    struct call call = call_on_host_arrays(task->call, operands, count);
    call.result = &value;
    if (is_of_driver(task))
        TRY(call_lapack(request, task, call));
    else
        call_blas(request, task, call);

    const struct gpublas_op *op = is_of_driver(task) ? &(struct gpublas_op){.batch = 1} : &task->op;
    enum gpublas_status status =
        request->result ? result_deliver(queue, request->result, &value) : GPUBLAS_OK;
    for (int i = 0; i < count && status == GPUBLAS_OK; i++)
        if (operands[i].is_output)
            status = host_array_give_back(queue, &operands[i], op);
    return first_failure(status, gpublas_queue_finish(queue));
}

static enum gpublas_status run_at_once(struct gpublas_queue *queue, const struct request *request,
                                       const struct task *task)
{
    if (!call_is_within(&task->call, INT32_MAX))
        return FAIL(GPUBLAS_UNSUPPORTED, "%s: the host takes sizes and strides up to 2^31 - 1",
                    request->function);
    struct host_array operands[OPERAND_COUNT];
    const int count = is_of_driver(task) ? list_driver_operands(&task->problem, operands)
                                         : list_blas_operands(request, &task->op, operands);
    const enum gpublas_status status = run_on(queue, request, task, operands, count);
    host_arrays_free(operands, count);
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
    if (!hosts_own(NAMING_PLAIN, is_of_driver(task) ? task->call.routine.id : ROUTINE_dgemm))
        return FAIL(GPUBLAS_UNAVAILABLE, is_of_driver(task) ? NO_LAPACK_MESSAGE : NO_HOST_MESSAGE);
    const struct gpublas_op *op = &task->op;
    if (!is_batch(task->call.routine.family) ||
        !(is_scattered(&op->a) || is_scattered(&op->b) || is_scattered(&op->c)))
        return run_at_once(queue, request, task);
    for (int64_t member = 0; member < op->batch; member++)
        TRY(context_outcome_of_part(queue->context, member,
                                    run_member(queue, request, *task, member)));
    return GPUBLAS_OK;
}
