/* Runs one product on narrow tensor cores, and judges it. The inputs of kernels that do not emulate
 * are so short that the results must be exact. */
#ifndef GPUBLAS_TESTS_TENSOR_CHECK_H
#define GPUBLAS_TESTS_TENSOR_CHECK_H

#include "support/resident.h"

/* The test opens it before its first check. */
extern struct resident resident;

struct subject {
    const char *kernel; /* NULL leaves the choice to the plugin */
    enum gpublas_type in, out;
    enum gpublas_precision precision;
};

enum option {
    A_BY_ROWS = 1 << 0,
    B_BY_ROWS = 1 << 1,
    C_BY_ROWS = 1 << 2,
    MISALIGNED = 1 << 3,
    READS_C = 1 << 4,
    LOWER = 1 << 5,
    UPPER = 1 << 6,
    BATCHED = 1 << 7,
    SHARED_B = 1 << 8,
    ZERO_ALPHA = 1 << 9,
    FALLS_BACK = 1 << 10, /* a row of A is tiny enough for the guard to refuse it */
    IN_PLACE = 1 << 11,   /* the kernel gets no scratch, and must need none */
    CHECKSUMS = 1 << 12,  /* checks every element of one whole f32 C, with beta = 0 */
    SPARSE = 1 << 13,     /* half of A and of B is zero, which takes further moduli */
};

const char *name_of(const struct subject *subject);

/* It has no memory yet. */
struct gpublas_op gemm_for(const struct subject *subject, int64_t m, int64_t n, int64_t k,
                           int options);

/* Fails the running test if the product is wrong, or is not made as the options say. */
void check(const struct subject *subject, int64_t m, int64_t n, int64_t k, int options);

#endif
