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

#endif
