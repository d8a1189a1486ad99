#include "opencl/kernels.h"

#include "common/gemm.h"
#include "opencl/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The portable kernel and its headers, joined by the build. */
extern const char gemm_source[];

/* A build that failed is remembered too, with no handle. */
struct kernel {
    struct kernel *next;
    enum gpublas_type type;
    char name[64];
    cl_kernel handle;
};

static size_t threads_of(const struct gemm_tiling *tiling)
{
    return (size_t)tiling->threads_m * tiling->threads_n;
}

static enum gpublas_status build(struct gpublas_plugin_device *device, enum gpublas_type type,
                                 const struct gemm_tiling *tiling, cl_kernel *built)
{
    char options[256];
    snprintf(options, sizeof options,
             "-w -DREAL_BITS=%d -DIS_COMPLEX=%d -DTILE_M=%d -DTILE_N=%d -DTILE_K=%d -DTHREADS_M=%d "
             "-DTHREADS_N=%d",
             gpublas_type_is_double(type) ? 64 : 32, gpublas_type_is_complex(type), tiling->m,
             tiling->n, tiling->k, tiling->threads_m, tiling->threads_n);
    cl_program program;
    TRY(program_build(device, gemm_source, options, &program));
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, "gemm", &error);
    TRY(CL(clReleaseProgram, program));
    TRY(opencl_status(error, "clCreateKernel"));

    /* A kernel's own limit may be below the device's, for want of registers. */
    size_t limit = 0;
    if (CL(clGetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
           &limit, NULL) == GPUBLAS_OK &&
        threads_of(tiling) <= limit) {
        *built = kernel;
        return GPUBLAS_OK;
    }
    TRY(CL(clReleaseKernel, kernel));
    return fail(GPUBLAS_UNSUPPORTED, "its work-group is above the kernel's limit of %zu", limit);
}

/* The caller holds the device's kernel_lock. */
static enum gpublas_status find_kernel(struct gpublas_plugin_device *device,
                                       const struct gpublas_op *op,
                                       const struct gemm_tiling *tiling, cl_kernel *handle)
{
    struct kernel *kernel = device->kernels;
    while (kernel && (kernel->type != op->c.type || strcmp(kernel->name, op->kernel) != 0))
        kernel = kernel->next;
    /* A build takes seconds, which a mere estimate is not worth. */
    if (!kernel && !op->c.buffer)
        return GPUBLAS_OK;
    if (!kernel) {
        if (!(kernel = malloc(sizeof *kernel)))
            return out_of_host_memory();
        *kernel = (struct kernel){.next = device->kernels, .type = op->c.type};
        snprintf(kernel->name, sizeof kernel->name, "%s", op->kernel);
        device->kernels = kernel;
        TRY(build(device, op->c.type, tiling, &kernel->handle));
    }
    *handle = kernel->handle;
    return *handle ? GPUBLAS_OK : fail(GPUBLAS_UNSUPPORTED, "it could not be built");
}

/* OpenCL does not tell a unit's width, or how slow f64 is. These are low for current hardware. */
static double multiply_adds_per_clock(const struct gpublas_plugin_device *device,
                                      enum gpublas_type type)
{
    if (device->info.capabilities & GPUBLAS_IS_CPU)
        return 1;
    return gpublas_type_is_double(type) ? 4 : 24;
}

static enum gpublas_status examine(struct gpublas_plugin_device *device,
                                   const struct gpublas_op *op, const struct gemm_tiling *tiling,
                                   struct gemm_speed *speed)
{
    if (strcmp(tiling->family, PORTABLE_FAMILY) != 0)
        return fail(GPUBLAS_UNSUPPORTED, "the plugin has no such kernel");
    if (threads_of(tiling) > device->largest_work_group ||
        gemm_portable_shared_bytes(tiling, op->c.type) > device->local_bytes)
        return fail(GPUBLAS_UNSUPPORTED,
                    "it needs more threads or local memory than the device has");

    const double hertz = device->clock_megahertz ? 1e6 * device->clock_megahertz : 1e9;
    *speed = (struct gemm_speed){(int)device->compute_units,
                                 2 * hertz * multiply_adds_per_clock(device, op->c.type)};
    cl_kernel kernel;
    pthread_mutex_lock(&device->kernel_lock);
    const enum gpublas_status status = find_kernel(device, op, tiling, &kernel);
    pthread_mutex_unlock(&device->kernel_lock);
    return status;
}

enum gpublas_status kernels_supports(struct gpublas_plugin_device *device,
                                     const struct gpublas_op *op, struct gpublas_offer *offer)
{
    return gemm_supports(device, op, offer, examine);
}

static enum gpublas_status launch(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    struct gemm_tiling tiling;
    cl_kernel kernel = NULL;
    TRY(gemm_tiling_parse(op->kernel, &tiling));
    TRY(find_kernel(queue->device, op, &tiling, &kernel));

    const struct gemm_arguments common = gemm_arguments_for(op);
    const size_t scalar_bytes = gpublas_type_bytes(op->c.type);
    const struct {
        const void *value;
        size_t size;
    } arguments[] = {{&op->a.buffer, sizeof(cl_mem)}, {&op->b.buffer, sizeof(cl_mem)},
                     {&op->c.buffer, sizeof(cl_mem)}, {&common.shape, sizeof common.shape},
                     {&common.alpha, scalar_bytes},   {&common.beta, scalar_bytes}};
    for (cl_uint i = 0; i < sizeof arguments / sizeof *arguments; i++)
        TRY(CL(clSetKernelArg, kernel, i, arguments[i].size, arguments[i].value));

    const size_t local = threads_of(&tiling), global = local * gemm_tiles(&tiling, op);
    return global == 0 ? GPUBLAS_OK
                       : CL(clEnqueueNDRangeKernel, queue->commands, kernel, 1, NULL, &global,
                            &local, 0, NULL, NULL);
}

enum gpublas_status kernels_submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    pthread_mutex_lock(&queue->device->kernel_lock);
    const enum gpublas_status status = launch(queue, op);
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
