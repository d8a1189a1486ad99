/* For kernels whose blocks depend on each other's work, step by step. A launch runs the steps from
 * shape.first_step to before shape.end_step. It has only one, unless it is a single block or a
 * cooperative launch. */
#ifndef GPUBLAS_KERNELS_STEPS_H
#define GPUBLAS_KERNELS_STEPS_H

#include "dialect.h"

#ifdef __CUDACC__
#include <cooperative_groups.h>
#define IS_COOPERATIVE(shape) (gridDim.x > 1 && (shape).end_step > (shape).first_step + 1)
#define STEP_BARRIER(shape)                                                                        \
    (IS_COOPERATIVE(shape) ? cooperative_groups::this_grid().sync() : GLOBAL_BARRIER())
#elif !defined(STEP_BARRIER)
#define STEP_BARRIER(shape) GLOBAL_BARRIER()
#endif

#endif
