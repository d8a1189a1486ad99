/* The routines that gpublas probes, for a test's own BLAS. They take increments to be 1. */
#include "affixes.h"

#include <string.h>
#include <tgmath.h>

#define COPY_AND_IAMAX(t, type)                                                                    \
    void CBLAS(t##copy)(integer n, const type *x, integer incx, type *y)                           \
    {                                                                                              \
        (void)incx;                                                                                \
        memcpy(y, x, n * sizeof *x);                                                               \
    }                                                                                              \
    static size_t t##_largest(integer n, const type *x)                                            \
    {                                                                                              \
        integer best = 0;                                                                          \
        for (integer i = 1; i < n; i++)                                                            \
            best = fabs(x[i]) > fabs(x[best]) ? i : best;                                          \
        return best;                                                                               \
    }                                                                                              \
    size_t CBLAS(i##t##amax)(integer n, const type *x) { return t##_largest(n, x); }

#define IN_FORTRAN(t, type)                                                                        \
    void FORTRAN(t##copy)(const integer *n, const type *x, any incx, type *y)                      \
    {                                                                                              \
        (void)incx;                                                                                \
        memcpy(y, x, *n * sizeof *x);                                                              \
    }                                                                                              \
    integer FORTRAN(i##t##amax)(const integer *n, const type *x)                                   \
    {                                                                                              \
        return *n > 0 ? (integer)t##_largest(*n, x) + 1 : 0;                                       \
    }

#define EACH_TYPE(X) X(s, float) X(d, double) X(c, float _Complex) X(z, double _Complex)

EACH_TYPE (COPY_AND_IAMAX)
#ifndef AS_numpy1
    EACH_TYPE (IN_FORTRAN)
#endif
