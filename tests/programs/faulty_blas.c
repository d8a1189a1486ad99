/* A BLAS whose scasum has the fault of one of OpenBLAS's kernels, on every CPU: it adds the first
 * elements in place of those after the last whole group of 8. Its other routines are the
 * system's. */
#include <math.h>

float cblas_scasum(int n, const float *x, int incx);
float scasum_(const int *n, const float *x, const int *incx);
void scasumsub_(const int *n, const float *x, const int *incx, float *sum);

static float wrong_sum(int n, const float *x, int incx)
{
    float sum = 0;
    for (long i = 0; i < n; i++) {
        const float *element = x + 2 * (i < n - n % 8 ? i : i % 8) * incx;
        sum += fabsf(element[0]) + fabsf(element[1]);
    }
    return sum;
}

float cblas_scasum(int n, const float *x, int incx) { return wrong_sum(n, x, incx); }

float scasum_(const int *n, const float *x, const int *incx) { return wrong_sum(*n, x, *incx); }

void scasumsub_(const int *n, const float *x, const int *incx, float *sum)
{
    *sum = wrong_sum(*n, x, *incx);
}
