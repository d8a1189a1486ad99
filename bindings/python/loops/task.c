#include "loops/task.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A stack whose copies would take more goes in several calls. */
#define MOST_COPIED_BYTES ((int64_t)1 << 30)

#define EACH_OPERAND(task, each)                                                                   \
    for (struct operand *each = (task)->operands;                                                  \
         each < (task)->operands + OPERAND_LIMIT && each->pointer; each++)

static struct stack model_of(const struct operand *operand)
{
    return operand->source.data ? operand->source : operand->target;
}

/* One matrix stays in the order that it has, and the device transposes it. Batches have only
 * Fortran's order. Returns the bytes of the copies that need memory. */
static int64_t lay_out(struct task *task)
{
    const struct stack *a = &task->operands[0].source;
    const bool by_rows = task->call.row_major =
        !task->call.batch && llabs(a->column_step) < llabs(a->row_step);
    int64_t total = 0;
    EACH_OPERAND(task, operand)
    {
        struct stack *work = &operand->work;
        *work = stack_packed(model_of(operand), by_rows);
        if (operand->target.data && stack_lies_as(work, &operand->target))
            work->data = operand->target.data;
        else
            total += round_up(work->members * work->member_step, BUFFER_ALIGNMENT);
        if (operand->leading)
            *operand->leading = by_rows ? work->columns : work->rows;
        if (operand->stride && task->call.batch)
            *operand->stride = work->rows * work->columns;
    }
    return total;
}

/* Huge pages spare most of the faults, as they do for NumPy's arrays. */
static char *allocate(int64_t bytes)
{
    const int64_t huge_page = 2 << 20, whole = round_up(bytes, huge_page);
    if (bytes < 2 * huge_page)
        return malloc(bytes);
    char *memory = aligned_alloc(huge_page, whole);
    if (memory)
        madvise(memory, whole, MADV_HUGEPAGE);
    return memory;
}

static void copy_in(void *context)
{
    struct task *task = context;
    EACH_OPERAND(task, operand)
    if (operand->content == CONTENT_IDENTITY ||
        (operand->source.data && operand->source.data != operand->work.data))
        stack_copy(operand->source, operand->work, operand->content);
}

static void copy_out(struct task *task)
{
    EACH_OPERAND(task, operand)
    if (operand->target.data && operand->target.data != operand->work.data)
        stack_copy(operand->work, operand->target, CONTENT_WHOLE);
}

/* `memory` has the copies, and after them the infos and pivots. */
static void offer(struct task *task, char *memory)
{
    struct call *call = &task->call;
    const int64_t members = task->loop.dimensions[0];
    EACH_OPERAND(task, operand)
    {
        struct stack *work = &operand->work;
        if (!work->data) {
            work->data = memory;
            memory += round_up(members * work->member_step, BUFFER_ALIGNMENT);
        }
        *operand->pointer = work->data;
    }
    int64_t *infos = (int64_t *)memory;
    call->infos = members > 1 ? infos : NULL;
    call->pivots = task->has_pivots ? infos + members : NULL;
    call->stride_pivots = task->has_pivots && call->batch ? call->n : 0;

    struct loop copy = task->loop;
    const struct own_loop original = loop_original(&copy);
    if (!gpublas_private_offer(call, copy.host, &original, copy_in, task))
        return;
    copy_out(task);
    for (int64_t i = 0; i < members; i++)
        if ((members > 1 ? infos[i] : call->result->as_INDEX) != 0 ||
            (task->finish && !task->finish(task, i)))
            loop_repeat_on_host(&task->loop, i);
}

void task_run(struct loop loop, enum routine single, enum routine batch, task_describer *describe)
{
    const int64_t members = loop.dimensions[0];
    struct task task = {loop, .call = {routine_table[(members > 1 ? batch : single) + loop.type],
                                       .batch = members > 1 ? members : 0, .wide_pivots = true,
                                       .lacks_workspace = members == 1,
                                       .result = &(union result){.as_INDEX = 0}}};
    describe(&task);
    if ((members > 1 && batch == single) || !gpublas_private_is_wanted(&task.call)) {
        loop_leave_to_numpy(loop);
        return;
    }
    const int64_t copied_bytes = lay_out(&task);
    if (copied_bytes > MOST_COPIED_BYTES && members > 1) {
        const int64_t half = members / 2;
        task_run(loop_members(loop, span_of(half)), single, batch, describe);
        task_run(loop_members(loop, span_between(half, members)), single, batch, describe);
        return;
    }
    const int64_t integers = members * (1 + (task.has_pivots ? task.call.n : 0));
    char *memory = allocate(copied_bytes + integers * (int64_t)sizeof(int64_t));
    if (memory)
        offer(&task, memory);
    else
        loop_leave_to_numpy(loop);
    free(memory);
}
