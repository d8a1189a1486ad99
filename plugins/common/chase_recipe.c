/* Plans the launches of chase.cl and accumulate.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"

_Static_assert((int)BAND_WIDTH == (int)GPUBLAS_BAND_WIDTH &&
                   2 * GPUBLAS_MOST_SWEEPS <= BLOCK_THREADS,
               "the kernels take what the core sends");

/* Each sweep starts two steps after the one before, and so stays two runs behind it. */
enum gpublas_status plan_chase(const struct gpublas_op *op, struct shape shape,
                               struct recipe *recipe)
{
    if (op->batch != 1 || shape.n > INT32_MAX / 2)
        return fail(GPUBLAS_UNSUPPORTED, "it takes one band, of an order under 2^30");
    shape.end_step = 2 * shape.n - 3;
    add_launch(recipe, op->variant == GPUBLAS_CHASE_GENERAL ? "chase_general" : "chase_hermitian",
               divide_up(shape.n - 1, INT64_C(2) * BAND_WIDTH), 1, shape);
    return GPUBLAS_OK;
}

enum gpublas_status plan_accumulate(const struct gpublas_op *op, struct shape shape,
                                    struct recipe *recipe)
{
    shape.k = op->a.columns;
    if (shape.k % BAND_WIDTH != 0 || shape.k > GPUBLAS_MOST_SWEEPS || shape.n != 2 * shape.k)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a few whole runs of sweeps");
    add_launch(recipe, "accumulate", 1, shape.batch, shape);
    return GPUBLAS_OK;
}
