/* Calls of OpenCL. They go through the ICD loader, until the plugin opens a driver itself. */
#ifndef GPUBLAS_OPENCL_API_H
#define GPUBLAS_OPENCL_API_H

#include "common/failure.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <stdbool.h>

/* The loader knows nothing of such a driver, and some of its functions would load all the others.
 * Set before there is any object to call with. */
extern bool bypasses_loader;

/* By cl_khr_icd, every object starts with the address of its driver's functions. */
static inline const struct _cl_icd_dispatch *dispatch_of(const void *object)
{
    return *(const struct _cl_icd_dispatch *const *)object;
}

/* A wheel may need no library of the system's, so its plugin always opens the drivers itself. */
#ifdef WITHOUT_LOADER
static inline cl_int refuse_null_object(void) { return CL_INVALID_VALUE; }
#define CL_FUNCTION(function, object)                                                              \
    ((object) ? dispatch_of(object)->function                                                      \
              : (__typeof__(&function))(void (*)(void))refuse_null_object)
#else
#define CL_FUNCTION(function, object)                                                              \
    (bypasses_loader && (object) ? dispatch_of(object)->function : function)
#endif

/* Calls a function whose first argument is an object. */
#define CL_CALL(function, ...) CL_FUNCTION(function, FIRST_OF(__VA_ARGS__, 0))(__VA_ARGS__)
#define FIRST_OF(first, ...) first

/* The same for one that returns an error code, which it gives as a status. */
#define CL(function, ...) opencl_status(CL_CALL(function, __VA_ARGS__), #function)

enum gpublas_status opencl_status(cl_int error, const char *function);

#endif
