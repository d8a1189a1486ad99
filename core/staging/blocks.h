/* Runs the blocks of a plan through a pipeline, and says what is left if the device fails. */
#ifndef GPUBLAS_STAGING_BLOCKS_H
#define GPUBLAS_STAGING_BLOCKS_H

#include "staging/pipeline.h"

/* The outputs that still hold the caller's original values. All others are final. */
struct remainder {
    struct piece pieces[PIPELINE_STEPS + 3];
    int count;
};

/* `op` is on host memory, the plan's block has its buffers, and the pipeline has begun a run. Adds
 * to *remainder on failure. */
enum gpublas_status blocks_run(struct pipeline *pipeline, const struct gpublas_op *op,
                               const struct plan *plan, struct remainder *remainder);

#endif
