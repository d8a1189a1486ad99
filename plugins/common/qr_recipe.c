/* Plans the launches of the QR panel. */
#include "common/arithmetic.h"
#include "common/recipe.h"

enum gpublas_status plan_qr(const struct gpublas_op *op, struct shape shape, struct recipe *recipe)
{
    /* Blocks take more rows, so that all of them fit a large GPU at once. */
    const int64_t most_blocks =
        (int64_t)LARGE_GPU_UNITS * PANEL_BLOCKS_TO_A_UNIT(gpublas_type_bytes(op->c.type));
    shape.span = round_up(divide_up(larger(shape.m, 1), most_blocks), BLOCK_THREADS);
    shape.end_step = shape.k + 1;
    const int64_t blocks = divide_up(shape.m, shape.span);
    recipe->source = recipe->kernel = "panel_qr";
    recipe->scratch_bytes = 2 * (blocks + 1) * PANEL_NOTE_BYTES(gpublas_type_bytes(op->c.type));
    add_launch(recipe, recipe->source, blocks, 1, shape);
    return GPUBLAS_OK;
}
