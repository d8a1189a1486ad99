/* The tiles of the dmma kernel for the A100 and the B200, and their times. */
#ifndef GPUBLAS_CUDA_DMMA_AMPERE_PLAN_H
#define GPUBLAS_CUDA_DMMA_AMPERE_PLAN_H

#include "cuda/dmma_plan.h"

extern const struct dmma_kernel ampere_kernels[];
extern const int ampere_kernel_count;

/* Puts the kernel in the plan, if it beats the one that is there. `pieces` is 0 for any number. A
 * split cuts every tile into `schedule.pieces`, of `schedule.short_stages` each. */
void try_ampere_kernel(const struct gpublas_plugin_device *device, const struct gpublas_op *op,
                       const struct dmma_kernel *kernel, int pieces, struct dmma_plan *plan);

#endif
