/* The routines of the sweep. A row is X(name, type letters, the native API's arguments...), and
 * each contender defines the arguments as macros to make its calls. */
#ifndef GPUBLAS_BENCH_SWEEPER_ROUTINES_H
#define GPUBLAS_BENCH_SWEEPER_ROUTINES_H

/* clang-format off */
/* cuBLAS has these with the same names and arguments. */
#define PLAIN_BLAS(X) \
    X(axpy, SDCZ, N, ALPHA, VECTOR(a), VECTOR(c)) \
    X(scal, SDCZ, N, ALPHA, VECTOR(c)) \
    X(copy, SDCZ, N, VECTOR(a), VECTOR(c)) \
    X(swap, SDCZ, N, VECTOR(a), VECTOR(c)) \
    X(rotm, SD,   N, VECTOR(a), VECTOR(c), PARAMETERS) \
    X(dotc, CZ,   N, VECTOR(a), VECTOR(b), RESULT(c)) \
    X(gemv, SDCZ, TRANS_A, M, N, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(gbmv, SDCZ, TRANS_A, M, N, K, K, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(symv, SD,   UPLO, N, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(hemv, CZ,   UPLO, N, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(sbmv, SD,   UPLO, N, K, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(hbmv, CZ,   UPLO, N, K, ALPHA, MATRIX(a), VECTOR(b), BETA, VECTOR(c)) \
    X(spmv, SD,   UPLO, N, ALPHA, ARRAY(a), VECTOR(b), BETA, VECTOR(c)) \
    X(hpmv, CZ,   UPLO, N, ALPHA, ARRAY(a), VECTOR(b), BETA, VECTOR(c)) \
    X(trmv, SDCZ, UPLO, TRANS_A, DIAG, N, MATRIX(a), VECTOR(c)) \
    X(trsv, SDCZ, UPLO, TRANS_A, DIAG, N, MATRIX(a), VECTOR(c)) \
    X(tbmv, SDCZ, UPLO, TRANS_A, DIAG, N, K, MATRIX(a), VECTOR(c)) \
    X(tbsv, SDCZ, UPLO, TRANS_A, DIAG, N, K, MATRIX(a), VECTOR(c)) \
    X(tpmv, SDCZ, UPLO, TRANS_A, DIAG, N, ARRAY(a), VECTOR(c)) \
    X(tpsv, SDCZ, UPLO, TRANS_A, DIAG, N, ARRAY(a), VECTOR(c)) \
    X(gerc, CZ,   M, N, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(syr,  SD,   UPLO, N, REAL_ALPHA, VECTOR(a), MATRIX(c)) \
    X(her,  CZ,   UPLO, N, REAL_ALPHA, VECTOR(a), MATRIX(c)) \
    X(spr,  SD,   UPLO, N, REAL_ALPHA, VECTOR(a), ARRAY(c)) \
    X(hpr,  CZ,   UPLO, N, REAL_ALPHA, VECTOR(a), ARRAY(c)) \
    X(syr2, SD,   UPLO, N, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(her2, CZ,   UPLO, N, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(spr2, SD,   UPLO, N, ALPHA, VECTOR(a), VECTOR(b), ARRAY(c)) \
    X(hpr2, CZ,   UPLO, N, ALPHA, VECTOR(a), VECTOR(b), ARRAY(c)) \
    X(symm,  SDCZ, SIDE, UPLO, M, N, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(hemm,  CZ,   SIDE, UPLO, M, N, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(syrk,  SDCZ, UPLO, TRANS_A, N, K, ALPHA, MATRIX(a), BETA, MATRIX(c)) \
    X(herk,  CZ,   UPLO, TRANS_A, N, K, REAL_ALPHA, MATRIX(a), REAL_BETA, MATRIX(c)) \
    X(syr2k, SDCZ, UPLO, TRANS_A, N, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(her2k, CZ,   UPLO, TRANS_A, N, K, ALPHA, MATRIX(a), MATRIX(b), REAL_BETA, MATRIX(c)) \
    X(trsm,  SDCZ, SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, MATRIX(a), MATRIX(c))

#define OTHER_BLAS(X) \
    X(rot,   SDCZ, N, VECTOR(a), VECTOR(c), COSINE_AND_SINE) \
    X(dot,   SDCZ, N, VECTOR(a), VECTOR(b), RESULT(c)) \
    X(nrm2,  SDCZ, N, VECTOR(a), RESULT(c)) \
    X(asum,  SDCZ, N, VECTOR(a), RESULT(c)) \
    X(iamax, SDCZ, N, VECTOR(a), RESULT(c)) \
    X(ger,   SDCZ, M, N, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c)) \
    X(gemm,  SDCZB, TRANS_A, TRANS_B, M, N, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(gemmtr, SDCZ, UPLO, TRANS_A, OTHER_TRANS, N, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c)) \
    X(trmm,  SDCZ, SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, MATRIX(a), MATRIX(c)) \
    X(omatcopy, SDCZ, TRANS_A, M, N, ALPHA, MATRIX(a), MATRIX(c)) \
    X(gemm_batch, SDCZ, TRANS_A, TRANS_B, M, N, K, ALPHA, LISTED(a), LISTED(b), BETA, LISTED(c), BATCH) \
    X(gemm_batch_strided, SDCZ, TRANS_A, TRANS_B, M, N, K, ALPHA, STRIDED(a), STRIDED(b), BETA, STRIDED(c), BATCH) \
    X(trsm_batch_strided, SDCZ, SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, STRIDED(a), STRIDED(c), BATCH)

/* K is the number of right-hand sides, or of reflectors. */
#define SOLVERS(X) \
    X(getrf, SDCZ, M, N, MATRIX(a), ARRAY(pivots), RESULT(info)) \
    X(getrs, SDCZ, TRANS_A, N, K, MATRIX(a), ARRAY(pivots), MATRIX(c)) \
    X(gesv,  SDCZ, N, K, MATRIX(a), ARRAY(pivots), MATRIX(c), RESULT(info)) \
    X(potrf, SDCZ, UPLO, N, MATRIX(a), RESULT(info)) \
    X(potrs, SDCZ, UPLO, N, K, MATRIX(a), MATRIX(c)) \
    X(posv,  SDCZ, UPLO, N, K, MATRIX(a), MATRIX(c), RESULT(info)) \
    X(potri, SDCZ, UPLO, N, MATRIX(a), RESULT(info)) \
    X(trtri, SDCZ, UPLO, DIAG, N, MATRIX(a), RESULT(info)) \
    X(lauum, SDCZ, UPLO, N, MATRIX(a)) \
    X(geqrf, SDCZ, M, N, MATRIX(a), ARRAY(b)) \
    X(orgqr, SDCZ, M, N, K, MATRIX(a), ARRAY(b)) \
    X(ormqr, SDCZ, SIDE, TRANS_A, M, N, K, MATRIX(a), ARRAY(b), MATRIX(c)) \
    X(gels,  SDCZ, TRANS_A, M, N, K, MATRIX(a), MATRIX(c), RESULT(info)) \
    X(getrf_batch_strided, SDCZ, N, N, STRIDED(a), SPACED(pivots), BATCH, RESULT(info)) \
    X(getrs_batch_strided, SDCZ, TRANS_A, N, K, STRIDED(a), SPACED(pivots), STRIDED(c), BATCH) \
    X(gesv_batch_strided,  SDCZ, N, K, STRIDED(a), SPACED(pivots), STRIDED(c), BATCH, RESULT(info)) \
    X(getri_batch_strided, SDCZ, N, STRIDED(a), SPACED(pivots), BATCH, RESULT(info)) \
    X(potrf_batch_strided, SDCZ, UPLO, N, STRIDED(a), BATCH, RESULT(info)) \
    X(potrs_batch_strided, SDCZ, UPLO, N, K, STRIDED(a), STRIDED(c), BATCH) \
    X(posv_batch_strided,  SDCZ, UPLO, N, K, STRIDED(a), STRIDED(c), BATCH, RESULT(info))
/* clang-format on */

#define ROUTINES(X) PLAIN_BLAS(X) OTHER_BLAS(X) SOLVERS(X)

#define ROUTINE_ENUMERATOR(name, ...) ROUTINE_##name,
enum routine_id { ROUTINES(ROUTINE_ENUMERATOR) };

static inline int is_solver(enum routine_id routine) { return routine >= ROUTINE_getrf; }

/* The scalars. Beta is 0. */
#define ALPHA_VALUE 0.75
#define COSINE_VALUE 0.6
#define SINE_VALUE 0.8
#define ROTM_VALUES -1, COSINE_VALUE, -SINE_VALUE, SINE_VALUE, COSINE_VALUE

#endif
