/* Division in two parts, for substitution, where each quotient waits for the one before. All that
 * is slow depends only on the divisor, and is done beforehand. */
#ifndef GPUBLAS_KERNELS_DIVISOR_H
#define GPUBLAS_KERNELS_DIVISOR_H

#include "element.h"

#if REAL_BITS == 64
#define DIVISOR_LIMIT 0x1p1000
#define DIVISOR_RESCUE 0x1p80
#else
#define DIVISOR_LIMIT 0x1p110F
#define DIVISOR_RESCUE 0x1p40F
#endif

struct divisor {
    /* Both sides are multiplied by `unit`, a power of 2 that keeps the reciprocal normal. */
    real unit, size, reciprocal;
#if IS_COMPLEX
    /* Of Smith's method, as in `divide`. */
    real slope;
    int is_steep;
#endif
};

FUNCTION struct divisor divisor_of(element d)
{
    struct divisor by;
#if IS_COMPLEX
    by.is_steep = fabs(d.y) > fabs(d.x);
    const element bottom = by.is_steep ? make_element(d.y, -d.x) : d;
    by.slope = bottom.y == 0 ? 0 : bottom.y / bottom.x;
    const real size = fma(by.slope, bottom.y, bottom.x);
#else
    const real size = d;
#endif
    by.unit = fabs(size) > DIVISOR_LIMIT       ? 1 / DIVISOR_RESCUE
              : fabs(size) < 1 / DIVISOR_LIMIT ? DIVISOR_RESCUE
                                               : 1;
    by.reciprocal = 1 / (size * by.unit);
    /* An infinite size leaves nothing to correct. */
    by.size = by.reciprocal == 0 ? 0 : size * by.unit;
    return by;
}

/* Markstein's correction of the product with the reciprocal. Far from underflow it rounds as a
 * division does, so an exact quotient stays exact. */
FUNCTION real over_size(real x, struct divisor by)
{
    const real top = x * by.unit, guess = top * by.reciprocal;
    const real corrected = fma(-fma(guess, by.size, -top), by.reciprocal, guess);
    return fabs(guess) < INFINITY ? corrected : guess;
}

FUNCTION element quotient(element a, struct divisor by)
{
#if IS_COMPLEX
    const element top = by.is_steep ? make_element(a.y, -a.x) : a;
    return make_element(over_size(by.slope == 0 ? top.x : fma(by.slope, top.y, top.x), by),
                        over_size(by.slope == 0 ? top.y : fma(-by.slope, top.x, top.y), by));
#else
    return over_size(a, by);
#endif
}

#endif
