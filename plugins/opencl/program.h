/* Builds an OpenCL program, from the cache if it can. */
#ifndef GPUBLAS_OPENCL_PROGRAM_H
#define GPUBLAS_OPENCL_PROGRAM_H

#include "opencl/device.h"

/* Source that does not compile on this device is GPUBLAS_UNSUPPORTED. */
enum gpublas_status program_build(const struct gpublas_plugin_device *device, const char *source,
                                  const char *options, cl_program *program);

#endif
