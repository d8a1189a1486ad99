#include "cuda/driver.h"

#include <dlfcn.h>
#include <stdio.h>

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

enum gpublas_status driver_load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(GPUBLAS_UNAVAILABLE, "%s. Install NVIDIA's driver", dlerror());
    if (!driver_bind(library))
        return fail(GPUBLAS_UNAVAILABLE, "%s. Update NVIDIA's driver to one for CUDA 12 or later",
                    dlerror());

    int version = 0;
    if (CU(cuInit, 0) != GPUBLAS_OK || CU(cuDriverGetVersion, &version) != GPUBLAS_OK) {
        char cause[256];
        snprintf(cause, sizeof cause, "%s", last_failure());
        driver_unload_without(library, "/dev/nvidiactl");
        return fail(GPUBLAS_UNAVAILABLE, "%s. Check that nvidia-smi lists a GPU", cause);
    }
    if (version / 1000 < CUDA_VERSION / 1000)
        return fail(
            GPUBLAS_UNAVAILABLE,
            "the driver is for CUDA %d, and the kernels were built with CUDA %d. Update the "
            "driver, or build gpublas with the older toolkit",
            version / 1000, CUDA_VERSION / 1000);
    return GPUBLAS_OK;
}
