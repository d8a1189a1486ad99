/* Launches the kernels that are CUDA's own. */
#ifndef GPUBLAS_CUDA_GRID_H
#define GPUBLAS_CUDA_GRID_H

#include "cuda/device.h"

struct grid {
    int64_t blocks, rows;
    int threads, shared_bytes;
    bool starts_early; /* the kernel itself waits for earlier work */
    int cluster;       /* the blocks in one, if they form clusters */
};

/* Queues the function `name` of an image, unless the grid is empty. It takes as many of the
 * arguments as it needs, and always the same shared memory. The device's context is current. */
enum gpublas_status grid_launch(struct gpublas_plugin_queue *queue, const char *arithmetic,
                                const char *kernel, const char *name, struct grid grid,
                                void **arguments);

/* The same for a function that is loaded, and has its shared memory. */
enum gpublas_status grid_launch_function(struct gpublas_plugin_queue *queue, CUfunction function,
                                         struct grid grid, void **arguments);

#endif
