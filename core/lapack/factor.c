#include "lapack/factor.h"

#include "blas/ops.h"
#include "op/status.h"

#include <math.h>

/* Even beside a small panel, the products between panels need this much of the device. */
#define LEAST_SPARE 0.06
#define MOST_SPARE 0.5

/* About what cutting a product in two loses, in a half-empty wave of tiles. */
#define CUT_SECONDS 60e-6

struct task {
    struct emitter *emitter;
    const struct solver *solver;
    const struct factor_method *method;
};

/* The end of the columns that are updated in factoring these. */
static int64_t margin_end(struct task task, struct span columns)
{
    return smaller(span_end(columns) + task.method->margin, task.solver->a.columns);
}

static struct span with_margin(struct task task, struct span columns)
{
    return span_between(columns.start, margin_end(task, columns));
}

static struct gpublas_op panel_of(struct task task, struct span columns)
{
    struct gpublas_op panel = task.method->panel(task.solver, columns);
    panel.c.columns = with_margin(task, columns).length;
    return panel;
}

static enum gpublas_status exchange_sparing(struct task task, struct span done, struct span columns,
                                            double spare)
{
    if (!task.method->exchange)
        return GPUBLAS_OK;
    struct gpublas_op permute = task.method->exchange(task.solver, done, columns);
    permute.spare = spare;
    return emit(task.emitter, permute);
}

static enum gpublas_status exchange(struct task task, struct span done, struct span columns)
{
    return exchange_sparing(task, done, columns, 0);
}

/* Factors some of a block's columns by halves, so that most of the work is in products. */
static enum gpublas_status factor_columns(struct task task, struct span block, struct span columns)
{
    const int64_t width = task.method->panel_width;
    if (columns.length <= width) {
        TRY(emit(task.emitter, panel_of(task, columns)));
        return exchange(task, columns, with_margin(task, block));
    }
    const struct span left = {columns.start, round_up(divide_up(columns.length, 2), width)};
    const struct span right = span_between(span_end(left), span_end(columns));
    TRY(factor_columns(task, block, left));

    const double scratch_used = task.emitter->scratch_used;
    struct gpublas_op update;
    const struct span owed = span_between(margin_end(task, left), margin_end(task, right));
    TRY(task.method->prepare(task.emitter, task.solver, left, owed, &update));
    TRY(emit(task.emitter, update));
    task.emitter->scratch_used = scratch_used;
    return factor_columns(task, block, right);
}

/* ---- Look-ahead */

static struct gpublas_op in_columns(const struct gpublas_op *update, int64_t start, int64_t end)
{
    return operation_window(update, span_of(update->c.rows), span_between(start, end));
}

/* Sets the part of the device that `update` spares for the next block, and returns the column at
 * which that block should be done, so that the rest may have the whole device. */
static int64_t share_device(struct task task, struct span next, struct gpublas_op *update)
{
    const int64_t columns = update->c.columns, width = task.method->panel_width;
    const struct gpublas_op panel = panel_of(task, span_from(next.start, width, span_end(next)));
    struct gpublas_op strip = in_columns(update, 0, next.length);
    strip.c.structure = 0;
    strip = operation_upright(&strip);
    struct gpublas_offer of_panel, of_strip;
    if (!device_offer(task.emitter->device, &panel, &of_panel) ||
        !device_offer(task.emitter->device, &strip, &of_strip))
        return columns;

    update->spare = fmin(fmax(of_panel.share, LEAST_SPARE), MOST_SPARE);
    const double block_seconds =
        task.method->block_cost * of_panel.seconds * (double)divide_up(next.length, width);
    const double column_seconds = of_strip.seconds / (double)next.length;
    const double end = (double)next.length + block_seconds * (1 - update->spare) / column_seconds;
    const double gain = ((double)columns - end) * column_seconds * update->spare;
    return gain > CUT_SECONDS ? smaller(round_up((int64_t)end, CUT_ELEMENTS), columns) : columns;
}

/* A block's panels are slow and need little of the device. So the next block's columns are updated
 * first, and are then factored aside while the later ones are updated. */
static enum gpublas_status update_looking_ahead(struct task task, struct span block,
                                                struct span next, struct gpublas_op update)
{
    struct emitter *emitter = task.emitter;
    const struct gpublas_op whole = update;
    const int64_t cut = share_device(task, next, &update);
    TRY(emit(emitter, in_columns(&whole, 0, next.length)));

    TRY(emitter_fork(emitter));
    TRY(emit(emitter, in_columns(&update, next.length, cut)));
    TRY(exchange_sparing(task, block, span_of(block.start), update.spare));
    emitter_turn_aside(emitter);
    TRY(factor_columns(task, next, next));
    TRY(emitter_join(emitter));
    return emit(emitter, in_columns(&whole, cut, whole.c.columns));
}

/* `block` is factored. Afterwards `next` is too, and may be empty. */
static enum gpublas_status advance(struct task task, struct span block, struct span next)
{
    const struct span rest = span_between(margin_end(task, block), task.solver->a.columns);
    struct gpublas_op update = {.batch = 1};
    TRY(exchange(task, block, rest));
    if (rest.length > 0)
        TRY(task.method->prepare(task.emitter, task.solver, block, rest, &update));
    if (next.length > 0 && next.length < rest.length)
        return update_looking_ahead(task, block, next, update);
    TRY(emit(task.emitter, update));
    TRY(exchange(task, block, span_of(block.start)));
    return next.length > 0 ? factor_columns(task, next, next) : GPUBLAS_OK;
}

enum gpublas_status factor(struct emitter *emitter, const struct solver *solver,
                           const struct factor_method *method)
{
    const struct task task = {emitter, solver, method};
    const int64_t order = smaller(solver->a.rows, solver->a.columns);
    const double scratch_used = emitter->scratch_used;
    struct span block = span_from(0, SOLVER_BLOCK, order);
    TRY(factor_columns(task, block, block));
    while (block.length > 0) {
        const struct span next = span_from(span_end(block), SOLVER_BLOCK, order);
        TRY(advance(task, block, next));
        emitter->scratch_used = scratch_used;
        block = next;
    }
    return GPUBLAS_OK;
}
