/* Plans the launches of merge.cl and largest.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"

enum gpublas_status plan_merge(const struct gpublas_op *op, struct shape shape,
                               struct recipe *recipe)
{
    const int64_t values = shape.m * shape.batch;
    if (recipe->arithmetic->is_complex || values > INT32_MAX / 2)
        return fail(GPUBLAS_UNSUPPORTED, "it takes real values, and under 2^30 of them");
    shape.k = op->a.columns;
    shape.end_step = MERGE_STEPS;
    recipe->scratch_bytes = values * MERGE_NOTE_BYTES;
    add_launch(recipe, "merge", divide_up(values, BLOCK_THREADS), 1, shape);
    return GPUBLAS_OK;
}

enum gpublas_status plan_largest(const struct gpublas_op *op, struct shape shape,
                                 struct recipe *recipe)
{
    recipe->source = recipe->kernel = "largest";
    shape.k = op->a.rows;
    if (gpublas_type_is_half(op->a.type))
        return fail(GPUBLAS_UNSUPPORTED, "no kernel for this type");
    add_launch(recipe, "largest", 1, shape.batch, shape);
    return GPUBLAS_OK;
}
