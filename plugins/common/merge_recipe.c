/* Plans the launches of merge.cl and largest.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"

#include <float.h>

/* Enough lanes to fill a large GPU, or to keep its blocks short, but each with a few terms. */
static int64_t merge_lanes(struct shape shape)
{
    const int64_t threads = INT64_C(2) * LARGE_GPU_UNITS * BLOCK_THREADS;
    const int64_t wanted = larger(threads / larger(shape.m * shape.batch, 1), shape.m / 256);
    return threads_for(smaller(wanted, shape.m / 4), 32);
}

enum gpublas_status plan_merge(const struct gpublas_op *op, struct shape shape,
                               struct recipe *recipe)
{
    const int64_t values = shape.m * shape.batch;
    if (recipe->arithmetic->is_complex || values > INT32_MAX / 2)
        return fail(GPUBLAS_UNSUPPORTED, "it takes real values, and under 2^30 of them");
    /* The kernel counts in reals. */
    if (shape.m < 2 || shape.m > 1 << FLT_MANT_DIG)
        return fail(GPUBLAS_UNSUPPORTED, "it merges from 2 to 2^24 values");
    shape.k = op->a.columns;
    shape.lanes = merge_lanes(shape);
    shape.end_step = MERGE_STEPS;
    recipe->scratch_bytes = values * MERGE_NOTE_BYTES;
    add_launch(recipe, "merge", divide_up(values * shape.lanes, BLOCK_THREADS), 1, shape);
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
