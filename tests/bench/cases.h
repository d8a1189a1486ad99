/* The routines that can be timed, and the names of their cases.
 *
 * A case is ROUTINE:SIZES, such as dgemm:8192 or hgemm:4097x4095x4099. Sizes come in BLAS's order,
 * the last one given stands for the rest, and M means 2^20, as in daxpy:128M. A batch's count
 * follows an @, as in dgemm_batch:32@10000. gesv has one right-hand side, or as in dgesv:4096x64,
 * and gels has one. A gemm may end with its transposes, as in dgemm:512:NT. syevd and gesdd
 * give thin vectors, or with _values none. */
#ifndef GPUBLAS_BENCH_CASES_H
#define GPUBLAS_BENCH_CASES_H

#include <gpublas/types.h>
#include <stdbool.h>

/* clang-format off */
enum family {
    /* With alpha = 1 and beta = 0. A symmetric or triangular matrix is lower and on the left. */
    GEMM, GEMM_BATCH, SYRK, SYMM, TRMM, TRSM, AXPY, DOT, NRM2, GEMV, GER,
    GETRF, GESV, POTRF, GEQRF, TRTRS, TRTRI, GELS, GECON, SYEVD, GESDD
};
/* clang-format on */

static inline bool is_driver(enum family family) { return family >= GETRF; }

static inline bool is_spectral(enum family family) { return family >= SYEVD; }

struct routine {
    const char *name;
    enum family family;
    enum gpublas_type input, output;
    enum gpublas_precision precision; /* that gpublas is asked for, on device-resident data */
    bool transposes_a;
    bool upper; /* the triangle that potrf works in */
    bool omits_vectors;
    double rounding; /* the unit roundoff of any step narrower than the arithmetic */
};

struct bench_case {
    char name[64]; /* with a blank for the colon */
    const struct routine *routine;
    int m, n, k, batch;
    bool transposes_a, transposes_b;
};

/* Ends the program, with a list of the routines, if the text names no case. */
struct bench_case parse_case(const char *text);

#endif
