/* An sgemm on small whole numbers, whose every output has a closed form. That makes all of a huge
 * result quick to check, bit for bit. */
#ifndef GPUBLAS_ROBUSTNESS_EXACT_H
#define GPUBLAS_ROBUSTNESS_EXACT_H

#include <stdint.h>

enum { EXACT_K = 8 };

/* Column-major and without gaps. */
struct exact_product {
    int m, n;
    float *a, *b, *c;
};

/* c is all zeros, and its pages are untouched. */
struct exact_product exact_new(int m, int n);
void exact_free(struct exact_product *product);

/* c = a * b + beta * c, through CBLAS. */
void exact_multiply(const struct exact_product *product, float beta);

/* Counts the elements of c that are not those of factor * a * b. */
int64_t exact_count_wrong(const struct exact_product *product, float factor);

/* Fails the test unless there has been one call since the last look, and it took this route. */
void assert_route(const char *route);

#endif
