/* Stands in for the OpenBLAS inside a wheel from pip: a few routines, which count their calls. */
#include "affixes.h"

#include <complex.h>
#include <math.h>

int wheel_calls, wheel_thread_queries;

int AFFIXED(openblas_get_num_threads)(void)
{
    wheel_thread_queries++;
    return 1;
}

static int64_t place(int row_major, int64_t row, int64_t column, int64_t leading)
{
    return row_major ? row * leading + column : row + column * leading;
}

static void gemm(int layout, int trans_a, int trans_b, integer m, integer n, integer k,
                 double alpha, const double *a, integer lda, const double *b, integer ldb,
                 double beta, double *c, integer ldc)
{
    const int row_major = layout == ROW_MAJOR;
    wheel_calls++;
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            double sum = 0, *out = &c[place(row_major, i, j, ldc)];
            for (int64_t p = 0; p < k; p++)
                sum += a[place(row_major == (trans_a == NO_TRANS), i, p, lda)] *
                       b[place(row_major == (trans_b == NO_TRANS), p, j, ldb)];
            *out = alpha * sum + (beta == 0 ? 0 : beta * *out);
        }
}

__typeof__(gemm) CBLAS(dgemm) __attribute__((alias("gemm")));

/* One of the kinds shows that the C interface is enough. */
#ifndef AS_numpy1
void FORTRAN(dgemm)(const char *trans_a, const char *trans_b, const integer *m, const integer *n,
                    const integer *k, const double *alpha, const double *a, const integer *lda,
                    const double *b, const integer *ldb, const double *beta, double *c,
                    const integer *ldc)
{
    gemm(COLUMN_MAJOR, *trans_a == 'N' ? NO_TRANS : TRANS, *trans_b == 'N' ? NO_TRANS : TRANS, *m,
         *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);
}
#endif

/* For regular matrices. */
void FORTRAN(dgetrf)(const integer *m, const integer *n, double *a, const integer *lda,
                     integer *pivots, integer *info)
{
    wheel_calls++;
    *info = *m < 0 ? -1 : 0;
    for (integer j = 0; j < *m && j < *n; j++) {
        double *column = a + place(0, 0, j, *lda);
        integer best = j;
        for (integer i = j; i < *m; i++)
            best = fabs(column[i]) > fabs(column[best]) ? i : best;
        pivots[j] = best + 1;
        for (double *other = a; other < a + place(0, 0, *n, *lda); other += *lda) {
            const double kept = other[j];
            other[j] = other[best];
            other[best] = kept;
        }
        for (integer i = j + 1; i < *m; i++) {
            column[i] /= column[j];
            for (integer p = j + 1; p < *n; p++)
                a[place(0, i, p, *lda)] -= column[i] * a[place(0, j, p, *lda)];
        }
    }
}

/* This is only probed, with one element. */
float FORTRAN(sdot)(const integer *n, const float *x, any incx, const float *y)
{
    (void)incx;
    return *n > 0 ? *x * *y : 0;
}

/* Returns its result through a hidden argument, as MKL does. For increments of 1. */
void FORTRAN(zdotc)(double _Complex *result, const integer *n, const double _Complex *x, any incx,
                    const double _Complex *y, any incy)
{
    (void)incx;
    (void)incy;
    *result = 0;
    for (integer i = 0; i < *n; i++)
        *result += conj(x[i]) * y[i];
}
