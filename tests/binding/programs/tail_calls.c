/* Wrappers that an optimiser turns into jumps, so that BLAS returns to another library. */
#include "product.h"

void tail_dgemm_(const char *trans_a, const char *trans_b, const integer *m, const integer *n,
                 const integer *k, const double *alpha, const double *a, const integer *lda,
                 const double *b, const integer *ldb, const double *beta, double *c,
                 const integer *ldc)
{
    dgemm_(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void tail_dgesv_(const integer *n, const integer *nrhs, double *a, const integer *lda,
                 integer *pivots, double *b, const integer *ldb, integer *info)
{
    dgesv_(n, nrhs, a, lda, pivots, b, ldb, info);
}

void tail_dscal_(const integer *n, const double *alpha, double *x, const integer *incx)
{
    dscal_(n, alpha, x, incx);
}

double tail_ddot_(const integer *n, const double *x, const integer *incx, const double *y,
                  const integer *incy)
{
    return ddot_(n, x, incx, y, incy);
}
