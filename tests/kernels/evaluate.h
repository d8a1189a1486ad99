/* Runs evaluate.cl on a device. A program links cuda.c or opencl.c. */
#ifndef GPUBLAS_TESTS_DEVICE_MATH_EVALUATE_H
#define GPUBLAS_TESTS_DEVICE_MATH_EVALUATE_H

#include "sample.h"

#include <stdbool.h>
#include <stddef.h>

struct build {
    int real_bits;
    bool fast_math;
};

/* Returns the device's name, or NULL if there is no device. */
const char *open_device(void);

/* Fills in the results of `count` samples, a multiple of BLOCK_SAMPLES. Returns false if the device
 * lacks the type. Any other trouble fails the running test. */
bool evaluate_on_device(struct build build, struct sample *samples, size_t count);

#endif
