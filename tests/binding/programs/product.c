/* An exact product of order ORDER, an exact solve if SOLVE is defined, and two level-1 calls whose
 * results tell libraries apart. Further macros choose how it reaches the routines. */
#include "product.h"
#include "work.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>

#if defined(BY_POINTER_IN_DATA)
#define REACH(name)                                                                                \
    ({                                                                                             \
        static __typeof__(name) *volatile pointer = name;                                          \
        pointer;                                                                                   \
    })
#elif defined(BY_ADDRESS_IN_CODE)
#define REACH(name)                                                                                \
    ({                                                                                             \
        __typeof__(name) *volatile pointer = name;                                                 \
        pointer;                                                                                   \
    })
#elif defined(BY_DLSYM)
#define REACH(name) ((__typeof__(name) *)dlsym(BY_DLSYM, #name))
#elif defined(BY_TAIL_CALL)
#define REACH(name) tail_##name
#else
#define REACH(name) name
#endif

#ifndef ORDER
#define ORDER 4
#endif

static const integer one = 1;

static void multiply(void)
{
    static double a[ORDER * ORDER], c[ORDER * ORDER];
    for (int i = 0; i < ORDER * ORDER; i++)
        a[i] = i % 7;
    const integer n = ORDER;
    REACH(dgemm_)("N", "T", &n, &n, &n, &(double){2}, a, &n, a, &n, &(double){0}, c, &n);
    printf("product %g %g\n", c[1], c[ORDER * ORDER - 1]);
}

static void solve(void)
{
#ifdef SOLVE
    double a[] = {1, 2, 4, 0, 2, 0, 1, 0, 8}, b[] = {4, 6, 28};
    const integer n = 3;
    integer pivots[] = {-1, -1, -1}, info = -1;
    REACH(dgesv_)(&n, &one, a, &n, pivots, b, &n, &info);
    printf("solution %g %g %g, pivots %ld %ld %ld, info %ld\n", b[0], b[1], b[2], (long)pivots[0],
           (long)pivots[1], (long)pivots[2], (long)info);
#endif
}

static void identify_library(void)
{
    enum { LENGTH = 1000 };
    static double x[LENGTH], y[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        x[i] = 1.0 / (i + 1);
        y[i] = i % 3 - 1;
    }
    double scaled = NAN;
    REACH(dscal_)(&one, &(double){0}, &scaled, &one);
    printf("library %g %a\n", scaled, REACH(ddot_)(&(integer){LENGTH}, x, &one, y, &one));
}

int work(void)
{
    multiply();
    solve();
    identify_library();
    return fflush(stdout);
}
