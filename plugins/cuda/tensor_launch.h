/* Launches a plan for the narrow tensor cores. */
#ifndef GPUBLAS_CUDA_TENSOR_LAUNCH_H
#define GPUBLAS_CUDA_TENSOR_LAUNCH_H

#include "cuda/tensor_plan.h"

/* Loads the plan's kernels ahead of their launch. */
enum gpublas_status tensor_load(struct gpublas_plugin_device *device,
                                const struct tensor_plan *plan);

/* The device's context is current. After a bad verdict an emulation leaves C as it was, for
 * the IEEE kernel that must follow it. */
enum gpublas_status tensor_launch(struct gpublas_plugin_queue *queue, struct tensor_plan *plan);

#endif
