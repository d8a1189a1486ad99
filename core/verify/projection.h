/* A matrix on the host times a few vectors, at least as exactly as in long double, with what bounds
 * the error of the same sums in a narrower type. */
#ifndef GPUBLAS_VERIFY_PROJECTION_H
#define GPUBLAS_VERIFY_PROJECTION_H

#include "op/view.h"

#include <complex.h>
#include <float.h>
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

static inline double least_normal(enum gpublas_type type)
{
    return gpublas_type_is_double(type) ? DBL_MIN : FLT_MIN;
}

/* sums += matrix * weights, where each of those two is `count` vectors, one after another. An
 * element that is neither stored nor mirrored is zero. */
struct projection {
    struct gpublas_view matrix;
    const struct sum *weights;
    struct sum *sums;
    int64_t count;
};

/* For some of the rows, on this thread: slowly, but in the whole range of long double. */
void project_in_long_double(const struct projection *projection, struct span rows);

/* With its structure applied. */
double _Complex projected_element(const struct gpublas_view *view, int64_t i, int64_t j);

#endif
