#include "staging/plan.h"

#include <math.h>

enum {
    /* Shorter runs of the caller's memory copy slowly. */
    LEAST_RUN_BYTES = 4096,
    /* Each strip of a triangular routine is a long chain of small launches. */
    LEAST_STRIP = 1024,
    /* A block's side that only streams through the device is at first this many times shorter than
     * those whose length saves traffic. */
    STREAMING_RATIO = 8,
};

/* ---- Blocks */

enum axis { AXIS_M, AXIS_N, AXIS_K, AXES };

struct sides {
    int64_t along[AXES];
};

static struct sides sides_of(const struct gpublas_op *op)
{
    return (struct sides){{op->c.rows, op->c.columns, op->a.columns}};
}

static bool has_large_members(const struct gpublas_view *view)
{
    return view->batch_stride &&
           (double)view->rows * (double)view->columns * (double)gpublas_type_bytes(view->type) >
               PLAN_MEMBER_LIMIT_BYTES;
}

static struct plan laid_out(const struct gpublas_op *op, struct sides sides)
{
    const int64_t m = sides.along[AXIS_M], n = sides.along[AXIS_N], k = sides.along[AXIS_K];
    struct plan plan = {*op, .excess = 1, .blocks_m = divide_up(op->c.rows, m),
                        .blocks_n = divide_up(op->c.columns, n),
                        .blocks_k = k ? divide_up(op->a.columns, k) : 1};
    struct gpublas_op *block = &plan.block;
    double bytes = 0;
    block->a = view_laid_out(&op->a, m, k, op->batch, &bytes);
    if (operation_shares_input(op)) {
        block->b = view_transposed(block->a);
        block->b.conjugate = op->b.conjugate;
    } else if (op->primitive == GPUBLAS_GEMM) {
        block->b = view_laid_out(&op->b, k, n, op->batch, &bytes);
    }
    if (plan.blocks_k > 1) {
        plan.second_place = (int64_t)fmin(bytes, 0x1p62) / (int64_t)gpublas_type_bytes(op->a.type);
        bytes *= 2;
    }
    block->c = view_laid_out(&op->c, m, n, op->batch, &bytes);
    if (op->batch > 1 &&
        (has_large_members(&op->a) || has_large_members(&op->b) || has_large_members(&op->c)))
        bytes = INFINITY;
    plan.bytes = (int64_t)fmin(bytes, 0x1p62);
    return plan;
}

/* Each side with a ratio becomes length / ratio, within the operation. The others stay. */
static struct sides scaled(const struct gpublas_op *op, struct sides sides, struct sides ratios,
                           int64_t length)
{
    for (enum axis axis = AXIS_M; axis < AXES; axis++)
        if (ratios.along[axis])
            sides.along[axis] =
                smaller(round_up(divide_up(length, ratios.along[axis]), CUT_ELEMENTS),
                        sides_of(op).along[axis]);
    return sides;
}

/* The same, with the greatest length from `least` up that keeps the budget, if any does. */
static struct sides scaled_to_fit(const struct gpublas_op *op, struct sides sides,
                                  struct sides ratios, int64_t least, int64_t budget_bytes)
{
    int64_t length = least;
    for (int64_t more = INT64_C(1) << 40; more >= CUT_ELEMENTS; more /= 2)
        if (laid_out(op, scaled(op, sides, ratios, length + more)).bytes <= budget_bytes)
            length += more;
    return scaled(op, sides, ratios, length);
}

/* The largest block whose sides have these ratios, where 0 leaves one whole. What evening out one
 * side frees goes to the next. */
static struct plan plan_in_ratios(const struct gpublas_op *op, struct sides ratios, bool keeps_b,
                                  int64_t budget_bytes)
{
    const enum axis axes[] = {keeps_b ? AXIS_N : AXIS_M, keeps_b ? AXIS_M : AXIS_N, AXIS_K};
    struct sides sides = scaled_to_fit(op, sides_of(op), ratios, CUT_ELEMENTS, budget_bytes);
    for (int i = 0; i < AXES && ratios.along[axes[i]]; i++) {
        int64_t *side = &sides.along[axes[i]];
        struct sides alone = {{0}};
        alone.along[axes[i]] = 1;
        sides = scaled_to_fit(op, sides, alone, *side, budget_bytes);
        *side = evened(*side, sides_of(op).along[axes[i]], CUT_ELEMENTS);
    }
    struct plan plan = laid_out(op, sides);
    plan.keeps_b = keeps_b;
    return plan;
}

/* One operand stays on the device, and the other two stream past it. Whichever plan moves the
 * fewest bytes wins; a tie goes to one that leaves k whole. */
static struct plan plan_product(const struct gpublas_op *op, int64_t budget_bytes)
{
    static const struct {
        struct sides ratios;
        bool keeps_b;
    } shapes[] = {{{{1, STREAMING_RATIO, 0}}, false},
                  {{{STREAMING_RATIO, 1, 0}}, true},
                  {{{1, 1, STREAMING_RATIO}}, false}};
    const bool may_cut_k = op->a.columns > CUT_ELEMENTS && !operation_is_reproducible(op);
    struct plan best = plan_in_ratios(op, shapes[0].ratios, shapes[0].keeps_b, budget_bytes);
    for (int i = 1; i < COUNT_OF(shapes) - !may_cut_k; i++) {
        const struct plan plan =
            plan_in_ratios(op, shapes[i].ratios, shapes[i].keeps_b, budget_bytes);
        if (plan.bytes <= budget_bytes &&
            (best.bytes > budget_bytes || plan_traffic(&plan, op) < plan_traffic(&best, op)))
            best = plan;
    }
    return best;
}

struct plan plan_blocks(const struct gpublas_op *op, int64_t budget_bytes)
{
    struct plan plan = laid_out(op, sides_of(op));
    if (plan.bytes > budget_bytes && operation_kind(op) == KIND_PRODUCT)
        plan = plan_product(op, budget_bytes);
    if (operation_kind(op) != KIND_BATCH)
        plan.excess = fmax((double)plan.bytes / (double)budget_bytes, 1);
    return plan;
}

/* The lines of the streaming operand that cross the link again, over all the turns between rows of
 * blocks. A turn keeps a block: the short last one and the first, alternately. */
static double lines_streamed_again(int64_t extent, int64_t side, int64_t turns)
{
    const int64_t last = (extent - 1) % side + 1, at_end = divide_up(turns, 2);
    return (double)at_end * (double)(extent - last) +
           (double)(turns - at_end) * (double)(extent - side);
}

double plan_traffic(const struct plan *plan, const struct gpublas_op *op)
{
    const int64_t m = op->c.rows, n = op->c.columns;
    const double lines_again =
        plan->blocks_k > 1
            ? (double)m * (double)(plan->blocks_n - 1) + (double)n * (double)(plan->blocks_m - 1)
        : plan->keeps_b ? lines_streamed_again(m, plan->block.c.rows, plan->blocks_n - 1)
                        : lines_streamed_again(n, plan->block.c.columns, plan->blocks_m - 1);
    /* Halving an operation by its order doubles its traffic for a quarter of the memory. */
    return operation_bytes(op) * sqrt(plan->excess) +
           lines_again * (double)op->a.columns * (double)gpublas_type_bytes(op->c.type);
}

/* ---- Passes */

/* Blocks go along a row of C and back along the next, so that each shares an input with the one
 * before. If the plan keeps B, read columns for rows here. */
struct position {
    int64_t row, along; /* in blocks, and in the order of visits */
    int64_t rows, row_length;
    struct span across; /* in elements: the row's, and then the block's along it */
    struct span extent;
};

static struct position position_of(const struct plan *plan, const struct gpublas_op *op,
                                   int64_t serial)
{
    const enum axis kept = plan->keeps_b ? AXIS_N : AXIS_M,
                    streamed = plan->keeps_b ? AXIS_M : AXIS_N;
    const struct sides whole = sides_of(op), block = sides_of(&plan->block);
    struct position at = {.rows = divide_up(whole.along[kept], block.along[kept]),
                          .row_length = divide_up(whole.along[streamed], block.along[streamed])};
    at.row = serial / plan->blocks_k / at.row_length;
    at.along = serial / plan->blocks_k % at.row_length;
    const int64_t index = at.row % 2 ? at.row_length - 1 - at.along : at.along;
    at.across = span_from(at.row * block.along[kept], block.along[kept], whole.along[kept]);
    at.extent =
        span_from(index * block.along[streamed], block.along[streamed], whole.along[streamed]);
    return at;
}

static struct window window_of(const struct plan *plan, struct span across, struct span extent)
{
    return plan->keeps_b ? (struct window){extent, across} : (struct window){across, extent};
}

/* An input is replaced panel by panel, each as soon as the steps that read it are done. So steps
 * are strips of the streaming input, except on both sides of a turn, which replaces the other. */
struct pass plan_pass(const struct plan *plan, const struct gpublas_op *op, int64_t serial)
{
    const struct position at = position_of(plan, op, serial);
    const int64_t layer = serial % plan->blocks_k, depth = plan->block.a.columns;
    struct pass pass = {window_of(plan, at.across, at.extent),
                        span_from(layer * depth, depth, op->a.columns),
                        .is_first = layer == 0,
                        .is_last = layer == plan->blocks_k - 1,
                        .brings_a = true,
                        .brings_b = true,
                        .place = plan->blocks_k > 1 && serial % 2};
    if (serial == 0 || plan->blocks_k > 1)
        return pass;
    const bool has_turned = at.along == 0,
               will_turn = at.along == at.row_length - 1 && at.row < at.rows - 1;
    pass.brings_b = has_turned == plan->keeps_b;
    pass.brings_a = !pass.brings_b;
    pass.growth = (has_turned || will_turn) == plan->keeps_b ? GROWS_ACROSS : GROWS_DOWN;
    return pass;
}

void plan_outputs_from(const struct plan *plan, const struct gpublas_op *op, int64_t serial,
                       struct window windows[2])
{
    const struct position at = position_of(plan, op, serial);
    const int64_t height = plan->keeps_b ? op->c.columns : op->c.rows,
                  length = plan->keeps_b ? op->c.rows : op->c.columns;
    windows[0] = window_of(plan, at.across,
                           at.row % 2 ? span_of(span_end(at.extent))
                                      : span_between(at.extent.start, length));
    windows[1] = window_of(plan, span_between(span_end(at.across), height), span_of(length));
}

/* ---- Steps */

/* The thickness of the panels into which `extent` is cut. Each of its lines brings `weight`
 * elements across the link. */
static int64_t panel_thickness(const struct gpublas_op *block, int64_t extent, int64_t weight,
                               bool cuts_runs)
{
    const int64_t element = (int64_t)gpublas_type_bytes(block->c.type);
    const int64_t thickness = larger(divide_up(extent, PLAN_PANEL_LIMIT),
                                     divide_up(PLAN_LEAST_PANEL_BYTES, weight * element));
    return cuts_runs ? larger(thickness, LEAST_RUN_BYTES / element) : thickness;
}

static struct span panel_at(int64_t start, int64_t thickness, int64_t extent)
{
    return (struct span){start, smaller(round_up(thickness, CUT_ELEMENTS), extent - start)};
}

static struct piece single(struct span rows, struct span columns)
{
    return (struct piece){{rows, columns}, span_of(1)};
}

/* From nothing, the computed corner of C grows as a square. That releases the most work for the
 * bytes uploaded, so the device starts early. To grow in one direction alone, it first takes in all
 * of the other input. Each output is computed once, over all of the block's k. */
static int steps_of_product(const struct gpublas_op *block, const struct pass *pass,
                            struct step *steps)
{
    const int64_t m = block->c.rows, n = block->c.columns, k = block->a.columns;
    const bool is_square = pass->growth == GROWS_AS_SQUARE;
    const int64_t height = panel_thickness(block, m, k + n, true);
    /* A thin strip would read all of a from the device's memory for little work. */
    const int64_t width =
        panel_thickness(block, n, k + m, !is_square || !view_is_column_major(&block->b));

    int64_t rows = !pass->brings_a && pass->growth == GROWS_ACROSS ? m : 0,
            columns = !pass->brings_b && pass->growth == GROWS_DOWN ? n : 0;
    int count = 0;
    for (; rows < m || columns < n; count++) {
        const bool prefers_down = is_square ? rows <= columns : pass->growth == GROWS_ACROSS;
        const bool grows_down = rows < m && (prefers_down || columns == n);
        const bool grows_across = !grows_down || (is_square && columns == 0);
        const struct span new_rows = panel_at(rows, grows_down ? height : 0, m),
                          new_columns = panel_at(columns, grows_across ? width : 0, n);
        rows = span_end(new_rows);
        columns = span_end(new_columns);
        steps[count] = (struct step){
            pass->brings_a ? new_rows : span_of(0), pass->brings_b ? new_columns : span_of(0),
            grows_down ? single(new_rows, span_of(columns)) : single(span_of(rows), new_columns)};
    }
    return count;
}

/* The same, in one triangle. */
static int steps_of_triangle(const struct gpublas_op *block, struct step *steps)
{
    const int64_t n = block->c.rows,
                  thickness = panel_thickness(block, n, block->a.columns + n, true);
    int count = 0;
    for (int64_t done = 0; done < n; count++) {
        const struct span panel = panel_at(done, thickness, n);
        done = span_end(panel);
        steps[count] = (struct step){panel, panel,
                                     block->c.above == 0 ? single(panel, span_of(done))
                                                         : single(span_of(done), panel)};
    }
    return count;
}

static int steps_of_strips(const struct gpublas_op *block, struct step *steps)
{
    const struct span rows = span_of(block->c.rows), none = span_of(0);
    const int64_t n = block->c.columns;
    const int64_t width = larger(panel_thickness(block, n, rows.length, true), LEAST_STRIP);
    steps[0] = (struct step){rows, none, single(rows, none)};
    int count = 1;
    for (int64_t done = 0; done < n; count++) {
        const struct span strip = panel_at(done, width, n);
        done = span_end(strip);
        steps[count] = (struct step){none, block->primitive == GPUBLAS_TRI ? none : strip,
                                     single(rows, strip)};
    }
    return count;
}

/* An input that all members share goes up with the first. */
static int steps_of_batch(const struct gpublas_op *block, struct step *steps)
{
    const struct window all = piece_of_all(block).window;
    const int64_t m = block->c.rows, n = block->c.columns, k = block->a.columns;
    const int64_t size = panel_thickness(block, block->batch, m * k + k * n + m * n, false);
    int count = 0;
    for (int64_t done = 0; done < block->batch; done += size)
        steps[count++] = (struct step){span_of(done == 0 || block->a.batch_stride ? m : 0),
                                       span_of(done == 0 || block->b.batch_stride ? n : 0),
                                       {all, {done, smaller(size, block->batch - done)}}};
    return count;
}

int plan_steps(const struct gpublas_op *block, const struct pass *pass,
               struct step steps[PLAN_STEP_LIMIT])
{
    switch (operation_kind(block)) {
    case KIND_BATCH:
        return steps_of_batch(block, steps);
    case KIND_TRIANGLE_OUTPUT:
        return steps_of_triangle(block, steps);
    case KIND_SQUARE_INPUT:
        return steps_of_strips(block, steps);
    default:
        return steps_of_product(block, pass, steps);
    }
}
