/* A profiler's wrapper, which passes each product on to the next definition. */
#include "product.h"

#include <dlfcn.h>
#include <stdio.h>

void dgemm_(const char *trans_a, const char *trans_b, const integer *m, const integer *n,
            const integer *k, const double *alpha, const double *a, const integer *lda,
            const double *b, const integer *ldb, const double *beta, double *c, const integer *ldc)
{
    printf("profiled order %ld\n", (long)*n);
    gemm *next = (gemm *)dlsym(RTLD_NEXT, "dgemm_");
    next(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
