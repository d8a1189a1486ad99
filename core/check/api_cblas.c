/* Problems through CBLAS, on host memory. */
#include "check/api.h"

#include <gpublas/cblas.h>
#include <stdlib.h>

static bool offers(const struct problem *p) { return routine_is_in_blas_for(p->routine, p->type); }

static CBLAS_TRANSPOSE code_of(char trans)
{
    return trans == 'N'   ? CblasNoTrans
           : trans == 'T' ? CblasTrans
           : trans == 'C' ? CblasConjTrans
                          : CblasConjNoTrans;
}

#define LAYOUT (p->row_major ? CblasRowMajor : CblasColMajor)
#define SIDE (p->side == 'L' ? CblasLeft : CblasRight)
#define UPLO (p->uplo == 'U' ? CblasUpper : CblasLower)
#define DIAG (p->diag == 'U' ? CblasUnit : CblasNonUnit)
#define TRANS_A code_of(p->trans_a)
#define TRANS_B code_of(p->trans_b)
#define M (int)p->m
#define N (int)p->n
#define K (int)p->k
#define KL (int)p->kl
#define KU (int)p->ku
#define BATCH (int)p->batch
#define SHAPE (int)p->a.rows, (int)p->a.columns
#define PACKED(x) operand_pointer(&p->x, 0)
#define MATRIX(x) PACKED(x), (int)p->x.step
#define VECTOR MATRIX
#define BAND MATRIX
#define STRIDED(x) MATRIX(x), (int)p->x.batch_stride

/* The scalars are in `parts`, an array of the routine's real type. An entry takes a real scalar by
 * value and a complex one by address, which is what `alpha` and `beta` then hold. */
enum { AT_ALPHA = 0, AT_BETA = 2, AT_ROTATION = 4 };
#define ALPHA alpha
#define BETA beta
#define REAL_ALPHA parts[AT_ALPHA]
#define REAL_BETA parts[AT_BETA]
#define PARAMETERS &parts[AT_ROTATION]
#define COSINE_AND_SINE parts[AT_ROTATION + ROTM_H11], parts[AT_ROTATION + ROTM_H12]

static void store_scalars(const struct problem *p, void *parts)
{
    element_set(p->type, parts, 0, p->alpha);
    element_set(p->type, parts, gpublas_type_is_complex(p->type) ? 1 : AT_BETA, p->beta);
    for (int i = 0; i < ROTM_COUNT; i++)
        element_set(real_type_of(p->type), parts, AT_ROTATION + i, p->rotation[i]);
}

#define IF_TYPE(tag, real, passed, statement)                                                      \
    if (p->type == tag) {                                                                          \
        real parts[AT_ROTATION + ROTM_COUNT];                                                      \
        store_scalars(p, parts);                                                                   \
        __attribute__((unused)) const __typeof__(passed parts[0]) alpha = passed REAL_ALPHA,       \
                                                                  beta = passed REAL_BETA;         \
        statement;                                                                                 \
    }
#define IF_S(...) IF_TYPE(GPUBLAS_F32, float, +, (__VA_ARGS__))
#define IF_D(...) IF_TYPE(GPUBLAS_F64, double, +, (__VA_ARGS__))
#define IF_C(...) IF_TYPE(GPUBLAS_C32, float, &, (__VA_ARGS__))
#define IF_Z(...) IF_TYPE(GPUBLAS_C64, double, &, (__VA_ARGS__))
#define SD(stem, ...) IF_S(cblas_s##stem(__VA_ARGS__)) IF_D(cblas_d##stem(__VA_ARGS__))
#define CZ(stem, ...) IF_C(cblas_c##stem(__VA_ARGS__)) IF_Z(cblas_z##stem(__VA_ARGS__))
#define SDCZ(stem, ...) SD(stem, __VA_ARGS__) CZ(stem, __VA_ARGS__)

/* The entries whose names are not a letter and the native name. */
#define cblas_crot cblas_csrot
#define cblas_zrot cblas_zdrot
#define cblas_cger cblas_cgeru
#define cblas_zger cblas_zgeru

#define VECTOR_CASE(name, letters, form, traits, ...)                                              \
    case ROUTINE_##name:                                                                           \
        letters(name, __VA_ARGS__) break;
#define MATRIX_CASE(name, letters, form, traits, ...)                                              \
    VECTOR_CASE(name, letters, form, traits, LAYOUT, __VA_ARGS__)

static void call_dot(const struct problem *p, void *result)
{
    if (p->routine->id == ROUTINE_dotc) {
        CZ(dotc_sub, M, VECTOR(a), VECTOR(b), result)
    } else if (p->routine->id == ROUTINE_sdsdot) {
        IF_S(*(float *)result = cblas_sdsdot(M, ALPHA, VECTOR(a), VECTOR(b)))
    } else if (p->output_type != p->type) {
        *(double *)result = cblas_dsdot(M, VECTOR(a), VECTOR(b));
    } else {
        IF_S(*(float *)result = cblas_sdot(M, VECTOR(a), VECTOR(b)))
        IF_D(*(double *)result = cblas_ddot(M, VECTOR(a), VECTOR(b)))
        CZ(dotu_sub, M, VECTOR(a), VECTOR(b), result)
    }
}

#define BY_TYPE(s, d, c, z)                                                                        \
    (p->type == GPUBLAS_F32   ? s(M, VECTOR(a))                                                    \
     : p->type == GPUBLAS_F64 ? d(M, VECTOR(a))                                                    \
     : p->type == GPUBLAS_C32 ? c(M, VECTOR(a))                                                    \
                              : z(M, VECTOR(a)))

static wide measure(const struct problem *p)
{
    if (p->routine->form == FORM_NRM2)
        return BY_TYPE(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2);
    if (p->routine->form == FORM_ASUM)
        return BY_TYPE(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum);
    /* CBLAS counts from 0, and gives 0 for an empty vector too. */
    return BY_TYPE(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax) + !problem_is_idle(p);
}

static void *list_of(const struct problem *p, const struct operand *operand)
{
    void **list = calloc(p->batch + 1, sizeof *list);
    for (int64_t i = 0; i < p->batch; i++)
        list[i] = operand_pointer(operand, problem_listed_matrix(p, i));
    return list;
}

#define TWICE(type, value) ((type[]){value, value})

static void call_in_two_groups(const struct problem *p)
{
    void *a = list_of(p, &p->a), *b = list_of(p, &p->b), *c = list_of(p, &p->c);
    void *alphas = malloc(2 * sizeof(wide)), *betas = malloc(2 * sizeof(wide));
    for (int group = 0; group < 2; group++) {
        element_set(p->type, alphas, group, p->alpha);
        element_set(p->type, betas, group, p->beta);
    }
    const int sizes[] = {BATCH / 3, BATCH - BATCH / 3};
    SDCZ(gemm_batch, LAYOUT, TWICE(CBLAS_TRANSPOSE, TRANS_A), TWICE(CBLAS_TRANSPOSE, TRANS_B),
         TWICE(int, M), TWICE(int, N), TWICE(int, K), alphas, a, TWICE(int, p->a.step), b,
         TWICE(int, p->b.step), betas, c, TWICE(int, p->c.step), 2, sizes)
    free(a), free(b), free(c), free(alphas), free(betas);
}

/* Returns whether the routine has a second entry that can make this call. */
static bool call_second_entry(const struct problem *p)
{
    if (p->routine->id == ROUTINE_gemmtr) {
        SDCZ(gemmt, LAYOUT, UPLO, TRANS_A, TRANS_B, M, K, ALPHA, MATRIX(a), MATRIX(b), BETA,
             MATRIX(c))
        return true;
    }
    if (p->routine->id != ROUTINE_scal || cimagl(p->alpha) != 0)
        return false;
    IF_C(cblas_csscal(M, REAL_ALPHA, VECTOR(c)))
    IF_Z(cblas_zdscal(M, REAL_ALPHA, VECTOR(c)))
    return gpublas_type_is_complex(p->type);
}

static void call(const struct problem *p)
{
    if (p->other_way && call_second_entry(p))
        return;
    switch (p->routine->id) {
        VECTOR_ROUTINES(VECTOR_CASE)
        MATRIX_ROUTINES(MATRIX_CASE)
    case ROUTINE_gemm_batch:
        call_in_two_groups(p);
        break;
    default:
        if (p->routine->form == FORM_DOT)
            call_dot(p, PACKED(c));
        else
            element_set(p->output_type, PACKED(c), 0, measure(p));
    }
}

const struct api cblas_api = {"cblas", offers, call};
