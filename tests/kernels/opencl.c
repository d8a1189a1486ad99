/* The first OpenCL GPU, or else the first device of any kind. */
#include "kernels/evaluate.h"
#include "support/unit.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

enum { PLATFORM_LIMIT = 16 };

extern const char evaluate_source[];

static cl_device_id device;

static bool find_device(cl_device_type type)
{
    cl_platform_id platforms[PLATFORM_LIMIT];
    cl_uint count;
    if (clGetPlatformIDs(PLATFORM_LIMIT, platforms, &count) != CL_SUCCESS)
        return false;
    for (cl_uint i = 0; i < count && i < PLATFORM_LIMIT; i++)
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
            return true;
    return false;
}

const char *open_device(void)
{
    static char name[256];
    if (!find_device(CL_DEVICE_TYPE_GPU) && !find_device(CL_DEVICE_TYPE_ALL))
        return NULL;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    return name;
}

static bool has_f64(void)
{
    cl_device_fp_config features = 0;
    clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof features, &features, NULL);
    return features != 0;
}

static cl_kernel compile(cl_context context, struct build build)
{
    static char messages[1 << 16];
    char options[128];
    snprintf(options, sizeof options, "-DKERNEL_NAME=evaluate -DREAL_BITS=%d %s", build.real_bits,
             build.fast_math ? "-cl-fast-relaxed-math" : "");
    const char *source = evaluate_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof messages, messages,
                              NULL);
        fail_msg("the kernel does not compile:\n%s", messages);
    }
    cl_kernel kernel = clCreateKernel(program, "evaluate", NULL);
    clReleaseProgram(program);
    return kernel;
}

bool evaluate_on_device(struct build build, struct sample *samples, size_t count)
{
    if (build.real_bits == 64 && !has_f64())
        return false;
    const size_t bytes = count * sizeof *samples, threads = BLOCK_SAMPLES;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    assert_non_null(context);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = compile(context, build);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, samples, NULL);
    assert_true(queue && kernel && buffer);

    assert_int_equal(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), CL_SUCCESS);
    assert_int_equal(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &threads, 0, NULL, NULL),
        CL_SUCCESS);
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, samples, 0, NULL, NULL),
                     CL_SUCCESS);

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return true;
}
