/* NVIDIA's driver API. */
#ifndef GPUBLAS_CUDA_DRIVER_H
#define GPUBLAS_CUDA_DRIVER_H

#include <cuda.h>

/* cuda.h turns each name into that of its current version, such as cuMemAlloc_v2. */
/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) \
    X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetCurrent) X(cuCtxGetId) X(cuCtxGetDevice) \
    X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuPointerGetAttribute) \
    X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemHostRegister) X(cuMemHostUnregister) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpy2DAsync) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamWaitEvent) X(cuStreamGetCtx) \
    X(cuThreadExchangeStreamCaptureMode) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuTensorMapEncodeTiled) \
    X(cuLaunchKernel) X(cuLaunchKernelEx) X(cuLaunchCooperativeKernel)
/* clang-format on */

#include "cuda_hip/driver.h"

/* Calls a driver function, and gives its result as a status. */
#define CU(function, ...) driver_status(driver.function(__VA_ARGS__), #function)

#endif
