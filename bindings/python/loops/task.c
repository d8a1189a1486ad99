#include "loops/task.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A stack whose copies would take more goes in several calls, as one of large members does. */
#define MOST_COPIED_BYTES ((int64_t)1 << 30)

#define EACH_ARRAY(task, each)                                                                     \
    for (struct operand *each = (task)->operands;                                                  \
         each < (task)->operands + OPERAND_LIMIT && each->pointer; each++)

static bool serves_as(const struct stack *given, const struct stack *packed)
{
    return given->data && given->rows == packed->rows && stack_lies_as(packed, given);
}

static int64_t bytes_of(const struct stack *packed)
{
    return round_up(packed->members * packed->member_step, BUFFER_ALIGNMENT);
}

static bool has_result(const struct operand *operand)
{
    return operand->target.data || operand->is_kept;
}

/* Decides which of NumPy's arrays the driver is given. Returns the bytes of the operand's copy, or
 * 0 if it needs none. One copy serves as both input and output. */
static int64_t place(const struct task *task, struct operand *operand)
{
    const struct stack *source = &operand->source, *target = &operand->target;
    struct stack model = source->data ? *source : *target;
    model.rows = larger(model.rows, target->rows);
    const struct stack packed = stack_packed(model, task->call.row_major);
    operand->input = operand->output = packed;
    if (serves_as(target, &packed))
        operand->output.data = target->data;
    if (serves_as(source, &packed) && (task->is_out_of_place || !has_result(operand)))
        operand->input.data = source->data;
    const bool needs_copy = has_result(operand) ? !operand->output.data : !operand->input.data;
    return needs_copy ? bytes_of(&packed) : 0;
}

/* Every matrix takes the order that A has. Returns the bytes of all copies. */
static int64_t lay_out(struct task *task)
{
    const struct stack *a = &task->operands[0].source;
    const bool by_rows = task->call.row_major = llabs(a->column_step) < llabs(a->row_step);
    int64_t total = 0;
    EACH_ARRAY (task, operand) {
        total += operand->copy_bytes = place(task, operand);
        const struct stack *packed = &operand->output;
        if (operand->leading)
            *operand->leading = by_rows ? packed->columns : packed->rows;
        if (operand->stride && task->call.batch)
            *operand->stride = packed->rows * packed->columns;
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
    EACH_ARRAY (task, operand)
        if (operand->source.data && operand->source.data != operand->input.data)
            stack_copy(operand->source, operand->input);
}

static void copy_out(struct task *task)
{
    EACH_ARRAY (task, operand)
        if (operand->target.data && operand->target.data != operand->output.data)
            stack_copy(operand->output, operand->target);
}

/* Gives the call its arrays, and returns the end of the copies among them. */
static char *point_to_operands(struct task *task, char *memory)
{
    EACH_ARRAY (task, operand) {
        struct stack *input = &operand->input, *output = &operand->output;
        if (operand->copy_bytes)
            (has_result(operand) ? output : input)->data = memory;
        memory += operand->copy_bytes;
        if (operand->source.data && !input->data)
            input->data = output->data;
        const bool has_source = task->is_out_of_place && operand->leading;
        *operand->pointer = output->data || has_source ? output->data : input->data;
    }
    task->sources = (struct sources){task->operands[0].input.data, task->operands[1].input.data};
    task->call.sources = task->is_out_of_place ? &task->sources : NULL;
    return memory;
}

/* `memory` has the copies, and after them the infos and pivots. */
static void offer(struct task *task, char *memory)
{
    struct call *call = &task->call;
    const int64_t members = task->loop.dimensions[0];
    int64_t *infos = (int64_t *)point_to_operands(task, memory);
    call->infos = members > 1 ? infos : NULL;
    call->pivots = task->has_pivots ? infos + members : NULL;
    call->stride_pivots = task->has_pivots && call->batch ? call->n : 0;

    struct loop copy = task->loop;
    const struct own_loop original = loop_original(&copy);
    if (!gpublas_private_offer(call, copy.host, &original, copy_in, task))
        return;
    copy_out(task);
    if (task->finish_all)
        task->finish_all(task);
    for (int64_t i = 0; i < members; i++)
        if ((members > 1 ? infos[i] : call->result->as_INDEX) != 0 ||
            (task->finish && !task->finish(task, i)))
            loop_repeat_on_host(&task->loop, i, false);
}

static void describe_and_run(struct loop loop, enum routine single, enum routine batch,
                             task_describer *describe)
{
    const int64_t members = loop.dimensions[0];
    struct task task = {loop, .call = {routine_table[(members > 1 ? batch : single) + loop.type],
                                       .batch = members > 1 ? members : 0, .wide_pivots = true,
                                       .lacks_workspace = members == 1,
                                       .result = &(union result){.as_INDEX = 0}}};
    describe(&task);
    if (!gpublas_private_is_wanted(&task.call)) {
        loop_leave_to_numpy(loop);
        return;
    }
    const int64_t copied_bytes = lay_out(&task);
    const struct stack *a = &task.operands[0].input, *b = &task.operands[1].input;
    const bool has_large_members =
        larger(a->member_step, b->member_step) > (int64_t)OFFER_MEMBER_LIMIT_BYTES / 2;
    if (members > 1 && (copied_bytes > MOST_COPIED_BYTES || has_large_members)) {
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

/* Describing a task would add a twentieth to the time of NumPy's smallest calls. No driver takes as
 * many multiply-adds as this bound. From a side of 4 on, it also covers the fixed cost that routing
 * counts for each member of a stack. */
void task_run(struct loop loop, enum routine single, enum routine batch, task_describer *describe)
{
    const int64_t members = loop.dimensions[0];
    int64_t longest = 4;
    for (int i = 1; i <= loop.size_count; i++)
        longest = larger(longest, loop.dimensions[i]);
    const int64_t bound =
        capped_product(capped_product(longest, longest), capped_product(32 * longest, members));
    if ((members == 1 || batch != single) &&
        gpublas_private_wants((members > 1 ? batch : single) + loop.type, bound))
        describe_and_run(loop, single, batch, describe);
    else
        loop_leave_to_numpy(loop);
}
