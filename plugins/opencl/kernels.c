#include "opencl/kernels.h"

#include "common/offer.h"
#include "opencl/dmma_gemm.h"
#include "opencl/launch.h"
#include "opencl/program.h"
#include "opencl/vector_gemm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One entry of one build. A failure is remembered too, with no handle. */
struct kernel {
    struct kernel *next;
    const struct arithmetic *arithmetic;
    char name[64];
    const char *entry;
    cl_kernel handle;
};

static enum gpublas_status compile(const struct gpublas_plugin_device *device,
                                   const struct recipe *recipe, const char *entry,
                                   cl_kernel *kernel)
{
    const struct arithmetic *arithmetic = recipe->arithmetic;
    const struct tiling *tiling = &recipe->tiling;
    const char *source = recipe->source;
    char options[320], inner[128];
    if (is_vector_gemm(recipe)) {
        source = "gemm_vector";
        snprintf(inner, sizeof inner, "-DPATCH_M=%d -DPATCH_N=%d -DLANES=%d", tiling->threads_m,
                 tiling->threads_n, vector_gemm_lanes(recipe));
    } else if (is_dmma_gemm(recipe)) {
        source = "gemm_dmma";
        snprintf(inner, sizeof inner,
                 "-DTHREADS_M=%d -DTHREADS_N=%d -DSTAGES=%d -DCOMPUTE_CAPABILITY=%d",
                 tiling->threads_m, tiling->threads_n, dmma_gemm_stages(device, recipe),
                 device->compute_capability);
    } else {
        source = tiling_is_packed(tiling) ? "gemm_packed" : source;
        snprintf(inner, sizeof inner, "-DTHREADS_M=%d -DTHREADS_N=%d", tiling->threads_m,
                 tiling->threads_n);
    }
    snprintf(
        options, sizeof options,
        "-w %s -DREAL_BITS=%d -DIS_COMPLEX=%d -DSTORED_AS_%s -DTILE_M=%d -DTILE_N=%d -DTILE_K=%d "
        "%s",
        device->can_round_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "",
        arithmetic->real_bits, arithmetic->is_complex, arithmetic->stored_as, tiling->m, tiling->n,
        tiling->k, inner);
    return program_kernel(device, source, options, entry, work_items_of(recipe), kernel);
}

static enum gpublas_status build(struct gpublas_plugin_device *device, const struct recipe *recipe,
                                 struct kernel *built)
{
    cl_kernel kernel;
    TRY(is_dmma_gemm(recipe) ? dmma_gemm_check_pace(device) : GPUBLAS_OK);
    TRY(compile(device, recipe, built->entry, &kernel));
    built->handle = kernel;
    return GPUBLAS_OK;
}

/* The caller holds the device's kernel_lock. */
static enum gpublas_status find_kernel(struct gpublas_plugin_device *device,
                                       const struct gpublas_op *op, const struct recipe *recipe,
                                       const char *entry, cl_kernel *handle)
{
    struct kernel *kernel = device->kernels;
    while (kernel &&
           (kernel->arithmetic != recipe->arithmetic || strcmp(kernel->entry, entry) != 0 ||
            strcmp(kernel->name, recipe->kernel) != 0))
        kernel = kernel->next;
    /* A build takes seconds, which a mere estimate is not worth. */
    if (!kernel && !op->a.buffer && !op->c.buffer)
        return GPUBLAS_OK;
    if (!kernel) {
        if (!(kernel = malloc(sizeof *kernel)))
            return out_of_host_memory();
        *kernel = (struct kernel){device->kernels, recipe->arithmetic, .entry = entry};
        snprintf(kernel->name, sizeof kernel->name, "%s", recipe->kernel);
        const enum gpublas_status status = build(device, recipe, kernel);
        /* Any other failure would recur, and so is remembered. */
        if (status == GPUBLAS_OUT_OF_MEMORY)
            free(kernel);
        else
            device->kernels = kernel;
        TRY(status);
    }
    *handle = kernel->handle;
    return *handle ? GPUBLAS_OK : fail(GPUBLAS_UNSUPPORTED, "it could not be built");
}

/* A unit's multiply-adds in a cycle. Only NVIDIA's driver tells enough to know a unit's width, or
 * how slow f64 is. For other GPUs these are low for current hardware. */
static double multiply_adds_of(const struct gpublas_plugin_device *device,
                               const struct recipe *recipe)
{
    const int chip = device->compute_capability;
    if (is_vector_gemm(recipe))
        return vector_gemm_lanes(recipe);
    if (is_dmma_gemm(recipe))
        return 0.8 * dmma_gemm_peak(chip);
    if (device->info.capabilities & GPUBLAS_IS_CPU)
        return 1;
    if (recipe->arithmetic->real_bits == 32)
        return !chip ? 24 : chip <= 80 ? 40 : 80;
    const bool has_quick_f64 = chip == 60 || chip == 70 || chip == 100 ||
                               (dmma_gemm_peak(chip) && device->tensor_pace != PACE_SLOW);
    return !chip ? 4 : has_quick_f64 ? 20 : 1.5;
}

static struct speed speed_of(const struct gpublas_plugin_device *device,
                             const struct recipe *recipe)
{
    const double hertz = device->clock_megahertz ? 1e6 * device->clock_megahertz : 1e9;
    const double bytes_per_clock = device->info.capabilities & GPUBLAS_IS_CPU ? 1 : 4;
    return (struct speed){(int)device->compute_units, 2 * hertz * multiply_adds_of(device, recipe),
                          .bytes = device->compute_units * hertz * bytes_per_clock};
}

static enum gpublas_status check_portable(const struct gpublas_plugin_device *device,
                                          const struct gpublas_op *op, const struct recipe *recipe)
{
    const struct tiling *tiling = &recipe->tiling;
    if (is_tiled_gemm(recipe) && !tiling_is_portable(tiling) && !tiling_is_packed(tiling))
        return fail(GPUBLAS_UNSUPPORTED, "the plugin has no such kernel");
    if (tiling_is_packed(tiling) && (tiling->m % 4 != 0 || tiling->n % 4 != 0))
        return fail(GPUBLAS_UNSUPPORTED, "the sides of its tile must be multiples of 4");
    if ((size_t)recipe->threads > device->largest_work_group ||
        tiling_portable_shared_bytes(tiling, op->a.type) > device->local_bytes)
        return fail(GPUBLAS_UNSUPPORTED,
                    "it needs more threads or local memory than the device has");
    return GPUBLAS_OK;
}

static enum gpublas_status examine(struct gpublas_plugin_device *device,
                                   const struct gpublas_op *op, const struct recipe *recipe,
                                   struct speed *speed)
{
    pthread_mutex_lock(&device->kernel_lock);
    enum gpublas_status status = is_vector_gemm(recipe)
                                     ? vector_gemm_check(&device->info, op, recipe)
                                 : is_dmma_gemm(recipe) ? dmma_gemm_check(device, op, recipe)
                                                        : check_portable(device, op, recipe);
    *speed = speed_of(device, recipe);
    cl_kernel kernel;
    for (int i = 0; i < recipe->launch_count && status == GPUBLAS_OK; i++)
        status = find_kernel(device, op, recipe, recipe->launches[i].entry, &kernel);
    pthread_mutex_unlock(&device->kernel_lock);
    return status;
}

enum gpublas_status kernels_supports_unchecked(struct gpublas_plugin_device *device,
                                               const struct gpublas_op *op,
                                               struct gpublas_offer *offer)
{
    return offer_for(device, op, offer, examine);
}

/* Inline assembly is outside OpenCL's promises, so a kernel that has it must earn its place. */
enum gpublas_status kernels_supports(struct gpublas_plugin_device *device,
                                     const struct gpublas_op *op, struct gpublas_offer *offer)
{
    TRY(kernels_supports_unchecked(device, op, offer));
    const bool has_assembly = strncmp(offer->kernel, "dmma_", strlen("dmma_")) == 0;
    return has_assembly ? self_check_offer(&device->self_check, op, offer) : GPUBLAS_OK;
}

static enum gpublas_status enqueue(struct gpublas_plugin_queue *queue, const struct gpublas_op *op,
                                   const struct recipe *recipe, const struct launch *launch)
{
    cl_kernel kernel = NULL;
    TRY(find_kernel(queue->device, op, recipe, launch->entry, &kernel));
    return launch_queue(queue->commands, kernel, op, recipe, launch);
}

enum gpublas_status kernels_submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    struct recipe recipe;
    enum gpublas_status status = recipe_for(op, &recipe);
    pthread_mutex_lock(&queue->device->kernel_lock);
    for (int i = 0; status == GPUBLAS_OK && i < recipe.launch_count; i++)
        status = enqueue(queue, op, &recipe, &recipe.launches[i]);
    pthread_mutex_unlock(&queue->device->kernel_lock);
    return status;
}

enum gpublas_status kernels_release(struct gpublas_plugin_device *device)
{
    enum gpublas_status status = GPUBLAS_OK;
    while (device->kernels) {
        struct kernel *kernel = device->kernels;
        if (kernel->handle && status == GPUBLAS_OK)
            status = CL(clReleaseKernel, kernel->handle);
        device->kernels = kernel->next;
        free(kernel);
    }
    return status;
}
