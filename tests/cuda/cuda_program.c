#include "cuda/cuda_program.h"

#include "support/unit.h"

#include <dlfcn.h>

void *cuda_function(const char *name)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    assert_non_null(library);
    void *function = dlsym(library, name);
    assert_non_null(function);
    return function;
}

void cuda_start(CUcontext *context, CUstream *stream)
{
    CUdevice device;
    assert_int_equal(CUDA(cuInit, 0), CUDA_SUCCESS);
    assert_int_equal(CUDA(cuDeviceGet, &device, 0), CUDA_SUCCESS);
    assert_int_equal(CUDA(cuDevicePrimaryCtxRetain, context, device), CUDA_SUCCESS);
    assert_int_equal(CUDA(cuCtxSetCurrent, *context), CUDA_SUCCESS);
    assert_int_equal(CUDA(cuStreamCreate, stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
}
