#include "cuda/tensor_layout.h"

#include "common/arithmetic.h"
#include "cuda/tensor_map.h"
#include "cuda/tensor_schedule.h"

/* ---- The op in the kernels' terms */

int64_t depth_of(const struct gpublas_op *op)
{
    return gpublas_scalar_is_zero(op->alpha) ? 0 : op->a.columns;
}

static struct gpublas_view transposed(struct gpublas_view view)
{
    struct gpublas_view result = view;
    result.rows = view.columns;
    result.columns = view.rows;
    result.row_stride = view.column_stride;
    result.column_stride = view.row_stride;
    result.below = view.above;
    result.above = view.below;
    return result;
}

int triangle_side(const struct gpublas_view *c)
{
    return c->structure & GPUBLAS_BANDED ? (c->below > 0) - (c->above > 0) : 0;
}

static struct tensor_operand rows_of(const struct gpublas_view *view, const struct gpublas_op *op)
{
    return (struct tensor_operand){
        .data = start_of(view),
        .line_stride = view->row_stride,
        .depth_stride = view->column_stride,
        .batch_stride = view->batch_stride,
        .lines = (int)view->rows,
        .depth = (int)depth_of(op),
        .batch = view->batch_stride ? (int)op->batch : 1,
        .conjugate = view->conjugate,
    };
}

void describe(const struct gpublas_op *op, const struct tensor_kernel *kernel, bool by_rows,
              struct tensor_plan *plan)
{
    *plan = (struct tensor_plan){.kernel = kernel, .product_count = 1};
    const bool flips = (op->c.row_stride != 1 && op->c.column_stride == 1) != by_rows;
    const struct gpublas_view c = flips ? transposed(op->c) : op->c, b_columns = transposed(op->b);
    const struct gpublas_scalar alpha = depth_of(op) ? op->alpha : gpublas_real(0);
    plan->operands.side[flips] = rows_of(&op->a, op);
    plan->operands.side[!flips] = rows_of(&b_columns, op);
    plan->products[0].c = (struct tensor_output){
        .data = start_of(&c),
        .row_stride = c.row_stride,
        .column_stride = c.column_stride,
        .batch_stride = c.batch_stride,
        .rows = (int)c.rows,
        .columns = (int)c.columns,
        .batch = (int)op->batch,
        .triangle = triangle_side(&c),
        .real_diagonal = (c.structure & GPUBLAS_REAL_DIAGONAL) != 0,
        .by_rows = by_rows,
        .is_narrow = gpublas_type_is_half(c.type),
        .alpha = {alpha.real, alpha.imaginary},
        .beta = {op->beta.real, op->beta.imaginary},
    };
}

/* ---- Memory */

void *take_scratch(const struct gpublas_op *op, struct tensor_plan *plan, int64_t bytes)
{
    const uintptr_t start = (uintptr_t)op->scratch + op->scratch_offset + plan->scratch_bytes;
    plan->scratch_bytes += round_up(bytes, SCRATCH_ALIGNMENT);
    return (void *)start;
}

void pack_operand(const struct gpublas_op *op, struct tensor_plan *plan, int side, int bytes,
                  int length, int count, int matrices)
{
    struct tensor_operand *operand = &plan->operands.side[side];
    struct tensor_inputs *in = &plan->products[0].inputs;
    operand->line_bytes = round_up((int64_t)length * bytes, TENSOR_LINE_BYTES);
    operand->matrix_bytes = matrices > 1 ? count * operand->line_bytes : 0;
    operand->packed = take_scratch(op, plan, (int64_t)matrices * count * operand->line_bytes);
    in->lines[side] = (struct tensor_lines){
        operand->packed,      bytes, length, count, matrices, operand->line_bytes,
        operand->matrix_bytes};
    in->along_k[side] = in->is_mapped[side] = true;
}

/* Has the kernel read the operand where it lies, if any of its family can. */
static bool leave_operand(struct tensor_plan *plan, int side)
{
    struct tensor_operand *operand = &plan->operands.side[side];
    struct tensor_inputs *in = &plan->products[0].inputs;
    const int bytes = (int)gpublas_type_bytes(plan->kernel->type);
    const bool along_k = operand->depth_stride == 1;
    const struct tensor_lines lines = {
        .data = (void *)operand->data,
        .element_bytes = bytes,
        .length = along_k ? operand->depth : operand->lines,
        .count = along_k ? operand->lines : operand->depth,
        .matrices = operand->batch,
        .line_bytes = bytes * (along_k ? operand->line_stride : operand->depth_stride),
        .matrix_bytes = operand->batch > 1 ? bytes * operand->batch_stride : 0,
    };
    in->lines[side] = lines;
    in->along_k[side] = along_k;
    in->is_mapped[side] = can_map(&lines) && (along_k || bytes == 2 || side == 1);
    operand->batch = 0;
    operand->packed = lines.data;
    operand->line_bytes = lines.line_bytes;
    operand->matrix_bytes = lines.matrix_bytes;
    const bool lies_across_k = bytes > 1 && operand->line_stride == 1 && operand->depth_stride > 0;
    if (plan->kernel->uses_wgmma)
        return along_k || lies_across_k;
    /* mma.sync's kernels copy whole chunks across k. */
    return in->is_mapped[side] &&
           (along_k || (lies_across_k && bytes == 2 && lines.length % 8 == 0));
}

bool lay_out(const struct gpublas_op *op, const struct tensor_kernel *kernel, bool by_rows,
             int repacked, struct tensor_plan *plan)
{
    const int bytes = (int)gpublas_type_bytes(kernel->type);
    describe(op, kernel, by_rows, plan);
    plan->products[0].inputs.stages = (int)divide_up(depth_of(op) * bytes, TENSOR_LINE_BYTES);
    bool is_readable = true;
    for (int side = 0; side < 2; side++) {
        const struct tensor_operand *operand = &plan->operands.side[side];
        if (repacked >> side & 1)
            pack_operand(op, plan, side, bytes, operand->depth, operand->lines, operand->batch);
        else
            is_readable &= leave_operand(plan, side);
    }
    return is_readable;
}

double packing_bytes(const struct tensor_plan *plan)
{
    const struct tensor_operand *a = &plan->operands.side[0], *b = &plan->operands.side[1];
    return (double)plan->scratch_bytes +
           (double)gpublas_type_bytes(plan->kernel->type) * a->depth *
               ((double)a->batch * a->lines + (double)b->batch * b->lines);
}

/* ---- Products */

struct tensor_product part_of(struct tensor_product product, int side, int first, int count)
{
    struct tensor_lines *lines = &product.inputs.lines[side];
    struct tensor_output *c = &product.c;
    const bool along_k = product.inputs.along_k[side];
    lines->data = (void *)((uintptr_t)lines->data +
                           first * (along_k ? lines->line_bytes : lines->element_bytes));
    *(along_k ? &lines->count : &lines->length) = count;
    c->data = (void *)((uintptr_t)c->data +
                       first * (side == 0 ? c->row_stride : c->column_stride) * output_bytes(c));
    *(side == 0 ? &c->rows : &c->columns) = count;
    return product;
}

/* Room for the sums of each share of k. */
static struct tensor_output shares_in_scratch(const struct gpublas_op *op, struct tensor_plan *plan,
                                              const struct tensor_output *c, int shares)
{
    const int64_t pitch = share_pitch(c);
    return (struct tensor_output){
        .data = take_scratch(op, plan, shares * share_bytes(c)),
        .row_stride = c->by_rows ? pitch : 1,
        .column_stride = c->by_rows ? 1 : pitch,
        .batch_stride = share_bytes(c) / SUM_BYTES,
        .rows = c->rows,
        .columns = c->columns,
        .batch = shares,
        .triangle = c->triangle,
        .by_rows = c->by_rows,
        .alpha = {1, 0},
    };
}

static void map_output(struct tensor_product *product)
{
    struct tensor_output *out = &product->output;
    const int bytes = output_bytes(out);
    product->mapped_output = (struct tensor_lines){out->data,
                                                   bytes,
                                                   out->rows,
                                                   out->columns,
                                                   out->batch,
                                                   bytes * out->column_stride,
                                                   out->batch > 1 ? bytes * out->batch_stride : 0};
    out->is_mapped = out->beta[0] == 0 && !out->by_rows && out->row_stride == 1 &&
                     can_map(&product->mapped_output);
}

void set_inputs(struct tensor_product *product)
{
    const struct tensor_schedule *schedule = &product->schedule;
    struct tensor_inputs *in = &product->inputs;
    const int shares = schedule->cluster_shares * schedule->scratch_shares;
    in->longer_shares = in->stages % shares;
    in->stages /= shares;
    in->cluster_shares = schedule->cluster_shares;
    in->batch_shares_k = schedule->scratch_shares > 1;
    for (int side = 0; side < 2; side++)
        in->box_lines[side] = box_lines_for(schedule->kernel, in, side);
}

void follow_schedule(const struct gpublas_op *op, struct tensor_plan *plan,
                     struct tensor_product *product)
{
    const struct tensor_schedule *schedule = &product->schedule;
    set_inputs(product);
    product->output = schedule->scratch_shares > 1
                          ? shares_in_scratch(op, plan, &product->c, schedule->scratch_shares)
                          : product->c;
    map_output(product);
    product->tiles = count_tiles(schedule->kernel, &product->output);
}
