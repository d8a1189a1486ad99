/* Drives a plugin's first device directly, for tests and benchmarks on device-resident data. */
#ifndef GPUBLAS_TESTS_RESIDENT_H
#define GPUBLAS_TESTS_RESIDENT_H

#include "device/device.h"

struct resident {
    struct device *device;
    struct gpublas_plugin_queue *queue;
    struct gpublas_plugin_event *event;
    struct gpublas_memory pinned;
};

/* Takes the first device that the settings allow. Returns false if there is none. Any failure after
 * that ends the program with its cause. */
bool resident_open(struct resident *resident);
void resident_close(struct resident *resident);

/* Of a CUDA device. Its emulated f64 then takes as many moduli as the data needs. */
static inline bool resident_has_weak_f64(const struct resident *resident)
{
    return !(resident->device->info.capabilities & GPUBLAS_CAN_F64_MATRIX);
}

void *resident_alloc(struct resident *resident, size_t bytes);
void resident_free(struct resident *resident, void *buffer);
void resident_copy(struct resident *resident, enum gpublas_direction direction, void *host,
                   void *buffer, size_t bytes);

/* Submits the op, and waits for it. */
void resident_run(struct resident *resident, const struct gpublas_op *op);

/* The same with the offer's kernel, and just the scratch that it asks for. */
void resident_run_offered(struct resident *resident, struct gpublas_op op,
                          const struct gpublas_offer *offer);

/* A new buffer with a copy of a test matrix. */
void *resident_upload(struct resident *resident, const struct gpublas_view *view);

/* Runs an operation on copies of its test matrices, and puts c's in `result`. Returns the scratch
 * that it took. */
int64_t resident_run_operation(struct resident *resident, struct gpublas_op op, void *result);

#endif
