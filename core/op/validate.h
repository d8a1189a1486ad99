/* The rules for arguments, of BLAS and of LAPACK. */
#ifndef GPUBLAS_OP_VALIDATE_H
#define GPUBLAS_OP_VALIDATE_H

#include "op/call.h"

struct bad_argument {
    int position;     /* among the Fortran arguments, from 1; CBLAS's layout is 0 */
    const char *name; /* NULL if there is none */
};

/* Those that differ between routines. */
struct rules {
    int64_t lda, ldb, ldc, ldt, lwork, lrwork, liwork; /* the least of each */
    const char *transposes;                            /* the letters that it takes */
    const char *bad_size; /* the first to break a rule such as k <= n, or a bad job; else NULL */
};

/* Whether a batch's matrices, each of so many lines of this length, are less than one apart. */
static inline bool members_overlap(const struct call *call, int64_t stride, int64_t leading,
                                   int64_t length, int64_t lines)
{
    return call->batch > 1 && length > 0 && lines > 0 && stride < capped_product(leading, lines);
}

struct rules blas_rules(const struct call *call);

struct bad_argument bad_argument_under(const struct call *call, struct rules rules);

/* The reference BLAS wants a leading dimension of 1 for an empty matrix, where others also take 0.
 * This replaces such a 0. */
void call_forgive_empty_matrices(struct call *call);

#endif
