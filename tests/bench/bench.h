/* What the benchmarks share: random operands, a check of every result, and rows of output. */
#ifndef GPUBLAS_BENCH_H
#define GPUBLAS_BENCH_H

#include "base/common.h"

#include <gpublas/plugin.h>

/* C = A * B, all n x n and from malloc, with A and B uniform in [-1, 1). */
struct product {
    enum gpublas_type type;
    int n;
    size_t bytes; /* of each */
    void *a, *b, *c;

    double _Complex *probe, *expected; /* a row of signs, and (probe * A) * B */
};

struct product product_new(enum gpublas_type type, int n);
void product_free(struct product *product);

/* Fills C with NaN. */
void product_spoil(struct product *product);

/* Ends the program if probe * C is not what it should be. */
void product_check(const struct product *product, const char *contender);

double product_flops(const struct product *product);

/* Sorts the samples. */
double median(double *samples, int count);

/* One line of JSON, for bench.py. */
void print_time(const char *name, const char *contender, double seconds, double flops);

/* Finds a function, or ends the program. */
void *must_find(void *library, const char *name);

#endif
