/* Checks and launches the HIP plugin's kernels. */
#include "common/offer.h"
#include "cuda_hip/portable.h"

static bool uses_matrix_cores(const struct recipe *recipe)
{
    return is_tiled_gemm(recipe) && !tiling_is_portable(&recipe->tiling);
}

static struct speed speed_of(const struct gpublas_plugin_device *device,
                             const struct gpublas_op *op, const struct recipe *recipe)
{
    /* The part of the peak that a kernel reaches is a guess, which the self-check corrects. */
    const double efficiency = 0.4;
    const struct target *target = device->target;
    const int flops = uses_matrix_cores(recipe)             ? target->matrix_flops[op->a.type]
                      : recipe->arithmetic->real_bits == 64 ? target->f64_flops
                                                            : target->f32_flops;
    return (struct speed){device->multiprocessors,
                          1e3 * device->clock_kilohertz * flops * efficiency,
                          .bytes = 0.8 * device->bytes_per_second};
}

static enum gpublas_status examine(struct gpublas_plugin_device *device,
                                   const struct gpublas_op *op, const struct recipe *recipe,
                                   struct speed *speed)
{
    if (uses_matrix_cores(recipe) && op->precision == GPUBLAS_REPRODUCIBLE &&
        !gpublas_type_is_half(op->a.type))
        return fail(GPUBLAS_UNSUPPORTED, "it sums in another order than the reproducible one");
    for (int i = 0; i < recipe->launch_count; i++)
        if (recipe->launches[i].blocks > UINT32_MAX / recipe->threads)
            return fail(GPUBLAS_UNSUPPORTED, "too many threads for one launch");
    TRY(recipe_prepare(device, recipe));
    *speed = speed_of(device, op, recipe);
    return GPUBLAS_OK;
}

enum gpublas_status launch_supports(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer)
{
    TRY(check_alignment(op));
    return offer_for(device, op, offer, examine);
}

static enum gpublas_status launch_op(struct gpublas_plugin_device *device, hipStream_t stream,
                                     const struct gpublas_op *op)
{
    struct recipe recipe;
    TRY(recipe_for(op, &recipe));
    for (int i = 0; i < recipe.launch_count; i++) {
        struct kernel_call call;
        TRY(kernel_call_for(device, op, &recipe, &recipe.launches[i], &call));
        TRY(launch_in_rounds(stream, &recipe.launches[i], &call));
    }
    return GPUBLAS_OK;
}

enum gpublas_status launch_submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    return IN_CONTEXT(queue->device, launch_op(queue->device, queue->stream, op));
}

const char *launch_candidate(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                             int index)
{
    return modules_candidate(device, op, index);
}
