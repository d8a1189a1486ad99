/* Arithmetic on the element type that a kernel is compiled for: REAL_BITS is 32 or 64, and
 * IS_COMPLEX is 0 or 1. */
#ifndef GPUBLAS_KERNELS_ELEMENT_H
#define GPUBLAS_KERNELS_ELEMENT_H

#include "dialect.h"

#if REAL_BITS == 64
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

FUNCTION element one(void) { return make_element(1, 0); }

FUNCTION real real_part(element a) { return a.x; }

FUNCTION real imaginary_part(element a) { return a.y; }

FUNCTION element add(element a, element b) { return make_element(a.x + b.x, a.y + b.y); }

FUNCTION element negate(element a) { return make_element(-a.x, -a.y); }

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

/* Smith's method, which squares nothing and so keeps its range. */
FUNCTION element divide(element a, element b)
{
    if (b.y == 0)
        return make_element(a.x / b.x, a.y / b.x);
    const bool is_steep = fabs(b.y) > fabs(b.x);
    const element top = is_steep ? make_element(a.y, -a.x) : a;
    const element bottom = is_steep ? make_element(b.y, -b.x) : b;
    const real slope = bottom.y / bottom.x, size = fma(slope, bottom.y, bottom.x);
    return make_element(fma(slope, top.y, top.x) / size, fma(-slope, top.x, top.y) / size);
}

#else

typedef real element;

FUNCTION element make_element(real x, real y)
{
    (void)y;
    return x;
}

FUNCTION element zero(void) { return 0; }

FUNCTION element one(void) { return 1; }

FUNCTION real real_part(element a) { return a; }

FUNCTION real imaginary_part(element a)
{
    (void)a;
    return 0;
}

FUNCTION element add(element a, element b) { return a + b; }

FUNCTION element negate(element a) { return -a; }

FUNCTION bool is_zero(element a) { return a == 0; }

FUNCTION element conjugate_if(bool wanted, element a)
{
    (void)wanted;
    return a;
}

FUNCTION element multiply_add(element a, element b, element c) { return fma(a, b, c); }

FUNCTION element scale(element factor, element a) { return factor * a; }

FUNCTION element scale_add(element factor, element a, element c) { return fma(factor, a, c); }

FUNCTION element divide(element a, element b) { return a / b; }

#endif

FUNCTION element element_of(real_pair scalar) { return make_element(scalar.x, scalar.y); }

FUNCTION element real_if(bool wanted, element a)
{
    return wanted ? make_element(real_part(a), 0) : a;
}

/* alpha * product + beta * old. Callers pass zero for `old` when beta is 0, and never read C. */
FUNCTION element blend(element alpha, element product, element beta, element old)
{
    return scale_add(alpha, product, scale(beta, old));
}

#ifdef __CUDACC__
/* One instruction, good to about 20 bits, for an x that is far from both ends of the range. */
FUNCTION real rough_reciprocal(real x)
{
    real y;
#if REAL_BITS == 64
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
#else
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
#endif
    return y;
}
#endif

#endif
