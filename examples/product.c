/* An ordinary BLAS program, which knows nothing of gpublas. It multiplies two random matrices a few
 * times, checks the answer, and prints the best time. Usage: product [N] */
#include <gpublas/cblas.h> /* any cblas.h will do */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { REPEATS = 4 };

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The largest error along the diagonal, relative to the size of the terms. */
static double largest_error(size_t n, const double *a, const double *b, const double *c)
{
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        long double sum = 0, size = 0;
        for (size_t k = 0; k < n; k++) {
            sum += (long double)a[i + k * n] * b[k + i * n];
            size += fabs(a[i + k * n] * b[k + i * n]);
        }
        const double error = (double)(fabsl(c[i + i * n] - sum) / size);
        largest = error <= largest ? largest : isnan(error) ? INFINITY : error;
    }
    return largest;
}

int main(int argc, char **argv)
{
    const long size = argc > 1 ? strtol(argv[1], NULL, 10) : 2048;
    double *a = size > 0 && size <= 65536 ? calloc(3 * size * size, sizeof *a) : NULL;
    if (!a) {
        fputs("usage: product [N], for an N up to 65536 whose matrices fit in memory\n", stderr);
        return EXIT_FAILURE;
    }
    double *b = a + size * size, *c = b + size * size, best = INFINITY;
    for (double *at = a; at < c; at++)
        *at = drand48() - 0.5;

    const int n = (int)size;
    for (int i = 0; i < REPEATS; i++) {
        const double start = seconds_now();
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
        best = fmin(best, seconds_now() - start);
    }
    const double error = largest_error(n, a, b, c);
    const int right = error <= n * 0x1p-53;
    printf("dgemm n = %d: %.4f s, %.1f GFLOP/s, error %.1e: %s\n", n, best, 2e-9 * n * n * n / best,
           error, right ? "right" : "WRONG");
    free(a);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
