#include "op/row_major.h"

#define EXCHANGE(type, left, right)                                                                \
    do {                                                                                           \
        type kept = (left);                                                                        \
        (left) = (right);                                                                          \
        (right) = kept;                                                                            \
    } while (0)

static char other_of(char flag, char one, char other) { return (char)(flag == one ? other : one); }

/* The twin's matrix is the transpose of the caller's. For C, see conjugations_for_twin. */
static char transposed(char trans)
{
    return (char)(trans == 'R' ? 'C' : other_of(trans, 'N', 'T'));
}

static void exchange_vectors(struct call *call)
{
    EXCHANGE(void *, call->x, call->y);
    EXCHANGE(int64_t, call->incx, call->incy);
}

/* What to conjugate so that the twin needs no conjugate of its matrix. */
static unsigned conjugations_for_twin(const struct call *call)
{
    const unsigned product = CONJUGATE_ALPHA | CONJUGATE_BETA | CONJUGATE_X | CONJUGATE_OUTPUT_Y;
    switch (call->routine.family) {
    case FAMILY_GEMV:
    case FAMILY_GBMV:
        return call->trans_a == 'C' ? product : 0;
    case FAMILY_SYMV:
    case FAMILY_SBMV:
    case FAMILY_SPMV:
        return product;
    case FAMILY_TRMV:
    case FAMILY_TBMV:
    case FAMILY_TPMV:
    case FAMILY_TRSV:
    case FAMILY_TBSV:
    case FAMILY_TPSV:
        return call->trans_a == 'C' ? CONJUGATE_OUTPUT_X : 0;
    case FAMILY_SYR:
    case FAMILY_SPR:
        return CONJUGATE_X;
    case FAMILY_GERC:
    case FAMILY_SYR2:
    case FAMILY_SPR2:
        return CONJUGATE_X | CONJUGATE_Y;
    case FAMILY_HER2K:
        return CONJUGATE_ALPHA;
    default:
        return 0;
    }
}

void to_column_major(struct call *call)
{
    if (gpublas_type_is_complex(call->routine.type))
        call->conjugations = conjugations_for_twin(call);
    if (call->uplo)
        call->uplo = other_of(call->uplo, 'U', 'L');

    switch (call->routine.family) {
    case FAMILY_GEMV:
    case FAMILY_GBMV:
        EXCHANGE(int64_t, call->m, call->n);
        EXCHANGE(int64_t, call->kl, call->ku);
        call->trans_a = transposed(call->trans_a);
        break;
    case FAMILY_TRMV:
    case FAMILY_TBMV:
    case FAMILY_TPMV:
    case FAMILY_TRSV:
    case FAMILY_TBSV:
    case FAMILY_TPSV:
    case FAMILY_SYRK:
    case FAMILY_SYR2K:
        call->trans_a = transposed(call->trans_a);
        break;
    case FAMILY_HERK:
    case FAMILY_HER2K:
        call->trans_a = other_of(call->trans_a, 'N', 'C');
        break;
    case FAMILY_GER:
    case FAMILY_GERC:
        EXCHANGE(int64_t, call->m, call->n);
        exchange_vectors(call);
        break;
    case FAMILY_SYR2:
    case FAMILY_SPR2:
        if (call->conjugations)
            exchange_vectors(call);
        break;
    case FAMILY_GEMM:
    case FAMILY_GEMMTR:
    case FAMILY_GEMM_STRIDED:
    case FAMILY_GEMM_BATCH:
        if (call->routine.family != FAMILY_GEMMTR)
            EXCHANGE(int64_t, call->m, call->n);
        EXCHANGE(char, call->trans_a, call->trans_b);
        EXCHANGE(void *, call->a, call->b);
        EXCHANGE(int64_t, call->lda, call->ldb);
        EXCHANGE(int64_t, call->stride_a, call->stride_b);
        break;
    case FAMILY_OMATCOPY:
        EXCHANGE(int64_t, call->m, call->n);
        break;
    case FAMILY_SYMM:
    case FAMILY_TRMM:
    case FAMILY_HEMM:
    case FAMILY_TRSM:
        EXCHANGE(int64_t, call->m, call->n);
        call->side = other_of(call->side, 'L', 'R');
        break;
    default:
        break;
    }
}

bool has_exchanged_sizes(const struct call *call)
{
    struct call probe = {.routine = call->routine, .m = 1};
    if (call->row_major)
        to_column_major(&probe);
    return probe.n == 1;
}
