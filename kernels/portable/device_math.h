/* sqrt and nextafter with libm's results, bit for bit, on every target. The f64 forms exist when
 * REAL_BITS is 64, and ROOT is the sqrt of that width. A NaN argument comes back quiet, and the
 * root of a negative number is the NaN that x86-64 gives.
 *
 * Decisions are made on the bits, so no compiler flag affects them. nextafter does nothing else,
 * and so holds under fast-math too. */
#ifndef GPUBLAS_KERNELS_DEVICE_MATH_H
#define GPUBLAS_KERNELS_DEVICE_MATH_H

#include "dialect.h"

struct float_format {
    unsigned long sign, infinity, quiet;
};

FUNCTION struct float_format float_format_of(int bits, int fraction_bits)
{
    struct float_format format;
    format.sign = 1UL << (bits - 1);
    format.infinity = format.sign - (1UL << fraction_bits);
    format.quiet = 1UL << (fraction_bits - 1);
    return format;
}

#define F32_FORMAT float_format_of(32, 23)
#define F64_FORMAT float_format_of(64, 52)

FUNCTION bool is_nan_bits(unsigned long x, struct float_format format)
{
    return (x & ~format.sign) > format.infinity;
}

FUNCTION unsigned long nextafter_bits(unsigned long x, unsigned long to, struct float_format format)
{
    if (is_nan_bits(x, format) || is_nan_bits(to, format))
        return (is_nan_bits(x, format) ? x : to) | format.quiet;
    if (x == to || ((x | to) & ~format.sign) == 0)
        return to;
    if ((x & ~format.sign) == 0)
        return (to & format.sign) | 1;
    return ((x ^ to) & format.sign) == 0 && to > x ? x + 1 : x - 1;
}

FUNCTION bool has_ordinary_root(unsigned long x, struct float_format format)
{
    return x > 0 && x < format.infinity;
}

FUNCTION unsigned long special_root_bits(unsigned long x, struct float_format format)
{
    if (is_nan_bits(x, format))
        return x | format.quiet;
    return x > format.sign ? format.sign | format.infinity | format.quiet : x;
}

FUNCTION float nextafter_f32(float x, float to)
{
    return F32_OF_BITS(nextafter_bits(BITS_OF_F32(x), BITS_OF_F32(to), F32_FORMAT));
}

#ifdef __NVCC__
FUNCTION unsigned ordinary_root_bits_f32(unsigned x)
{
    return BITS_OF_F32(__fsqrt_rn(F32_OF_BITS(x)));
}
#else
/* OpenCL lets its own f32 root be three units off, so this finds one binary digit at a time. */
FUNCTION unsigned ordinary_root_bits_f32(unsigned x)
{
    const unsigned leading_one = 1U << 23;
    int exponent = (int)(x >> 23);
    unsigned long fraction = exponent > 0 ? (x % leading_one) | leading_one : 2 * x;
    for (; fraction < leading_one; fraction *= 2)
        exponent--;

    /* The root gets 25 bits, the last for rounding. It is never exactly halfway. */
    const int biased_twice = exponent + 127;
    const unsigned long square = fraction << (25 + biased_twice % 2);
    unsigned long root = 0;
    for (unsigned long digit = 1UL << 24; digit > 0; digit /= 2)
        if ((root + digit) * (root + digit) <= square)
            root += digit;
    return (unsigned)(biased_twice / 2 - 1) * leading_one + (unsigned)((root + 1) / 2);
}
#endif

FUNCTION float sqrt_f32(float x)
{
    const unsigned bits = BITS_OF_F32(x);
    return F32_OF_BITS(has_ordinary_root(bits, F32_FORMAT) ? ordinary_root_bits_f32(bits)
                                                           : special_root_bits(bits, F32_FORMAT));
}

#if REAL_BITS == 64

FUNCTION double nextafter_f64(double x, double to)
{
    return F64_OF_BITS(nextafter_bits(BITS_OF_F64(x), BITS_OF_F64(to), F64_FORMAT));
}

/* Every target rounds an f64 root correctly. */
FUNCTION double sqrt_f64(double x)
{
    const unsigned long bits = BITS_OF_F64(x);
    return has_ordinary_root(bits, F64_FORMAT) ? sqrt(x)
                                               : F64_OF_BITS(special_root_bits(bits, F64_FORMAT));
}

#define ROOT sqrt_f64
#else
#define ROOT sqrt_f32
#endif

#endif
