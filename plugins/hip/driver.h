/* AMD's HIP runtime, of version 5, 6 or 7 whichever headers the plugin was built with. The
 * functions and constants that it uses are the same in all three. hipDeviceProp_t is not, and nor
 * is hipMemoryType, which therefore appears nowhere. */
#ifndef GPUBLAS_HIP_DRIVER_H
#define GPUBLAS_HIP_DRIVER_H

#include <hip/hip_runtime_api.h>

/* The names that cuda_hip uses. */
typedef hipError_t CUresult;
typedef hipDeviceptr_t CUdeviceptr;
typedef hipStream_t CUstream;
typedef hipEvent_t CUevent;
typedef hipModule_t CUmodule;
typedef hipFunction_t CUfunction;
#define CU_STREAM_NON_BLOCKING hipStreamNonBlocking
#define CU_STREAM_PER_THREAD hipStreamPerThread
#define CU_EVENT_DISABLE_TIMING hipEventDisableTiming
#define CU_POINTER_ATTRIBUTE_IS_MANAGED HIP_POINTER_ATTRIBUTE_IS_MANAGED
#define CU_POINTER_ATTRIBUTE_RANGE_SIZE HIP_POINTER_ATTRIBUTE_RANGE_SIZE
#define CU_POINTER_ATTRIBUTE_RANGE_START_ADDR HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR
#define cuPointerGetAttribute hipPointerGetAttribute
#define cuMemGetInfo hipMemGetInfo
#define cuMemAlloc hipMalloc
#define cuMemcpyHtoDAsync hipMemcpyHtoDAsync
#define cuMemcpyDtoHAsync hipMemcpyDtoHAsync
#define cuStreamCreate hipStreamCreateWithFlags
#define cuStreamDestroy hipStreamDestroy
#define cuStreamWaitEvent hipStreamWaitEvent
#define cuEventCreate hipEventCreateWithFlags
#define cuEventDestroy hipEventDestroy
#define cuEventRecord hipEventRecord
#define cuEventQuery hipEventQuery
#define cuEventSynchronize hipEventSynchronize
#define cuModuleLoadData hipModuleLoadData
#define cuModuleUnload hipModuleUnload
#define cuModuleGetFunction hipModuleGetFunction
#define cuLaunchKernel hipModuleLaunchKernel

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(hipInit) X(hipRuntimeGetVersion) X(hipGetErrorString) X(hipGetLastError) \
    X(hipGetDeviceCount) X(hipGetDevice) X(hipSetDevice) \
    X(hipDeviceGetName) X(hipDeviceGetAttribute) X(hipDeviceTotalMem) X(hipDeviceGetPCIBusId) \
    X(hipMemGetInfo) X(hipMalloc) X(hipFree) X(hipHostMalloc) X(hipHostFree) X(hipPointerGetAttribute) \
    X(hipMemcpyHtoDAsync) X(hipMemcpyDtoHAsync) X(hipMemcpy2DAsync) \
    X(hipStreamCreateWithFlags) X(hipStreamDestroy) X(hipStreamWaitEvent) X(hipGetStreamDeviceId) \
    X(hipEventCreateWithFlags) X(hipEventDestroy) X(hipEventRecord) X(hipEventQuery) \
    X(hipEventSynchronize) \
    X(hipModuleLoadData) X(hipModuleUnload) X(hipModuleGetFunction) X(hipModuleLaunchKernel)
/* clang-format on */

#include "cuda_hip/driver.h"

/* Calls a function of the runtime, and gives its result as a status. */
#define HIP(function, ...) driver_status(driver.function(__VA_ARGS__), #function)
#define CU(function, ...) HIP(function, __VA_ARGS__)

/* Gives a name such as gfx90a, without the features that may follow it. */
enum gpublas_status driver_architecture(int ordinal, char *name, size_t size);

#endif
