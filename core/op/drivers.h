/* The table of LAPACK's drivers. A row gives the real and the complex name, the family, what a call
 * yields besides its arrays, and its arguments in LAPACK's order, less `info`.
 *
 * The exported names, the reading and forwarding of calls, the native entry and the staging of
 * arrays all follow from the row. The rest is in lapack/, as NAME_driver. */
#ifndef GPUBLAS_OP_DRIVERS_H
#define GPUBLAS_OP_DRIVERS_H

#include "op/signatures.h"

/* clang-format off */
#define IN_(_, matrix)     _(INPUT, matrix) _(INTEGER, ld##matrix)
#define OUT_(_, matrix)    _(OUTPUT, matrix) _(INTEGER, ld##matrix)
#define INOUT_(_, matrix)  _(UPDATED, matrix) _(INTEGER, ld##matrix)
#define NRHS_              K_
#define NB_(_)             _(INTEGER, nb)
#define PIVOTS_IN_(_)      _(INPUT, pivots)
#define PIVOTS_OUT_(_)     _(OUTPUT, pivots)
#define TAU_IN_(_)         _(INPUT, tau)
#define TAU_OUT_(_)        _(OUTPUT, tau)
#define NORM_(_)           _(NORM, norm)
#define ANORM_(_)          _(REAL, anorm)
#define WORK_(_)           _(WORK, work)
#define LWORK_(_)          WORK_(_) _(LWORK, lwork)
/* The second workspace is iwork for real types, and rwork for complex ones. */
#define RCOND_(_)          _(RESULT, rcond) WORK_(_) _(WORK, extra_work)
#define APPLY_(_)          SIDE_(_) TRANS_(_) M_(_) N_(_) K_(_)

#define FACTOR_TABLE(ROW, X, _) \
    ROW(X, getrf,  getrf,  GETRF,  INFO,    M_(_) N_(_) INOUT_(_, a) PIVOTS_OUT_(_)) \
    ROW(X, getrs,  getrs,  GETRS,  NOTHING, TRANS_(_) N_(_) NRHS_(_) IN_(_, a) PIVOTS_IN_(_) INOUT_(_, b)) \
    ROW(X, gesv,   gesv,   GESV,   INFO,    N_(_) NRHS_(_) INOUT_(_, a) PIVOTS_OUT_(_) INOUT_(_, b)) \
    ROW(X, getri,  getri,  GETRI,  INFO,    N_(_) INOUT_(_, a) PIVOTS_IN_(_) LWORK_(_)) \
    ROW(X, potrf,  potrf,  POTRF,  INFO,    UPLO_(_) N_(_) INOUT_(_, a)) \
    ROW(X, potrs,  potrs,  POTRS,  NOTHING, UPLO_(_) N_(_) NRHS_(_) IN_(_, a) INOUT_(_, b)) \
    ROW(X, posv,   posv,   POSV,   INFO,    UPLO_(_) N_(_) NRHS_(_) INOUT_(_, a) INOUT_(_, b)) \
    ROW(X, potri,  potri,  POTRI,  INFO,    UPLO_(_) N_(_) INOUT_(_, a)) \
    ROW(X, trtrs,  trtrs,  TRTRS,  INFO,    TRIANGLE_(_) N_(_) NRHS_(_) IN_(_, a) INOUT_(_, b)) \
    ROW(X, trtri,  trtri,  TRTRI,  INFO,    UPLO_(_) _(DIAG, diag) N_(_) INOUT_(_, a)) \
    ROW(X, lauum,  lauum,  LAUUM,  NOTHING, UPLO_(_) N_(_) INOUT_(_, a)) \
    ROW(X, geqrf,  geqrf,  GEQRF,  NOTHING, M_(_) N_(_) INOUT_(_, a) TAU_OUT_(_) LWORK_(_)) \
    ROW(X, orgqr,  ungqr,  ORGQR,  NOTHING, M_(_) N_(_) K_(_) INOUT_(_, a) TAU_IN_(_) LWORK_(_)) \
    ROW(X, ormqr,  unmqr,  ORMQR,  NOTHING, APPLY_(_) IN_(_, a) TAU_IN_(_) INOUT_(_, c) LWORK_(_)) \
    ROW(X, gelqf,  gelqf,  GELQF,  NOTHING, M_(_) N_(_) INOUT_(_, a) TAU_OUT_(_) LWORK_(_)) \
    ROW(X, orglq,  unglq,  ORGLQ,  NOTHING, M_(_) N_(_) K_(_) INOUT_(_, a) TAU_IN_(_) LWORK_(_)) \
    ROW(X, ormlq,  unmlq,  ORMLQ,  NOTHING, APPLY_(_) IN_(_, a) TAU_IN_(_) INOUT_(_, c) LWORK_(_)) \
    ROW(X, geqrt,  geqrt,  GEQRT,  NOTHING, M_(_) N_(_) NB_(_) INOUT_(_, a) OUT_(_, t) WORK_(_)) \
    ROW(X, gemqrt, gemqrt, GEMQRT, NOTHING, APPLY_(_) NB_(_) IN_(_, a) IN_(_, t) INOUT_(_, c) WORK_(_)) \
    ROW(X, gels,   gels,   GELS,   INFO,    TRANS_(_) M_(_) N_(_) NRHS_(_) INOUT_(_, a) INOUT_(_, b) LWORK_(_)) \
    ROW(X, gecon,  gecon,  GECON,  RCOND,   NORM_(_) N_(_) IN_(_, a) ANORM_(_) RCOND_(_)) \
    ROW(X, pocon,  pocon,  POCON,  RCOND,   UPLO_(_) N_(_) IN_(_, a) ANORM_(_) RCOND_(_)) \
    ROW(X, trcon,  trcon,  TRCON,  RCOND,   NORM_(_) UPLO_(_) _(DIAG, diag) N_(_) IN_(_, a) RCOND_(_))

/* Only complex types have an RWORK and its LRWORK, and only LAPACKE's high level has a SUPERB. */
#define JOBZ_(_)           _(JOB, jobz)
#define ITYPE_(_)          _(INTEGER, itype)
#define RANGE_(_)          _(JOB, range)
#define HERMITIAN_(_)      UPLO_(_) N_(_) INOUT_(_, a)
#define W_(_)              _(OUTPUT, w)
#define SUBSET_(_)         _(REAL, vl) _(REAL, vu) _(INDEX, il) _(INDEX, iu) _(REAL, abstol) \
                           _(COUNT, found) W_(_) OUT_(_, z)
#define GENERAL_(_)        M_(_) N_(_) INOUT_(_, a)
#define USV_(_)            _(OUTPUT, s) OUT_(_, u) OUT_(_, vt)
#define LEAST_SQUARES_(_)  M_(_) N_(_) NRHS_(_) INOUT_(_, a) INOUT_(_, b) _(OUTPUT, s) _(REAL, cutoff) _(COUNT, rank)
#define RWORK_(_)          LWORK_(_) _(RWORK, rwork)
#define IWORK_(_)          RWORK_(_) _(WORK, iwork)
#define LIWORK_(_)         RWORK_(_) _(LRWORK, lrwork) _(WORK, iwork) _(LWORK, liwork)

/* The native API has these four. */
#define SIGNATURE_SYEVD(_) JOBZ_(_) HERMITIAN_(_) W_(_) LIWORK_(_)
#define SIGNATURE_SYGVD(_) ITYPE_(_) JOBZ_(_) HERMITIAN_(_) INOUT_(_, b) W_(_) LIWORK_(_)
#define SIGNATURE_GESDD(_) JOBZ_(_) GENERAL_(_) USV_(_) IWORK_(_)
#define SIGNATURE_GELSD(_) LEAST_SQUARES_(_) IWORK_(_)

/* Eigenvalues and singular values. */
#define SPECTRAL_TABLE(ROW, X, _) \
    ROW(X, syev,   heev,   SYEV,   INFO,    JOBZ_(_) HERMITIAN_(_) W_(_) RWORK_(_)) \
    ROW(X, syevd,  heevd,  SYEVD,  INFO,    SIGNATURE_SYEVD(_)) \
    ROW(X, syevr,  heevr,  SYEVR,  INFO,    JOBZ_(_) RANGE_(_) HERMITIAN_(_) SUBSET_(_) _(RESULT, isuppz) LIWORK_(_)) \
    ROW(X, syevx,  heevx,  SYEVX,  INFO,    JOBZ_(_) RANGE_(_) HERMITIAN_(_) SUBSET_(_) IWORK_(_) _(RESULT, ifail)) \
    ROW(X, sygst,  hegst,  SYGST,  NOTHING, ITYPE_(_) HERMITIAN_(_) IN_(_, b)) \
    ROW(X, sygv,   hegv,   SYGV,   INFO,    ITYPE_(_) JOBZ_(_) HERMITIAN_(_) INOUT_(_, b) W_(_) RWORK_(_)) \
    ROW(X, sygvd,  hegvd,  SYGVD,  INFO,    SIGNATURE_SYGVD(_)) \
    ROW(X, sygvx,  hegvx,  SYGVX,  INFO,    ITYPE_(_) JOBZ_(_) RANGE_(_) HERMITIAN_(_) INOUT_(_, b) SUBSET_(_) IWORK_(_) _(RESULT, ifail)) \
    ROW(X, gesdd,  gesdd,  GESDD,  INFO,    SIGNATURE_GESDD(_)) \
    ROW(X, gesvd,  gesvd,  GESVD,  INFO,    _(JOB, jobu) _(JOB, jobvt) GENERAL_(_) USV_(_) RWORK_(_) _(SUPERB, superb)) \
    ROW(X, gelsd,  gelsd,  GELSD,  INFO,    SIGNATURE_GELSD(_)) \
    ROW(X, gelss,  gelss,  GELSS,  INFO,    LEAST_SQUARES_(_) RWORK_(_))

/* Strided batches of some of the first table, with MKL's arguments. Their `info` is an array. Each
 * family is its members', with _STRIDED added. */
#define STRIDE_(_, array)  _(INTEGER, stride_##array)
#define INS_(_, matrix)    IN_(_, matrix) STRIDE_(_, matrix)
#define INOUTS_(_, matrix) INOUT_(_, matrix) STRIDE_(_, matrix)
#define PIVOTS_INS_(_)     PIVOTS_IN_(_) STRIDE_(_, pivots)
#define PIVOTS_OUTS_(_)    PIVOTS_OUT_(_) STRIDE_(_, pivots)
#define STRIDED_(ROW, X, _, stem, family, yields, ...) \
    ROW(X, stem##_batch_strided, stem##_batch_strided, family##_STRIDED, yields, __VA_ARGS__ _(INTEGER, batch))

#define BATCH_ROWS_(B, ROW, X, _) \
    B(ROW, X, _, getrf, GETRF, INFO,    M_(_) N_(_) INOUTS_(_, a) PIVOTS_OUTS_(_)) \
    B(ROW, X, _, getrs, GETRS, NOTHING, TRANS_(_) N_(_) NRHS_(_) INS_(_, a) PIVOTS_INS_(_) INOUTS_(_, b)) \
    B(ROW, X, _, gesv,  GESV,  INFO,    N_(_) NRHS_(_) INOUTS_(_, a) PIVOTS_OUTS_(_) INOUTS_(_, b)) \
    B(ROW, X, _, getri, GETRI, INFO,    N_(_) INOUTS_(_, a) PIVOTS_INS_(_) LWORK_(_)) \
    B(ROW, X, _, potrf, POTRF, INFO,    UPLO_(_) N_(_) INOUTS_(_, a)) \
    B(ROW, X, _, potrs, POTRS, NOTHING, UPLO_(_) N_(_) NRHS_(_) INS_(_, a) INOUTS_(_, b)) \
    B(ROW, X, _, posv,  POSV,  INFO,    UPLO_(_) N_(_) NRHS_(_) INOUTS_(_, a) INOUTS_(_, b))
/* clang-format on */

#define DRIVER_TABLE(ROW, X, _) FACTOR_TABLE(ROW, X, _) SPECTRAL_TABLE(ROW, X, _)
#define BATCH_TABLE(ROW, X, _) BATCH_ROWS_(STRIDED_, ROW, X, _)
#define DRIVER_AND_BATCH_TABLE(ROW, X, _) DRIVER_TABLE(ROW, X, _) BATCH_TABLE(ROW, X, _)

/* X(name, FAMILY, yields, ...) for each row, ending in what `_` makes of its arguments. */
#define DRIVERS(X, _) DRIVER_TABLE(DRIVER_ROW, X, _)
#define DRIVERS_AND_BATCHES(X, _) DRIVER_AND_BATCH_TABLE(DRIVER_ROW, X, _)
#define DRIVER_ROW(X, real, complex, family, yields, ...) X(real, family, yields, __VA_ARGS__)

/* X(FAMILY) for each. */
#define DRIVER_FAMILIES(X) DRIVER_TABLE(DRIVER_FAMILY, X, NO_ARGUMENT)
#define BATCH_FAMILIES(X) BATCH_TABLE(DRIVER_FAMILY, X, NO_ARGUMENT)
#define DRIVER_FAMILY(X, real, complex, family, ...) X(family)

/* Their rows in the table of routines. The result is `info`. */
#define DRIVER_ROUTINES(X) DRIVER_TABLE(DRIVER_TYPES, X, NO_ARGUMENT)
#define BATCH_ROUTINES(X) BATCH_TABLE(DRIVER_TYPES, X, NO_ARGUMENT)
#define DRIVER_TYPES(X, real, complex, family, ...)                                                \
    X(s, s##real, family, INDEX)                                                                   \
    X(d, d##real, family, INDEX) X(c, c##complex, family, INDEX) X(z, z##complex, family, INDEX)

#define NO_ARGUMENT(kind, field)

#endif
