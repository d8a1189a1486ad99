/* Runs a gemm on host memory through a device, and says what is left if the device fails. */
#ifndef GPUBLAS_EXEC_STAGING_H
#define GPUBLAS_EXEC_STAGING_H

#include "exec/device.h"
#include "exec/plan.h"

struct staging_outcome {
    /* The outputs that still hold the caller's original values. All others are final. */
    struct window windows[2 * PLAN_STEP_LIMIT + 2];
    int count;
    double seconds; /* spent on the product itself, without waiting or setting up */
};

/* Waits for the device's lease and runs `gemm`, with the kernel that it leaves in *offer. If memory
 * is short it uses smaller blocks. A fault retires the device. */
enum gpublas_status staging_run(struct device *device, const struct gpublas_op *gemm,
                                struct gpublas_offer *offer, struct staging_outcome *outcome);

#endif
