/* Plans the launches of tri.cl, trsv.cl, short_trmv.cl and structured.cl. */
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
    if (is_compact)
        return "tri_compact_solve";
    return op->a.structure & GPUBLAS_UNIT_DIAGONAL ? "tri_unit_solve" : "tri_solve";
}

/* In place, one block must take all the rows that depend on each other. */
static enum gpublas_status plan_structured(struct shape shape, bool is_in_place,
                                           struct recipe *recipe)
{
    static const char *const entries[2][2] = {{"symm_32", "symm_64"}, {"trmm_32", "trmm_64"}};
    const bool is_block_diagonal = shape.a.flags & LAYOUT_LOWER_BLOCKS,
               is_packed = shape.a.row_growth || shape.a.column_growth,
               is_tall = is_packed || shape.m > BLOCK_ORDER / 2;
    if (shape.m > (is_block_diagonal ? INT32_MAX / 4 : TRI_ORDER))
        return fail(GPUBLAS_UNSUPPORTED, "it needs a smaller triangle");
    const int64_t height = is_tall ? BLOCK_ORDER : BLOCK_ORDER / 2,
                  down = divide_up(shape.m, height);
    recipe->source = recipe->kernel = "structured";
    shape.span = is_in_place && !is_block_diagonal ? down : 1;
    shape.splits = down / shape.span;
    add_launch(recipe, is_packed || shape.span > 1 ? "any_trmm" : entries[is_in_place][is_tall],
               divide_up(shape.n, STRUCTURED_TILE_ELEMENTS / height), shape.splits * shape.batch,
               shape);
    return GPUBLAS_OK;
}

/* Whether one block is done with it before a second launch could start. */
static bool is_short_trmv(struct shape shape)
{
    const int64_t width = smaller(shape.a.highest - shape.a.lowest + 1, shape.m);
    return shape.n == 1 && shape.batch == 1 && !(shape.a.flags & LAYOUT_LOWER_BLOCKS) &&
           shape.m <= SHORT_TRMV_ORDER && shape.m * width <= (int64_t)TRI_ORDER * TRI_ORDER;
}

static enum gpublas_status plan_trmm(const struct gpublas_op *op, struct shape shape,
                                     struct recipe *recipe)
{
    if (op->a.structure & GPUBLAS_UNIT_DIAGONAL && op->a.above == 0)
        shape.a.highest = -1;
    else if (op->a.structure & GPUBLAS_UNIT_DIAGONAL)
        shape.a.lowest = 1;
    if (is_short_trmv(shape)) {
        recipe->source = recipe->kernel = "short_trmv";
        shape.lanes = BLOCK_THREADS / threads_for(shape.m, BLOCK_THREADS);
        add_launch(recipe, recipe->source, 1, 1, shape);
        return GPUBLAS_OK;
    }
    shape.k = op->a.structure & GPUBLAS_LOWER_BLOCKS ? op->b.rows : 0;
    return plan_structured(shape, true, recipe);
}

enum gpublas_status plan_symm(const struct gpublas_op *op, struct shape shape,
                              struct recipe *recipe)
{
    if (op->a.above > 0)
        shape.a = layout_mirrored(shape.a);
    return gpublas_scalar_is_zero(op->alpha)
               ? fail(GPUBLAS_UNSUPPORTED, "it needs an alpha that is not 0")
               : plan_structured(shape, false, recipe);
}

enum gpublas_status plan_tri(const struct gpublas_op *op, struct shape shape, struct recipe *recipe)
{
    if (gpublas_scalar_is_zero(op->alpha))
        return fail(GPUBLAS_UNSUPPORTED, "it needs an alpha that is not 0");
    if (op->variant == GPUBLAS_TRI_MULTIPLY)
        return plan_trmm(op, shape, recipe);
    if (shape.n == 1 && shape.batch == 1)
        return plan_trsv(op, shape, recipe);
    if (shape.m > TRI_ORDER)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a small triangle");
    shape = with_lower_triangle(op, shape);
    add_launch(recipe, tri_entry(op, shape), divide_up(shape.n, TRI_COLUMNS), shape.batch, shape);
    return GPUBLAS_OK;
}
