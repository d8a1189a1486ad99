/* One BLAS call as data, whichever entry it came through. */
#ifndef GPUBLAS_OP_CALL_H
#define GPUBLAS_OP_CALL_H

#include "op/routines.h"

union result {
    float as_FLOAT;
    double as_DOUBLE;
    float _Complex as_COMPLEX_FLOAT;
    double _Complex as_COMPLEX_DOUBLE;
    int64_t as_INDEX; /* from 1 */
};

/* Row-major complex calls can need conjugates that column-major BLAS has no flag for. */
enum conjugation {
    CONJUGATE_ALPHA = 1 << 0,
    CONJUGATE_BETA = 1 << 1,
    CONJUGATE_X = 1 << 2,
    CONJUGATE_Y = 1 << 3,
    /* Conjugated before the call, and again after it. */
    CONJUGATE_OUTPUT_X = 1 << 4,
    CONJUGATE_OUTPUT_Y = 1 << 5,
};

/* Fields that a routine lacks are zero. Flags are BLAS's capital letters. */
struct call {
    struct routine_traits routine;
    char side, uplo, trans_a, trans_b, diag;
    bool row_major; /* as the caller gave it; see to_column_major */
    bool bad_layout;
    uint8_t conjugations;
    int64_t m, n, k, kl, ku;
    const void *alpha, *beta;
    void *a, *b, *c, *x, *y;
    int64_t lda, ldb, ldc, incx, incy;
    union result *result;
};

/* m * n * k of a valid call, or INT64_MAX if that is less. In integers, since it is on the path
 * of the smallest calls. */
ALWAYS_INLINE int64_t call_volume(const struct call *call)
{
    int64_t volume;
    return __builtin_mul_overflow(call->m, call->n, &volume) ||
                   __builtin_mul_overflow(volume, call->k, &volume)
               ? INT64_MAX
               : volume;
}

/* Real floating-point operations, to leading order. */
double call_flops(const struct call *call);

struct gpublas_scalar scalar_read(enum gpublas_type type, const void *from);
void scalar_write(enum gpublas_type type, struct gpublas_scalar scalar, union result *to);

#endif
