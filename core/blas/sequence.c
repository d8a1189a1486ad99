#include "blas/sequence.h"

#include "blas/ops.h"
#include "blas/split.h"

/* A mirrored matrix is unfolded this much at a time, which is enough to keep any device busy. */
#define UNFOLDED_PANEL_BYTES ((int64_t)(512 * MIB))

/* Beside so few columns, unfolding a matrix that outgrows the cache takes longer than the product.
 */
#define THIN_COLUMNS 128
#define CACHED_BYTES (32.0 * MIB)

/* Up to these sizes a symm's tiles all run at once, within the time of two launches. */
#define BRIEF_SYMM_COLUMNS 2048
#define BRIEF_REAL_ORDER 96

/* A triangular output of this order takes longer to read and write than two thin terms to copy. */
#define JOINED_ORDER 1024
#define JOINED_DEPTH 256

/* ---- symm */

/* Whether the product should be of the stored elements, if the matrix has more than `bytes`. */
static bool is_thin(const struct gpublas_op *symm, double bytes)
{
    const struct gpublas_view *a = &symm->a;
    return a->rows == a->columns && a->diagonal == 0 && symm->c.columns <= THIN_COLUMNS &&
           (double)a->rows * (double)a->rows * (double)gpublas_type_bytes(a->type) > bytes &&
           !operation_is_reproducible(symm);
}

/* Whether it would be over before a second launch could start. */
static bool is_brief(const struct gpublas_op *symm)
{
    const struct gpublas_view *a = &symm->a;
    const int64_t most = gpublas_type_is_complex(a->type) ? GPUBLAS_BLOCK_ORDER : BRIEF_REAL_ORDER;
    return a->rows == a->columns && a->diagonal == 0 && symm->batch == 1 &&
           a->rows <= (symm->c.columns <= BRIEF_SYMM_COLUMNS ? most : GPUBLAS_BLOCK_ORDER / 2) &&
           !operation_is_reproducible(symm) && !precision_is_narrow(symm->precision);
}

static enum gpublas_status lower_unfolded(struct emitter *emitter, const struct gpublas_op *gemm)
{
    const int64_t order = gemm->a.rows,
                  row_bytes = order * (int64_t)gpublas_type_bytes(gemm->a.type);
    const int64_t room = smaller(emitter->scratch_limit, UNFOLDED_PANEL_BYTES) / row_bytes;
    const int64_t height =
        round_up(divide_up(order, divide_up(order, larger(room, 1))), CUT_ELEMENTS);
    for (int64_t top = 0; top < order; top += height)
        TRY(product_lower(emitter,
                          operation_window(gemm, (struct span){top, smaller(height, order - top)},
                                           span_of(gemm->c.columns))));
    return GPUBLAS_OK;
}

static enum gpublas_status lower_parts(struct emitter *emitter, const struct gpublas_op *op);

/* Halving leaves plain products of the stored elements, and only the diagonal's blocks to unfold.
 */
static enum gpublas_status lower_symm(struct emitter *emitter, const struct gpublas_op *symm)
{
    if (is_brief(symm) && emitter->device->info.capabilities & GPUBLAS_CAN_SKIP_BLOCKS) {
        struct gpublas_op primitive = *symm;
        primitive.primitive = GPUBLAS_SYMM;
        return emit_primitive(emitter, primitive);
    }
    if (is_thin(symm, CACHED_BYTES / 2) && !emitter->sums_in_pieces &&
        symm_goes_by_blocks(emitter, symm))
        return symm_lower_by_blocks(emitter, symm);
    return (is_thin(symm, CACHED_BYTES) ? lower_parts : lower_unfolded)(emitter, symm);
}

/* ---- syr2k */

static struct gpublas_view room_for_three(struct gpublas_view a)
{
    a.columns *= 3;
    a.row_stride = 1;
    return a;
}

/* her2k's terms have different factors, unless alpha is real. */
static bool gains_from_joining(struct emitter *emitter, const struct gpublas_op *syr2k)
{
    const struct gpublas_view copies = room_for_three(syr2k->a);
    const bool is_hermitian = mirror_is_conjugate(syr2k);
    return is_whole_triangle(syr2k) && syr2k->c.rows >= JOINED_ORDER && syr2k->a.columns > 0 &&
           syr2k->a.columns <= JOINED_DEPTH && !(is_hermitian && syr2k->alpha.imaginary != 0) &&
           !operation_is_reproducible(syr2k) && emitter_has_room_like(emitter, &copies) &&
           emitter_has_offer(emitter, copying(syr2k->a, syr2k->a));
}

/* P Q' + Q P' is [P Q] [Q P]', which goes over c once. Both factors lie within [P Q P]. */
static enum gpublas_status lower_joined(struct emitter *emitter, const struct gpublas_op *syr2k)
{
    const double scratch_used = emitter->scratch_used;
    const bool is_hermitian = mirror_is_conjugate(syr2k);
    const int64_t k = syr2k->a.columns;
    const struct gpublas_view p = syr2k->a,
                              q = view_conjugated_if(is_hermitian, view_transposed(syr2k->b));
    struct gpublas_view copies = room_for_three(p);
    copies = emitter_scratch_like(emitter, &copies);
    for (int64_t i = 0; i < 3; i++)
        TRY(emit_primitive(emitter,
                           copying(i == 1 ? q : p, columns_of(copies, (struct span){i * k, k}))));
    struct gpublas_op gemm = *syr2k;
    gemm.variant = GPUBLAS_PLAIN;
    gemm.a = columns_of(copies, span_of(2 * k));
    gemm.b = view_conjugated_if(is_hermitian,
                                view_transposed(columns_of(copies, (struct span){k, 2 * k})));
    TRY(product_lower(emitter, gemm));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* ---- Level 2 */

static struct gpublas_view without_diagonal(struct gpublas_view triangle)
{
    *(triangle.above == 0 ? &triangle.above : &triangle.below) = -1;
    triangle.structure = GPUBLAS_BANDED;
    return triangle;
}

static bool has_trsv_and_symv(const struct emitter *emitter)
{
    return emitter->device->info.capabilities & GPUBLAS_CAN_TRSV_AND_SYMV;
}

static bool has_one_column(const struct gpublas_op *tri)
{
    return tri->c.columns == 1 && tri->batch == 1;
}

static bool may_be_primitive(const struct emitter *emitter, const struct gpublas_op *tri)
{
    const bool is_level_2 = has_one_column(tri) && has_trsv_and_symv(emitter);
    return tri->a.rows <= (is_level_2 ? GPUBLAS_TRSV_ORDER : GPUBLAS_TRI_ORDER);
}

/* In one pass if the device will. Otherwise the stored triangle and then its image, so that each is
 * read along its lines. */
static enum gpublas_status lower_symv(struct emitter *emitter, const struct gpublas_op *mv)
{
    const enum gpublas_status status =
        has_trsv_and_symv(emitter) ? emit_primitive(emitter, *mv) : GPUBLAS_UNSUPPORTED;
    if (status != GPUBLAS_UNSUPPORTED)
        return status;
    struct gpublas_op stored = *mv, image = *mv;
    stored.a.structure &= ~GPUBLAS_MIRRORED;
    image.a = view_conjugated_if(mv->a.structure & GPUBLAS_REAL_DIAGONAL,
                                 view_transposed(without_diagonal(mv->a)));
    image.beta = gpublas_real(1);
    TRY(emit_primitive(emitter, stored));
    return emit_primitive(emitter, image);
}

/* In place if the device will. Otherwise it is one pass over the triangle, from a copy of the
 * vector, and a unit diagonal becomes beta. */
static enum gpublas_status lower_trmv(struct emitter *emitter, const struct gpublas_op *tri)
{
    const enum gpublas_status status =
        may_be_primitive(emitter, tri) ? emit_primitive(emitter, *tri) : GPUBLAS_UNSUPPORTED;
    if (status != GPUBLAS_UNSUPPORTED)
        return status;
    const double scratch_used = emitter->scratch_used;
    const bool is_unit = tri->a.structure & GPUBLAS_UNIT_DIAGONAL;
    struct gpublas_op mv = operation_of(GPUBLAS_MV, GPUBLAS_PLAIN,
                                        is_unit ? without_diagonal(tri->a) : tri->a, tri->c);
    mv.alpha = tri->alpha;
    mv.beta = is_unit ? tri->alpha : gpublas_real(0);
    mv.b = tri->c;
    mv.b.row_stride = 1;
    mv.b = emitter_scratch_like(emitter, &mv.b);
    TRY(emit_primitive(emitter, operation_of(GPUBLAS_MAP, GPUBLAS_MAP_COPY, tri->c, mv.b)));
    TRY(emit_primitive(emitter, mv));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* ---- Any operation */

static enum gpublas_status lower_parts(struct emitter *emitter, const struct gpublas_op *op)
{
    struct parts parts;
    if (op->a.structure)
        split_square_input(op, &parts);
    else if (is_whole_triangle(op))
        split_mirror(op, &parts);
    else
        split_triangle_window(op, &parts);
    for (struct gpublas_op *part = parts.ops; part < parts.ops + parts.count; part++) {
        if (op->primitive == GPUBLAS_TRI && has_one_column(op) && part->primitive == GPUBLAS_GEMM)
            part->primitive = GPUBLAS_MV;
        TRY(emit_operation(emitter, part));
    }
    return GPUBLAS_OK;
}

enum gpublas_status emit_operation(struct emitter *emitter, const void *subject)
{
    const struct gpublas_op *op = subject;
    emitter->may_flush |= op->precision == GPUBLAS_FTZ;
    switch (op->primitive) {
    case GPUBLAS_GEMM:
        if (op->a.structure)
            return lower_symm(emitter, op);
        if (op->variant == GPUBLAS_PLUS_MIRROR && gains_from_joining(emitter, op))
            return lower_joined(emitter, op);
        if (op->variant == GPUBLAS_PLUS_MIRROR || (op->c.structure && !is_whole_triangle(op)))
            return lower_parts(emitter, op);
        return emitter->sums_in_pieces && is_deep_product(op) ? deep_product_lower(emitter, *op)
                                                              : product_lower(emitter, *op);
    case GPUBLAS_TRI:
        if (op->variant == GPUBLAS_TRI_MULTIPLY && has_one_column(op))
            return lower_trmv(emitter, op);
        if (op->variant == GPUBLAS_TRI_MULTIPLY && trmm_goes_by_blocks(emitter, op))
            return trmm_lower_by_blocks(emitter, op);
        return may_be_primitive(emitter, op) ? emit_primitive(emitter, *op)
                                             : lower_parts(emitter, op);
    case GPUBLAS_MV:
        return op->a.structure & GPUBLAS_MIRRORED ? lower_symv(emitter, op)
                                                  : emit_primitive(emitter, *op);
    default:
        return emit_primitive(emitter, *op);
    }
}

enum gpublas_status emit(struct emitter *emitter, struct gpublas_op op)
{
    op.precision = emitter->precision;
    op.batch = emitter->members ? emitter->members : op.batch;
    if (view_is_empty(&op.c))
        return GPUBLAS_OK;
    if (!emitter->run_op)
        return emit_operation(emitter, &op);
    emitter->run_op(emitter, &op);
    return GPUBLAS_OK;
}
