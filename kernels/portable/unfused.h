/* Arithmetic that rounds as the reference LAPACK's does: every product by itself, and complex
 * numbers by gfortran's formulas. Whether a pivot cancels to exactly zero depends on that. A fused
 * 2 - (1/3) * 6 is 1e-16. */
#ifndef GPUBLAS_KERNELS_UNFUSED_H
#define GPUBLAS_KERNELS_UNFUSED_H

#include "element.h"

/* No compiler may fuse this with a sum. HIP's kernels are all built without contraction. */
#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#endif
FUNCTION real rounded_product(real a, real b)
{
#ifndef __NVCC__
    return a * b;
#elif REAL_BITS == 64
    return __dmul_rn(a, b);
#else
    return __fmul_rn(a, b);
#endif
}

#if IS_COMPLEX

FUNCTION element unfused_multiply(element a, element b)
{
    return make_element(rounded_product(a.x, b.x) - rounded_product(a.y, b.y),
                        rounded_product(a.x, b.y) + rounded_product(a.y, b.x));
}

/* Smith's method. */
FUNCTION element unfused_divide(element a, element b)
{
    const bool is_steep = fabs(b.y) > fabs(b.x);
    const element top = is_steep ? make_element(a.y, -a.x) : a;
    const element bottom = is_steep ? make_element(b.y, -b.x) : b;
    const real slope = bottom.y / bottom.x, size = bottom.x + rounded_product(slope, bottom.y);
    return make_element((top.x + rounded_product(slope, top.y)) / size,
                        (top.y - rounded_product(slope, top.x)) / size);
}

#else

FUNCTION element unfused_multiply(element a, element b) { return rounded_product(a, b); }

FUNCTION element unfused_divide(element a, element b) { return a / b; }

#endif

/* c - a * b */
FUNCTION element unfused_update(element c, element a, element b)
{
    return add(c, negate(unfused_multiply(a, b)));
}

#endif
