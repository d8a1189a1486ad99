#include "host/wheel.h"

#include "host/library.h"

#include <gpublas/cblas.h>
#include <stdatomic.h>

struct search {
    enum routine routine;
    function *found;
};

static bool has_entry(void *handle, void *context)
{
    struct search *search = context;
    search->found = blas_entry(handle, search->routine, SPELLING_WHEEL);
    return search->found;
}

function *wheel_entry(enum routine routine)
{
    static function *_Atomic known[ROUTINE_COUNT];
    struct search search = {routine, NULL};
    if (!known[routine] && any_loaded_library(has_entry, &search))
        known[routine] = search.found;
    return known[routine];
}

static int transpose_code(char flag)
{
    return flag == 'N' ? CblasNoTrans : flag == 'T' ? CblasTrans : CblasConjTrans;
}

#define CALL_GEMM(scalar, alpha, beta)                                                             \
    ((void (*)(int, int, int, int64_t, int64_t, int64_t, scalar, const void *, int64_t,            \
               const void *, int64_t, scalar, void *, int64_t))gemm)(                              \
        CblasColMajor, transpose_code(call->trans_a), transpose_code(call->trans_b), call->m,      \
        call->n, call->k, alpha, call->a, call->lda, call->b, call->ldb, beta, call->c, call->ldc)

void wheel_forward(function *gemm, const struct call *call)
{
    if (call->routine.type == GPUBLAS_F32)
        CALL_GEMM(float, *(const float *)call->alpha, *(const float *)call->beta);
    else if (call->routine.type == GPUBLAS_F64)
        CALL_GEMM(double, *(const double *)call->alpha, *(const double *)call->beta);
    else
        CALL_GEMM(const void *, call->alpha, call->beta);
}
