/* The routines under test. A row is X(name, BLAS's type letters, form, traits, arguments...).
 *
 * The arguments say which flags, scalars and storage a routine has, and each API defines them as
 * macros to make its calls. The operands are a, b and c, and c is the output. */
#ifndef GPUBLAS_CHECK_ROUTINES_H
#define GPUBLAS_CHECK_ROUTINES_H

#include <gpublas/types.h>
#include <stdbool.h>

/* c is m x n, and k is the inner size of a product. Level 2 is level 3 with n or k equal to 1. */
enum form {
    FORM_UPDATE, /* c = alpha * op(a) + beta * c */
    FORM_SCALE,
    FORM_COPY,
    FORM_SWAP,
    FORM_ROTATE,

    FORM_DOT,
    FORM_NRM2,
    FORM_ASUM,
    FORM_IAMAX,

    FORM_GENERAL,    /* c = alpha * op(a) * op(b) + beta * c */
    FORM_SYMMETRIC,  /* the same, with a symmetric and on either side */
    FORM_TRIANGULAR, /* c = alpha * op(a) * c, with a on either side */
    FORM_RANK,       /* c = alpha * a * a' + beta * c, or with a * b' and its transpose */
};

enum trait {
    PLAIN = 0,
    CONJUGATES = 1 << 0, /* Hermitian for symmetric, and conjugate transposes for implied ones */
    SOLVES = 1 << 1,
    TAKES_HALVES = 1 << 2,
    OVERWRITES = 1 << 3, /* beta, which is no argument, is 0 and not 1 */
    SUMS_IN_F64 = 1 << 4,
};

/* clang-format off */
#define VECTOR_ROUTINES(X) \
    X(axpy,  SDCZ, UPDATE, TAKES_HALVES, M, ALPHA, VECTOR(a), VECTOR(c)) \
    X(axpby, SDCZ, UPDATE, PLAIN,        M, ALPHA, VECTOR(a), BETA, VECTOR(c)) \
    X(scal,  SDCZ, SCALE,  TAKES_HALVES, M, ALPHA, VECTOR(c)) \
    X(copy,  SDCZ, COPY,   TAKES_HALVES | OVERWRITES, M, VECTOR(a), VECTOR(c)) \
    X(swap,  SDCZ, SWAP,   PLAIN,        M, VECTOR(a), VECTOR(c)) \
    X(rot,   SDCZ, ROTATE, PLAIN,        M, VECTOR(a), VECTOR(c), COSINE_AND_SINE) \
    X(rotm,  SD,   ROTATE, PLAIN,        M, VECTOR(a), VECTOR(c), PARAMETERS)

#define REDUCTIONS(X) \
    X(dot,    SDCZ, DOT,   OVERWRITES | TAKES_HALVES, M, VECTOR(a), VECTOR(b), RESULT) \
    X(dotc,   CZ,   DOT,   OVERWRITES | CONJUGATES,   M, VECTOR(a), VECTOR(b), RESULT) \
    X(sdsdot, S,    DOT,   OVERWRITES | SUMS_IN_F64,  M, ALPHA, VECTOR(a), VECTOR(b), RESULT) \
    X(nrm2,   SDCZ, NRM2,  OVERWRITES, M, VECTOR(a), RESULT) \
    X(asum,   SDCZ, ASUM,  OVERWRITES, M, VECTOR(a), RESULT) \
    X(iamax,  SDCZ, IAMAX, OVERWRITES, M, VECTOR(a), RESULT)

#define MATRIX_ROUTINES(X) \
    X(gemv, SDCZ, GENERAL,    TAKES_HALVES, TRANS_A, SHAPE, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(gbmv, SDCZ, GENERAL,    PLAIN,      TRANS_A, SHAPE, KL, KU, ALPHA, BAND(a), VECTOR(b), BETA, VECTOR(c)) \
    X(symv, SD,   SYMMETRIC,  PLAIN,      UPLO, M, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(hemv, CZ,   SYMMETRIC,  CONJUGATES, UPLO, M, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(sbmv, SD,   SYMMETRIC,  PLAIN,      UPLO, M, KL, ALPHA, BAND(a), VECTOR(b), BETA, VECTOR(c)) \
    X(hbmv, CZ,   SYMMETRIC,  CONJUGATES, UPLO, M, KL, ALPHA, BAND(a), VECTOR(b), BETA, VECTOR(c)) \
    X(spmv, SD,   SYMMETRIC,  PLAIN,      UPLO, M, ALPHA, PACKED(a), VECTOR(b), BETA, VECTOR(c)) \
    X(hpmv, CZ,   SYMMETRIC,  CONJUGATES, UPLO, M, ALPHA, PACKED(a), VECTOR(b), BETA, VECTOR(c)) \
    X(trmv, SDCZ, TRIANGULAR, PLAIN,      UPLO, TRANS_A, DIAG, M, MATRIX(a), VECTOR(c)) \
    X(trsv, SDCZ, TRIANGULAR, SOLVES,     UPLO, TRANS_A, DIAG, M, MATRIX(a), VECTOR(c)) \
    X(tbmv, SDCZ, TRIANGULAR, PLAIN,      UPLO, TRANS_A, DIAG, M, KL, BAND(a), VECTOR(c)) \
    X(tbsv, SDCZ, TRIANGULAR, SOLVES,     UPLO, TRANS_A, DIAG, M, KL, BAND(a), VECTOR(c)) \
    X(tpmv, SDCZ, TRIANGULAR, PLAIN,      UPLO, TRANS_A, DIAG, M, PACKED(a), VECTOR(c)) \
    X(tpsv, SDCZ, TRIANGULAR, SOLVES,     UPLO, TRANS_A, DIAG, M, PACKED(a), VECTOR(c)) \
    X(ger,  SDCZ, GENERAL,    PLAIN,      M, N, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(gerc, CZ,   GENERAL,    CONJUGATES, M, N, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(syr,  SD,   RANK,       PLAIN,      UPLO, M, REAL_ALPHA, VECTOR(a), MATRIX(c)) \
    X(her,  CZ,   RANK,       CONJUGATES, UPLO, M, REAL_ALPHA, VECTOR(a), MATRIX(c)) \
    X(spr,  SD,   RANK,       PLAIN,      UPLO, M, REAL_ALPHA, VECTOR(a), PACKED(c)) \
    X(hpr,  CZ,   RANK,       CONJUGATES, UPLO, M, REAL_ALPHA, VECTOR(a), PACKED(c)) \
    X(syr2, SD,   RANK,       PLAIN,      UPLO, M, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(her2, CZ,   RANK,       CONJUGATES, UPLO, M, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(spr2, SD,   RANK,       PLAIN,      UPLO, M, ALPHA, VECTOR(a), VECTOR(b), PACKED(c)) \
    X(hpr2, CZ,   RANK,       CONJUGATES, UPLO, M, ALPHA, VECTOR(a), VECTOR(b), PACKED(c)) \
    X(gemm,   SDCZ, GENERAL,    TAKES_HALVES, TRANS_A, TRANS_B, M, N, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(gemmtr, SDCZ, GENERAL,    PLAIN,      UPLO, TRANS_A, TRANS_B, M, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(symm,   SDCZ, SYMMETRIC,  PLAIN,      SIDE, UPLO, M, N, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(hemm,   CZ,   SYMMETRIC,  CONJUGATES, SIDE, UPLO, M, N, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(syrk,   SDCZ, RANK,       PLAIN,      UPLO, TRANS_A, M, K, ALPHA, MATRIX(a), BETA, MATRIX(c)) \
    X(herk,   CZ,   RANK,       CONJUGATES, UPLO, TRANS_A, M, K, REAL_ALPHA, MATRIX(a), REAL_BETA, MATRIX(c)) \
    X(syr2k,  SDCZ, RANK,       PLAIN,      UPLO, TRANS_A, M, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(her2k,  CZ,   RANK,       CONJUGATES, UPLO, TRANS_A, M, K, ALPHA, MATRIX(a), MATRIX(b), REAL_BETA, MATRIX(c)) \
    X(trmm,   SDCZ, TRIANGULAR, PLAIN,      SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, MATRIX(a), MATRIX(c)) \
    X(trsm,   SDCZ, TRIANGULAR, SOLVES,     SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, MATRIX(a), MATRIX(c)) \
    X(omatcopy, SDCZ, UPDATE,   OVERWRITES, TRANS_A, SHAPE, ALPHA, MATRIX(a), MATRIX(c)) \
    X(gemm_batch_strided, SDCZ, GENERAL, TAKES_HALVES, \
      TRANS_A, TRANS_B, M, N, K, ALPHA, STRIDED(a), STRIDED(b), BETA, STRIDED(c), BATCH)

#define ROUTINES(X) \
    VECTOR_ROUTINES(X) REDUCTIONS(X) MATRIX_ROUTINES(X) \
    X(gemm_batch, SDCZ, GENERAL, TAKES_HALVES, \
      TRANS_A, TRANS_B, M, N, K, ALPHA, LISTED(a), LISTED(b), BETA, LISTED(c), BATCH)
/* clang-format on */

#define ROUTINE_ENUMERATOR(name, ...) ROUTINE_##name,
enum routine_id { ROUTINES(ROUTINE_ENUMERATOR) ROUTINE_COUNT };

struct routine {
    const char *name, *letters, *arguments;
    enum routine_id id;
    enum form form;
    unsigned traits;
};

extern const struct routine routines[ROUTINE_COUNT];

/* `argument` is spelt as in the table, such as "REAL_BETA" or "BAND(a)". */
bool routine_takes(const struct routine *routine, const char *argument);
bool routine_is_in_blas_for(const struct routine *routine, enum gpublas_type type);
int routine_level(const struct routine *routine);

static inline bool routine_reduces(const struct routine *routine)
{
    return routine->form >= FORM_DOT && routine->form <= FORM_IAMAX;
}

static inline bool routine_multiplies(const struct routine *routine)
{
    return routine->form >= FORM_GENERAL;
}

#endif
