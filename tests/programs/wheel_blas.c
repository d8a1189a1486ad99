/* Stands in for the OpenBLAS inside pip's NumPy: one prefixed gemm, which counts its calls. */
#include <stdint.h>

enum { ROW_MAJOR = 101, NO_TRANS = 111 };

int wheel_calls;

static int64_t place(int row_major, int64_t row, int64_t column, int64_t leading)
{
    return row_major ? row * leading + column : row + column * leading;
}

void scipy_cblas_dgemm64_(int layout, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k,
                          double alpha, const double *a, int64_t lda, const double *b, int64_t ldb,
                          double beta, double *c, int64_t ldc)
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
