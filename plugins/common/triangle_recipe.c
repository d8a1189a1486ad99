/* Plans the launches of tri.cl and trsv.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"

struct shape with_lower_triangle(const struct gpublas_op *op, struct shape shape)
{
    if (op->a.above > 0) {
        shape.a = layout_reversed(shape.a, shape.m - 1);
        shape.c = layout_with_rows_reversed(shape.c, shape.m - 1);
    }
    return shape;
}

static enum gpublas_status plan_trsv(const struct gpublas_op *op, struct shape shape,
                                     struct recipe *recipe)
{
    if (shape.m > GPUBLAS_TRSV_ORDER)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a smaller triangle");
    recipe->source = recipe->kernel = "trsv";
    shape = with_lower_triangle(op, shape);
    shape.end_step = divide_up(shape.m, STRIPE_ROWS_FOR(element_bytes(recipe->arithmetic)));
    add_launch(recipe, "trsv", shape.end_step, 1, shape);
    return GPUBLAS_OK;
}

enum gpublas_status plan_tri(const struct gpublas_op *op, struct shape shape, struct recipe *recipe)
{
    if (gpublas_scalar_is_zero(op->alpha))
        return fail(GPUBLAS_UNSUPPORTED, "it needs an alpha that is not 0");
    if (op->variant == GPUBLAS_TRI_SOLVE && shape.n == 1 && shape.batch == 1)
        return plan_trsv(op, shape, recipe);
    if (shape.m > TRI_ORDER)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a small triangle");
    shape = with_lower_triangle(op, shape);
    add_launch(recipe, op->variant == GPUBLAS_TRI_SOLVE ? "tri_solve" : "tri_multiply",
               divide_up(shape.n, TRI_COLUMNS_FOR(recipe->arithmetic->is_complex)), shape.batch,
               shape);
    return GPUBLAS_OK;
}
