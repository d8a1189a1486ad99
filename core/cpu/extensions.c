/* axpby, omatcopy, gemmtr and the batches, for a host BLAS that lacks them. */
#include "blas/describe.h"
#include "cpu/elements.h"
#include "cpu/on_host.h"

enum { TILE = 32 };

/* A small triangle is computed as a square, off to the side. */
static void run_small_triangle(struct host_runner runner, const struct call *whole,
                               struct gpublas_op gemm)
{
    double _Complex memory[TILE * TILE];
    const struct gpublas_view square = {
        memory,          .rows = gemm.c.rows,   .columns = gemm.c.columns,
        .row_stride = 1, .column_stride = TILE, .type = gemm.c.type};
    const struct gpublas_op merge = {.alpha = {1, 0}, .beta = gemm.beta, .a = square, .c = gemm.c};
    gemm.beta = gpublas_real(0);
    gemm.c = square;
    on_host_run_part(runner, whole, &gemm);
    elements_combine(&merge);
}

static void run_triangle(struct host_runner runner, const struct call *whole,
                         const struct gpublas_op *gemm, struct span lines)
{
    if (lines.length <= TILE) {
        run_small_triangle(runner, whole, operation_window(gemm, lines, lines));
        return;
    }
    const struct span first = {lines.start, round_up(lines.length / 2, TILE)};
    const struct span second = span_between(span_end(first), span_end(lines));
    const struct gpublas_op between = gemm->c.above == 0 ? operation_window(gemm, second, first)
                                                         : operation_window(gemm, first, second);
    run_triangle(runner, whole, gemm, first);
    on_host_run_part(runner, whole, &between);
    run_triangle(runner, whole, gemm, second);
}

void extension_run(struct host_runner runner, const struct call *call)
{
    struct gpublas_op op;
    if (!describe(call, &op))
        return;
    for (int64_t i = 0; i < op.batch; i++) {
        const struct gpublas_op member = operation_member(&op, i);
        if (op.primitive == GPUBLAS_TRI) {
            const struct call trsm = call_of_member(call, i);
            on_host_call(runner, &trsm);
        } else if (op.primitive != GPUBLAS_GEMM || gpublas_scalar_is_zero(op.alpha)) {
            elements_combine(&member);
        } else if (op.c.structure) {
            run_triangle(runner, call, &member, span_of(op.c.rows));
        } else {
            on_host_run_part(runner, call, &member);
        }
    }
}
