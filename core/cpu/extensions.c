#include "cpu/extensions.h"

#include "blas/describe.h"

#include <complex.h>

enum { TILE = 32 };

/* A factor of 0 leaves the element unread, and a real one scales each part alone. */
ALWAYS_INLINE double _Complex scaled_element(struct gpublas_scalar factor,
                                             const struct gpublas_view *view, int64_t index)
{
    if (gpublas_scalar_is_zero(factor))
        return 0;
    double _Complex value = element_read(view->type, view->buffer, index);
    value = view->conjugate ? conj(value) : value;
    return factor.imaginary == 0 ? factor.real * value
                                 : (factor.real + factor.imaginary * I) * value;
}

/* c = alpha * a + beta * c, in these rows of column j. */
static void combine_column(const struct gpublas_op *op, struct span rows, int64_t j)
{
    int64_t from = view_index(&op->a, rows.start, j), to = view_index(&op->c, rows.start, j);
    for (int64_t i = rows.start; i < span_end(rows);
         i++, from += op->a.row_stride, to += op->c.row_stride) {
        double _Complex sum = scaled_element(op->alpha, &op->a, from);
        if (!gpublas_scalar_is_zero(op->beta))
            sum += scaled_element(op->beta, &op->c, to);
        const bool is_real = op->c.structure & GPUBLAS_REAL_DIAGONAL && j - i == op->c.diagonal;
        element_write(op->c.type, op->c.buffer, to, is_real ? creal(sum) : sum);
    }
}

/* Tile by tile, so that a transpose stays in the cache. */
static void combine(const struct gpublas_op *op)
{
    const struct gpublas_view *c = &op->c;
    for (int64_t left = 0; left < c->columns; left += TILE)
        for (int64_t top = 0; top < c->rows; top += TILE)
            for (int64_t j = left; j < smaller(left + TILE, c->columns); j++)
                combine_column(op,
                               span_overlap(view_stored_rows(c, (struct span){j, 1}),
                                            (struct span){top, TILE}),
                               j);
}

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
    combine(&merge);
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

static void run_batch(struct host_runner runner, const struct call *whole,
                      const struct gpublas_op *batch)
{
    struct piece piece = piece_of_all(batch);
    for (piece.members = span_of(1); piece.members.start < batch->batch; piece.members.start++) {
        const struct gpublas_op member = operation_piece(batch, piece);
        on_host_run_part(runner, whole, &member);
    }
}

void extension_run(struct host_runner runner, const struct call *call)
{
    struct gpublas_op op;
    if (!describe(call, &op))
        return;
    if (op.primitive != GPUBLAS_GEMM)
        combine(&op);
    else if (op.c.structure)
        run_triangle(runner, call, &op, span_of(op.c.rows));
    else
        run_batch(runner, call, &op);
}

void extension_scale(const struct call *call)
{
    struct gpublas_op all;
    for (int64_t member = 0, count = describe(call, &all) ? all.batch : 0; member < count;
         member++) {
        struct gpublas_op one = all;
        one.c = view_of_member(all.c, member);
        combine(&one);
    }
}
