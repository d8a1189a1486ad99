/* A square root and the reciprocal of that, each correctly rounded. */
#ifndef GPUBLAS_KERNELS_ROOT_H
#define GPUBLAS_KERNELS_ROOT_H

#include "device_math.h"
#include "element.h"

struct root {
    real value, reciprocal;
};

#ifdef __NVCC__

/* Good to 20 bits if x is normal and positive. */
FUNCTION real rough_inverse_root(real x)
{
#if REAL_BITS == 64
    asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
#else
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
#endif
    return x;
}

FUNCTION real nearer_reciprocal(real x, real guess)
{
    return fma(fma(-x, guess, (real)1), guess, guess);
}

/* The reciprocal's first digits need not wait for the root. By Markstein's theorem, a Newton step
 * from within a unit in the last place rounds correctly, unless the root's digits are all ones. */
FUNCTION struct root root_of(real x)
{
    const real rough = rough_inverse_root(x);
    const real guess = fma(fma(-x * rough, rough, (real)1), rough / 2, rough);
    struct root root;
#if REAL_BITS == 64
    root.value = __dsqrt_rn(x);
    const bool ends_in_ones = (unsigned short)~BITS_OF_F64(root.value) == 0;
#else
    root.value = __fsqrt_rn(x);
    const bool ends_in_ones = (unsigned short)~BITS_OF_F32(root.value) == 0;
#endif
    root.reciprocal = nearer_reciprocal(root.value, nearer_reciprocal(root.value, guess));
    if (__builtin_expect(ends_in_ones | !(fabs(guess) < INFINITY), false))
        root.reciprocal = 1 / root.value;
    return root;
}

#else

FUNCTION struct root root_of(real x)
{
    struct root root;
    root.value = ROOT(x);
    root.reciprocal = 1 / root.value;
    return root;
}

#endif

#endif
