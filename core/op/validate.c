#include "op/validate.h"

#include <math.h>
#include <string.h>

/* For a matrix that is rows x columns after the transpose that `trans` asks for. */
static int64_t least_for(const struct call *call, int64_t rows, int64_t columns, char trans)
{
    return (trans == 'N' || trans == 'R') != call->row_major ? rows : columns;
}

static struct rules least_leading(const struct call *call)
{
    const int64_t m = call->m, n = call->n, k = call->k;
    const int64_t m_by_n = least_for(call, m, n, 'N');
    const int64_t n_by_k = least_for(call, n, k, call->trans_a);
    switch (call->routine.family) {
    case FAMILY_GEMV:
    case FAMILY_GER:
    case FAMILY_GERC:
        return (struct rules){.lda = m_by_n};
    case FAMILY_GBMV:
        return (struct rules){.lda = call->kl + call->ku + 1};
    case FAMILY_SBMV:
    case FAMILY_TBMV:
    case FAMILY_TBSV:
        return (struct rules){.lda = k + 1};
    case FAMILY_GEMM:
    case FAMILY_GEMM_STRIDED:
    case FAMILY_GEMM_BATCH:
        return (struct rules){least_for(call, m, k, call->trans_a),
                              least_for(call, k, n, call->trans_b), .ldc = m_by_n};
    case FAMILY_SYMM:
    case FAMILY_TRMM:
    case FAMILY_HEMM:
    case FAMILY_TRSM:
        return (struct rules){call->side == 'L' ? m : n, m_by_n, .ldc = m_by_n};
    case FAMILY_TRSM_STRIDED:
        return (struct rules){call->side == 'L' ? m : n, m_by_n,
                              .bad_size = members_overlap(call, call->stride_b, call->ldb, m_by_n,
                                                          least_for(call, m, n, 'T'))
                                              ? "stride_b"
                                              : NULL};
    case FAMILY_SYRK:
    case FAMILY_HERK:
    case FAMILY_SYR2K:
    case FAMILY_HER2K:
        return (struct rules){n_by_k, n_by_k, .ldc = n};
    case FAMILY_GEMMTR:
        return (struct rules){n_by_k, least_for(call, k, n, call->trans_b), .ldc = n};
    case FAMILY_OMATCOPY:
        return (struct rules){.lda = m_by_n, .ldb = least_for(call, m, n, call->trans_a)};
    default:
        return (struct rules){.lda = n, .ldb = n};
    }
}

static const char *transposes_taken(const struct call *call)
{
    const enum family family = call->routine.family;
    if (family == FAMILY_HERK || family == FAMILY_HER2K)
        return "NC";
    if (family == FAMILY_SYRK || family == FAMILY_SYR2K)
        return gpublas_type_is_complex(call->routine.type) ? "NT" : "NTC";
    const bool takes_r =
        is_extension(family) ? family == FAMILY_OMATCOPY : call->takes_conjugate_flag;
    return takes_r ? "NTCR" : "NTC";
}

struct rules blas_rules(const struct call *call)
{
    struct rules rules = least_leading(call);
    rules.transposes = transposes_taken(call);
    return rules;
}

static bool is_one_of(char flag, const char *letters) { return flag && strchr(letters, flag); }

/* Only LAPACKE lets an empty row-major matrix have 0. */
static bool is_leading_dimension(const struct call *call, int64_t given, int64_t least)
{
    return given >= least && (given != 0 || (call->row_major && is_driver(call->routine.family)));
}

static bool is_workspace_length(const struct call *call, const struct parameter *parameter,
                                const struct rules *rules)
{
    const int64_t least = parameter->offset == offsetof(struct call, lwork) ? rules->lwork
                          : parameter->kind == PARAMETER_LRWORK             ? rules->lrwork
                                                                            : rules->liwork;
    return call->lacks_workspace || is_workspace_query(call) ||
           !parameter_is_passed(parameter, call->routine.type) ||
           PARAMETER_FIELD(const int64_t, call, parameter) >= larger(least, 1);
}

static bool obeys(const struct call *call, const struct parameter *parameter,
                  const struct rules *rules)
{
    if (rules->bad_size && strcmp(rules->bad_size, parameter->name) == 0)
        return false;
    if (parameter->kind == PARAMETER_LWORK || parameter->kind == PARAMETER_LRWORK)
        return is_workspace_length(call, parameter, rules);
    switch (parameter->offset) {
    case offsetof(struct call, side):
        return is_one_of(call->side, "LR");
    case offsetof(struct call, uplo):
        return is_one_of(call->uplo, "UL");
    case offsetof(struct call, diag):
        return is_one_of(call->diag, "NU");
    case offsetof(struct call, norm):
        return is_one_of(call->norm, "OI");
    case offsetof(struct call, trans_a):
    case offsetof(struct call, trans_b):
        return is_one_of(PARAMETER_FIELD(const char, call, parameter), rules->transposes);
    case offsetof(struct call, lda):
        return is_leading_dimension(call, call->lda, rules->lda);
    case offsetof(struct call, ldb):
        return is_leading_dimension(call, call->ldb, rules->ldb);
    case offsetof(struct call, ldc):
        return is_leading_dimension(call, call->ldc, rules->ldc);
    case offsetof(struct call, ldt):
        return is_leading_dimension(call, call->ldt, rules->ldt);
    case offsetof(struct call, incx):
    case offsetof(struct call, incy):
        return PARAMETER_FIELD(const int64_t, call, parameter) != 0;
    case offsetof(struct call, stride_c):
        return call->batch <= 1 || call->m == 0 || call->n == 0 ||
               call->stride_c >= capped_product(call->ldc, call->row_major ? call->m : call->n);
    case offsetof(struct call, anorm):
        return isgreaterequal(call_anorm(call), is_spectral(call->routine.family) ? -INFINITY : 0);
    default:
        return parameter->kind != PARAMETER_INTEGER ||
               PARAMETER_FIELD(const int64_t, call, parameter) >= 0;
    }
}

/* Level 1 has no rules. */
struct bad_argument bad_argument_under(const struct call *call, struct rules rules)
{
    if (call->bad_layout)
        return (struct bad_argument){0, "layout"};
    const struct parameter *parameters = parameters_of(call->routine.family);
    for (int i = 0; call->routine.family >= FAMILY_GEMV && parameters[i].name; i++)
        if (!obeys(call, &parameters[i], &rules))
            return (struct bad_argument){parameter_position(&call->routine, &parameters[i]),
                                         parameters[i].name};
    return (struct bad_argument){0};
}

void call_forgive_empty_matrices(struct call *call)
{
    const struct rules least = least_leading(call);
    call->lda = call->lda == 0 && least.lda == 0 ? 1 : call->lda;
    call->ldb = call->ldb == 0 && least.ldb == 0 ? 1 : call->ldb;
    call->ldc = call->ldc == 0 && least.ldc == 0 ? 1 : call->ldc;
}
