/* Runs named kernels on a device, to check their answers and to time them. */
#ifndef GPUBLAS_TUNE_RIG_H
#define GPUBLAS_TUNE_RIG_H

#include "device/stream.h"
#include "tune/exercise.h"

/* Starts as zeros, but for its stream's device and queue. It lasts until its process ends. */
struct rig {
    struct stream stream;
    struct rig_buffer {
        struct gpublas_memory memory;
        int64_t bytes;
    } timed[3], checked[3]; /* for a, b and c */
};

/* Words that are random numbers of moderate size, read as f32 or as f64. */
void fill_at_random(void *memory, int64_t bytes);

/* Gives the op buffers of random numbers. */
enum gpublas_status rig_furnish(struct rig *rig, struct gpublas_op *op);

/* The best of a few runs of a furnished op that names its kernel. */
enum gpublas_status rig_time(struct rig *rig, struct gpublas_op op, double *seconds);

/* Wants exact answers on small whole numbers, at sizes on and beside the
 * edges of any tile, and sees that nothing between c's columns is written. */
enum gpublas_status rig_check(struct rig *rig, enum tuning_job job, enum gpublas_type type,
                              const char *kernel, bool *is_right);

#endif
