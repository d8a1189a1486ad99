#include "cuda/device.h"

#include "cuda/modules.h"

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_ARCHITECTURE = 75, HOPPER = 90 };

#define ATTRIBUTE(to, name, ordinal)                                                               \
    CU(cuDeviceGetAttribute, to, CU_DEVICE_ATTRIBUTE_##name, ordinal)

static enum gpublas_status read_properties(int index, struct gpublas_plugin_device *device)
{
    int major, minor;
    TRY(CU(cuDeviceGet, &device->ordinal, index));
    TRY(ATTRIBUTE(&major, COMPUTE_CAPABILITY_MAJOR, device->ordinal));
    TRY(ATTRIBUTE(&minor, COMPUTE_CAPABILITY_MINOR, device->ordinal));
    device->architecture = 10 * major + minor;
    TRY(ATTRIBUTE(&device->multiprocessors, MULTIPROCESSOR_COUNT, device->ordinal));
    TRY(ATTRIBUTE(&device->clock_kilohertz, CLOCK_RATE, device->ordinal));
    TRY(ATTRIBUTE(&device->largest_pitch, MAX_PITCH, device->ordinal));
    return ATTRIBUTE(&device->f32_to_f64_speed, SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
                     device->ordinal);
}

enum gpublas_status device_enumerate(int index, struct gpublas_device_info *info)
{
    int count, version, domain, bus, slot;
    size_t memory;
    struct gpublas_plugin_device device;
    TRY(driver_start());
    TRY(CU(cuDeviceGetCount, &count));
    if (index >= count)
        return fail(GPUBLAS_UNAVAILABLE, "the driver lists no GPU. Check CUDA_VISIBLE_DEVICES");
    TRY(read_properties(index, &device));
    TRY(CU(cuDeviceGetName, info->name, sizeof info->name, device.ordinal));
    TRY(CU(cuDeviceTotalMem, &memory, device.ordinal));
    TRY(CU(cuDriverGetVersion, &version));
    TRY(ATTRIBUTE(&domain, PCI_DOMAIN_ID, device.ordinal));
    TRY(ATTRIBUTE(&bus, PCI_BUS_ID, device.ordinal));
    TRY(ATTRIBUTE(&slot, PCI_DEVICE_ID, device.ordinal));

    snprintf(info->architecture, sizeof info->architecture, "sm_%d", device.architecture);
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    /* A GPU that we have no code for must not hide itself from the OpenCL plugin. */
    if (device.architecture >= OLDEST_ARCHITECTURE) {
        snprintf(info->bus_address, sizeof info->bus_address, "%04x:%02x:%02x", domain, bus, slot);
        info->capabilities = GPUBLAS_CAN_F32 | GPUBLAS_CAN_F64 |
                             (device.architecture == HOPPER ? GPUBLAS_CAN_F64_MATRIX : 0);
    }
    info->memory_bytes = info->largest_buffer_bytes = memory;
    return GPUBLAS_OK;
}

/* The primary context is the one that the program's own CUDA code uses, so it costs nothing twice.
 */
static enum gpublas_status start_context(struct gpublas_plugin_device *device)
{
    if (device->architecture < OLDEST_ARCHITECTURE)
        return fail(GPUBLAS_UNSUPPORTED,
                    "the CUDA plugin needs sm_%d or later. Use the OpenCL plugin",
                    OLDEST_ARCHITECTURE);
    TRY(CU(cuDevicePrimaryCtxRetain, &device->context, device->ordinal));
    return CU(cuCtxGetId, device->context, &device->context_id);
}

enum gpublas_status device_open(int index, struct gpublas_plugin_device **opened)
{
    struct gpublas_plugin_device found = {.module_lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(driver_start());
    TRY(read_properties(index, &found));
    TRY(start_context(&found));
    *opened = malloc(sizeof found);
    if (!*opened) {
        TRY(CU(cuDevicePrimaryCtxRelease, found.ordinal));
        return out_of_host_memory();
    }
    **opened = found;
    return GPUBLAS_OK;
}

enum gpublas_status device_close(struct gpublas_plugin_device *device)
{
    const CUdevice ordinal = device->ordinal;
    const enum gpublas_status status = IN_CONTEXT(device, modules_unload(device));
    free(device);
    TRY(CU(cuDevicePrimaryCtxRelease, ordinal));
    return status;
}

/* cudaDeviceReset destroys all that we hold in the context, and leaves its handle the same. */
enum gpublas_status context_enter(const struct gpublas_plugin_device *device)
{
    unsigned long long id;
    TRY(CU(cuCtxGetId, device->context, &id));
    if (id != device->context_id)
        return fail(GPUBLAS_DEVICE_FAULT, "the program has reset the device");
    return CU(cuCtxPushCurrent, device->context);
}

enum gpublas_status context_leave(enum gpublas_status status)
{
    CUcontext ours;
    const CUresult result = driver.cuCtxPopCurrent(&ours);
    return status == GPUBLAS_OK ? driver_status(result, "cuCtxPopCurrent") : status;
}
