/* A stand-in for libamdhip64 of the version in STAND_IN_VERSION. Its GPUs are the architectures
 * that STAND_IN_CHIPS lists. */
#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

#include "stand_in/machine.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* HIP 7's headers made the source constant. */
#if HIP_VERSION_MAJOR >= 7
typedef const void *upload_source;
#else
typedef void *upload_source;
#endif

enum { CHIP_LIMIT = 4 };

static struct chip chips[CHIP_LIMIT];
static int chip_count;
static _Thread_local int current;
static _Thread_local hipError_t last_error;

/* For a test to read. */
__attribute__((visibility("default"))) _Atomic int stand_in_is_initialised, stand_in_queries;

#define CHIP (&chips[current])

__attribute__((constructor)) static void list_chips(void)
{
    const char *names = getenv("STAND_IN_CHIPS");
    for (int length; names && chip_count < CHIP_LIMIT; names += length, chip_count++) {
        struct chip *chip = &chips[chip_count];
        char name[sizeof chip->name];
        if (sscanf(names, "%31s%n", name, &length) != 1)
            break;
        snprintf(chip->name, sizeof chip->name, "%s", name);
        snprintf(chip->images, sizeof chip->images, IMAGE_DIRECTORY "/%s_*.co", name);
        chip->wave_size = strncmp(name, "gfx1", 4) == 0 ? 32 : 64;
        chip->flushes_halves = strcmp(name, "gfx90a") == 0;
    }
}

static bool exists(int ordinal) { return ordinal >= 0 && ordinal < chip_count; }

/* Any call initialises the runtime. Before 7, each replaced the thread's last error. */
static hipError_t noted(unsigned result)
{
    stand_in_is_initialised = true;
    if (STAND_IN_VERSION < 7 || (result != hipSuccess && result != hipErrorNotReady))
        last_error = result;
    return result;
}

static hipError_t about_device(int ordinal)
{
    return noted(exists(ordinal) ? hipSuccess : hipErrorInvalidDevice);
}

hipError_t hipGetLastError(void)
{
    const hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

const char *hipGetErrorString(hipError_t hipError)
{
    return hipError == hipErrorOutOfMemory ? "out of memory" : "refused by the stand-in";
}

/* ---- Devices */

hipError_t hipInit(unsigned flags)
{
    const hipError_t no_gpu = STAND_IN_VERSION == 5 ? hipErrorInvalidDevice : hipErrorNoDevice;
    return noted(flags ? hipErrorInvalidValue : chip_count ? hipSuccess : no_gpu);
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = STAND_IN_VERSION * 10000000 + 221153;
    return noted(hipSuccess);
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = chip_count;
    return noted(chip_count ? hipSuccess : hipErrorNoDevice);
}

hipError_t hipGetDevice(int *deviceId)
{
    *deviceId = current;
    return about_device(current);
}

hipError_t hipSetDevice(int deviceId)
{
    current = exists(deviceId) ? deviceId : current;
    return about_device(deviceId);
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device)
{
    snprintf(name, len, "Stand-in");
    return about_device(device);
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device)
{
    *bytes = MACHINE_MEMORY_BYTES;
    return about_device(device);
}

hipError_t hipDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    snprintf(pciBusId, len, "ffff:%02x:00.0", device);
    return about_device(device);
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId)
{
    if (attr == hipDeviceAttributeIntegrated || attr == hipDeviceAttributeKernelExecTimeout) {
        *pi = (int)setting(
            attr == hipDeviceAttributeIntegrated ? "STAND_IN_INTEGRATED" : "STAND_IN_WATCHDOG", 0);
        return about_device(deviceId);
    }
    *pi = attr == hipDeviceAttributeMultiprocessorCount ? 4
          : attr == hipDeviceAttributeClockRate       ? (int)setting("STAND_IN_KILOHERTZ", 1700000)
          : attr == hipDeviceAttributeMemoryClockRate ? 1600000
          : attr == hipDeviceAttributeMemoryBusWidth  ? 4096
                                                      : 0;
    return *pi ? about_device(deviceId) : noted(hipErrorInvalidValue);
}

/* Writes all of a structure of that size, with nonsense everywhere but in gcnArchName. */
static hipError_t describe(char *properties, int ordinal, size_t bytes, size_t name_offset)
{
    if (exists(ordinal)) {
        memset(properties, '?', bytes);
        snprintf(properties + name_offset, 256, "%s%s", chips[ordinal].name,
                 chips[ordinal].wave_size == 64 ? ":sramecc+:xnack-" : "");
    }
    return about_device(ordinal);
}

/* The headers declare only one of the two, under either name. */
#define EXPORTED_AS(symbol) __asm__(symbol) __attribute__((visibility("default")))
hipError_t old_properties(void *properties, int ordinal) EXPORTED_AS("hipGetDeviceProperties");
hipError_t old_properties(void *properties, int ordinal)
{
    return describe(properties, ordinal, 792, 396);
}

#if STAND_IN_VERSION >= 6
hipError_t new_properties(void *properties, int ordinal) EXPORTED_AS("hipGetDevicePropertiesR0600");
hipError_t new_properties(void *properties, int ordinal)
{
    return describe(properties, ordinal, 1472, 1160);
}
#endif

/* ---- Memory */

hipError_t hipMemGetInfo(size_t *free, size_t *total)
{
    *total = MACHINE_MEMORY_BYTES;
    *free = setting("STAND_IN_FREE_BYTES", MACHINE_MEMORY_BYTES);
    return about_device(current);
}

hipError_t hipMalloc(void **ptr, size_t size) { return noted(memory_new(CHIP, ptr, size, false)); }

hipError_t hipFree(void *ptr) { return noted(memory_free(CHIP, ptr, false)); }

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned flags)
{
    return noted(flags ? INVALID_VALUE : memory_new(CHIP, ptr, size, true));
}

hipError_t hipHostFree(void *ptr) { return noted(memory_free(CHIP, ptr, true)); }

hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t ptr)
{
    struct allocation found = {.owner = chips};
    const enum outcome outcome = memory_find(CHIP, &found, ptr);
    if (attribute == HIP_POINTER_ATTRIBUTE_DEVICE_POINTER)
        *(void **)data = ptr;
    else if (attribute == HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
        *(int *)data = (int)(found.owner - chips);
    else if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *(void **)data = found.start;
    else if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_SIZE)
        *(uint32_t *)data = (uint32_t)found.bytes;
    else if (attribute == HIP_POINTER_ATTRIBUTE_IS_MANAGED)
        *(uint32_t *)data = found.is_managed;
    else
        return noted(hipErrorNotSupported);
    return noted(outcome);
}

/* It passes over what it cannot answer. Managed memory has the host's type. */
hipError_t hipDrvPointerGetAttributes(unsigned numAttributes, hipPointer_attribute *attributes,
                                      void **data, hipDeviceptr_t ptr)
{
    const unsigned host_type = STAND_IN_VERSION >= 6;
    const struct allocation found = memory_describe(ptr);
    stand_in_queries++;
    for (unsigned i = 0; i < numAttributes; i++)
        if (attributes[i] == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)data[i] =
                found.owner ? host_type + !(found.is_pinned || found.is_managed) : 0;
        else if (attributes[i] == HIP_POINTER_ATTRIBUTE_IS_MANAGED)
            *(bool *)data[i] = found.is_managed;
        else if (attributes[i] == HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)data[i] = found.owner ? (int)(found.owner - chips) : -2;
    return noted(ptr ? hipSuccess : hipErrorInvalidValue);
}

/* Of the HSA runtime, which the real library links. */
int system_info(int attribute, void *value) EXPORTED_AS("hsa_system_get_info");
int system_info(int attribute, void *value)
{
    enum { INVALID_ARGUMENT = 0x1001, NOT_INITIALIZED = 0x100b };
    *(uint16_t *)value = 1;
    return !stand_in_is_initialised ? NOT_INITIALIZED : attribute ? INVALID_ARGUMENT : 0;
}

hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned flags)
{
    return noted(flags == hipMemAttachGlobal ? memory_new_managed(CHIP, dev_ptr, size)
                                             : INVALID_VALUE);
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                            size_t height, hipMemcpyKind kind, hipStream_t stream)
{
    if (kind != hipMemcpyHostToDevice && kind != hipMemcpyDeviceToHost)
        return noted(hipErrorInvalidMemcpyDirection);
    return noted(stream_copy(CHIP, stream,
                             (struct rectangle){dst, dpitch, src, spitch, width, height,
                                                kind == hipMemcpyHostToDevice}));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, upload_source src, size_t sizeBytes,
                              hipStream_t stream)
{
    return hipMemcpy2DAsync(dst, sizeBytes, src, sizeBytes, sizeBytes, 1, hipMemcpyHostToDevice,
                            stream);
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream)
{
    return hipMemcpy2DAsync(dst, sizeBytes, src, sizeBytes, sizeBytes, 1, hipMemcpyDeviceToHost,
                            stream);
}

/* ---- Streams and events */

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    return noted(flags == hipStreamNonBlocking ? stream_new(CHIP, (void **)stream) : INVALID_VALUE);
}

hipError_t hipStreamDestroy(hipStream_t stream) { return noted(stream_free(CHIP, stream)); }

hipError_t hipStreamSynchronize(hipStream_t stream) { return noted(stream_finish(CHIP, stream)); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags)
{
    return noted(flags ? INVALID_VALUE : stream_wait(CHIP, stream, event));
}

int hipGetStreamDeviceId(hipStream_t stream)
{
    const struct chip *chip = stream_chip(CHIP, stream);
    return chip ? (int)(chip - chips) : -1;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    return noted(flags == hipEventDisableTiming ? event_new(CHIP, (void **)event) : INVALID_VALUE);
}

hipError_t hipEventDestroy(hipEvent_t event) { return noted(event_free(CHIP, event)); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    return noted(event_record(CHIP, event, stream));
}

hipError_t hipEventQuery(hipEvent_t event) { return noted(event_finish(CHIP, event, false)); }

hipError_t hipEventSynchronize(hipEvent_t event) { return noted(event_finish(CHIP, event, true)); }

/* ---- Modules */

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    return noted(module_load(CHIP, (void **)module, image));
}

hipError_t hipModuleUnload(hipModule_t module) { return noted(module_unload(CHIP, module)); }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname)
{
    return noted(module_function(CHIP, (void **)function, module, kname));
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra)
{
    const struct grid grid = {
        {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes, false};
    if ((uint64_t)gridDimX * blockDimX > UINT32_MAX)
        return noted(hipErrorInvalidConfiguration);
    return noted(extra ? INVALID_VALUE : stream_launch(CHIP, stream, f, grid, kernelParams));
}
