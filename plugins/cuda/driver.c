#include "cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

#define EXPANDED_NAME(name) NAME_OF(name)
#define NAME_OF(name) #name

struct driver driver;

static char start_problem[512];

enum gpublas_status driver_status(CUresult result, const char *function)
{
    if (result == CUDA_SUCCESS)
        return GPUBLAS_OK;
    if (result == CUDA_ERROR_NOT_READY)
        return GPUBLAS_PENDING;
    /* The toolkit's stub library fails even here, and leaves the text unset. */
    const char *text = NULL;
    if (driver.cuGetErrorString(result, &text) != CUDA_SUCCESS || !text)
        text = result == CUDA_ERROR_STUB_LIBRARY ? "libcuda.so.1 is the toolkit's stub"
                                                 : "unknown error";
    const bool has_no_code =
        result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    return fail(result == CUDA_ERROR_OUT_OF_MEMORY ? GPUBLAS_OUT_OF_MEMORY
                : has_no_code                      ? GPUBLAS_UNSUPPORTED
                                                   : GPUBLAS_DEVICE_FAULT,
                "%s: %s (error %d)", function, text, result);
}

static void start(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(start_problem, sizeof start_problem, "%s. Install NVIDIA's driver", dlerror());
        return;
    }
#define DRIVER_SLOT(name) {EXPANDED_NAME(name), (void **)&driver.name},
    const struct {
        const char *name;
        void **address;
    } slots[] = {DRIVER_FUNCTIONS(DRIVER_SLOT)};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        if (!(*slots[i].address = dlsym(library, slots[i].name))) {
            snprintf(start_problem, sizeof start_problem,
                     "%s. Update NVIDIA's driver to one for CUDA 12 or later", dlerror());
            return;
        }

    int version = 0;
    if (CU(cuInit, 0) != GPUBLAS_OK || CU(cuDriverGetVersion, &version) != GPUBLAS_OK)
        snprintf(start_problem, sizeof start_problem, "%s. Check that nvidia-smi lists a GPU",
                 last_failure());
    else if (version / 1000 < CUDA_VERSION / 1000)
        snprintf(start_problem, sizeof start_problem,
                 "the driver is for CUDA %d, and the kernels were built with CUDA %d. Update the "
                 "driver, or build gpublas with the older toolkit",
                 version / 1000, CUDA_VERSION / 1000);
}

enum gpublas_status driver_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return start_problem[0] ? fail(GPUBLAS_UNAVAILABLE, "%s", start_problem) : GPUBLAS_OK;
}
