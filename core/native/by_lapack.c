#include "native/by_lapack.h"

#include "dispatch/hosts.h"
#include "native/operand.h"
#include "op/validate.h"
#include "op/view.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_output(const struct solver *solver, const struct gpublas_view *view)
{
    if (view == &solver->a)
        return solver_writes_a(solver->family);
    return view == &solver->b || solver_factors(solver->family);
}

/* LAPACK would follow a bad one out of the matrix. */
static enum gpublas_status check_pivots(const struct request *request, const struct call *call)
{
    for (int64_t i = 0; i < call->n; i++)
        if (pivot_at(call, i) < 1 || pivot_at(call, i) > call->n)
            return REFUSE("%s: pivots[%" PRId64 "] is %" PRId64 ", which is not a row of a",
                          request->function, i, pivot_at(call, i));
    return GPUBLAS_OK;
}

static enum gpublas_status run_with_workspace(struct call call)
{
    const enum gpublas_type type = call.routine.type;
    if (!has_workspace(call.routine.family)) {
        hosts_run(NULL, &call);
        return GPUBLAS_OK;
    }
    union result best = {.as_COMPLEX_DOUBLE = 0};
    call.work = &best;
    call.lwork = -1;
    hosts_run(NULL, &call);
    call.lwork = larger((int64_t)scalar_read(type, &best).real, least_workspace(&call));
    if (!(call.work = malloc(call.lwork * gpublas_type_bytes(type))))
        return OUT_OF_HOST_MEMORY();
    hosts_run(NULL, &call);
    free(call.work);
    return GPUBLAS_OK;
}

static enum gpublas_status run_on(struct gpublas_queue *queue, const struct request *request,
                                  const struct task *task, struct operand *operands, int count)
{
    for (int i = 0; i < count; i++)
        TRY(operand_fetch(queue, &operands[i]));
    union result info = {.as_INDEX = 0};
    struct call call = call_on_operands(task->call, operands, count);
    call.result = &info;
    if (call.pivots && !is_output(&task->solver, &task->solver.pivots))
        TRY(check_pivots(request, &call));
    /* Some hosts' gesv does not factor unless it has a right-hand side. */
    if (call.routine.family == FAMILY_GESV && call.k == 0) {
        call.routine = routine_table[ROUTINE_sgetrf + call.routine.type];
        call.m = call.n;
    }
    TRY(run_with_workspace(call));

    enum gpublas_status status =
        request->result ? result_deliver(queue, request->result, &info) : GPUBLAS_OK;
    for (int i = 0; i < count && status == GPUBLAS_OK; i++)
        if (is_output(&task->solver, operands[i].view))
            status = operand_give_back(queue, &operands[i], &(struct gpublas_op){.batch = 1});
    return first_failure(status, gpublas_queue_finish(queue));
}

enum gpublas_status run_by_lapack(struct gpublas_queue *queue, const struct request *request,
                                  const struct task *task)
{
    if (!hosts_own(NAMING_PLAIN, task->call.routine.id))
        return FAIL(GPUBLAS_UNAVAILABLE, NO_LAPACK_MESSAGE);
    if (!call_is_within(&task->call, INT32_MAX))
        return FAIL(GPUBLAS_UNSUPPORTED, "%s: the host LAPACK takes sizes up to 2^31 - 1",
                    request->function);

    const struct solver *solver = &task->solver;
    const struct gpublas_view *views[] = {&solver->a, &solver->b, &solver->pivots, &solver->tau};
    struct operand operands[COUNT_OF(views)];
    int count = 0;
    for (int i = 0; i < COUNT_OF(views); i++)
        if (!view_is_empty(views[i]))
            operands[count++] = operand_of(views[i], 1);
    const enum gpublas_status status = run_on(queue, request, task, operands, count);
    operands_free(operands, count);
    return status;
}
