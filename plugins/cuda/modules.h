/* The precompiled kernels that the plugin carries. */
#ifndef GPUBLAS_CUDA_MODULES_H
#define GPUBLAS_CUDA_MODULES_H

#include "cuda/device.h"

/* One source file, compiled for one type and tiling. The build writes the table. */
struct image {
    enum gpublas_type type;
    const char *kernel;
    const unsigned char *code;
};

extern const struct image images[];
extern const int image_count;

/* Finds the function `entry` in the named kernel's image, which it loads if need be. The device's
 * context is current. */
enum gpublas_status module_function(struct gpublas_plugin_device *device, enum gpublas_type type,
                                    const char *kernel, const char *entry, CUfunction *function);

enum gpublas_status modules_unload(struct gpublas_plugin_device *device);

#endif
