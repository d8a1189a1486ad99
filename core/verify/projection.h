/* A matrix on the host times a vector, in long double, with what bounds the error of the same sums
 * in a narrower type. */
#ifndef GPUBLAS_VERIFY_PROJECTION_H
#define GPUBLAS_VERIFY_PROJECTION_H

#include "op/view.h"

#include <complex.h>
#include <math.h>

enum { PEAK_INTERVAL = 16 };

struct sum {
    long double _Complex value;
    /* Of the terms' sizes. An element counts as no less than its type's least normal number, since
     * TF32 rounds a subnormal as coarsely as that. */
    long double magnitude;
    /* The size of the largest partial sum, looked at after every PEAK_INTERVAL terms. */
    long double peak;
};

static inline long double size_of(long double _Complex value)
{
    return fabsl(creall(value)) + fabsl(cimagl(value));
}

/* sums += matrix * weights. An element that is neither stored nor mirrored is zero. */
void project(const struct gpublas_view *matrix, const struct sum *weights, struct sum *sums);

#endif
