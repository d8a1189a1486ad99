#include "opencl/device.h"

#include "common/cache.h"
#include "common/host_memory.h"
#include "opencl/device_list.h"
#include "opencl/dmma_gemm.h"
#include "opencl/kernels.h"
#include "opencl/signals.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* OpenCL refuses to cut a string short, so this does. */
static enum gpublas_status text_property(cl_device_id id, cl_device_info name, char *to,
                                         size_t size)
{
    char text[4096];
    TRY(CL(clGetDeviceInfo, id, name, sizeof text, text, NULL));
    snprintf(to, size, "%.*s", (int)size - 1, text);
    return GPUBLAS_OK;
}

/* AMD's cl_device_topology_amd, which Debian adds to Khronos's headers. */
struct amd_topology {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
};
enum { AMD_TOPOLOGY_PCIE = 1 };

/* A device refuses a query that it lacks. ROCm has only its own, which gives no domain. */
static void read_bus_address(cl_device_id id, struct gpublas_device_info *info)
{
    cl_device_pci_bus_info_khr bus;
    struct amd_topology topology;
    if (PROPERTY(id, CL_DEVICE_PCI_BUS_INFO_KHR, &bus) == GPUBLAS_OK)
        snprintf(info->bus_address, sizeof info->bus_address, "%04x:%02x:%02x", bus.pci_domain,
                 bus.pci_bus, bus.pci_device);
    else if (PROPERTY(id, CL_DEVICE_TOPOLOGY_AMD, &topology) == GPUBLAS_OK &&
             topology.type == AMD_TOPOLOGY_PCIE)
        snprintf(info->bus_address, sizeof info->bus_address, "%02x:%02x", topology.bus,
                 topology.device);
}

#define FTZ_ARITHMETIC (CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST)
#define IEEE_ARITHMETIC (FTZ_ARITHMETIC | CL_FP_DENORM)

static bool has_arithmetic(cl_device_id id, cl_device_info type_configuration,
                           cl_device_fp_config needed)
{
    cl_device_fp_config offered;
    return PROPERTY(id, type_configuration, &offered) == GPUBLAS_OK && (offered & needed) == needed;
}

/* 0 for a device without cl_nv_device_attribute_query, which refuses the query. */
static int compute_capability_of(cl_device_id id)
{
    cl_uint major, minor;
    return PROPERTY(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major) == GPUBLAS_OK &&
                   PROPERTY(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, &minor) == GPUBLAS_OK
               ? (int)(10 * major + minor)
               : 0;
}

static bool is_integrated(cl_device_id id)
{
    cl_bool is_unified;
    return PROPERTY(id, CL_DEVICE_HOST_UNIFIED_MEMORY, &is_unified) == GPUBLAS_OK && is_unified;
}

/* Only NVIDIA's driver says. Linux's drivers for the others reset a GPU whose work seems hung. */
static bool has_watchdog(cl_device_id id)
{
    cl_bool has_limit;
    return PROPERTY(id, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, &has_limit) != GPUBLAS_OK || has_limit;
}

/* Of a GPU's own memory, only AMD's driver says. */
enum gpublas_status device_free_bytes(struct gpublas_plugin_device *device, uint64_t *bytes)
{
    size_t kibibytes[2]; /* in all, and in the largest block */
    if (!(device->info.capabilities & GPUBLAS_IS_CPU) && is_integrated(device->id))
        return host_available_bytes(bytes);
    TRY(PROPERTY(device->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, &kibibytes));
    *bytes = 1024 * kibibytes[0];
    return GPUBLAS_OK;
}

/* The name of the tuned config that a device shares with its kin. */
static void name_family(cl_device_type type, cl_uint vendor, int compute_capability,
                        struct gpublas_device_info *info)
{
    if (dmma_gemm_peak(compute_capability))
        snprintf(info->architecture, sizeof info->architecture, "sm_%d", compute_capability);
    else
        snprintf(info->architecture, sizeof info->architecture, "%s",
                 type & CL_DEVICE_TYPE_CPU ? "cpu"
                 : vendor == PCI_NVIDIA    ? "nvidia"
                 : vendor == PCI_AMD       ? "amd"
                 : vendor == PCI_INTEL     ? "intel"
                                           : "gpu");
}

static enum gpublas_status describe(cl_device_id id, struct gpublas_device_info *info)
{
    cl_device_type type;
    cl_uint vendor;
    TRY(text_property(id, CL_DEVICE_NAME, info->name, sizeof info->name));
    TRY(text_property(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver));
    TRY(PROPERTY(id, CL_DEVICE_TYPE, &type));
    TRY(PROPERTY(id, CL_DEVICE_VENDOR_ID, &vendor));
    TRY(PROPERTY(id, CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory_bytes));
    TRY(PROPERTY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->largest_buffer_bytes));
    read_bus_address(id, info);
    const int compute_capability = compute_capability_of(id);
    name_family(type, vendor, compute_capability, info);
    info->capabilities =
        (has_arithmetic(id, CL_DEVICE_SINGLE_FP_CONFIG, IEEE_ARITHMETIC)  ? GPUBLAS_CAN_F32
         : has_arithmetic(id, CL_DEVICE_SINGLE_FP_CONFIG, FTZ_ARITHMETIC) ? GPUBLAS_CAN_F32_FTZ
                                                                          : 0) |
        (has_arithmetic(id, CL_DEVICE_DOUBLE_FP_CONFIG, IEEE_ARITHMETIC) ? GPUBLAS_CAN_F64 : 0) |
        (dmma_gemm_peak(compute_capability) ? GPUBLAS_CAN_F64_MATRIX : 0) |
        (type & CL_DEVICE_TYPE_CPU ? GPUBLAS_IS_CPU : 0) | GPUBLAS_CAN_PANEL_MARGIN |
        GPUBLAS_CAN_SOLVE_BATCHES | GPUBLAS_CAN_DIAGONALIZE | GPUBLAS_CAN_TRSV_AND_SYMV |
        GPUBLAS_CAN_SKIP_BLOCKS | GPUBLAS_CAN_INVERT_BATCHES;
    if (type & CL_DEVICE_TYPE_GPU)
        info->capabilities |= sharing_capabilities(is_integrated(id), has_watchdog(id));
    return GPUBLAS_OK;
}

enum gpublas_status device_enumerate(int index, struct gpublas_device_info *info)
{
    if (device_list_describe_unloaded(index, info))
        return GPUBLAS_OK;
    cl_device_id id;
    TRY(device_list_at(index, &id));
    return describe(id, info);
}

static enum gpublas_status create_context(struct gpublas_plugin_device *device)
{
    cl_int error;
    struct signal_state signals;
    signals_save(&signals);
    device->context =
        CL_FUNCTION(clCreateContext, device->id)(NULL, 1, &device->id, NULL, NULL, &error);
    signals_restore(&signals);
    return opencl_status(error, "clCreateContext");
}

static enum gpublas_status share_context(struct gpublas_plugin_device *device, cl_context context)
{
    cl_device_id members[DEVICE_LIMIT];
    size_t bytes = 0;
    if (CL(clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof members, members, &bytes) !=
        GPUBLAS_OK)
        return GPUBLAS_BAD_ARGUMENT;
    for (size_t i = 0; i < bytes / sizeof(cl_device_id); i++)
        if (members[i] == device->id) {
            TRY(CL(clRetainContext, context));
            device->context = context;
            return GPUBLAS_OK;
        }
    return fail(GPUBLAS_BAD_ARGUMENT, "the cl_context is for other devices");
}

static void start_self_check(struct gpublas_plugin_device *device)
{
    struct self_check *check = &device->self_check;
    *check = (struct self_check){core, &plugin_table, device, kernels_supports_unchecked,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(check->chip, sizeof check->chip, "%s (OpenCL)", device->info.name);
    check->key = cache_hash(plugin_key, check->chip, strlen(check->chip));
    check->key = cache_hash(check->key, device->info.driver, strlen(device->info.driver));
}

static enum gpublas_status start(int index, cl_context context,
                                 struct gpublas_plugin_device *device)
{
    TRY(device_list_at(index, &device->id));
    TRY(describe(device->id, &device->info));
    /* Long sums come out wrong with Mesa 22, and right with 25. Those between are untried. */
    if (strstr(device->info.name, "llvmpipe") && strtol(device->info.driver, NULL, 10) < 25)
        return fail(GPUBLAS_UNSUPPORTED, "llvmpipe gets long sums wrong. Use Mesa 25 or later");
    TRY(text_property(device->id, CL_DEVICE_VERSION, device->version, sizeof device->version));
    TRY(PROPERTY(device->id, CL_DEVICE_MAX_COMPUTE_UNITS, &device->compute_units));
    TRY(PROPERTY(device->id, CL_DEVICE_MAX_CLOCK_FREQUENCY, &device->clock_megahertz));
    TRY(PROPERTY(device->id, CL_DEVICE_LOCAL_MEM_SIZE, &device->local_bytes));
    TRY(PROPERTY(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, &device->largest_work_group));

    device->compute_capability = compute_capability_of(device->id);
    device->can_round_division =
        has_arithmetic(device->id, CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);

    start_self_check(device);

    TRY(context ? share_context(device, context) : create_context(device));
    cl_int error;
    device->housekeeping = CL_CALL(clCreateCommandQueue, device->context, device->id, 0, &error);
    return opencl_status(error, "clCreateCommandQueue");
}

enum gpublas_status device_open_in(int index, void *context, struct gpublas_plugin_device **opened)
{
    struct gpublas_plugin_device *device = calloc(1, sizeof *device);
    if (!device)
        return out_of_host_memory();
    pthread_mutex_init(&device->kernel_lock, NULL);
    const enum gpublas_status status = start(index, context, device);
    if (status == GPUBLAS_OK)
        *opened = device;
    else
        device_close(device);
    return status;
}

enum gpublas_status device_open(int index, struct gpublas_plugin_device **opened)
{
    return device_open_in(index, NULL, opened);
}

static enum gpublas_status release(struct gpublas_plugin_device *device)
{
    TRY(kernels_release(device));
    if (device->housekeeping)
        TRY(CL(clReleaseCommandQueue, device->housekeeping));
    return device->context ? CL(clReleaseContext, device->context) : GPUBLAS_OK;
}

enum gpublas_status device_close(struct gpublas_plugin_device *device)
{
    const enum gpublas_status status = release(device);
    self_check_free(&device->self_check);
    free(device);
    return status;
}
