#include "cuda/emulation_plan.h"

#include "common/arithmetic.h"
#include "cuda/tensor_layout.h"
#include "cuda/widening.h"

/* Where f64 is at least this much slower than f32, a fallback costs more than any number of moduli.
 */
enum { WEAK_F64 = 8 };

static double tile_cycles(const struct gpublas_plugin_device *device,
                          const struct tensor_kernel *kernel, int stages)
{
    /* Starting and storing a tile of wgmma's takes about as long as this many stages. */
    const double overhead_stages = 4;
    return kernel->uses_wgmma ? (stages + overhead_stages) * kernel->stage_cycles
                              : mma_tile_cycles(device, kernel, stages, SUM_BYTES);
}

/* For data that needs no further moduli. */
static double emulation_seconds(const struct gpublas_plugin_device *device,
                                const struct tensor_plan *plan)
{
    /* The survey takes about four operations in f64 for each real. */
    const double survey_cycles_per_real = fmax(16, device->f32_to_f64_speed),
                 launches_seconds = 12e-6;
    const struct tensor_kernel *kernel = plan->kernel;
    const struct tensor_product *product = &plan->products[0];
    const struct tensor_operand *a = &plan->operands.side[0], *b = &plan->operands.side[1];
    const int64_t surveys = divide_up(a->lines, SURVEY_LINES) + divide_up(b->lines, SURVEY_LINES);
    const double cycles = (double)divide_up(product->tiles, device->multiprocessors) *
                              tile_cycles(device, kernel, product->inputs.stages) +
                          (double)divide_up(surveys, device->multiprocessors) * a->depth *
                              parts_of(kernel) * survey_cycles_per_real;

    /* Other passes move data between the matrices and scratch. With residues, arithmetic slows
     * them. */
    const bool is_modular = kernel->family == FAMILY_MODULAR;
    const double idle = is_modular ? 1 - (double)product->output.batch / plan->most_moduli : 0;
    const double element = (double)gpublas_type_bytes(kernel->type);
    const double bytes = packing_bytes(plan) - idle * (double)plan->scratch_bytes +
                         (is_modular ? element * a->lines * b->lines : 0);
    const double operand_bytes = element * ((double)a->lines + b->lines) * a->depth;
    return launches_seconds +
           fmax(cycles / hertz_of(device), operand_bytes / (0.8 * device->bytes_per_second)) +
           bytes / ((is_modular ? 0.55 : 0.8) * device->bytes_per_second);
}

/* A modular product writes a matrix of residues for each modulus, and has tiles for the usual ones.
 */
static void write_residues(const struct gpublas_op *op, struct tensor_plan *plan, int usual,
                           int matrices)
{
    struct tensor_product *product = &plan->products[0];
    const int64_t rows = round_up((int64_t)product->c.rows * parts_of(plan->kernel),
                                  TENSOR_LINE_BYTES),
                  bytes = rows * product->c.columns;
    product->output.batch = usual;
    product->output.is_mapped = true;
    product->mapped_output = (struct tensor_lines){take_scratch(op, plan, matrices * bytes),
                                                   1,
                                                   (int)rows,
                                                   product->c.columns,
                                                   matrices,
                                                   rows,
                                                   bytes};
}

void plan_emulated(const struct tensor_means *means, const struct gpublas_op *op,
                   struct tensor_plan *plan)
{
    describe(op, means->kernels, false, plan);
    struct tensor_product *product = &plan->products[0];
    const bool is_split = plan->kernel->family == FAMILY_SPLIT;
    const int parts = parts_of(plan->kernel), depth = (int)depth_of(op) * parts;
    const bool widens = !is_split && !plan->kernel->uses_wgmma;
    if (!is_split)
        plan->most_moduli = widens && means->device->f32_to_f64_speed >= WEAK_F64
                                ? MODULI_LIMIT
                                : moduli_count(depth);
    const int matrices = is_split ? 1 : plan->most_moduli;
    plan->guard.verdict = take_scratch(op, plan, sizeof(uint32_t));
    plan->guard.report = op->verdict;
    if (widens)
        plan->guard.widening = take_scratch(op, plan, sizeof(struct widening));
    for (int side = 0; side < 2; side++) {
        const int lines = plan->operands.side[side].lines;
        plan->guard.traits[side] = take_scratch(
            op, plan, divide_up(lines, SURVEY_LINES) * (int64_t)sizeof(struct operand_traits));
        plan->guard.units[side] =
            take_scratch(op, plan, round_up(lines, WGMMA_MOST_ROWS) * (int64_t)sizeof(double));
        /* Each stage of a split line has two parts of the same reals, so the last is whole too. */
        const int length = is_split ? 2 * (int)round_up(depth, TENSOR_LINE_BYTES / 4) : depth;
        pack_operand(op, plan, side, is_split ? 2 : 1, length, lines * (side == 0 ? parts : 1),
                     matrices);
    }
    product->schedule = (struct tensor_schedule){plan->kernel, 1, 1, 0};
    product->inputs.stages = (int)(product->inputs.lines[0].line_bytes / TENSOR_LINE_BYTES);
    set_inputs(product);
    product->output = product->c;
    if (!is_split)
        write_residues(op, plan, moduli_count(depth), matrices);
    product->tiles = count_tiles(plan->kernel, &product->output);
    plan->seconds = emulation_seconds(means->device, plan);
}
