#include "hip/driver.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

/* hipDeviceProp_t is the only source of the architecture's name. HIP 6 rearranged it, and gave the
 * function a new symbol. */
enum {
    OLD_PROPERTIES_BYTES = 792,
    OLD_ARCHITECTURE_OFFSET = 396,
    NEW_PROPERTIES_BYTES = 1472,
    NEW_ARCHITECTURE_OFFSET = 1160,
    ARCHITECTURE_BYTES = 256,
};

#define HEADERS_HAVE(age)                                                                          \
    (sizeof(hipDeviceProp_t) == age##_PROPERTIES_BYTES &&                                          \
     offsetof(hipDeviceProp_t, gcnArchName) == age##_ARCHITECTURE_OFFSET)
_Static_assert(HEADERS_HAVE(OLD) || HEADERS_HAVE(NEW), "HIP's headers have one of the two layouts");

static hipError_t (*get_properties)(void *properties, int ordinal);
static int architecture_offset;

enum gpublas_status driver_status(hipError_t result, const char *function)
{
    if (result == hipSuccess)
        return GPUBLAS_OK;
    if (result == hipErrorNotReady)
        return GPUBLAS_PENDING;
    /* HIP 7 would keep our error until the program asked for its own. */
    (void)driver.hipGetLastError();
    return fail(result == hipErrorOutOfMemory      ? GPUBLAS_OUT_OF_MEMORY
                : result == hipErrorNoBinaryForGpu ? GPUBLAS_UNSUPPORTED
                                                   : GPUBLAS_DEVICE_FAULT,
                "%s: %s (error %d)", function, driver.hipGetErrorString(result), result);
}

static void *open_newest(const char *folder, int flags)
{
    void *library = NULL;
    for (int version = 7; version >= 5 && !library; version--) {
        char path[64];
        snprintf(path, sizeof path, "%slibamdhip64.so.%d", folder, version);
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    }
    return library;
}

/* A runtime that the program has loaded comes first: its pointers and streams mean nothing to
 * another. ROCm's packages do not all tell the loader of their folder. */
static void *open_runtime(void)
{
    void *library = open_newest("", RTLD_NOLOAD);
    library = library ? library : open_newest("", 0);
    return library ? library : open_newest("/opt/rocm/lib/", 0);
}

static bool bind_properties(void *library)
{
    architecture_offset = NEW_ARCHITECTURE_OFFSET;
    if ((get_properties = dlsym(library, "hipGetDevicePropertiesR0600")))
        return true;
    architecture_offset = OLD_ARCHITECTURE_OFFSET;
    return (get_properties = dlsym(library, "hipGetDeviceProperties"));
}

enum gpublas_status driver_load(void)
{
    void *library = open_runtime();
    if (!library)
        return fail(GPUBLAS_UNAVAILABLE,
                    "none of libamdhip64.so.7, .6 and .5 can be loaded. For an AMD GPU, install "
                    "ROCm's HIP runtime");
    if (!driver_bind(library) || !bind_properties(library))
        return fail(GPUBLAS_UNAVAILABLE, "%s. Install HIP 5, 6 or 7", dlerror());

    /* With no GPU, HIP 5 calls the device invalid. */
    const hipError_t result = driver.hipInit(0);
    const enum gpublas_status status = driver_status(result, "hipInit");
    if (status != GPUBLAS_OK)
        driver_unload_without(library, "/dev/kfd");
    return result == hipErrorNoDevice || result == hipErrorInvalidDevice
               ? fail(GPUBLAS_UNAVAILABLE,
                      "the HIP runtime finds no GPU. Check that rocminfo lists one, that you may "
                      "open /dev/kfd, and HIP_VISIBLE_DEVICES")
               : status;
}

enum gpublas_status driver_architecture(int ordinal, char *name, size_t size)
{
    _Alignas(max_align_t) char properties[NEW_PROPERTIES_BYTES] = {0};
    TRY(driver_status(get_properties(properties, ordinal), "hipGetDeviceProperties"));
    char *full = properties + architecture_offset;
    full[ARCHITECTURE_BYTES - 1] = '\0';
    snprintf(name, size, "%.*s", (int)strcspn(full, ":"), full);
    return GPUBLAS_OK;
}
