/* Checks and launches the CUDA plugin's kernels. */
#ifndef GPUBLAS_CUDA_LAUNCH_H
#define GPUBLAS_CUDA_LAUNCH_H

#include <gpublas/plugin.h>

enum gpublas_status launch_supports(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer);
enum gpublas_status launch_submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op);

#endif
