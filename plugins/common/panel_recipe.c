/* Plans the launches of the LU and Cholesky panels, and of permute.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"
#include "portable/panel_lu.h"

#include <math.h>

static enum gpublas_status check_height(struct shape shape)
{
    return shape.m <= INT32_MAX ? GPUBLAS_OK : fail(GPUBLAS_UNSUPPORTED, "too many rows");
}

enum gpublas_status plan_permute(const struct gpublas_op *op, struct shape shape,
                                 struct recipe *recipe)
{
    /* Each block traces the pivots for itself, so there are no more than fill a large GPU once. To
     * spare some of its units, there must be fewer blocks than units. */
    const int64_t burst = BURST_FOR(gpublas_type_bytes(op->c.type));
    const int64_t blocks = op->spare > 0 ? larger(lround(LARGE_GPU_UNITS * (1 - op->spare)), 1)
                                         : INT64_C(4) * LARGE_GPU_UNITS;
    shape.k = op->a.rows;
    shape.span = round_up(divide_up(larger(shape.n, 1), divide_up(blocks, shape.batch)), burst);
    add_launch(recipe, "permute", divide_up(shape.n, shape.span), shape.k > 0 ? shape.batch : 0,
               shape);
    return check_height(shape);
}

static enum gpublas_status plan_cholesky(struct shape shape, struct recipe *recipe)
{
    recipe->source = recipe->kernel = "panel_cholesky";
    add_launch(recipe, recipe->source, 1, 1, shape);
    return shape.m <= TRI_ORDER ? GPUBLAS_OK
                                : fail(GPUBLAS_UNSUPPORTED, "it needs a small triangle");
}

static enum gpublas_status plan_lu(struct shape shape, struct recipe *recipe)
{
    const int64_t blocks = divide_up(shape.m, BLOCK_THREADS),
                  real_bytes = recipe->arithmetic->real_bits / 8;
    shape.end_step = shape.k + 1;
    recipe->source = recipe->kernel = "panel_lu";
    recipe->scratch_bytes =
        2 * blocks * LU_MESSAGES(recipe->arithmetic->is_complex) * MESSAGE_BYTES(real_bytes);
    add_launch(recipe, recipe->source, blocks, 1, shape);
    return GPUBLAS_OK;
}

enum gpublas_status plan_panel(const struct gpublas_op *op, struct shape shape,
                               struct recipe *recipe)
{
    if (op->variant == GPUBLAS_PANEL_CHOLESKY)
        return plan_cholesky(shape, recipe);
    const bool is_lu = op->variant == GPUBLAS_PANEL_LU;
    shape.k = op->a.rows;
    if (shape.n > (is_lu ? LU_PANEL_WIDTH : PANEL_WIDTH) || shape.m < shape.k)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a tall, narrow panel");
    TRY(check_height(shape));
    return is_lu ? plan_lu(shape, recipe) : plan_qr(op, shape, recipe);
}
