#include "opencl/api.h"

bool bypasses_loader;

enum gpublas_status opencl_status(cl_int error, const char *function)
{
    if (error == CL_SUCCESS)
        return GPUBLAS_OK;
    const bool lacks_memory = error == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                              error == CL_OUT_OF_HOST_MEMORY || error == CL_INVALID_BUFFER_SIZE;
    return fail(lacks_memory ? GPUBLAS_OUT_OF_MEMORY : GPUBLAS_DEVICE_FAULT, "%s: OpenCL error %d",
                function, error);
}
