#include "opencl/device_list.h"

#include "opencl/device.h"
#include "opencl/known_drivers.h"
#include "opencl/registry.h"
#include "opencl/signals.h"
#include "opencl/visibility.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { PLATFORM_LIMIT = 16 };

struct platforms {
    cl_platform_id ids[PLATFORM_LIMIT];
    int count;
};

static struct {
    pthread_mutex_t lock;
    bool is_started;
    struct registry registry;
    cl_device_id ids[DEVICE_LIMIT];
    struct unloaded {
        const char *library, *reason;
    } unloaded[DRIVER_LIMIT];
    int count, unloaded_count;
    const char *hiding_variable; /* of the last GPU that was left out */
} list = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* ---- Having no platform, or no device of a kind, is reported as an error. It adds nothing. */

typedef cl_int platform_lister(cl_uint room, cl_platform_id *platforms, cl_uint *count);

static void add_platforms(struct platforms *platforms, platform_lister *lister)
{
    const cl_uint room = PLATFORM_LIMIT - platforms->count;
    cl_uint found;
    if (room > 0 && lister(room, platforms->ids + platforms->count, &found) == CL_SUCCESS)
        platforms->count += (int)(found < room ? found : room);
}

static void add_device(cl_device_id id)
{
    for (int i = 0; i < list.count; i++)
        if (list.ids[i] == id)
            return;
    if (list.count < DEVICE_LIMIT)
        list.ids[list.count++] = id;
}

static void add_devices_of(cl_platform_id platform, cl_device_type type)
{
    cl_device_id ids[DEVICE_LIMIT];
    cl_uint found;
    /* A driver for version 2 of cl_khr_icd may leave its table empty. */
    if ((!bypasses_loader || dispatch_of(platform)->clGetDeviceIDs) &&
        CL_CALL(clGetDeviceIDs, platform, type, DEVICE_LIMIT, ids, &found) == CL_SUCCESS)
        for (cl_uint i = 0; i < found && i < DEVICE_LIMIT; i++) {
            const char *hiding =
                type == CL_DEVICE_TYPE_GPU ? variable_hiding(ids[i], i, found) : NULL;
            if (hiding)
                list.hiding_variable = hiding;
            else
                add_device(ids[i]);
        }
}

static void add_devices(const struct platforms *platforms)
{
    const cl_device_type best_first[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                         CL_DEVICE_TYPE_CPU};
    for (size_t kind = 0; kind < sizeof best_first / sizeof *best_first; kind++)
        for (int i = 0; i < platforms->count; i++)
            if (platforms->ids[i])
                add_devices_of(platforms->ids[i], best_first[kind]);
}

/* ---- Loading drivers */

/* As a loader does it, so that a loader can later do it again. */
static void load_driver(struct platforms *platforms, const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    void *(*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    if (!find) {
        core->log(GPUBLAS_LOG_INFO, dlerror());
        return;
    }
    platform_lister *lister = find("clIcdGetPlatformIDsKHR");
    if (lister) {
        bypasses_loader = true;
        add_platforms(platforms, lister);
    }
}

static void load_all_drivers(struct platforms *platforms)
{
#ifdef WITHOUT_LOADER
    registry_read(&list.registry);
    for (int i = 0; i < list.registry.count; i++)
        load_driver(platforms, list.registry.libraries[i]);
#else
    add_platforms(platforms, clGetPlatformIDs);
#endif
    list.unloaded_count = 0;
}

static void load_wanted_drivers(struct platforms *platforms)
{
    if (core->size > offsetof(struct gpublas_core, excludes_cpus) && core->excludes_cpus)
        registry_read(&list.registry);
    /* With none in sight, libOpenCL may have a folder of its own, or be a driver itself. */
    if (list.registry.count == 0) {
        load_all_drivers(platforms);
        return;
    }
    for (int i = 0; i < list.registry.count; i++) {
        const char *library = list.registry.libraries[i], *reason = why_no_gpu(library);
        if (reason)
            list.unloaded[list.unloaded_count++] = (struct unloaded){library, reason};
        else
            load_driver(platforms, library);
    }
}

static void extend_list(void (*load)(struct platforms *))
{
    struct platforms platforms = {.count = 0};
    struct signal_state signals;
    signals_save(&signals);
    load(&platforms);
    add_devices(&platforms);
    signals_restore(&signals);
}

/* ---- The list */

static void lock_list(void)
{
    pthread_mutex_lock(&list.lock);
    if (!list.is_started)
        extend_list(load_wanted_drivers);
    list.is_started = true;
}

static const struct unloaded *unloaded_at(int index)
{
    return index >= list.count && index - list.count < list.unloaded_count
               ? &list.unloaded[index - list.count]
               : NULL;
}

bool device_list_describe_unloaded(int index, struct gpublas_device_info *info)
{
    lock_list();
    const struct unloaded *driver = unloaded_at(index);
    if (driver) {
        snprintf(info->name, sizeof info->name, "%s", basename(driver->library));
        snprintf(info->architecture, sizeof info->architecture, "cpu");
        snprintf(info->driver, sizeof info->driver, "not loaded: %s", driver->reason);
        info->capabilities = GPUBLAS_IS_CPU;
    }
    pthread_mutex_unlock(&list.lock);
    return driver;
}

enum gpublas_status device_list_at(int index, cl_device_id *id)
{
    lock_list();
    if (unloaded_at(index))
        extend_list(load_all_drivers);
    *id = index >= 0 && index < list.count ? list.ids[index] : NULL;
    const char *hiding = list.hiding_variable;
    pthread_mutex_unlock(&list.lock);
    if (!*id && hiding)
        return fail(GPUBLAS_UNAVAILABLE, "OpenCL's GPUs are hidden. Check %s", hiding);
    return *id ? GPUBLAS_OK
               : fail(
                     GPUBLAS_UNAVAILABLE,
                     "no OpenCL driver offers a device. Install your vendor's OpenCL driver (ICD)");
}
