/* The reference gemm, one element at a time and in long double. */
#ifndef GPUBLAS_CHECK_REFERENCE_H
#define GPUBLAS_CHECK_REFERENCE_H

#include "check/elements.h"

/* The sum of `count` terms, each a product of a few factors, in any order. */
struct sum {
    wide value;
    long double size; /* of its terms together */
    int64_t count;
};

static inline void sum_add(struct sum *sum, wide factor, wide other)
{
    sum->value += factor * other;
    sum->size += size_of(factor) * size_of(other);
    sum->count++;
}

/* Adds element (i, j) of alpha a b. Zeros by structure take no part in arithmetic, and neither does
 * any element if alpha is 0, so they spread no Inf or NaN. */
void sum_add_product(struct sum *sum, wide alpha, const struct gpublas_view *a,
                     const struct gpublas_view *b, int64_t i, int64_t j);

#endif
