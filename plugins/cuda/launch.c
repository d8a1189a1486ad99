/* Checks and launches the CUDA plugin's kernels. */
#include "common/offer.h"
#include "cuda/dmma.h"
#include "cuda/grid.h"
#include "cuda/guise.h"
#include "cuda/tensor_launch.h"
#include "cuda_hip/portable.h"

static enum gpublas_status examine(struct gpublas_plugin_device *device,
                                   const struct gpublas_op *op, const struct recipe *recipe,
                                   struct speed *speed)
{
    (void)op;
    /* The tensor cores' kernels take other arguments. */
    if (is_tiled_gemm(recipe) && !tiling_is_portable(&recipe->tiling))
        return fail(GPUBLAS_UNSUPPORTED,
                    "the plugin has no such kernel for this type and precision");
    TRY(recipe_prepare(device, recipe));

    /* Fused multiply-adds per clock on one multiprocessor, and a guess at the part of them that we
     * reach, which the self-check corrects. */
    double lanes = device->architecture <= 80 ? 64 : 128;
    if (recipe->arithmetic->real_bits == 64)
        lanes /= device->f32_to_f64_speed;
    const double efficiency = 0.4;
    *speed =
        (struct speed){device->multiprocessors, 2e3 * device->clock_kilohertz * lanes * efficiency,
                       0.8 * device->bytes_per_second, device->has_cooperative_launch};
    return GPUBLAS_OK;
}

static enum gpublas_status offer_dmma(struct gpublas_plugin_device *device,
                                      const struct gpublas_op *op, struct gpublas_offer *offer)
{
    struct dmma_plan plan;
    TRY(dmma_plan_for(device, op, &plan));
    if (op->c.buffer)
        TRY(dmma_load(device, op, &plan));
    offer_name(offer, plan.name);
    offer->seconds = plan.seconds;
    offer->scratch_bytes = plan.scratch_bytes;
    return GPUBLAS_OK;
}

/* The IEEE op that stands behind an emulated one. Only large products are worth emulating. */
static enum gpublas_status find_fallback(struct gpublas_plugin_device *device,
                                         const struct gpublas_op *op, struct gpublas_op *fallback)
{
    static const char *const portable[] = {
        [GPUBLAS_F32] = "portable_128x128x8",
        [GPUBLAS_F64] = "portable_128x64x8",
        [GPUBLAS_C32] = "portable_128x64x8",
        [GPUBLAS_C64] = "portable_64x64x8",
    };
    struct gpublas_offer offer;
    *fallback = *op;
    fallback->precision = GPUBLAS_IEEE;
    fallback->scratch_allowance = 0;
    fallback->kernel = "dmma";
    if (offer_dmma(device, fallback, &offer) == GPUBLAS_OK)
        return GPUBLAS_OK;
    fallback->kernel = portable[op->c.type];
    return offer_for(device, fallback, &offer, examine);
}

static enum gpublas_status offer_tensor(struct gpublas_plugin_device *device,
                                        const struct gpublas_op *op, struct gpublas_offer *offer)
{
    struct tensor_plan plan;
    struct gpublas_op fallback;
    TRY(tensor_plan_for(device, op, &plan));
    /* With no buffers the op may never run, so nothing is loaded for it. */
    if (op->c.buffer)
        TRY(tensor_load(device, &plan));
    if (op->precision == GPUBLAS_EMULATED)
        TRY(find_fallback(device, op, &fallback));
    offer_name(offer, plan.kernel->name);
    offer->seconds = plan.seconds;
    offer->scratch_bytes = plan.scratch_bytes;
    return GPUBLAS_OK;
}

enum gpublas_status launch_supports(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer)
{
    TRY(check_alignment(op));
    if (dmma_serves(op))
        return offer_dmma(device, op, offer);
    if (!tensor_serves(device, op))
        return offer_for(device, op, offer, examine);
    const enum gpublas_status status = offer_tensor(device, op, offer);
    return status == GPUBLAS_UNSUPPORTED && gpublas_type_is_half(op->a.type) && !op->kernel
               ? offer_for(device, op, offer, examine)
               : status;
}

/* All the steps of a large chase or merge together could outlast a watchdog. */
static bool may_cooperate(const struct gpublas_plugin_device *device, const struct gpublas_op *op)
{
    const bool may_be_long = op->primitive == GPUBLAS_CHASE || op->primitive == GPUBLAS_MERGE;
    return device->has_cooperative_launch &&
           !(may_be_long && device->sharing & GPUBLAS_HAS_WATCHDOG);
}

/* A cooperative launch is refused, with no harm done, unless all of its blocks fit at once on the
 * multiprocessors that this context may use. */
static enum gpublas_status launch_portable(struct gpublas_plugin_queue *queue,
                                           const struct gpublas_op *op, const struct recipe *recipe,
                                           const struct launch *launch)
{
    struct gpublas_plugin_device *device = queue->device;
    struct kernel_call call;
    TRY(kernel_call_for(device, op, recipe, launch, &call));
    if (launch_rounds(launch) > 1 && may_cooperate(device, op) &&
        (!device->guise || call.blocks <= guise_resident_blocks(device, call.threads))) {
        const CUresult result = driver.cuLaunchCooperativeKernel(
            call.function, call.blocks, 1, 1, call.threads, 1, 1, 0, queue->stream, call.arguments);
        if (result != CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
            return driver_status(result, "cuLaunchCooperativeKernel");
    }
    if (!device->starts_kernels_early)
        return launch_in_rounds(queue->stream, launch, &call);
    const struct grid grid = {call.blocks, 1, call.threads, .starts_early = true};
    for (int round = 0; round < launch_rounds(launch); round++) {
        call.shape = launch_shape(launch, round);
        TRY(grid_launch_function(queue, call.function, grid, call.arguments));
    }
    return GPUBLAS_OK;
}

/* A `gate` that is not NULL is as in struct shape. */
static enum gpublas_status launch_recipe(struct gpublas_plugin_queue *queue,
                                         const struct gpublas_op *op, const uint32_t *gate)
{
    if (dmma_serves(op))
        return dmma_launch(queue, op, gate);
    struct recipe recipe;
    TRY(recipe_for(op, &recipe));
    recipe.launches[0].shape.gate = (long)gate;
    for (int i = 0; i < recipe.launch_count; i++)
        TRY(launch_portable(queue, op, &recipe, &recipe.launches[i]));
    return GPUBLAS_OK;
}

static enum gpublas_status launch_tensor(struct gpublas_plugin_queue *queue,
                                         const struct gpublas_op *op)
{
    struct tensor_plan plan;
    struct gpublas_op fallback;
    TRY(tensor_plan_for(queue->device, op, &plan));
    TRY(tensor_launch(queue, &plan));
    if (op->precision != GPUBLAS_EMULATED)
        return GPUBLAS_OK;
    TRY(find_fallback(queue->device, op, &fallback));
    return launch_recipe(queue, &fallback, plan.guard.verdict);
}

enum gpublas_status launch_submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    return IN_CONTEXT(queue->device, tensor_serves(queue->device, op)
                                         ? launch_tensor(queue, op)
                                         : launch_recipe(queue, op, NULL));
}

const char *launch_candidate(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                             int index)
{
    struct gpublas_op named = *op;
    if ((named.kernel = dmma_candidate(device, op, &index)))
        return named.kernel;
    /* The images also hold the dmma kernels of other chips. */
    for (int i = 0; (named.kernel = modules_candidate(device, op, i)); i++)
        if (!dmma_serves(&named) && index-- == 0)
            break;
    return named.kernel;
}
