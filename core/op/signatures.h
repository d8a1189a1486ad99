/* The argument list of each family of BLAS routines, in BLAS's order. The Fortran and CBLAS
 * entries, the calls to the host and the positions in error reports are all made from these lists.
 *
 * Each argument is _(KIND, field of struct call). A SCALAR has the routine's type, and a REAL its
 * real type. */
#ifndef GPUBLAS_OP_SIGNATURES_H
#define GPUBLAS_OP_SIGNATURES_H

/* clang-format off */
#define SIDE_(_)      _(SIDE, side)
#define UPLO_(_)      _(UPLO, uplo)
#define TRANS_(_)     _(TRANS, trans_a)
#define TRIANGLE_(_)  UPLO_(_) TRANS_(_) _(DIAG, diag)
#define M_(_)         _(INTEGER, m)
#define N_(_)         _(INTEGER, n)
#define K_(_)         _(INTEGER, k)
#define ALPHA_(_)     _(SCALAR, alpha)
#define BETA_(_)      _(SCALAR, beta)
#define PACKED_(_)    _(ARRAY, a)
#define A_(_)         _(ARRAY, a) _(INTEGER, lda)
#define B_(_)         _(ARRAY, b) _(INTEGER, ldb)
#define C_(_)         _(ARRAY, c) _(INTEGER, ldc)
#define X_(_)         _(ARRAY, x) _(INTEGER, incx)
#define Y_(_)         _(ARRAY, y) _(INTEGER, incy)

#define SIGNATURE_AXPY(_)   N_(_) ALPHA_(_) X_(_) Y_(_)
#define SIGNATURE_AXPBY(_)  N_(_) ALPHA_(_) X_(_) BETA_(_) Y_(_)
#define SIGNATURE_SCAL(_)   N_(_) ALPHA_(_) X_(_)
#define SIGNATURE_RSCAL(_)  N_(_) _(REAL, alpha) X_(_)
#define SIGNATURE_COPY(_)   N_(_) X_(_) Y_(_)
#define SIGNATURE_SWAP         SIGNATURE_COPY
#define SIGNATURE_DOT          SIGNATURE_COPY
#define SIGNATURE_DOTC         SIGNATURE_COPY
#define SIGNATURE_SDSDOT       SIGNATURE_AXPY
#define SIGNATURE_NRM2(_)   N_(_) X_(_)
#define SIGNATURE_ASUM         SIGNATURE_NRM2
#define SIGNATURE_IAMAX        SIGNATURE_NRM2
#define SIGNATURE_ROT(_)    N_(_) X_(_) Y_(_) _(REAL, alpha) _(REAL, beta)
#define SIGNATURE_ROTM(_)   N_(_) X_(_) Y_(_) _(ARRAY, a)
#define SIGNATURE_ROTG(_)   _(ARRAY, a) _(ARRAY, b) _(ARRAY, c) _(ARRAY, x)
#define SIGNATURE_ROTMG(_)  _(ARRAY, a) _(ARRAY, b) _(ARRAY, c) ALPHA_(_) _(ARRAY, x)

#define SIGNATURE_GEMV(_)   TRANS_(_) M_(_) N_(_) ALPHA_(_) A_(_) X_(_) BETA_(_) Y_(_)
#define SIGNATURE_GBMV(_)   TRANS_(_) M_(_) N_(_) _(INTEGER, kl) _(INTEGER, ku) \
                               ALPHA_(_) A_(_) X_(_) BETA_(_) Y_(_)
#define SIGNATURE_SYMV(_)   UPLO_(_) N_(_) ALPHA_(_) A_(_) X_(_) BETA_(_) Y_(_)
#define SIGNATURE_SBMV(_)   UPLO_(_) N_(_) K_(_) ALPHA_(_) A_(_) X_(_) BETA_(_) Y_(_)
#define SIGNATURE_SPMV(_)   UPLO_(_) N_(_) ALPHA_(_) PACKED_(_) X_(_) BETA_(_) Y_(_)
#define SIGNATURE_TRMV(_)   TRIANGLE_(_) N_(_) A_(_) X_(_)
#define SIGNATURE_TBMV(_)   TRIANGLE_(_) N_(_) K_(_) A_(_) X_(_)
#define SIGNATURE_TPMV(_)   TRIANGLE_(_) N_(_) PACKED_(_) X_(_)
#define SIGNATURE_TRSV         SIGNATURE_TRMV
#define SIGNATURE_TBSV         SIGNATURE_TBMV
#define SIGNATURE_TPSV         SIGNATURE_TPMV
#define SIGNATURE_GER(_)    M_(_) N_(_) ALPHA_(_) X_(_) Y_(_) A_(_)
#define SIGNATURE_GERC         SIGNATURE_GER
#define SIGNATURE_SYR(_)    UPLO_(_) N_(_) _(REAL, alpha) X_(_) A_(_)
#define SIGNATURE_SPR(_)    UPLO_(_) N_(_) _(REAL, alpha) X_(_) PACKED_(_)
#define SIGNATURE_SYR2(_)   UPLO_(_) N_(_) ALPHA_(_) X_(_) Y_(_) A_(_)
#define SIGNATURE_SPR2(_)   UPLO_(_) N_(_) ALPHA_(_) X_(_) Y_(_) PACKED_(_)

#define SIGNATURE_GEMM(_)   TRANS_(_) _(TRANS, trans_b) M_(_) N_(_) K_(_) \
                               ALPHA_(_) A_(_) B_(_) BETA_(_) C_(_)
#define SIGNATURE_SYMM(_)   SIDE_(_) UPLO_(_) M_(_) N_(_) \
                               ALPHA_(_) A_(_) B_(_) BETA_(_) C_(_)
#define SIGNATURE_HEMM         SIGNATURE_SYMM
#define SIGNATURE_TRSM         SIGNATURE_TRMM
#define SIGNATURE_TRMM(_)   SIDE_(_) TRIANGLE_(_) M_(_) N_(_) ALPHA_(_) A_(_) B_(_)
#define RANK_K_(_)          UPLO_(_) TRANS_(_) N_(_) K_(_)
#define SIGNATURE_SYRK(_)   RANK_K_(_) ALPHA_(_) A_(_) BETA_(_) C_(_)
#define SIGNATURE_HERK(_)   RANK_K_(_) _(REAL, alpha) A_(_) _(REAL, beta) C_(_)
#define SIGNATURE_SYR2K(_)  RANK_K_(_) ALPHA_(_) A_(_) B_(_) BETA_(_) C_(_)
#define SIGNATURE_HER2K(_)  RANK_K_(_) ALPHA_(_) A_(_) B_(_) _(REAL, beta) C_(_)

#define SIGNATURE_GEMMTR(_) UPLO_(_) TRANS_(_) _(TRANS, trans_b) N_(_) K_(_) \
                               ALPHA_(_) A_(_) B_(_) BETA_(_) C_(_)
#define SIGNATURE_GEMM_STRIDED(_) \
    TRANS_(_) _(TRANS, trans_b) M_(_) N_(_) K_(_) ALPHA_(_) \
    A_(_) _(INTEGER, stride_a) B_(_) _(INTEGER, stride_b) \
    BETA_(_) C_(_) _(INTEGER, stride_c) _(INTEGER, batch)
#define SIGNATURE_TRSM_STRIDED(_) \
    SIDE_(_) TRIANGLE_(_) M_(_) N_(_) ALPHA_(_) \
    A_(_) _(INTEGER, stride_a) B_(_) _(INTEGER, stride_b) _(INTEGER, batch)
/* Of one group. */
#define SIGNATURE_GEMM_BATCH(_) SIGNATURE_GEMM(_) _(INTEGER, group_count) _(INTEGER, batch)
/* The native API's gemm_batch, which has one group. */
#define SIGNATURE_GEMM_LISTS(_) \
    TRANS_(_) _(TRANS, trans_b) M_(_) N_(_) K_(_) ALPHA_(_) _(ARRAYS, a) _(INTEGER, lda) \
    _(ARRAYS, b) _(INTEGER, ldb) BETA_(_) _(ARRAYS, c) _(INTEGER, ldc) _(INTEGER, batch)
/* Its Fortran entries take the layout first too. */
#define SIGNATURE_OMATCOPY(_) TRANS_(_) M_(_) N_(_) ALPHA_(_) A_(_) B_(_)

/* clang-format on */

/* A comma-separated list, from arguments that each start with a comma. */
#define LIST(...) WITHOUT_FIRST(__VA_ARGS__)
#define WITHOUT_FIRST(empty, ...) __VA_ARGS__

#endif
