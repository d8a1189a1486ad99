/* Runs an operation on host memory through a device. */
#ifndef GPUBLAS_STAGING_STAGING_H
#define GPUBLAS_STAGING_STAGING_H

#include "staging/blocks.h"

/* Level 3 goes in overlapping steps, and the rest as an image. */
enum staging_method { STAGE_IN_STEPS, STAGE_AS_IMAGE };

struct staging_outcome {
    struct dry_run dry_run;
    struct remainder remainder; /* empty on success */
    bool has_begun;             /* if not, the remainder is the whole operation */
    bool may_retry; /* memory ran short part-way, and the remainder would now use less */
    double seconds; /* spent on the operation itself, without waiting, setting up or compiling */
};

struct plan staging_plan(enum staging_method method, const struct gpublas_op *op,
                         int64_t budget_bytes);

/* What the plan's block takes, once it is on the device. */
enum gpublas_status staging_dry_run(struct device *device, const struct plan *plan,
                                    struct dry_run *dry_run);

/* Waits for the device's lease and runs `op`. If memory is short, a plain product uses smaller
 * blocks, and any other operation is left undone with GPUBLAS_OUT_OF_MEMORY. A fault retires the
 * device. */
enum gpublas_status staging_run(struct device *device, enum staging_method method,
                                const struct gpublas_op *op, struct staging_outcome *outcome);

enum { WORKSPACE_MARKS = 31 };

/* What a call that keeps its operands on the device has to itself. */
struct workspace {
    void *buffer;
    struct link *link;
    struct stream *stream;
    struct gpublas_plugin_event *(*events)[2]; /* a pair for each mark */
    struct pipeline *pipeline;                 /* that has the link and the stream */
};

/* Waits for the device's lease. If this thread has it already, as when a driver calls the host's
 * LAPACK and that calls us, the device declines. staging_leave must follow a success. */
enum gpublas_status staging_enter(struct device *device);

/* Under the lease: finds a buffer, and room for this much scratch. */
enum gpublas_status staging_reserve(struct device *device, int64_t bytes, int64_t scratch_bytes,
                                    struct workspace *workspace);

/* Gives up the lease. A fault retires the device. Memory that no call then needs for a few seconds
 * goes back to the GPU driver. */
void staging_leave(struct device *device, enum gpublas_status status);

#endif
