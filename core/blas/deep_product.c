/* A product whose sums are taken in pieces, as a CPU's BLAS takes them.
 *
 * A kernel makes each output one chain of additions. Over many like terms, such as a column of ones
 * has, the chain's error grows with its length, and would pass for a singular value. Where there
 * are few outputs, the pieces also keep the rest of a device busy. */
#include "blas/deep_product.h"

#include "blas/ops.h"
#include "blas/sequence.h"

enum {
    PIECE_DEPTH = 256,
    SHORT_PIECE_DEPTH = 64,
    /* Enough to fill a large GPU, and few enough to stay in its cache. */
    AMPLE_OUTPUTS = 1 << 21,
};

/* Errors are to be small beside the order, so a piece is short beside the whole. */
static int64_t piece_depth(int64_t depth)
{
    return depth < INT64_C(3) * PIECE_DEPTH ? SHORT_PIECE_DEPTH : PIECE_DEPTH;
}

int64_t depth_in_whole_pieces(int64_t depth)
{
    return depth > SHORT_PIECE_DEPTH ? round_up(depth, piece_depth(depth)) : depth;
}

/* A wide product is left whole: it is not one of a reflector with a column. An emulated one's sums
 * are exact already, but a thin one is not emulated. */
bool is_deep_product(const struct gpublas_op *gemm)
{
    const int64_t width = smaller(gemm->c.rows, gemm->c.columns),
                  widest = gemm->precision == GPUBLAS_EMULATED ? PIECE_DEPTH - 1 : 2 * PIECE_DEPTH;
    return gemm->a.columns > SHORT_PIECE_DEPTH && width <= widest && gemm->batch == 1 &&
           gpublas_scalar_is_zero(gemm->beta);
}

/* Piece i goes to sum i modulo `count`, and each round of that is a batch. */
static enum gpublas_status add_pieces(struct emitter *emitter, struct gpublas_op gemm,
                                      struct gpublas_view sums, int64_t count)
{
    const int64_t depth = gemm.a.columns, step = piece_depth(depth);
    gemm.c = sums;
    for (int64_t done = 0; done < depth;) {
        const struct span piece = span_from(done, step, depth);
        struct gpublas_op round = operation_depth(&gemm, piece);
        round.batch = piece.length < step ? 1 : smaller((depth - done) / step, count);
        round.a.batch_stride = round.batch > 1 ? step * gemm.a.column_stride : 0;
        round.b.batch_stride = round.batch > 1 ? step * gemm.b.row_stride : 0;
        TRY(product_lower(emitter, round));
        done += round.batch * piece.length;
    }
    return GPUBLAS_OK;
}

/* False if its columns, end to end, are one run of memory. */
static bool has_gaps(const struct gpublas_view *matrix)
{
    return matrix->structure || matrix->row_stride != 1 ||
           (matrix->columns > 1 && matrix->column_stride != matrix->rows);
}

/* Each member of a batch of matrices without gaps is a column of this. */
static struct gpublas_view as_columns(struct gpublas_view first, int64_t count)
{
    first.rows = first.column_stride = first.rows * first.columns;
    first.columns = count;
    first.row_stride = 1;
    first.batch_stride = 0;
    return first;
}

/* c = the sum of a's columns + beta * c */
static struct gpublas_op adding_up(struct gpublas_view a, struct gpublas_view one, double beta,
                                   struct gpublas_view c)
{
    one.rows = a.columns;
    one.row_stride = 0;
    struct gpublas_op mv = product_of(1, a, one, beta, c);
    mv.primitive = GPUBLAS_MV;
    return mv;
}

static enum gpublas_status add_up(struct emitter *emitter, struct gpublas_view sums, int64_t count,
                                  struct gpublas_view one, struct gpublas_view c)
{
    if (view_is_empty(&one)) {
        one = emitter_scratch_like(
            emitter,
            &(struct gpublas_view){.rows = 1, .columns = 1, .row_stride = 1, .type = c.type});
        TRY(emit(emitter, filling_with_identity(one)));
    }
    const struct gpublas_view columns = as_columns(sums, count);
    if (!has_gaps(&c))
        return emit(emitter, adding_up(columns, one, 0, as_columns(c, 1)));
    TRY(emit(emitter,
             adding_up(columns_of(columns, span_between(1, count)), one, 1, as_columns(sums, 1))));
    return emit(emitter, copying(view_of_member(sums, 0), c));
}

/* Room for `count` matrices like c, without gaps. */
static struct gpublas_view sums_for(struct emitter *emitter, const struct gpublas_view *c,
                                    int64_t count)
{
    const struct gpublas_view column = {
        .rows = c->rows * c->columns * count, .columns = 1, .row_stride = 1, .type = c->type};
    struct gpublas_view sums = emitter_scratch_like(emitter, &column);
    sums.rows = sums.column_stride = c->rows;
    sums.columns = c->columns;
    sums.batch_stride = c->rows * c->columns;
    return sums;
}

/* `one` may be empty. */
static enum gpublas_status lower_in_pieces(struct emitter *emitter, struct gpublas_op gemm,
                                           struct gpublas_view one)
{
    const double scratch_used = emitter->scratch_used;
    gemm = operation_upright(&gemm);
    const int64_t outputs = gemm.c.rows * gemm.c.columns,
                  room =
                      (int64_t)(emitter_allowance(emitter) / gpublas_type_bytes(gemm.c.type)) / 2,
                  pieces = gemm.a.columns / piece_depth(gemm.a.columns),
                  count = smaller(pieces, smaller(AMPLE_OUTPUTS, room) / outputs);
    if (count <= 1)
        return add_pieces(emitter, gemm, gemm.c, 1);

    const struct gpublas_view sums = sums_for(emitter, &gemm.c, count);
    TRY(add_pieces(emitter, gemm, sums, count));
    TRY(add_up(emitter, sums, count, one, gemm.c));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

enum gpublas_status deep_product_lower(struct emitter *emitter, struct gpublas_op gemm)
{
    return lower_in_pieces(emitter, gemm, (struct gpublas_view){0});
}

enum gpublas_status emit_deep_product(struct emitter *emitter, struct gpublas_op gemm,
                                      struct gpublas_view one)
{
    gemm.precision = emitter->precision;
    return emitter->sums_in_pieces && is_deep_product(&gemm) && !view_is_empty(&gemm.c)
               ? lower_in_pieces(emitter, gemm, one)
               : emit(emitter, gemm);
}
