/* Stages an operation of levels 1 and 2 in one step, through a compact copy of its operands. Any
 * storage and increments will do, and the outputs are committed together or not at all. The link is
 * too slow for these routines to gain, so nothing here overlaps. */
#ifndef GPUBLAS_STAGING_IMAGE_H
#define GPUBLAS_STAGING_IMAGE_H

#include "staging/pipeline.h"

/* One block, whose bytes may be over any budget. */
struct plan image_plan(const struct gpublas_op *op);

/* `op` is on host memory, and the plan's block has its buffers. */
enum gpublas_status image_run(struct pipeline *pipeline, const struct gpublas_op *op,
                              const struct plan *plan);

#endif
