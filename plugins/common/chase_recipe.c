/* Plans the launches of chase.cl and accumulate.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"
#include "portable/chase_sizes.h"

_Static_assert((int)BAND_WIDTH == (int)GPUBLAS_BAND_WIDTH, "the kernels take what the core sends");

/* Each sweep starts two steps after the one before, and so stays two runs behind it. */
enum gpublas_status plan_chase(const struct gpublas_op *op, struct shape shape,
                               struct recipe *recipe)
{
    if (op->batch != 1 || shape.n > INT32_MAX / 2)
        return fail(GPUBLAS_UNSUPPORTED, "it takes one band, of an order under 2^30");
    shape.end_step = 2 * shape.n - 3;
    const int64_t runs = divide_up(shape.n - 1, BAND_WIDTH);
    recipe->threads = CHASE_THREADS;
    recipe->scratch_bytes =
        MESSAGE_BYTES(runs * CHASE_MESSAGE_ELEMENTS * element_bytes(recipe->arithmetic));
    add_launch(recipe, op->variant == GPUBLAS_CHASE_GENERAL ? "chase_general" : "chase_hermitian",
               runs, 1, shape);
    return GPUBLAS_OK;
}

enum gpublas_status plan_accumulate(const struct gpublas_op *op, struct shape shape,
                                    struct recipe *recipe)
{
    shape.k = shape.n / 2;
    if (op->batch != 1 || shape.k == 0 || shape.k % BAND_WIDTH != 0 ||
        shape.k > GPUBLAS_MOST_SWEEPS || shape.n != 2 * shape.k || shape.m % shape.n != 0)
        return fail(GPUBLAS_UNSUPPORTED, "it takes one chase, in tiles of a few whole runs");
    shape.span = op->a.columns;
    recipe->threads = CHASE_THREADS;
    add_launch(recipe, "accumulate", divide_up(shape.n, CHASE_THREADS), shape.m / shape.n, shape);
    return GPUBLAS_OK;
}
