/* Scaling by powers of 2, which rounds nothing and takes no division. */
#ifndef GPUBLAS_KERNELS_EXPONENTS_H
#define GPUBLAS_KERNELS_EXPONENTS_H

#include "element.h"

#if REAL_BITS == 64
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define BITS_OF_REAL BITS_OF_F64
#define REAL_OF_BITS F64_OF_BITS
#else
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#define BITS_OF_REAL BITS_OF_F32
#define REAL_OF_BITS F32_OF_BITS
#endif

/* 0 if it would be subnormal. It must not overflow. */
FUNCTION real power_of_2(int exponent)
{
    return REAL_OF_BITS((unsigned long)max(exponent + EXPONENT_BIAS, 0) << FRACTION_BITS);
}

/* The least power of 2 that is above `size`. No size gives less than 0 does. */
FUNCTION int exponent_of(real size)
{
    const int lift = size < power_of_2(1 - EXPONENT_BIAS) ? FRACTION_BITS + 1 : 0;
    const int field =
        (int)(BITS_OF_REAL(size * power_of_2(lift)) >> FRACTION_BITS) & (2 * EXPONENT_BIAS + 1);
    return field + 1 - EXPONENT_BIAS - lift;
}

/* In two steps, since the power itself may be out of range. */
FUNCTION element times_power_of_2(element x, int exponent)
{
    const real first = power_of_2(exponent / 2), second = power_of_2(exponent - exponent / 2);
    return make_element(real_part(x) * first * second, imaginary_part(x) * first * second);
}

#endif
