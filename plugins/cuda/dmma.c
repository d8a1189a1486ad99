#include "cuda/dmma.h"

#include "common/arithmetic.h"
#include "cuda/gemm_dmma_ampere.h"
#include "cuda/grid.h"
#include "cuda/tensor_map.h"
#include "cuda_hip/modules.h"

/* Past this many, gather_many is the faster. */
enum { FEW_PIECES = 9 };

static bool a_lies_along_k(const struct gpublas_op *op) { return op->a.row_stride != 1; }

static bool b_lies_along_k(const struct gpublas_op *op) { return op->b.row_stride == 1; }

static const char *entry_for(const struct gpublas_op *op)
{
    static const char *const entries[2][2] = {{"gemm_nt", "gemm_nn"}, {"gemm_tt", "gemm_tn"}};
    return entries[a_lies_along_k(op)][b_lies_along_k(op)];
}

enum gpublas_status dmma_load(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                              const struct dmma_plan *plan)
{
    return image_prepare(device, gpublas_type_name(op->c.type), plan->kernel->name,
                         device->architecture == HOPPER ? entry_for(op) : "gemm");
}

static enum gpublas_status map_operand(CUtensorMap *map, const struct gpublas_op *op,
                                       const struct dmma_lines *lines, int box_lines)
{
    if (!lines->is_mapped)
        return GPUBLAS_OK;
    const struct tensor_lines reals = dmma_reals(op, lines);
    const CUtensorMapDataType type = gpublas_type_is_double(op->c.type)
                                         ? CU_TENSOR_MAP_DATA_TYPE_FLOAT64
                                         : CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    return map_lines(map, &reals, type, box_lines, CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
}

static enum gpublas_status gather(struct gpublas_plugin_queue *queue, const struct dmma_plan *plan,
                                  void **arguments)
{
    const struct dmma_kernel *kernel = plan->kernel;
    const bool has_few = plan->schedule.pieces <= FEW_PIECES;
    const int64_t outputs = (int64_t)plan->schedule.split_tiles * kernel->tile.m * kernel->tile.n;
    const struct grid grid = {outputs / GATHER_THREADS / (has_few ? GATHER_FEW_OUTPUTS : 1), 1,
                              GATHER_THREADS, .starts_early = true};
    return grid_launch(queue, gpublas_type_name(kernel->type), kernel->name,
                       has_few ? "gather_few" : "gather_many", grid, arguments);
}

static union scalar_parts scalar_for(const struct gpublas_op *op, struct gpublas_scalar scalar)
{
    return scalar_parts_of(scalar, gpublas_type_is_double(op->c.type) ? 64 : 32);
}

static enum gpublas_status launch_on_hopper(struct gpublas_plugin_queue *queue,
                                            const struct gpublas_op *op, struct dmma_plan plan,
                                            struct shape shape)
{
    const struct tiling *tile = &plan.kernel->tile;
    _Alignas(128) CUtensorMap a_map = {0}, b_map = {0};
    TRY(map_operand(&a_map, op, &plan.a, a_lies_along_k(op) ? tile->m : tile->k));
    TRY(map_operand(&b_map, op, &plan.b, b_lies_along_k(op) ? tile->n : tile->k));

    plan.schedule.partials = op->scratch ? (char *)op->scratch + op->scratch_offset : NULL;
    union scalar_parts alpha = scalar_for(op, op->alpha), beta = scalar_for(op, op->beta);
    void *c = op->c.buffer;
    void *arguments[] = {&c,      &shape,  &plan.schedule, &alpha, &beta,
                         &plan.a, &plan.b, &a_map,         &b_map};

    const struct grid grid = {plan.blocks, 1, DMMA_THREADS, DMMA_SHARED_BYTES,
                              .starts_early = true};
    TRY(grid_launch(queue, gpublas_type_name(op->c.type), plan.kernel->name, entry_for(op), grid,
                    arguments));
    return gather(queue, &plan, arguments);
}

/* Takes only the op's type, buffers and scalars. */
static enum gpublas_status run_on_ampere(struct gpublas_plugin_queue *queue, struct gpublas_op op,
                                         const struct dmma_plan *plan, const char *entry,
                                         struct grid grid, struct shape shape)
{
    union scalar_parts alpha = scalar_for(&op, op.alpha), beta = scalar_for(&op, op.beta);
    return grid_launch(
        queue, gpublas_type_name(op.c.type), plan->kernel->name, entry, grid,
        (void *[]){&op.a.buffer, &op.b.buffer, &op.c.buffer, &op.scratch, &shape, &alpha, &beta});
}

/* The pieces of a split k are a batch of products, which a second launch adds up. */
static enum gpublas_status launch_on_ampere(struct gpublas_plugin_queue *queue,
                                            const struct gpublas_op *op,
                                            const struct dmma_plan *plan, struct shape shape)
{
    const struct tiling *tile = &plan->kernel->tile;
    const struct grid grid = {plan->blocks, 1, .threads = tile->threads_m * tile->threads_n};
    shape.splits = plan->schedule.pieces;
    if (!shape.splits)
        return run_on_ampere(queue, *op, plan, "gemm", grid, shape);

    struct shape pieces = shape;
    pieces.batch = shape.splits;
    pieces.span = (long)plan->schedule.short_stages * tile->k;
    pieces.a.batch_stride = pieces.span * shape.a.column_stride;
    pieces.b.batch_stride = pieces.span * shape.b.row_stride;
    pieces.c = (struct matrix_layout){.row_stride = 1,
                                      .column_stride = shape.m,
                                      .batch_stride = shape.m * shape.n,
                                      .lowest = shape.c.lowest,
                                      .highest = shape.c.highest};
    struct gpublas_op product = *op, sum = *op;
    product.alpha = (struct gpublas_scalar){1, 0};
    product.beta = (struct gpublas_scalar){0, 0};
    sum.a.buffer = product.c.buffer = (char *)op->scratch + op->scratch_offset;
    TRY(run_on_ampere(queue, product, plan, "gemm", grid, pieces));
    const struct grid outputs = {divide_up(shape.m * shape.n, AMPERE_GATHER_THREADS), 1,
                                 .threads = AMPERE_GATHER_THREADS};
    return run_on_ampere(queue, sum, plan, "gather", outputs, shape);
}

enum gpublas_status dmma_launch(struct gpublas_plugin_queue *queue, const struct gpublas_op *op,
                                const uint32_t *gate)
{
    struct dmma_plan plan;
    TRY(dmma_plan_for(queue->device, op, &plan));
    struct shape shape = shape_of(op);
    shape.tiles = tiling_tile_count(&plan.kernel->tile, &op->c);
    shape.gate = (long)gate;
    return queue->device->architecture == HOPPER ? launch_on_hopper(queue, op, plan, shape)
                                                 : launch_on_ampere(queue, op, &plan, shape);
}
