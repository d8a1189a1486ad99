#include "op/operation.h"

struct gpublas_op operation_of(enum gpublas_primitive primitive, enum gpublas_variant variant,
                               struct gpublas_view a, struct gpublas_view c)
{
    return (struct gpublas_op){
        sizeof(struct gpublas_op), primitive, variant,   .alpha = {1, 0}, .a = a,
        .b = {.type = a.type},     .c = c,    .batch = 1};
}

enum operation_kind operation_kind(const struct gpublas_op *op)
{
    if (op->a.structure)
        return op->batch > 1 ? KIND_BATCH : KIND_SQUARE_INPUT;
    if (op->c.structure || op->variant == GPUBLAS_PLUS_MIRROR)
        return KIND_TRIANGLE_OUTPUT;
    return op->batch > 1 ? KIND_BATCH : KIND_PRODUCT;
}

struct piece piece_of_all(const struct gpublas_op *op)
{
    return (struct piece){{span_of(op->c.rows), span_of(op->c.columns)}, span_of(op->batch)};
}

struct gpublas_op operation_window(const struct gpublas_op *op, struct span rows,
                                   struct span columns)
{
    struct gpublas_op part = *op;
    part.a = view_part(op->a, rows, span_of(op->a.columns));
    if (op->primitive != GPUBLAS_TRI)
        part.b = view_part(op->b, span_of(op->b.rows), columns);
    part.c = view_part(op->c, rows, columns);
    return part;
}

struct gpublas_op operation_piece(const struct gpublas_op *op, struct piece piece)
{
    struct gpublas_op part = operation_window(op, piece.window.rows, piece.window.columns);
    struct gpublas_view *views[] = {&part.a, &part.b, &part.c};
    for (int i = 0; i < COUNT_OF(views); i++)
        *views[i] = (piece.members.length > 1 ? view_from_member
                                              : view_of_member)(*views[i], piece.members.start);
    part.batch = piece.members.length;
    return part;
}

struct gpublas_op operation_member(const struct gpublas_op *op, int64_t member)
{
    struct gpublas_op one = *op;
    one.a = view_of_member(op->a, member);
    one.b = view_of_member(op->b, member);
    one.c = view_of_member(op->c, member);
    one.batch = 1;
    return one;
}

int64_t operation_tile_count(const struct gpublas_op *op, struct tiling tiling)
{
    return divide_up(op->c.rows, tiling.rows) * divide_up(op->c.columns, tiling.columns) *
           divide_up(op->batch, tiling.members);
}

/* Takes the lowest digit from a tile's serial number. */
static struct span next_cut(int64_t *serial, int64_t thickness, int64_t extent)
{
    const int64_t cuts = divide_up(extent, thickness), index = *serial % cuts;
    *serial /= cuts;
    return span_from(index * thickness, thickness, extent);
}

struct gpublas_op operation_tile(const struct gpublas_op *op, struct tiling tiling, int64_t serial)
{
    struct piece piece;
    piece.window.rows = next_cut(&serial, tiling.rows, op->c.rows);
    piece.window.columns = next_cut(&serial, tiling.columns, op->c.columns);
    piece.members = next_cut(&serial, tiling.members, op->batch);
    return operation_piece(op, piece);
}

struct gpublas_op operation_depth(const struct gpublas_op *gemm, struct span depth)
{
    struct gpublas_op part = *gemm;
    part.a = view_part(gemm->a, span_of(gemm->a.rows), depth);
    part.b = view_part(gemm->b, depth, span_of(gemm->b.columns));
    part.beta = depth.start == 0 ? gemm->beta : gpublas_real(1);
    return part;
}

struct gpublas_op operation_transposed(const struct gpublas_op *gemm)
{
    struct gpublas_op transposed = *gemm;
    transposed.a = view_transposed(gemm->b);
    transposed.b = view_transposed(gemm->a);
    transposed.c = view_transposed(gemm->c);
    return transposed;
}

struct gpublas_op operation_upright(const struct gpublas_op *gemm)
{
    return view_is_column_major(&gemm->c) ? *gemm : operation_transposed(gemm);
}

bool operation_reads_output(const struct gpublas_op *op)
{
    return op->primitive == GPUBLAS_TRI || !gpublas_scalar_is_zero(op->beta);
}

bool operation_writes_a(const struct gpublas_op *op)
{
    return op->variant == GPUBLAS_MAP_SWAP || op->variant == GPUBLAS_MAP_ROTATE;
}

bool operation_shares_input(const struct gpublas_op *op)
{
    const struct gpublas_view *a = &op->a, *b = &op->b;
    return operation_kind(op) == KIND_TRIANGLE_OUTPUT && a->buffer == b->buffer &&
           a->offset == b->offset && a->row_stride == b->column_stride &&
           a->column_stride == b->row_stride;
}

static double stored_elements(const struct gpublas_view *view, int64_t batch)
{
    return (double)view->rows * (double)view->columns * (view->structure ? 0.5 : 1) *
           (double)(view->batch_stride ? batch : 1);
}

double operation_flops(const struct gpublas_op *op)
{
    const double passes = op->primitive == GPUBLAS_TRI         ? 0.5
                          : op->variant == GPUBLAS_PLUS_MIRROR ? 2
                                                               : 1;
    return (gpublas_type_is_complex(op->c.type) ? 8 : 2) * passes *
           stored_elements(&op->c, op->batch) * (double)op->a.columns;
}

double operation_bytes(const struct gpublas_op *op)
{
    return (double)gpublas_type_bytes(op->c.type) *
           (stored_elements(&op->a, op->batch) +
            (operation_shares_input(op) ? 0 : stored_elements(&op->b, op->batch)) +
            stored_elements(&op->c, op->batch) * (operation_reads_output(op) ? 2 : 1));
}
