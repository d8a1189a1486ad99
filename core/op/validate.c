#include "op/validate.h"

#include "op/signatures.h"

/* The least leading dimensions that a call allows. */
struct least_leading {
    int64_t lda, ldb, ldc;
};

/* For a matrix that is rows x columns after the transpose that `trans` asks for. */
static int64_t least_for(const struct call *call, int64_t rows, int64_t columns, char trans)
{
    return (trans == 'N' || trans == 'R') != call->row_major ? rows : columns;
}

static struct least_leading least_leading(const struct call *call)
{
    const int64_t m = call->m, n = call->n, k = call->k;
    const int64_t m_by_n = least_for(call, m, n, 'N');
    const int64_t n_by_k = least_for(call, n, k, call->trans_a);
    switch (call->routine.family) {
    case FAMILY_GEMV:
    case FAMILY_GER:
    case FAMILY_GERC:
        return (struct least_leading){.lda = m_by_n};
    case FAMILY_GBMV:
        return (struct least_leading){.lda = call->kl + call->ku + 1};
    case FAMILY_SBMV:
    case FAMILY_TBMV:
    case FAMILY_TBSV:
        return (struct least_leading){.lda = k + 1};
    case FAMILY_GEMM:
    case FAMILY_GEMM_STRIDED:
    case FAMILY_GEMM_BATCH:
        return (struct least_leading){least_for(call, m, k, call->trans_a),
                                      least_for(call, k, n, call->trans_b), m_by_n};
    case FAMILY_SYMM:
    case FAMILY_TRMM:
    case FAMILY_HEMM:
    case FAMILY_TRSM:
        return (struct least_leading){call->side == 'L' ? m : n, m_by_n, m_by_n};
    case FAMILY_SYRK:
    case FAMILY_HERK:
    case FAMILY_SYR2K:
    case FAMILY_HER2K:
        return (struct least_leading){n_by_k, n_by_k, n};
    case FAMILY_GEMMTR:
        return (struct least_leading){n_by_k, least_for(call, k, n, call->trans_b), n};
    case FAMILY_OMATCOPY:
        return (struct least_leading){.lda = m_by_n, .ldb = least_for(call, m, n, call->trans_a)};
    default:
        return (struct least_leading){.lda = n, .ldb = n};
    }
}

static bool is_transpose_flag(const struct call *call, char flag)
{
    const enum family family = call->routine.family;
    if (family == FAMILY_HERK || family == FAMILY_HER2K)
        return flag == 'N' || flag == 'C';
    if ((family == FAMILY_SYRK || family == FAMILY_SYR2K) &&
        gpublas_type_is_complex(call->routine.type))
        return flag == 'N' || flag == 'T';
    if (flag == 'R')
        return family == FAMILY_OMATCOPY ||
               (call->takes_conjugate_flag && family <= FAMILY_TRSM && !is_extension(family));
    return flag == 'N' || flag == 'T' || flag == 'C';
}

static bool is_leading_dimension(int64_t given, int64_t least)
{
    return given >= least && given != 0;
}

static bool keeps_outputs_apart(const struct call *call)
{
    return call->batch <= 1 || call->m == 0 || call->n == 0 ||
           call->stride_c >= capped_product(call->ldc, call->row_major ? call->m : call->n);
}

/* The rule for each field of `call`. */
#define OBEYS_side (call->side == 'L' || call->side == 'R')
#define OBEYS_uplo (call->uplo == 'U' || call->uplo == 'L')
#define OBEYS_diag (call->diag == 'N' || call->diag == 'U')
#define OBEYS_trans_a is_transpose_flag(call, call->trans_a)
#define OBEYS_trans_b is_transpose_flag(call, call->trans_b)
#define OBEYS_m (call->m >= 0)
#define OBEYS_n (call->n >= 0)
#define OBEYS_k (call->k >= 0)
#define OBEYS_kl (call->kl >= 0)
#define OBEYS_ku (call->ku >= 0)
#define OBEYS_lda is_leading_dimension(call->lda, least.lda)
#define OBEYS_ldb is_leading_dimension(call->ldb, least.ldb)
#define OBEYS_ldc is_leading_dimension(call->ldc, least.ldc)
#define OBEYS_incx (call->incx != 0)
#define OBEYS_incy (call->incy != 0)
#define OBEYS_stride_a (call->stride_a >= 0)
#define OBEYS_stride_b (call->stride_b >= 0)
#define OBEYS_stride_c keeps_outputs_apart(call)
#define OBEYS_batch (call->batch >= 0)
#define OBEYS_group_count (call->group_count >= 0)
#define OBEYS_alpha true
#define OBEYS_beta true
#define OBEYS_a true
#define OBEYS_b true
#define OBEYS_c true
#define OBEYS_x true
#define OBEYS_y true

#define CHECK(kind, field)                                                                         \
    position++;                                                                                    \
    if (!OBEYS_##field)                                                                            \
        return (struct bad_argument){position, #field};

#define CHECK_ALL(family)                                                                          \
    case FAMILY_##family:                                                                          \
        SIGNATURE_##family(CHECK) break;

/* Level 1 has no rules. */
struct bad_argument blas_bad_argument(const struct call *call)
{
    if (call->bad_layout)
        return (struct bad_argument){0, "layout"};
    const struct least_leading least = least_leading(call);
    int position = 0;
    switch (call->routine.family) {
        MATRIX_FAMILIES(CHECK_ALL)
    default:
        break;
    }
    return (struct bad_argument){0};
}

void call_forgive_empty_matrices(struct call *call)
{
    const struct least_leading least = least_leading(call);
    call->lda = call->lda == 0 && least.lda == 0 ? 1 : call->lda;
    call->ldb = call->ldb == 0 && least.ldb == 0 ? 1 : call->ldb;
    call->ldc = call->ldc == 0 && least.ldc == 0 ? 1 : call->ldc;
}
