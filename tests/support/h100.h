/* An H100 SXM as the CUDA plugin's plans see it, for tests that have no device. */
#ifndef GPUBLAS_TESTS_H100_H
#define GPUBLAS_TESTS_H100_H

#include "cuda/device.h"

static const struct gpublas_plugin_device h100 = {.architecture = HOPPER,
                                                  .multiprocessors = 132,
                                                  .clock_kilohertz = 1980000,
                                                  .bytes_per_second = 3.35e12,
                                                  .f32_to_f64_speed = 2,
                                                  .shared_bytes_per_block = 227 * 1024};

/* The same GPU, with another chip's kernels. */
static inline struct gpublas_plugin_device h100_as(int architecture)
{
    struct gpublas_plugin_device device = h100;
    device.architecture = architecture;
    return device;
}

#endif
