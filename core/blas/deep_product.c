/* A product whose sums are taken in pieces, as a CPU's BLAS takes them.
 *
 * A kernel makes each output one chain of additions. Over many like terms, such as a column of ones
 * has, the chain's error grows with its length, and would pass for a singular value. Where there
 * are few outputs, the pieces also keep the rest of a device busy. */
#include "blas/ops.h"
#include "blas/sequence.h"

enum {
    PIECE_DEPTH = 256,
    SHORT_PIECE_DEPTH = 64,
    /* Enough to fill a large GPU, and few enough to stay in its cache. */
    AMPLE_OUTPUTS = 1 << 21,
};

/* Errors are to be small beside the order, so a piece is short beside the whole. */
static int64_t piece_depth(const struct gpublas_op *gemm)
{
    return gemm->a.columns < INT64_C(3) * PIECE_DEPTH ? SHORT_PIECE_DEPTH : PIECE_DEPTH;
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
    const int64_t depth = gemm.a.columns, step = piece_depth(&gemm);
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

/* Adds the others to the first. Each has no gaps, and so is a column of one matrix. */
static enum gpublas_status add_up(struct emitter *emitter, struct gpublas_view sums, int64_t count)
{
    struct gpublas_view columns = sums, ones = sums;
    columns.rows = columns.column_stride = sums.batch_stride;
    columns.columns = count;
    ones.rows = ones.columns = 1;
    ones.batch_stride = columns.batch_stride = 0;
    ones = emitter_scratch_like(emitter, &ones);
    TRY(emit(emitter, filling_with_identity(ones)));
    ones.rows = count - 1;
    ones.row_stride = 0;
    struct gpublas_op mv = product_of(1, columns_of(columns, span_between(1, count)), ones, 1,
                                      columns_of(columns, span_of(1)));
    mv.primitive = GPUBLAS_MV;
    return emit(emitter, mv);
}

enum gpublas_status deep_product_lower(struct emitter *emitter, struct gpublas_op gemm)
{
    const double scratch_used = emitter->scratch_used;
    gemm = operation_upright(&gemm);
    const int64_t outputs = gemm.c.rows * gemm.c.columns,
                  room =
                      (int64_t)(emitter_allowance(emitter) / gpublas_type_bytes(gemm.c.type)) / 2,
                  pieces = gemm.a.columns / piece_depth(&gemm),
                  count = smaller(pieces, smaller(AMPLE_OUTPUTS, room) / outputs);
    if (count <= 1)
        return add_pieces(emitter, gemm, gemm.c, 1);

    const struct gpublas_view column = {
        .rows = outputs * count, .columns = 1, .row_stride = 1, .type = gemm.c.type};
    struct gpublas_view sums = emitter_scratch_like(emitter, &column);
    sums.rows = sums.column_stride = gemm.c.rows;
    sums.columns = gemm.c.columns;
    sums.batch_stride = outputs;
    TRY(add_pieces(emitter, gemm, sums, count));
    TRY(add_up(emitter, sums, count));
    TRY(emit(emitter, copying(view_of_member(sums, 0), gemm.c)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}
