#include "hip/device.h"

#include "common/host_memory.h"
#include "cuda_hip/modules.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ATTRIBUTE(to, name, ordinal)                                                               \
    HIP(hipDeviceGetAttribute, to, hipDeviceAttribute##name, ordinal)

/* NULL if the plugin has no code for it. */
static const struct target *target_called(const char *name)
{
    for (int i = 0; i < target_count; i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

static enum gpublas_status read_bus_address(int ordinal, struct gpublas_device_info *info)
{
    TRY(HIP(hipDeviceGetPCIBusId, info->bus_address, sizeof info->bus_address, ordinal));
    info->bus_address[strcspn(info->bus_address, ".")] = '\0';
    return GPUBLAS_OK;
}

enum gpublas_status device_enumerate(int index, struct gpublas_device_info *info)
{
    int count, version, is_integrated, has_watchdog;
    size_t memory;
    TRY(driver_start());
    TRY(HIP(hipGetDeviceCount, &count));
    if (index >= count)
        return fail(GPUBLAS_UNAVAILABLE, "the runtime lists no GPU. Check HIP_VISIBLE_DEVICES");
    TRY(driver_architecture(index, info->architecture, sizeof info->architecture));
    TRY(HIP(hipDeviceGetName, info->name, sizeof info->name, index));
    TRY(HIP(hipDeviceTotalMem, &memory, index));
    TRY(HIP(hipRuntimeGetVersion, &version));
    snprintf(info->driver, sizeof info->driver, "HIP %d.%d", version / 10000000,
             version / 100000 % 100);
    info->memory_bytes = info->largest_buffer_bytes = memory;

    /* A GPU that we have no code for must not hide itself from the OpenCL plugin. */
    const struct target *target = target_called(info->architecture);
    if (!target)
        return GPUBLAS_OK;
    TRY(ATTRIBUTE(&is_integrated, Integrated, index));
    TRY(ATTRIBUTE(&has_watchdog, KernelExecTimeout, index));
    info->capabilities = GPUBLAS_CAN_F32 | GPUBLAS_CAN_PANEL_MARGIN | GPUBLAS_CAN_SOLVE_BATCHES |
                         GPUBLAS_CAN_DIAGONALIZE | GPUBLAS_CAN_TRSV_AND_SYMV |
                         GPUBLAS_CAN_SKIP_BLOCKS | GPUBLAS_CAN_INVERT_BATCHES |
                         sharing_capabilities(is_integrated, has_watchdog) |
                         (target->f64_flops ? GPUBLAS_CAN_F64 : 0) |
                         (target->matrix_flops[GPUBLAS_F64] ? GPUBLAS_CAN_F64_MATRIX : 0);
    return read_bus_address(index, info);
}

static enum gpublas_status read_properties(struct gpublas_plugin_device *device)
{
    int memory_kilohertz, bus_bits;
    TRY(ATTRIBUTE(&device->multiprocessors, MultiprocessorCount, device->ordinal));
    TRY(ATTRIBUTE(&device->clock_kilohertz, ClockRate, device->ordinal));
    TRY(ATTRIBUTE(&memory_kilohertz, MemoryClockRate, device->ordinal));
    TRY(ATTRIBUTE(&bus_bits, MemoryBusWidth, device->ordinal));
    device->bytes_per_second = memory_bandwidth(memory_kilohertz, bus_bits);
    return ATTRIBUTE(&device->is_integrated, Integrated, device->ordinal);
}

enum gpublas_status device_open_in(int index, void *context, struct gpublas_plugin_device **opened)
{
    char architecture[64];
    if (context)
        return fail(GPUBLAS_BAD_ARGUMENT, "HIP needs no native context: name the device instead");
    TRY(driver_start());
    TRY(driver_architecture(index, architecture, sizeof architecture));
    const struct target *target = target_called(architecture);
    if (!target)
        return fail(GPUBLAS_UNSUPPORTED,
                    "the HIP plugin has no code for %s. Build it with that in GPUBLAS_HIP_ARCHS, "
                    "or use the OpenCL plugin",
                    architecture);

    struct gpublas_plugin_device *device = malloc(sizeof *device);
    if (!device)
        return out_of_host_memory();
    *device = (struct gpublas_plugin_device){
        .ordinal = index,
        .target = target,
        .largest_pitch = INT_MAX,
        .modules = {target->images, target->image_count, .lock = PTHREAD_MUTEX_INITIALIZER}};
    const enum gpublas_status status = read_properties(device);
    if (status == GPUBLAS_OK)
        *opened = device;
    else
        free(device);
    return status;
}

enum gpublas_status device_close(struct gpublas_plugin_device *device)
{
    const enum gpublas_status status = IN_CONTEXT(device, modules_unload(device));
    modules_free(&device->modules);
    free(device);
    return status;
}

enum gpublas_status device_describe_check(const struct gpublas_plugin_device *device,
                                          struct self_check *check)
{
    char name[128];
    TRY(HIP(hipDeviceGetName, name, sizeof name, device->ordinal));
    snprintf(check->chip, sizeof check->chip, "%s (%s)", name, device->target->name);
    check->timed_units = device->multiprocessors;
    return GPUBLAS_OK;
}

static _Thread_local int callers_ordinal;

enum gpublas_status context_enter(const struct gpublas_plugin_device *device)
{
    TRY(HIP(hipGetDevice, &callers_ordinal));
    return HIP(hipSetDevice, device->ordinal);
}

enum gpublas_status context_leave(enum gpublas_status status)
{
    const hipError_t result = driver.hipSetDevice(callers_ordinal);
    return status == GPUBLAS_OK ? driver_status(result, "hipSetDevice") : status;
}

#define POINTER_HAS(to, name, address)                                                             \
    (HIP(hipPointerGetAttribute, to, HIP_POINTER_ATTRIBUTE_##name, address) == GPUBLAS_OK)

/* HIP gives an address for another device's memory too, whether or not it is mapped on this one. */
bool device_reaches(const struct gpublas_plugin_device *device, hipDeviceptr_t address)
{
    hipDeviceptr_t reached;
    int owner;
    return POINTER_HAS(&reached, DEVICE_POINTER, address) && reached == address &&
           POINTER_HAS(&owner, DEVICE_ORDINAL, address) && owner == device->ordinal;
}

enum gpublas_status device_free(CUdeviceptr address) { return HIP(hipFree, address); }

enum gpublas_status pinned_alloc(const struct gpublas_plugin_device *device, size_t bytes,
                                 void **host)
{
    (void)device;
    return HIP(hipHostMalloc, host, bytes, 0);
}

enum gpublas_status pinned_free(const struct gpublas_plugin_device *device, void *host)
{
    (void)device;
    return HIP(hipHostFree, host);
}

enum gpublas_status device_check_stream(const struct gpublas_plugin_device *device,
                                        hipStream_t stream)
{
    /* hipStreamLegacy, which came with 6.2. Not every function that we call takes it. */
    if (stream == (hipStream_t)1)
        return fail(GPUBLAS_BAD_ARGUMENT, "give the default stream as NULL");
    return driver.hipGetStreamDeviceId(stream) == device->ordinal
               ? GPUBLAS_OK
               : fail(GPUBLAS_BAD_ARGUMENT, "the stream is not of this device");
}

enum gpublas_status copy_rectangle(hipStream_t stream, const struct gpublas_copy *copy)
{
    char *device = (char *)copy->buffer + copy->offset;
    return copy->direction == GPUBLAS_UPLOAD
               ? HIP(hipMemcpy2DAsync, device, copy->pitch, copy->host, copy->host_pitch,
                     copy->width, copy->height, hipMemcpyHostToDevice, stream)
               : HIP(hipMemcpy2DAsync, copy->host, copy->host_pitch, device, copy->pitch,
                     copy->width, copy->height, hipMemcpyDeviceToHost, stream);
}
