#include "cuda/tensor_launch.h"

#include "common/arithmetic.h"
#include "cuda/grid.h"
#include "cuda/moduli.h"
#include "cuda/tensor_map.h"
#include "cuda_hip/modules.h"

enum gpublas_status tensor_load(struct gpublas_plugin_device *device,
                                const struct tensor_plan *plan)
{
    for (int i = 0; i < plan->product_count; i++) {
        const struct tensor_kernel *kernel = plan->products[i].schedule.kernel;
        TRY(image_prepare(device, kernel->arithmetic, kernel->name, "gemm"));
    }
    return GPUBLAS_OK;
}

static enum gpublas_status run(struct gpublas_plugin_queue *queue,
                               const struct tensor_kernel *kernel, const char *entry,
                               struct grid grid, void **arguments)
{
    return grid_launch(queue, kernel->arithmetic, kernel->name, entry, grid, arguments);
}

/* A row of blocks for each operand up to the last that needs one, each block for so many lines and
 * so much of their depth. */
static struct grid over_operands(const struct tensor_plan *plan, int threads, int lines, int depth)
{
    struct grid grid = {.rows = plan->operands.side[1].batch ? 2 : 1, .threads = threads};
    for (int side = 0; side < 2; side++) {
        const struct tensor_operand *operand = &plan->operands.side[side];
        const int64_t blocks =
            operand->batch * divide_up(operand->lines, lines) * divide_up(operand->depth, depth);
        grid.blocks = larger(grid.blocks, blocks);
    }
    return grid;
}

/* As it loads f32, the copy engine can round it to the nearest tf32. All else it only moves. */
static CUtensorMapDataType map_type(int bytes, bool rounds)
{
    if (bytes == 4)
        return rounds ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
    return bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT8;
}

static enum gpublas_status map_operand(CUtensorMap *map, const struct tensor_lines *lines,
                                       int box_lines, bool is_input)
{
    /* Where a box's lines straddle the cache's, fetching further ahead is slower. */
    const CUtensorMapL2promotion promotion = lines->line_bytes % TENSOR_LINE_BYTES
                                                 ? CU_TENSOR_MAP_L2_PROMOTION_L2_128B
                                                 : CU_TENSOR_MAP_L2_PROMOTION_L2_256B;
    return map_lines(map, lines, map_type(lines->element_bytes, is_input), box_lines, promotion);
}

static enum gpublas_status run_wgmma(struct gpublas_plugin_queue *queue, struct tensor_plan *plan,
                                     struct tensor_product *product, struct moduli *moduli)
{
    _Alignas(128) CUtensorMap a = {0}, b = {0}, c = {0};
    const struct tensor_kernel *kernel = product->schedule.kernel;
    const struct tensor_inputs *in = &product->inputs;
    for (int side = 0; side < 2 && in->stages > 0; side++)
        if (in->is_mapped[side])
            TRY(map_operand(side ? &b : &a, &in->lines[side], in->box_lines[side], true));
    if (product->output.is_mapped)
        TRY(map_operand(&c, &product->mapped_output, WGMMA_STORE_LINES, false));

    const int abreast = blocks_abreast(kernel), shares = in->cluster_shares;
    const int most = queue->device->multiprocessors / abreast * abreast;
    const int64_t blocks = shares > 1 ? product->tiles * shares : smaller(product->tiles, most);
    /* An emulation reads its verdict at once, so it must not start early. */
    const struct grid grid = {blocks,
                              1,
                              WGMMA_THREADS(kernel->tile_rows),
                              kernel->shared_bytes,
                              .starts_early = !is_emulation(kernel),
                              .cluster = abreast * shares};
    return run(queue, kernel, "gemm", grid,
               (void *[]){&a, &b, &c, &product->inputs, &product->output, &plan->guard, moduli});
}

static enum gpublas_status run_gemm(struct gpublas_plugin_queue *queue, struct tensor_plan *plan,
                                    struct tensor_product *product, struct moduli *moduli)
{
    const struct tensor_kernel *kernel = product->schedule.kernel;
    if (kernel->uses_wgmma)
        return run_wgmma(queue, plan, product, moduli);
    /* An emulation's blocks come and go, which lets a solver's panel in beside its update. */
    const int64_t blocks = is_emulation(kernel)
                               ? product->tiles
                               : smaller(product->tiles, queue->device->multiprocessors);
    const int threads = MMA_THREADS(kernel->tile_columns, kernel->family == FAMILY_SPLIT);
    return run(queue, kernel, "gemm",
               (struct grid){blocks, 1, threads, .shared_bytes = kernel->shared_bytes},
               (void *[]){&product->mapped_output, &product->inputs, &product->output, &plan->guard,
                          moduli});
}

static enum gpublas_status emulate(struct gpublas_plugin_queue *queue, struct tensor_plan *plan)
{
    struct tensor_product *product = &plan->products[0];
    const bool is_modular = plan->kernel->family == FAMILY_MODULAR;
    const int parts = parts_of(plan->kernel), depth = plan->operands.side[0].depth;
    struct moduli moduli =
        is_modular ? moduli_for((int64_t)depth * parts, plan->most_moduli) : (struct moduli){0};
    void *arguments[] = {&plan->operands, &plan->guard, &moduli};
    struct grid survey = over_operands(plan, SURVEY_THREADS, SURVEY_LINES, depth);
    survey.shared_bytes = SURVEY_THREADS * sizeof(struct line_sums);
    TRY(run(queue, plan->kernel, "survey", survey, arguments));
    TRY(run(queue, plan->kernel, "judge", (struct grid){1, 1, .threads = JUDGE_THREADS},
            arguments));
    TRY(run(queue, plan->kernel, "pack",
            over_operands(plan, PACK_THREADS, PACK_LINES, PACK_DEPTH / parts), arguments));
    TRY(run_gemm(queue, plan, product, &moduli));
    if (!is_modular)
        return GPUBLAS_OK;

    int words = (int)(product->mapped_output.line_bytes / 4);
    const struct grid grid = {product->c.columns, divide_up(words, FINISH_THREADS),
                              .threads = FINISH_THREADS};
    return run(
        queue, plan->kernel, "rebuild", grid,
        (void *[]){&product->mapped_output.data, &words, &product->c, &plan->guard, &moduli});
}

static enum gpublas_status multiply(struct gpublas_plugin_queue *queue, struct tensor_plan *plan,
                                    struct tensor_product *product)
{
    TRY(run_gemm(queue, plan, product, NULL));
    if (!product->inputs.batch_shares_k)
        return GPUBLAS_OK;
    const int64_t blocks = divide_up((int64_t)product->c.rows * product->c.columns, FINISH_THREADS);
    return run(queue, plan->kernel, "gather",
               (struct grid){blocks, 1, FINISH_THREADS, .starts_early = plan->kernel->uses_wgmma},
               (void *[]){&product->output, &product->c});
}

enum gpublas_status tensor_launch(struct gpublas_plugin_queue *queue, struct tensor_plan *plan)
{
    if (plan->products[0].tiles == 0)
        return GPUBLAS_OK;
    if (is_emulation(plan->kernel))
        return emulate(queue, plan);
    const int lines = REPACK_LINES(gpublas_type_bytes(plan->kernel->type));
    struct grid packing = over_operands(plan, PACK_THREADS, lines, PACK_DEPTH);
    packing.starts_early = plan->kernel->uses_wgmma;
    TRY(run(queue, plan->kernel, "pack", packing, (void *[]){&plan->operands}));
    /* An edge is bound by memory, so it goes first, while packed data is still in the cache. */
    for (int i = plan->product_count - 1; i >= 0; i--)
        TRY(multiply(queue, plan, &plan->products[i]));
    return GPUBLAS_OK;
}
