#include "blas/split.h"

static void add(struct parts *parts, struct gpublas_op op)
{
    if (!view_is_empty(&op.c))
        parts->ops[parts->count++] = op;
}

void parts_make_upright(struct parts *parts)
{
    for (struct gpublas_op *part = parts->ops; part < parts->ops + parts->count; part++)
        if (operation_kind(part) == KIND_PRODUCT)
            *part = operation_upright(part);
}

static struct span half_of(int64_t extent, int which)
{
    return which == 0 ? span_of(halved(extent)) : span_between(halved(extent), extent);
}

static struct gpublas_op diagonal_part(const struct gpublas_op *op, struct span rows)
{
    const struct span all = span_of(op->c.columns);
    struct gpublas_op part = *op;
    part.a = view_part(op->a, rows, rows);
    if (op->primitive != GPUBLAS_TRI)
        part.b = view_part(op->b, rows, all);
    part.c = view_part(op->c, rows, all);
    return part;
}

/* c[to] = alpha * a[to, from] * source[from] + beta * c[to]. A band reaches only some of both. */
static struct gpublas_op off_diagonal_part(const struct gpublas_op *op,
                                           const struct gpublas_view *source, struct span to,
                                           struct span from, struct gpublas_scalar alpha,
                                           struct gpublas_scalar beta)
{
    const struct span all = span_of(op->c.columns);
    if (op->primitive == GPUBLAS_TRI) {
        const struct gpublas_view transposed = view_transposed(op->a);
        to = span_overlap(to, view_stored_rows(&op->a, from));
        from = span_overlap(from, view_stored_rows(&transposed, to));
    }
    struct gpublas_op part = {sizeof part,  GPUBLAS_GEMM,       .alpha = alpha,
                              .beta = beta, .batch = op->batch, .precision = op->precision};
    part.a = view_part(op->a, to, from);
    part.a.structure &= GPUBLAS_BANDED;
    part.b = view_part(*source, from, all);
    part.c = view_part(op->c, to, all);
    return part;
}

/* Rows that depend on no others are solved first, and multiplied last. Only level 3 has an alpha,
 * and only level 2 has bands, so a solve's update reaches every row that needs scaling. */
void split_square_input(const struct gpublas_op *op, struct parts *parts)
{
    const struct span top = half_of(op->a.rows, 0), bottom = half_of(op->a.rows, 1);
    const struct span leading = op->a.above == 0 ? top : bottom,
                      dependent = op->a.above == 0 ? bottom : top;
    struct gpublas_op of_dependent = diagonal_part(op, dependent);
    parts->count = 0;
    if (op->variant == GPUBLAS_TRI_SOLVE) {
        of_dependent.alpha = gpublas_real(1);
        add(parts, diagonal_part(op, leading));
        add(parts, off_diagonal_part(op, &op->c, dependent, leading, gpublas_real(-1), op->alpha));
        add(parts, of_dependent);
    } else if (op->variant == GPUBLAS_TRI_MULTIPLY) {
        add(parts, of_dependent);
        add(parts, off_diagonal_part(op, &op->c, dependent, leading, op->alpha, gpublas_real(1)));
        add(parts, diagonal_part(op, leading));
    } else {
        add(parts, diagonal_part(op, leading));
        add(parts, of_dependent);
        add(parts, off_diagonal_part(op, &op->b, top, bottom, op->alpha, gpublas_real(1)));
        add(parts, off_diagonal_part(op, &op->b, bottom, top, op->alpha, gpublas_real(1)));
    }
}

bool mirror_is_conjugate(const struct gpublas_op *gemm)
{
    return gemm->a.conjugate != gemm->b.conjugate;
}

/* The mirror term takes a's rows for the window's columns, and b's columns for its rows. They lie
 * outside the window's own views, as far as the window lies from the main diagonal. */
static void add_terms(struct parts *parts, struct gpublas_op gemm)
{
    const bool has_mirror = gemm.variant == GPUBLAS_PLUS_MIRROR;
    gemm.variant = GPUBLAS_PLAIN;
    add(parts, gemm);
    if (!has_mirror)
        return;
    const bool is_hermitian = mirror_is_conjugate(&gemm);
    const struct span depth = span_of(gemm.a.columns);
    const struct span rows = {gemm.c.diagonal, gemm.c.rows},
                      columns = {-gemm.c.diagonal, gemm.c.columns};
    struct gpublas_op mirror = gemm;
    mirror.a = view_conjugated_if(is_hermitian, view_transposed(view_part(gemm.b, depth, rows)));
    mirror.b = view_conjugated_if(is_hermitian, view_transposed(view_part(gemm.a, columns, depth)));
    mirror.alpha.imaginary *= is_hermitian ? -1 : 1;
    mirror.beta = gpublas_real(1);
    add(parts, mirror);
}

void split_mirror(const struct gpublas_op *gemm, struct parts *parts)
{
    parts->count = 0;
    add_terms(parts, *gemm);
}

bool is_whole_triangle(const struct gpublas_op *gemm)
{
    return gemm->c.structure && gemm->c.diagonal == 0 && gemm->c.rows == gemm->c.columns;
}

void split_triangle_window(const struct gpublas_op *gemm, struct parts *parts)
{
    const struct gpublas_view *c = &gemm->c;
    const struct span all_rows = span_of(c->rows), all_columns = span_of(c->columns);
    parts->count = 0;
    if (operation_kind(gemm) != KIND_TRIANGLE_OUTPUT) {
        add(parts, *gemm);
        return;
    }
    if (!c->structure) {
        add_terms(parts, *gemm);
        return;
    }
    /* The square through which the main diagonal runs. */
    const struct span rows = span_overlap(all_rows, (struct span){-c->diagonal, c->columns});
    const struct span columns = {rows.start + c->diagonal, rows.length};
    if (rows.length == 0)
        return;
    add(parts, operation_window(gemm, rows, columns));
    if (c->above == 0) {
        add_terms(parts, operation_window(gemm, rows, span_of(columns.start)));
        add_terms(parts,
                  operation_window(gemm, span_between(span_end(rows), c->rows), all_columns));
    } else {
        add_terms(parts, operation_window(gemm, span_of(rows.start), all_columns));
        add_terms(parts, operation_window(gemm, rows, span_between(span_end(columns), c->columns)));
    }
}

void split_for_memory(const struct gpublas_op *op, struct parts *parts)
{
    const enum operation_kind kind = operation_kind(op);
    const int64_t m = op->c.rows, n = op->c.columns, k = op->a.columns;
    struct piece piece = piece_of_all(op);
    /* A triangular input has no chain to keep, and is cut alike on every run. */
    const bool may_cut_k = !operation_is_reproducible(op) || op->primitive == GPUBLAS_TRI;
    parts->count = 0;
    if (kind == KIND_PRODUCT ||
        (kind != KIND_BATCH && larger(n, may_cut_k ? k : 0) <= CUT_ELEMENTS))
        return;
    if (kind == KIND_SQUARE_INPUT && may_cut_k && m > n) {
        split_square_input(op, parts);
        return;
    }
    for (int half = 0; half < 2; half++) {
        if (kind == KIND_BATCH) {
            piece.members = span_between(half * op->batch / 2, (half + 1) * op->batch / 2);
            add(parts, operation_piece(op, piece));
        } else if (kind == KIND_SQUARE_INPUT) {
            add(parts, operation_window(op, span_of(m), half_of(n, half)));
        } else if (may_cut_k && k > n) {
            add(parts, operation_depth(op, half_of(k, half)));
        } else {
            add(parts, operation_window(op, half_of(n, half), half_of(n, half)));
            if ((half == 0) == (op->c.above > 0))
                add_terms(parts, operation_window(op, half_of(n, half), half_of(n, 1 - half)));
        }
    }
}
