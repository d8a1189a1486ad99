#include "cuda/device.h"

#include "common/host_memory.h"
#include "cuda/guise.h"
#include "cuda_hip/modules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_ARCHITECTURE = 75 };

#define ATTRIBUTE(to, name, ordinal)                                                               \
    CU(cuDeviceGetAttribute, to, CU_DEVICE_ATTRIBUTE_##name, ordinal)

static enum gpublas_status read_identity(int index, struct gpublas_plugin_device *device)
{
    int major, minor, has_watchdog;
    TRY(CU(cuDeviceGet, &device->ordinal, index));
    TRY(ATTRIBUTE(&major, COMPUTE_CAPABILITY_MAJOR, device->ordinal));
    TRY(ATTRIBUTE(&minor, COMPUTE_CAPABILITY_MINOR, device->ordinal));
    device->architecture = 10 * major + minor;
    TRY(guise_choose(device));
    device->stands_in = device->guise != NULL;
    /* Hopper's own kernels have no PTX. */
    if (device->architecture == HOPPER && driver_forces_ptx()) {
        device->architecture = AMPERE;
        device->stands_in = true;
    }
    TRY(ATTRIBUTE(&device->is_integrated, INTEGRATED, device->ordinal));
    TRY(ATTRIBUTE(&has_watchdog, KERNEL_EXEC_TIMEOUT, device->ordinal));
    device->sharing = sharing_capabilities(device->is_integrated, has_watchdog);
    return GPUBLAS_OK;
}

/* The driver is slow to give the clocks, so listing a device does not ask. */
static enum gpublas_status read_properties(int index, struct gpublas_plugin_device *device)
{
    int memory_kilohertz, bus_bits;
    char name[128];
    TRY(read_identity(index, device));
    TRY(CU(cuDeviceGetName, name, sizeof name, device->ordinal));
    device->is_geforce = strstr(name, "GeForce");
    TRY(ATTRIBUTE(&device->multiprocessors, MULTIPROCESSOR_COUNT, device->ordinal));
    TRY(ATTRIBUTE(&device->clock_kilohertz, CLOCK_RATE, device->ordinal));
    TRY(ATTRIBUTE(&memory_kilohertz, MEMORY_CLOCK_RATE, device->ordinal));
    TRY(ATTRIBUTE(&bus_bits, GLOBAL_MEMORY_BUS_WIDTH, device->ordinal));
    device->bytes_per_second = memory_bandwidth(memory_kilohertz, bus_bits);
    TRY(ATTRIBUTE(&device->reaches_registered_memory, CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
                  device->ordinal));
    TRY(ATTRIBUTE(&device->largest_pitch, MAX_PITCH, device->ordinal));
    TRY(ATTRIBUTE(&device->has_cooperative_launch, COOPERATIVE_LAUNCH, device->ordinal));
    TRY(ATTRIBUTE(&device->f32_to_f64_speed, SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
                  device->ordinal));
    TRY(ATTRIBUTE(&device->shared_bytes_per_block, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                  device->ordinal));
    if (device->guise)
        guise_replace_properties(device);
    return GPUBLAS_OK;
}

/* Tuning and self-checks are kept under the name, so a chip with another's kernels has another. */
static enum gpublas_status read_name(const struct gpublas_plugin_device *device, char *name,
                                     int size)
{
    TRY(CU(cuDeviceGetName, name, size, device->ordinal));
    const size_t length = strlen(name);
    if (device->stands_in)
        snprintf(name + length, size - length, " as sm_%d", device->architecture);
    return GPUBLAS_OK;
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
    TRY(read_identity(index, &device));
    TRY(read_name(&device, info->name, sizeof info->name));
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
        info->capabilities = GPUBLAS_CAN_F32 | GPUBLAS_CAN_F64 | GPUBLAS_CAN_PANEL_MARGIN |
                             GPUBLAS_CAN_SOLVE_BATCHES | GPUBLAS_CAN_DIAGONALIZE |
                             GPUBLAS_CAN_TRSV_AND_SYMV | GPUBLAS_CAN_SKIP_BLOCKS |
                             GPUBLAS_CAN_INVERT_BATCHES |
                             (has_f64_tensor_cores(&device) ? GPUBLAS_CAN_F64_MATRIX : 0);
        info->capabilities |= device.sharing;
    }
    info->memory_bytes = info->largest_buffer_bytes = memory;
    return GPUBLAS_OK;
}

/* Returns `status`, unless that is GPUBLAS_OK and popping fails. */
static enum gpublas_status pop_context(enum gpublas_status status)
{
    CUcontext ours;
    const CUresult result = driver.cuCtxPopCurrent(&ours);
    return status == GPUBLAS_OK ? driver_status(result, "cuCtxPopCurrent") : status;
}

static enum gpublas_status check_context(const struct gpublas_plugin_device *device)
{
    CUdevice owner;
    if (CU(cuCtxPushCurrent, device->context) != GPUBLAS_OK)
        return GPUBLAS_BAD_ARGUMENT;
    TRY(pop_context(CU(cuCtxGetDevice, &owner)));
    return owner == device->ordinal
               ? GPUBLAS_OK
               : fail(GPUBLAS_BAD_ARGUMENT, "the CUcontext is for another device");
}

/* Code that the driver makes from Ampere's PTX does not wait for earlier kernels. */
static enum gpublas_status allow_early_starts(struct gpublas_plugin_device *device)
{
    struct entry *entry;
    int version;
    /* The checks report code that does not load. */
    if (device->architecture < HOPPER || device->guise ||
        image_entry(device, "f32", "map", "map", &entry) != GPUBLAS_OK)
        return GPUBLAS_OK;
    TRY(CU(cuFuncGetAttribute, &version, CU_FUNC_ATTRIBUTE_PTX_VERSION, entry->function));
    device->starts_kernels_early = version >= HOPPER;
    return GPUBLAS_OK;
}

/* The primary context is the one that the program's own CUDA code uses, so it costs
 * nothing twice. */
static enum gpublas_status start(int index, struct gpublas_plugin_device *device)
{
    TRY(driver_start());
    TRY(read_properties(index, device));
    if (device->architecture < OLDEST_ARCHITECTURE)
        return fail(GPUBLAS_UNSUPPORTED,
                    "the CUDA plugin needs sm_%d or later. Use the OpenCL plugin",
                    OLDEST_ARCHITECTURE);
    /* Blackwell's images have no code for Hopper, and the others hold the same kernels. */
    if (device->architecture >= BLACKWELL && !device->guise && blackwell_image_count > 0) {
        device->modules.images = blackwell_images;
        device->modules.count = blackwell_image_count;
    }
    if (device->context) {
        TRY(check_context(device));
    } else {
        TRY(CU(cuDevicePrimaryCtxRetain, &device->context, device->ordinal));
        device->holds_primary_context = true;
    }
    TRY(CU(cuCtxGetId, device->context, &device->context_id));
    return IN_CONTEXT(device, allow_early_starts(device));
}

/* Returns `status`, unless that is GPUBLAS_OK and releasing fails. */
static enum gpublas_status release(struct gpublas_plugin_device *device, enum gpublas_status status)
{
    const CUresult result = device->holds_primary_context
                                ? driver.cuDevicePrimaryCtxRelease(device->ordinal)
                                : CUDA_SUCCESS;
    modules_free(&device->modules);
    free(device);
    return status == GPUBLAS_OK ? driver_status(result, "cuDevicePrimaryCtxRelease") : status;
}

enum gpublas_status device_open_in(int index, void *context, struct gpublas_plugin_device **opened)
{
    struct gpublas_plugin_device *device = malloc(sizeof *device);
    if (!device)
        return out_of_host_memory();
    *device = (struct gpublas_plugin_device){
        .context = context, .modules = {images, image_count, .lock = PTHREAD_MUTEX_INITIALIZER}};
    const enum gpublas_status status = start(index, device);
    if (status != GPUBLAS_OK)
        return release(device, status);
    *opened = device;
    return GPUBLAS_OK;
}

enum gpublas_status device_close(struct gpublas_plugin_device *device)
{
    return release(device, IN_CONTEXT(device, modules_unload(device)));
}

/* In the usual mode, a trial's allocations and waits would spoil a graph that any thread was
 * capturing. Its stream is its own, and does not block, so no capture can have that. */
static enum gpublas_status toggle_capture_mode(void)
{
    static _Thread_local CUstreamCaptureMode other = CU_STREAM_CAPTURE_MODE_RELAXED;
    return CU(cuThreadExchangeStreamCaptureMode, &other);
}

enum gpublas_status device_describe_check(const struct gpublas_plugin_device *device,
                                          struct self_check *check)
{
    char name[128];
    TRY(read_name(device, name, sizeof name));
    snprintf(check->chip, sizeof check->chip, "%s (sm_%d)", name, device->architecture);
    /* Hopper's estimates are fitted to measurements, and a guise keeps its chip's rates. */
    check->timed_units =
        device->architecture == HOPPER || device->guise ? 0 : device->multiprocessors;
    check->toggle_capture_mode = toggle_capture_mode;
    return GPUBLAS_OK;
}

static _Thread_local bool context_was_current;

/* cudaDeviceReset destroys all that we hold in the context, and leaves its handle the same. An id
 * is never used again. */
enum gpublas_status context_enter(const struct gpublas_plugin_device *device)
{
    unsigned long long id;
    CUcontext current;
    TRY(CU(cuCtxGetId, device->context, &id));
    if (id != device->context_id)
        return fail(GPUBLAS_DEVICE_FAULT, "the program has reset the device");
    TRY(CU(cuCtxGetCurrent, &current));
    context_was_current = current == device->context;
    return context_was_current ? GPUBLAS_OK : CU(cuCtxPushCurrent, device->context);
}

enum gpublas_status context_leave(enum gpublas_status status)
{
    return context_was_current ? status : pop_context(status);
}

/* Idle memory is freed at a time that the program cannot know. In the usual mode, that would spoil
 * a graph that any of its threads was capturing. */
enum gpublas_status device_free(CUdeviceptr address)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    TRY(CU(cuThreadExchangeStreamCaptureMode, &mode));
    const enum gpublas_status status = CU(cuMemFree, address);
    TRY(CU(cuThreadExchangeStreamCaptureMode, &mode));
    return status;
}

bool device_reaches(const struct gpublas_plugin_device *device, CUdeviceptr address)
{
    (void)device;
    CUdeviceptr reached;
    return CU(cuPointerGetAttribute, &reached, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address) ==
               GPUBLAS_OK &&
           reached == address;
}

enum gpublas_status device_check_stream(const struct gpublas_plugin_device *device, CUstream stream)
{
    CUcontext context;
    if (CU(cuStreamGetCtx, stream, &context) != GPUBLAS_OK)
        return GPUBLAS_BAD_ARGUMENT;
    return context == device->context
               ? GPUBLAS_OK
               : fail(GPUBLAS_BAD_ARGUMENT, "the stream is of another device or context");
}

enum gpublas_status copy_rectangle(CUstream stream, const struct gpublas_copy *copy)
{
    const bool upload = copy->direction == GPUBLAS_UPLOAD;
    const CUdeviceptr device = (CUdeviceptr)copy->buffer + copy->offset;
    /* The memory type says which of each side's two addresses counts. */
    const CUDA_MEMCPY2D lines = {
        .srcMemoryType = upload ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .srcHost = copy->host,
        .srcDevice = device,
        .srcPitch = upload ? copy->host_pitch : copy->pitch,
        .dstMemoryType = upload ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .dstHost = copy->host,
        .dstDevice = device,
        .dstPitch = upload ? copy->pitch : copy->host_pitch,
        .WidthInBytes = copy->width,
        .Height = copy->height,
    };
    return CU(cuMemcpy2DAsync, &lines, stream);
}
