/* Plans the launches of the QR panel. */
#include "common/arithmetic.h"
#include "common/recipe.h"
#include "portable/qr_notes.h"

#include <math.h>

/* A block's rows are a multiple of this. */
enum { ROWS = 64 };

/* Short blocks are soon done. But one block waits for no other, more than QR_MOST_NOTES take a step
 * more, and all must fit a large GPU at once. */
static int64_t rows_of_block(const struct gpublas_op *op, int64_t m)
{
    const int64_t most_blocks =
        (int64_t)LARGE_GPU_UNITS * PANEL_BLOCKS_TO_A_UNIT(gpublas_type_bytes(op->c.type));
    const int64_t wanted =
        m <= BLOCK_THREADS ? m : smaller(divide_up(m, QR_MOST_NOTES), BLOCK_THREADS);
    return round_up(larger(wanted, divide_up(m, most_blocks)), ROWS);
}

_Static_assert(2 * LARGE_GPU_UNITS <= QR_MOST_NOTES * QR_MOST_NOTES, "one relay is enough");

enum gpublas_status plan_qr(const struct gpublas_op *op, struct shape shape, struct recipe *recipe)
{
    shape.span = rows_of_block(op, larger(shape.m, 1));
    const int64_t blocks = divide_up(shape.m, shape.span);
    if (blocks > QR_MOST_NOTES) {
        shape.lanes = (int64_t)ceil(sqrt((double)blocks));
        shape.splits = divide_up(blocks, shape.lanes);
    }
    shape.end_step = (shape.splits > 0 ? 2 : 1) * shape.k + 1;
    recipe->source = recipe->kernel = "panel_qr";
    recipe->scratch_bytes =
        QR_PROGRESS_BYTES +
        2 * QR_PASS_BYTES(shape.n, gpublas_type_bytes(op->c.type), blocks + shape.splits);
    add_launch(recipe, recipe->source, blocks, 1, shape);
    return GPUBLAS_OK;
}
