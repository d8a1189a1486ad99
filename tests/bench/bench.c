#include "bench/bench.h"

#include "support/matrix.h"

#include <complex.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *must_allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static size_t parts_of(enum gpublas_type type) { return gpublas_type_is_complex(type) ? 2 : 1; }

static void *random_matrix(const struct product *product, uint64_t seed)
{
    void *matrix = must_allocate(product->bytes);
    const size_t length = product->n * parts_of(product->type);
#pragma omp parallel for
    for (int column = 0; column < product->n; column++) {
        uint64_t state = (seed + column) << 32;
        for (size_t at = column * length; at < (column + 1) * length; at++)
            if (gpublas_type_is_double(product->type))
                ((double *)matrix)[at] = random_signed(&state);
            else
                ((float *)matrix)[at] = (float)random_signed(&state);
    }
    return matrix;
}

static double part_at(enum gpublas_type type, const void *matrix, size_t at)
{
    return gpublas_type_is_double(type) ? ((const double *)matrix)[at]
                                        : ((const float *)matrix)[at];
}

/* The row vector x times the matrix, in a new array. */
static double _Complex *times(const struct product *product, const double _Complex *x,
                              const void *matrix)
{
    const size_t n = product->n, parts = parts_of(product->type);
    double _Complex *y = must_allocate(n * sizeof *y);
#pragma omp parallel for
    for (size_t column = 0; column < n; column++) {
        long double real = 0, imaginary = 0;
        for (size_t row = 0; row < n; row++) {
            const size_t at = (row + column * n) * parts;
            const double re = part_at(product->type, matrix, at);
            const double im = parts == 2 ? part_at(product->type, matrix, at + 1) : 0;
            real += re * creal(x[row]) - im * cimag(x[row]);
            imaginary += re * cimag(x[row]) + im * creal(x[row]);
        }
        y[column] = (double)real + (double)imaginary * I;
    }
    return y;
}

struct product product_new(enum gpublas_type type, int n)
{
    struct product product = {type, n, .bytes = gpublas_type_bytes(type) * n * n};
    product.a = random_matrix(&product, 1 << 20);
    product.b = random_matrix(&product, 2 << 20);
    product.c = must_allocate(product.bytes);
    product.probe = must_allocate(n * sizeof *product.probe);
    uint64_t state = 3;
    for (int i = 0; i < n; i++)
        product.probe[i] = random_signed(&state) < 0 ? -1 : 1;
    double _Complex *half = times(&product, product.probe, product.a);
    product.expected = times(&product, half, product.b);
    free(half);
    return product;
}

void product_free(struct product *product)
{
    free(product->a);
    free(product->b);
    free(product->c);
    free(product->probe);
    free(product->expected);
}

void product_spoil(struct product *product)
{
    const size_t column_bytes = product->bytes / product->n;
#pragma omp parallel for
    for (int column = 0; column < product->n; column++)
        memset((char *)product->c + column * column_bytes, 0xff, column_bytes);
}

/* Rounding errors add as a random walk: below n * roundoff in an element, and the root of n times
 * that along a column. TF32 would be over this limit several times at n = 16384. */
void product_check(const struct product *product, const char *contender)
{
    const double roundoff = (gpublas_type_is_double(product->type) ? DBL_EPSILON : FLT_EPSILON) / 2;
    const double limit = 4 * roundoff * pow(product->n + 4, 1.5) * (double)parts_of(product->type);
    double _Complex *found = times(product, product->probe, product->c);
    for (int i = 0; i < product->n; i++)
        if (!(cabs(found[i] - product->expected[i]) <= limit)) {
            fprintf(stderr, "%s is wrong in column %d of %s at n = %d\n", contender, i,
                    gpublas_type_name(product->type), product->n);
            exit(EXIT_FAILURE);
        }
    free(found);
}

double product_flops(const struct product *product)
{
    return (gpublas_type_is_complex(product->type) ? 8 : 2) * pow(product->n, 3);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *samples, int count)
{
    qsort(samples, count, sizeof *samples, ascending);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

void print_time(const char *name, const char *contender, double seconds, double flops)
{
    printf("{\"case\": \"%s\", \"contender\": \"%s\", \"seconds\": %.6g, \"flops\": %.6g}\n", name,
           contender, seconds, flops);
    fflush(stdout);
}

void *must_find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return function;
}
