/* A triangle is the blocks on its diagonal, which have kernels of their own, and a staircase, which
 * is one gemm. Neither multiplies by a zero that is not stored. */
#include "blas/ops.h"
#include "blas/sequence.h"

enum { BLOCK = GPUBLAS_BLOCK_ORDER };

static bool has_staircase(const struct emitter *emitter, const struct gpublas_op *op)
{
    return emitter->device->info.capabilities & GPUBLAS_CAN_SKIP_BLOCKS && op->batch == 1 &&
           op->a.rows > BLOCK && op->a.rows == op->a.columns && op->a.diagonal == 0 &&
           larger(op->a.below, op->a.above) >= op->a.rows - 1 && !op->a.row_growth &&
           !op->a.column_growth;
}

/* Of a triangle's rows, those that have elements outside the diagonal's blocks. */
static struct span staircase_rows(int64_t order, bool is_lower)
{
    return is_lower ? span_between(BLOCK, order) : span_of((order - 1) / BLOCK * BLOCK);
}

/* Adds alpha times the product of `triangle`'s staircase and `source` to those rows of c. */
static struct gpublas_op staircase_product(const struct gpublas_op *op,
                                           struct gpublas_view triangle, struct gpublas_view source)
{
    const bool is_lower = triangle.above == 0;
    const struct span rows = staircase_rows(triangle.rows, is_lower),
                      columns = staircase_rows(triangle.rows, !is_lower);
    *(is_lower ? &triangle.above : &triangle.below) = -1;
    struct gpublas_op gemm = product_of(1, view_part(plain(triangle), rows, columns),
                                        rows_of(source, columns), 1, rows_of(op->c, rows));
    gemm.a.structure = is_lower ? GPUBLAS_LOWER_BLOCKS : GPUBLAS_UPPER_BLOCKS;
    gemm.alpha = op->alpha;
    gemm.precision = precision_besides_gemm(op->precision);
    return gemm;
}

/* ---- trmm */

/* It goes to scratch, since c is its input. */
static struct gpublas_op staircase_of_trmm(struct emitter *emitter, const struct gpublas_op *trmm)
{
    struct gpublas_op gemm = staircase_product(trmm, trmm->a, trmm->c);
    gemm.c = emitter_scratch_like(emitter, &gemm.c);
    gemm.beta = gpublas_real(0);
    return gemm;
}

bool trmm_goes_by_blocks(const struct emitter *emitter, const struct gpublas_op *trmm)
{
    if (!has_staircase(emitter, trmm))
        return false;
    struct emitter trial = *emitter;
    const struct gpublas_op gemm = staircase_of_trmm(&trial, trmm);
    return trial.scratch_used <= (double)trial.scratch_limit &&
           staircase_is_quick(&trial, gemm, trmm->precision);
}

enum gpublas_status trmm_lower_by_blocks(struct emitter *emitter, const struct gpublas_op *trmm)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_op gemm = staircase_of_trmm(emitter, trmm);
    TRY(product_lower(emitter, gemm));
    struct gpublas_op blocks = *trmm;
    blocks.a.structure |= BLOCK_DIAGONAL;
    blocks.b = gemm.c;
    blocks.origin = staircase_rows(trmm->a.rows, trmm->a.above == 0).start;
    TRY(emit_primitive(emitter, blocks));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* ---- symm */

bool symm_goes_by_blocks(const struct emitter *emitter, const struct gpublas_op *symm)
{
    return has_staircase(emitter, symm) &&
           staircase_is_quick(emitter, staircase_product(symm, symm->a, symm->b), symm->precision);
}

enum gpublas_status symm_lower_by_blocks(struct emitter *emitter, const struct gpublas_op *symm)
{
    struct gpublas_op blocks = *symm;
    blocks.primitive = GPUBLAS_SYMM;
    blocks.a.structure |= BLOCK_DIAGONAL;
    TRY(emit_primitive(emitter, blocks));
    const struct gpublas_view image =
        view_conjugated_if(symm->a.structure & GPUBLAS_REAL_DIAGONAL, view_transposed(symm->a));
    TRY(product_lower(emitter, staircase_product(symm, symm->a, symm->b)));
    return product_lower(emitter, staircase_product(symm, image, symm->b));
}
