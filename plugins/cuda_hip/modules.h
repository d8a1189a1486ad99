/* The precompiled kernels that the plugin carries. */
#ifndef GPUBLAS_CUDA_HIP_MODULES_H
#define GPUBLAS_CUDA_HIP_MODULES_H

#include "common/recipe.h"
#include VENDOR_DEVICE_HEADER

#include <stdatomic.h>

/* A function of a loaded image. It lasts as long as the device. */
struct entry {
    struct entry *next;
    const struct image *image;
    const char *name;
    CUfunction function;
    atomic_int shared_bytes; /* the dynamic shared memory that the driver has let it have */
};

/* Finds a function in an image, which it loads if need be. `name` is static, and the device's
 * context is current. */
enum gpublas_status image_entry(struct gpublas_plugin_device *device, const char *arithmetic,
                                const char *kernel, const char *name, struct entry **entry);

/* Sees that there is such a function, and loads it. Needs no context. */
enum gpublas_status image_prepare(struct gpublas_plugin_device *device, const char *arithmetic,
                                  const char *kernel, const char *name);

/* The same for a recipe's first launch. With none, it only looks for the image. */
enum gpublas_status recipe_prepare(struct gpublas_plugin_device *device,
                                   const struct recipe *recipe);

/* As the plugin's `candidate`. Its gemms are the images whose names give a tiling. */
const char *modules_candidate(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                              int index);

/* Only the first needs the device's context. */
enum gpublas_status modules_unload(struct gpublas_plugin_device *device);
void modules_free(struct modules *modules);

#endif
