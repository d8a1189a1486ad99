/* For tests: TEST_CUDA_GUISE=sm_80, sm_89 or sm_120 makes a Hopper GPU stand for that chip. It gets
 * the chip's kernels, config, rates and limits, and a name of its own, under which its self-checks
 * and tuning are kept. The kernels are still compiled for Hopper, and have its multiprocessors. */
#ifndef GPUBLAS_CUDA_GUISE_H
#define GPUBLAS_CUDA_GUISE_H

#include "cuda/grid.h"

/* Sets the `guise` and `architecture` of a device whose own architecture has been read. */
enum gpublas_status guise_choose(struct gpublas_plugin_device *device);

/* The rest are for a device in a guise. This one replaces its rates and limits. */
void guise_replace_properties(struct gpublas_plugin_device *device);

/* Refuses a launch that the chip would, and leaves the function only the chip's shared memory. */
enum gpublas_status guise_limit_launch(const struct gpublas_plugin_device *device,
                                       CUfunction function, struct grid grid);

/* The most blocks of that size that the chip would run at once. */
int64_t guise_resident_blocks(const struct gpublas_plugin_device *device, int threads);

#endif
