/* A stand-in for libcuda, with one sm_75. On that the CUDA plugin uses only portable kernels. With
 * STAND_IN_CHIPS=sm_120 it loads Blackwell's images alone, and runs the portable ones among them.
 */
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "stand_in/fibres.h"
#include "stand_in/machine.h"

#include <stdio.h>
#include <string.h>

/* It is also the primary context. */
static struct chip chip = {"sm_75", .wave_size = 32, .images = IMAGE_DIRECTORY "/*.fatbin"};
/* A context that the program makes for itself, in which nothing works. */
static char other_context;
/* The thread's stack of contexts, above a NULL. */
static _Thread_local CUcontext contexts[16];
static _Thread_local size_t contexts_pushed;

/* For a test to read. */
__attribute__((visibility("default"))) _Atomic int stand_in_is_initialised, stand_in_queries;

#define CONTEXT ((CUcontext)&chip)
#define CHIP (contexts[contexts_pushed] == CONTEXT ? &chip : NULL)

static bool is_blackwell(void)
{
    const char *chips = getenv("STAND_IN_CHIPS");
    return chips && strcmp(chips, "sm_120") == 0;
}

static CUresult about_device(CUdevice device)
{
    return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUresult result_of(enum outcome outcome) { return (CUresult)outcome; }

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "refused by the stand-in";
    return CUDA_SUCCESS;
}

/* ---- The device and its context */

CUresult cuInit(unsigned Flags)
{
    if (is_blackwell())
        snprintf(chip.images, sizeof chip.images, "%s/blackwell_*.fatbin", IMAGE_DIRECTORY);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && !*visible)
        return CUDA_ERROR_NO_DEVICE;
    stand_in_is_initialised = true;
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) { return about_device(*device = ordinal); }

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    snprintf(name, len, "Stand-in");
    return about_device(dev);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    *bytes = MACHINE_MEMORY_BYTES;
    return about_device(dev);
}

/* So small that tests pass it. */
enum { LARGEST_PITCH = 4096 };

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 7,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = 5,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
        [CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH] = 1,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = (int)setting("STAND_IN_KILOHERTZ", 1590000),
        [CU_DEVICE_ATTRIBUTE_INTEGRATED] = (int)setting("STAND_IN_INTEGRATED", 0),
        [CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT] = (int)setting("STAND_IN_WATCHDOG", 0),
        [CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM] = 1,
        [CU_DEVICE_ATTRIBUTE_MAX_PITCH] = LARGEST_PITCH,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = (is_blackwell() ? 99 : 64) << 10,
        [CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO] = 32,
        [CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID] = 0xfffe,
    };
    *pi = values[attrib];
    if (is_blackwell() && attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *pi = 12;
    if (is_blackwell() && attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *pi = 0;
    return about_device(dev);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    *pctx = CONTEXT;
    return about_device(dev);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) { return about_device(dev); }

CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId)
{
    *ctxId = 1;
    return ctx == CONTEXT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    if ((ctx != CONTEXT && ctx != (CUcontext)&other_context) ||
        contexts_pushed + 1 == sizeof contexts / sizeof(CUcontext))
        return CUDA_ERROR_INVALID_CONTEXT;
    contexts[++contexts_pushed] = ctx;
    return CUDA_SUCCESS;
}

/* Drivers keep this form, which newer headers do not declare. */
__attribute__((visibility("default"))) CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags,
                                                               CUdevice dev)
{
    *pctx = (CUcontext)&other_context;
    return flags || dev ? CUDA_ERROR_INVALID_VALUE : cuCtxPushCurrent(*pctx);
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    contexts_pushed -= contexts_pushed > 0;
    return cuCtxPushCurrent(ctx);
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = contexts[contexts_pushed];
    return stand_in_is_initialised ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    if (!contexts_pushed)
        return CUDA_ERROR_INVALID_CONTEXT;
    *pctx = contexts[contexts_pushed--];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = 0;
    return contexts_pushed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

/* ---- Capture. A stream's work is put off anyway, so a graph is no more than its stream. */

static _Thread_local CUstreamCaptureMode capture_mode;
static _Atomic CUstreamCaptureStatus capture;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    const CUstreamCaptureMode previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return hStream && mode == CU_STREAM_CAPTURE_MODE_GLOBAL ? CUDA_SUCCESS
                                                            : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    const bool is_whole = capture == CU_STREAM_CAPTURE_STATUS_ACTIVE;
    capture = CU_STREAM_CAPTURE_STATUS_NONE;
    *phGraph = (CUgraph)hStream;
    return is_whole ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    *phGraphExec = (CUgraphExec)hGraph;
    return flags ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    return (CUstream)hGraphExec == hStream ? result_of(stream_finish(CHIP, hStream))
                                           : CUDA_ERROR_NOT_SUPPORTED;
}

/* For the calls that a capture forbids. */
static void spoil_any_capture(void)
{
    if (capture && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
        capture = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
}

/* ---- Memory */

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    *total = MACHINE_MEMORY_BYTES;
    *free = setting("STAND_IN_FREE_BYTES", MACHINE_MEMORY_BYTES);
    return contexts[contexts_pushed] == CONTEXT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    void *memory = NULL;
    spoil_any_capture();
    const enum outcome outcome = memory_new(CHIP, &memory, bytesize, false);
    *dptr = (CUdeviceptr)memory;
    return result_of(outcome);
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    spoil_any_capture();
    return result_of(memory_free(CHIP, (void *)dptr, false));
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    return result_of(Flags ? INVALID_VALUE : memory_new(CHIP, pp, bytesize, true));
}

CUresult cuMemFreeHost(void *p) { return result_of(memory_free(CHIP, p, true)); }

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    return result_of(Flags & ~CU_MEMHOSTREGISTER_DEVICEMAP ? INVALID_VALUE
                                                           : memory_register(CHIP, p, bytesize));
}

CUresult cuMemHostUnregister(void *p) { return result_of(memory_unregister(CHIP, p)); }

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    struct allocation found = {0};
    const enum outcome outcome = memory_find(CHIP, &found, (void *)ptr);
    if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
        *(CUdeviceptr *)data = ptr;
    else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *(CUdeviceptr *)data = (CUdeviceptr)found.start;
    else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *(size_t *)data = found.bytes;
    else if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED)
        *(unsigned *)data = found.is_managed;
    else
        return CUDA_ERROR_NOT_SUPPORTED;
    return result_of(outcome);
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    const struct allocation found = memory_describe((void *)ptr);
    stand_in_queries++;
    if (!stand_in_is_initialised)
        return CUDA_ERROR_NOT_INITIALIZED;
    for (unsigned i = 0; i < numAttributes; i++)
        if (attributes[i] == CU_POINTER_ATTRIBUTE_CONTEXT)
            *(CUcontext *)data[i] = found.owner ? CONTEXT : NULL;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)data[i] = !found.owner      ? 0
                                   : found.is_pinned ? CU_MEMORYTYPE_HOST
                                                     : CU_MEMORYTYPE_DEVICE;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *(unsigned *)data[i] = found.is_managed;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)data[i] = found.owner ? 0 : CU_DEVICE_INVALID;
        else
            return CUDA_ERROR_NOT_SUPPORTED;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    return result_of(flags == CU_MEM_ATTACH_GLOBAL
                         ? memory_new_managed(CHIP, (void **)dptr, bytesize)
                         : INVALID_VALUE);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    const struct rectangle copy = {(void *)dstDevice, ByteCount, srcHost, ByteCount,
                                   ByteCount,         1,         true};
    return result_of(stream_copy(CHIP, hStream, copy));
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    const struct rectangle copy = {dstHost, ByteCount, (void *)srcDevice, ByteCount, ByteCount,
                                   1,       false};
    return result_of(stream_copy(CHIP, hStream, copy));
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream)
{
    const bool is_upload = pCopy->dstMemoryType == CU_MEMORYTYPE_DEVICE;
    const struct rectangle copy = {is_upload ? (void *)pCopy->dstDevice : pCopy->dstHost,
                                   pCopy->dstPitch,
                                   is_upload ? pCopy->srcHost : (void *)pCopy->srcDevice,
                                   pCopy->srcPitch,
                                   pCopy->WidthInBytes,
                                   pCopy->Height,
                                   is_upload};
    if (pCopy->srcMemoryType != (is_upload ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE) ||
        copy.to_pitch > LARGEST_PITCH || copy.from_pitch > LARGEST_PITCH)
        return CUDA_ERROR_INVALID_VALUE;
    return result_of(stream_copy(CHIP, hStream, copy));
}

/* ---- Streams and events */

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    return result_of(Flags == CU_STREAM_NON_BLOCKING ? stream_new(CHIP, (void **)phStream)
                                                     : INVALID_VALUE);
}

CUresult cuStreamDestroy(CUstream hStream) { return result_of(stream_free(CHIP, hStream)); }

CUresult cuStreamSynchronize(CUstream hStream) { return result_of(stream_finish(CHIP, hStream)); }

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    return result_of(Flags ? INVALID_VALUE : stream_wait(CHIP, hStream, hEvent));
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    *pctx = CONTEXT;
    return stream_chip(CHIP, hStream) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    return result_of(Flags == CU_EVENT_DISABLE_TIMING ? event_new(CHIP, (void **)phEvent)
                                                      : INVALID_VALUE);
}

CUresult cuEventDestroy(CUevent hEvent) { return result_of(event_free(CHIP, hEvent)); }

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    return result_of(event_record(CHIP, hEvent, hStream));
}

CUresult cuEventQuery(CUevent hEvent) { return result_of(event_finish(CHIP, hEvent, false)); }

CUresult cuEventSynchronize(CUevent hEvent)
{
    spoil_any_capture();
    return result_of(event_finish(CHIP, hEvent, true));
}

/* ---- Modules */

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return result_of(module_load(CHIP, (void **)module, image));
}

CUresult cuModuleUnload(CUmodule hmod) { return result_of(module_unload(CHIP, hmod)); }

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    return result_of(module_function(CHIP, (void **)hfunc, hmod, name));
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    const struct grid grid = {
        {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes, false};
    return result_of(extra ? INVALID_VALUE : stream_launch(CHIP, hStream, f, grid, kernelParams));
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                   unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                   unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                   void **kernelParams)
{
    const struct grid grid = {
        {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes, true};
    if ((uint64_t)gridDimX * blockDimX > RESIDENT_THREAD_LIMIT)
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return result_of(stream_launch(CHIP, hStream, f, grid, kernelParams));
}

/* As of code from Ampere's PTX. */
CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    *pi = 80;
    return attrib == CU_FUNC_ATTRIBUTE_PTX_VERSION && hfunc ? CUDA_SUCCESS
                                                            : CUDA_ERROR_INVALID_VALUE;
}

/* ---- What the plugin binds, but has no use for on this device */

__attribute__((used)) static CUresult unsupported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

#define UNSUPPORTED(name) __asm__(".globl " #name "; .set " #name ", unsupported")
UNSUPPORTED(cuFuncSetAttribute);
UNSUPPORTED(cuLaunchKernelEx);
UNSUPPORTED(cuTensorMapEncodeTiled);
