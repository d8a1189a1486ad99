/* CUDA devices and their contexts. */
#ifndef GPUBLAS_CUDA_DEVICE_H
#define GPUBLAS_CUDA_DEVICE_H

#include "cuda/driver.h"

#include "cuda_hip/vendor.h"

/* The build writes the tables. Both have PTX, for chips that have no machine code. */
extern const struct image images[], blackwell_images[];
extern const int image_count, blackwell_image_count;

enum { AMPERE = 80, HOPPER = 90, BLACKWELL = 100 };

struct gpublas_plugin_device {
    CUdevice ordinal;
    CUcontext context;
    unsigned long long context_id;
    bool holds_primary_context;
    int architecture;          /* whose kernels it gets: 90 for sm_90 */
    bool stands_in;            /* it is a Hopper, and `architecture` is not */
    const struct guise *guise; /* NULL except in tests */
    int multiprocessors;
    int clock_kilohertz;
    double bytes_per_second; /* of its memory */
    int f32_to_f64_speed;
    bool is_geforce;            /* whose tensor cores sum in f32 at half the rate */
    int shared_bytes_per_block; /* the most that a kernel may ask for */
    int largest_pitch;
    int has_cooperative_launch;
    bool starts_kernels_early; /* the portable ones */
    int is_integrated;
    uint64_t sharing;              /* its sharing_capabilities */
    int reaches_registered_memory; /* at the address that the host has for it */
    struct modules modules;
    struct self_check self_check;
};

/* Other chips have the FP64 tensor instruction only for compatibility. */
static inline bool has_f64_tensor_cores(const struct gpublas_plugin_device *device)
{
    return device->architecture == AMPERE || device->architecture == HOPPER ||
           device->architecture == BLACKWELL;
}

static inline double hertz_of(const struct gpublas_plugin_device *device)
{
    return 1e3 * device->clock_kilohertz;
}

#endif
