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
    recipe->scratch_bytes = MESSAGE_BYTES(shape.m * element_bytes(recipe->arithmetic));
    add_launch(recipe, "trsv", shape.end_step, 1, shape);
    return GPUBLAS_OK;
}

/* `shape` has a lower triangle. */
static const char *tri_entry(const struct gpublas_op *op, struct shape shape)
{
    const bool is_compact =
        -shape.a.lowest < shape.m - 1 || op->a.row_growth || op->a.column_growth;
    if (op->variant == GPUBLAS_TRI_MULTIPLY)
        return is_compact ? "tri_compact_multiply" : "tri_multiply";
    if (is_compact)
        return "tri_compact_solve";
    return op->a.structure & GPUBLAS_UNIT_DIAGONAL ? "tri_unit_solve" : "tri_solve";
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
    add_launch(recipe, tri_entry(op, shape), divide_up(shape.n, TRI_COLUMNS), shape.batch, shape);
    return GPUBLAS_OK;
}
