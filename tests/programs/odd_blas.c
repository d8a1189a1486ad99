/* A BLAS with the other conventions for results: complex values through a hidden first argument, as
 * Intel's compilers have it, and floats as doubles, as f2c does. Built with ODD_CLIENT, a caller of
 * it. */
#include <complex.h>
#include <stdlib.h>

typedef double _Complex number;

void zdotc_(number *result, const int *n, const number *x, const int *incx, const number *y,
            const int *incy);
double sdot_(const int *n, const float *x, const int *incx, const float *y, const int *incy);

#ifdef ODD_CLIENT

int main(void)
{
    const number z[] = {1 + 2 * I, 3 - I};
    const int one = 1;
    number dot = 0;
    zdotc_(&dot, &one, z, &one, z + 1, &one);
    const float x = 3;
    return dot == 1 - 7 * I && sdot_(&one, &x, &one, &x, &one) == 9 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

void zdotc_(number *result, const int *n, const number *x, const int *incx, const number *y,
            const int *incy)
{
    *result = 0;
    for (long i = 0; i < *n; i++)
        *result += conj(x[i * *incx]) * y[i * *incy];
}

double sdot_(const int *n, const float *x, const int *incx, const float *y, const int *incy)
{
    double sum = 0;
    for (long i = 0; i < *n; i++)
        sum += x[i * *incx] * y[i * *incy];
    return sum;
}

#endif
