/* The routines that product.c calls, with 64-bit integers if WIDE is defined. */
#ifndef GPUBLAS_TESTS_PRODUCT_H
#define GPUBLAS_TESTS_PRODUCT_H

#include <stdint.h>

#ifdef WIDE
typedef int64_t integer;
#else
typedef int32_t integer;
#endif

typedef void gemm(const char *trans_a, const char *trans_b, const integer *m, const integer *n,
                  const integer *k, const double *alpha, const double *a, const integer *lda,
                  const double *b, const integer *ldb, const double *beta, double *c,
                  const integer *ldc);
typedef void gesv(const integer *n, const integer *nrhs, double *a, const integer *lda,
                  integer *pivots, double *b, const integer *ldb, integer *info);
typedef void scal(const integer *n, const double *alpha, double *x, const integer *incx);
typedef double dot(const integer *n, const double *x, const integer *incx, const double *y,
                   const integer *incy);

gemm dgemm_, tail_dgemm_;
gesv dgesv_, tail_dgesv_;
scal dscal_, tail_dscal_;
dot ddot_, tail_ddot_;

#endif
