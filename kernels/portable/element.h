/* Arithmetic on the element type that a kernel is compiled for: REAL_BITS is 32 or 64, and
 * IS_COMPLEX is 0 or 1. */
#ifndef GPUBLAS_KERNELS_ELEMENT_H
#define GPUBLAS_KERNELS_ELEMENT_H

#include "dialect.h"

#if REAL_BITS == 64
#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double real;
typedef double2 real_pair;
#else
typedef float real;
typedef float2 real_pair;
#endif

#if IS_COMPLEX

typedef real_pair element;

FUNCTION element make_element(real x, real y)
{
    element z;
    z.x = x;
    z.y = y;
    return z;
}

FUNCTION element zero(void) { return make_element(0, 0); }

FUNCTION bool is_zero(element a) { return a.x == 0 && a.y == 0; }

FUNCTION element conjugate_if(bool wanted, element a)
{
    return make_element(a.x, wanted ? -a.y : a.y);
}

FUNCTION element multiply_add(element a, element b, element c)
{
    return make_element(fma(-a.y, b.y, fma(a.x, b.x, c.x)), fma(a.y, b.x, fma(a.x, b.y, c.y)));
}

/* A real factor scales each part alone, so that 1 * (Inf + 0i) does not gain a NaN. */
FUNCTION element scale(element factor, element a)
{
    return factor.y == 0 ? make_element(factor.x * a.x, factor.x * a.y)
                         : multiply_add(factor, a, zero());
}

FUNCTION element scale_add(element factor, element a, element c)
{
    return factor.y == 0 ? make_element(fma(factor.x, a.x, c.x), fma(factor.x, a.y, c.y))
                         : multiply_add(factor, a, c);
}

#else

typedef real element;

FUNCTION element zero(void) { return 0; }

FUNCTION bool is_zero(element a) { return a == 0; }

FUNCTION element conjugate_if(bool wanted, element a)
{
    (void)wanted;
    return a;
}

FUNCTION element multiply_add(element a, element b, element c) { return fma(a, b, c); }

FUNCTION element scale(element factor, element a) { return factor * a; }

FUNCTION element scale_add(element factor, element a, element c) { return fma(factor, a, c); }

#endif

/* alpha * product + beta * old. Callers pass zero for `old` when beta is 0, and never read C. */
FUNCTION element blend(element alpha, element product, element beta, element old)
{
    return scale_add(alpha, product, scale(beta, old));
}

#endif
