/* What the host code of this folder asks of the CUDA and HIP plugins, into each of which it is
 * compiled. It speaks the names of CUDA's driver API, which hip/driver.h maps to HIP's.
 *
 * VENDOR_DEVICE_HEADER defines struct gpublas_plugin_device, with at least `largest_pitch`,
 * `is_integrated`, `modules` and `self_check`, and includes this. */
#ifndef GPUBLAS_CUDA_HIP_VENDOR_H
#define GPUBLAS_CUDA_HIP_VENDOR_H

#include "common/self_check.h"
#include "cuda_hip/driver.h"

#include <math.h>
#include <pthread.h>

/* One source file, compiled for one arithmetic and tiling. The build writes tables of them. */
struct image {
    const char *arithmetic, *kernel;
    const unsigned char *code;
};

enum { ENTRY_BUCKETS = 128 };

/* A device's images, and a module for each, loaded on first use. */
struct modules {
    const struct image *images;
    int count;
    pthread_mutex_t lock;
    CUmodule *loaded;
    struct entry *_Atomic entries[ENTRY_BUCKETS]; /* a hash table, which is read without the lock */
};

struct gpublas_plugin_queue {
    struct gpublas_plugin_device *device;
    CUstream stream;
    bool is_imported;
};

extern const struct gpublas_core *core;

/* In bytes per second. A GPU that shares the CPU's memory may report neither figure. */
static inline double memory_bandwidth(int memory_kilohertz, int bus_bits)
{
    return fmax(2e3 * memory_kilohertz * bus_bits / 8, 50e9);
}

/* As in the plugin's table, but with nothing checked. */
enum gpublas_status device_enumerate(int index, struct gpublas_device_info *info);
enum gpublas_status device_open_in(int index, void *context, struct gpublas_plugin_device **opened);
enum gpublas_status device_close(struct gpublas_plugin_device *device);
enum gpublas_status launch_supports(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer);
enum gpublas_status launch_submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op);
const char *launch_candidate(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                             int index);

/* Fills in `chip`, `timed_units` and `toggle_capture_mode`. */
enum gpublas_status device_describe_check(const struct gpublas_plugin_device *device,
                                          struct self_check *check);

enum gpublas_status context_enter(const struct gpublas_plugin_device *device);
/* Returns `status`, unless that is GPUBLAS_OK and leaving fails. */
enum gpublas_status context_leave(enum gpublas_status status);

/* Evaluates `status` with the device's context current, and then restores the thread's own. It
 * does not nest. */
#define IN_CONTEXT(device, status)                                                                 \
    (context_enter(device) == GPUBLAS_OK ? context_leave(status) : GPUBLAS_DEVICE_FAULT)

/* For these the device's context is current. */

enum gpublas_status device_free(CUdeviceptr address);
/* Host memory that kernels reach at the same address. */
enum gpublas_status pinned_alloc(const struct gpublas_plugin_device *device, size_t bytes,
                                 void **host);
enum gpublas_status pinned_free(const struct gpublas_plugin_device *device, void *host);
/* Whether its kernels can use the program's memory at that address. */
bool device_reaches(const struct gpublas_plugin_device *device, CUdeviceptr address);
/* GPUBLAS_BAD_ARGUMENT unless the program's stream is of the device. */
enum gpublas_status device_check_stream(const struct gpublas_plugin_device *device,
                                        CUstream stream);
/* Queues a copy whose pitches are at most `largest_pitch`. */
enum gpublas_status copy_rectangle(CUstream stream, const struct gpublas_copy *copy);

#endif
