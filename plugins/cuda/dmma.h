/* Launches the gemm kernels for the FP64 tensor cores. */
#ifndef GPUBLAS_CUDA_DMMA_H
#define GPUBLAS_CUDA_DMMA_H

#include "cuda/dmma_plan.h"

enum gpublas_status dmma_load(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                              const struct dmma_plan *plan);

/* The device's context is current. A `gate` that is not NULL is as in struct shape, and needs an op
 * with no allowance of scratch. */
enum gpublas_status dmma_launch(struct gpublas_plugin_queue *queue, const struct gpublas_op *op,
                                const uint32_t *gate);

#endif
