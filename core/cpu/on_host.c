#include "cpu/on_host.h"

#include "blas/describe.h"
#include "blas/split.h"
#include "cpu/reproducible_gemm.h"

static char trans_of(const struct gpublas_view *view)
{
    if (view->conjugate)
        return view->column_stride == 1 ? 'C' : 'R';
    return view_is_column_major(view) ? 'N' : 'T';
}

/* The stride of a single line is no more than a formality. */
static int64_t leading_of(const struct gpublas_view *view)
{
    const char trans = trans_of(view);
    return trans == 'N' || trans == 'R' ? larger(view->column_stride, larger(view->rows, 1))
                                        : larger(view->row_stride, larger(view->columns, 1));
}

static bool is_standard(const struct gpublas_op *product)
{
    return view_is_column_major(&product->c) && trans_of(&product->a) != 'R' &&
           trans_of(&product->b) != 'R';
}

/* The flag R remains only if the caller used it, and so only for a host that has it. */
static struct call gemm_call(const struct gpublas_op *product)
{
    const struct gpublas_op transposed = operation_transposed(product);
    const struct gpublas_op op =
        !is_standard(product) && is_standard(&transposed) ? transposed : operation_upright(product);
    return (struct call){routine_table[ROUTINE_sgemm + op.c.type],
                         .trans_a = trans_of(&op.a),
                         .trans_b = trans_of(&op.b),
                         .m = op.c.rows,
                         .n = op.c.columns,
                         .k = op.a.columns,
                         .a = view_address(&op.a),
                         .b = view_address(&op.b),
                         .c = view_address(&op.c),
                         .lda = leading_of(&op.a),
                         .ldb = leading_of(&op.b),
                         .ldc = leading_of(&op.c)};
}

/* A part that keeps the whole's structure is the same routine, on other sizes and addresses. */
static struct call call_like(const struct call *whole, const struct gpublas_op *op)
{
    struct call call = *whole;
    /* Some OpenBLAS releases refuse legal calls of gemmt. A host that has gemmtr is newer. */
    if (call.routine.family == FAMILY_GEMMTR)
        call.routine = routine_table[ROUTINE_sgemmtr + call.routine.type];
    call.conjugations = 0;
    const bool is_transposed = call.side == 'R' && op->a.structure;
    call.m = is_transposed ? op->c.columns : op->c.rows;
    call.n = is_transposed ? op->c.rows : op->c.columns;
    call.k = op->a.columns;
    call.batch = op->batch;
    call.a = view_address(&op->a);
    call.b = view_address(is_triangular(call.routine.family) ? &op->c : &op->b);
    call.c = view_address(&op->c);
    if (call.routine.family == FAMILY_GEMM_BATCH && call.k == 0)
        call.a = call.b = call.c; /* never read, but a host may go through the lists */
    return call;
}

bool on_host_is_chained(enum family family, enum gpublas_precision precision)
{
    return precision == GPUBLAS_REPRODUCIBLE && is_level_3(family) && !is_triangular(family);
}

void on_host_run(struct host_runner runner, const struct call *call,
                 enum gpublas_precision precision)
{
    struct gpublas_op gemm;
    if (!on_host_is_chained(call->routine.family, precision))
        on_host_call(runner, call);
    else if (describe(call, &gemm))
        reproducible_gemm(&gemm);
}

static char uplo_of(struct gpublas_view triangle)
{
    return view_by_lines(triangle).above == 0 ? 'L' : 'U';
}

/* With a row-major output, it is the transposed equation, and so from the right. An output whose
 * strides are both 1 may be taken either way, so it takes the one that needs no flag R. */
static struct call sided_call(const struct gpublas_op *op)
{
    static const enum routine hermitian[] = {ROUTINE_ssymm, ROUTINE_dsymm, ROUTINE_chemm,
                                             ROUTINE_zhemm};
    const bool is_left =
        view_is_column_major(&op->c) && !(op->c.column_stride == 1 && trans_of(&op->a) == 'R');
    const bool is_tri = op->primitive == GPUBLAS_TRI;
    const enum routine tri = op->variant == GPUBLAS_TRI_SOLVE ? ROUTINE_strsm : ROUTINE_strmm;
    const struct gpublas_view a = is_left ? op->a : view_transposed(op->a),
                              c = is_left ? op->c : view_transposed(op->c),
                              b = is_tri ? c : view_by_lines(op->b);
    return (struct call){routine_table[is_tri ? tri + c.type : hermitian[c.type]],
                         .side = is_left ? 'L' : 'R',
                         .uplo = uplo_of(a),
                         .trans_a = trans_of(&a),
                         .diag = a.structure & GPUBLAS_UNIT_DIAGONAL ? 'U' : 'N',
                         .m = c.rows,
                         .n = c.columns,
                         .a = view_address(&a),
                         .b = view_address(&b),
                         .c = view_address(&c),
                         .lda = leading_of(&a),
                         .ldb = leading_of(&b),
                         .ldc = leading_of(&c)};
}

static struct call call_for(const struct call *whole, const struct gpublas_op *op)
{
    if (operation_kind(op) != KIND_PRODUCT && (whole || op->a.structure))
        return whole ? call_like(whole, op) : sided_call(op);
    struct call call = gemm_call(op);
    if (op->c.structure) {
        call.routine = routine_table[ROUTINE_sgemmtr + op->c.type];
        call.uplo = uplo_of(op->c);
    }
    return call;
}

void on_host_run_part(struct host_runner runner, const struct call *whole,
                      const struct gpublas_op *op)
{
    if (whole && on_host_is_chained(whole->routine.family, op->precision)) {
        reproducible_gemm(op);
        return;
    }
    struct parts parts;
    split_triangle_window(op, &parts);
    for (const struct gpublas_op *part = parts.ops; part < parts.ops + parts.count; part++) {
        union result alpha, beta;
        scalar_write(op->c.type, part->alpha, &alpha);
        scalar_write(op->c.type, part->beta, &beta);
        struct call call = call_for(whole, part);
        call.alpha = &alpha;
        call.beta = &beta;
        on_host_call(runner, &call);
        /* gemmtr leaves its rounding in the imaginary parts. */
        if (!whole && part->c.structure & GPUBLAS_REAL_DIAGONAL)
            view_make_diagonal_real(part->c, 0);
    }
}
