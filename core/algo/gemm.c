#include "algo/gemm.h"

static bool has_product(const struct call *call)
{
    return call->k > 0 && !gpublas_scalar_is_zero(scalar_read(call->routine.type, call->alpha));
}

bool gemm_has_work(const struct call *call)
{
    if (call->m == 0 || call->n == 0)
        return false;
    const struct gpublas_scalar beta = scalar_read(call->routine.type, call->beta);
    return has_product(call) || beta.real != 1 || beta.imaginary != 0;
}

/* A matrix that is rows x columns after the transpose that `trans` asks for. */
static struct gpublas_view view_of(enum gpublas_type type, void *data, int64_t leading, char trans,
                                   int64_t rows, int64_t columns)
{
    return (struct gpublas_view){
        .buffer = data,
        .rows = rows,
        .columns = columns,
        .row_stride = trans == 'N' ? 1 : leading,
        .column_stride = trans == 'N' ? leading : 1,
        .type = type,
        .conjugate = trans == 'C' && gpublas_type_is_complex(type),
    };
}

struct gpublas_op gemm_primitive(const struct call *call)
{
    const enum gpublas_type type = call->routine.type;
    const int64_t k = has_product(call) ? call->k : 0;
    return (struct gpublas_op){
        .size = sizeof(struct gpublas_op),
        .primitive = GPUBLAS_GEMM,
        .alpha = k ? scalar_read(type, call->alpha) : (struct gpublas_scalar){0, 0},
        .beta = scalar_read(type, call->beta),
        .a = view_of(type, call->a, call->lda, call->trans_a, call->m, k),
        .b = view_of(type, call->b, call->ldb, call->trans_b, k, call->n),
        .c = view_of(type, call->c, call->ldc, 'N', call->m, call->n),
    };
}

struct call gemm_call_for(const struct call *call, struct window window)
{
    const struct gpublas_op whole = gemm_primitive(call);
    const struct gpublas_op part = gemm_part(&whole, window, span_of(whole.a.columns));
    struct call smaller_call = *call;
    smaller_call.m = window.rows.length;
    smaller_call.n = window.columns.length;
    smaller_call.a = view_address(&part.a);
    smaller_call.b = view_address(&part.b);
    smaller_call.c = view_address(&part.c);
    return smaller_call;
}
