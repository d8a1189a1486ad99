#include "common/offer.h"

#include "common/arithmetic.h"
#include "common/failure.h"

#include <math.h>
#include <string.h>

/* A column of Cholesky, whose threads wait only for their own block. */
#define BLOCK_STEP_SECONDS 0.22e-6
#define MESSAGE_STEP_SECONDS 1.4e-6

/* snprintf would take a tenth of a small call's time. */
void offer_name(struct gpublas_offer *offer, const char *kernel)
{
    const size_t length = strnlen(kernel, sizeof offer->kernel - 1);
    memcpy(offer->kernel, kernel, length);
    offer->kernel[length] = '\0';
}

/* The part of its blocks that a view leaves in. */
static double density_of(const struct gpublas_view *view)
{
    const int sides = (view->structure & GPUBLAS_LOWER_BLOCKS ? 1 : 0) +
                      (view->structure & GPUBLAS_UPPER_BLOCKS ? 1 : 0);
    if (sides == 0)
        return 1;
    const double on_diagonal = 1 / (double)divide_up(view->rows, GPUBLAS_BLOCK_ORDER);
    return sides == 2 ? on_diagonal : (1 + on_diagonal) / 2;
}

double mean_depth(const struct gpublas_op *op)
{
    return (double)op->a.columns * density_of(&op->a) * density_of(&op->b);
}

static double bytes_in(const struct gpublas_view *view)
{
    return (double)view->rows * (double)view->columns * density_of(view) *
           (double)gpublas_type_bytes(view->type);
}

double bytes_moved(const struct gpublas_op *op)
{
    /* An exchange reads and writes two elements, one of which costs a whole cache line. */
    const double exchange_bytes = 128;
    if (op->primitive == GPUBLAS_PERMUTE)
        return exchange_bytes * (double)op->batch * (double)op->a.rows * (double)op->c.columns;
    return (double)op->batch * (bytes_in(&op->a) + bytes_in(&op->b) + bytes_in(&op->c));
}

/* The multiply-adds of one block; 0 where memory alone sets the pace. */
static double block_work(const struct gpublas_op *op, const struct recipe *recipe)
{
    /* Starting and storing a tile takes about as long as this many steps of k. */
    const double overhead_steps = 48;
    if (is_tiled_gemm(recipe))
        return recipe->tiling.m * recipe->tiling.n * (mean_depth(op) + overhead_steps);
    if (op->primitive == GPUBLAS_GEMM)
        return BLOCK_THREADS * BATCH_GEMM_ROWS * BATCH_GEMM_COLUMNS * (double)op->a.columns;
    if (op->primitive == GPUBLAS_SYMM || op->variant == GPUBLAS_TRI_MULTIPLY)
        return STRUCTURED_TILE_ELEMENTS * (double)recipe->launches[0].shape.span * mean_depth(op);
    /* The time of trsv is in its steps. */
    return op->primitive == GPUBLAS_TRI && !recipe->launches[0].shape.end_step
               ? TRI_COLUMNS * (double)op->a.rows * (double)op->a.columns
               : 0;
}

/* A panel's columns wait for each other as other steps do. */
static double step_seconds(const struct gpublas_op *op, const struct recipe *recipe,
                           struct speed speed)
{
    const double step = speed.passes_messages ? MESSAGE_STEP_SECONDS : LAUNCH_SECONDS;
    if (op->primitive != GPUBLAS_PANEL)
        return (double)recipe->launches[0].shape.end_step * step;
    return op->variant == GPUBLAS_PANEL_CHOLESKY ? (double)op->c.columns * BLOCK_STEP_SECONDS
                                                 : (double)op->a.rows * step;
}

static double panel_share(const struct gpublas_op *op, const struct recipe *recipe,
                          struct speed speed)
{
    if (op->primitive != GPUBLAS_PANEL || recipe->launch_count == 0)
        return 0;
    const int64_t units = divide_up(recipe->launches[0].blocks,
                                    PANEL_BLOCKS_TO_A_UNIT(gpublas_type_bytes(op->c.type)));
    return fmin((double)units / speed.units, 1);
}

static double estimate_seconds(const struct gpublas_op *op, const struct recipe *recipe,
                               struct speed speed)
{
    if (recipe->launch_count == 0)
        return 0;
    /* Any packing comes before the arithmetic. */
    const int64_t waves = divide_up(recipe->launches[recipe->launch_count - 1].blocks, speed.units);
    const double flops =
        (double)waves * block_work(op, recipe) * (recipe->arithmetic->is_complex ? 8 : 2);
    const double bytes = bytes_moved(op);
    return recipe->launch_count * LAUNCH_SECONDS + step_seconds(op, recipe, speed) +
           fmax(flops / speed.unit_flops, bytes / speed.bytes);
}

static enum gpublas_status offer_kernel(struct gpublas_plugin_device *device,
                                        const struct gpublas_op *op, struct gpublas_offer *offer,
                                        examiner *examine)
{
    struct recipe recipe;
    struct speed speed;
    TRY(recipe_for(op, &recipe));
    TRY(examine(device, op, &recipe, &speed));
    offer_name(offer, recipe.name);
    offer->seconds = estimate_seconds(op, &recipe, speed);
    offer->scratch_bytes = recipe.scratch_bytes;
    offer->share = panel_share(op, &recipe, speed);
    return GPUBLAS_OK;
}

enum gpublas_status offer_for(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                              struct gpublas_offer *offer, examiner *examine)
{
    static const char *const defaults[] = {"portable_64x64x8", "portable_32x32x8_8x8",
                                           "portable_8x8x4_2x2"};
    if (op->kernel || op->primitive != GPUBLAS_GEMM || has_batch_kernel(op))
        return offer_kernel(device, op, offer, examine);

    enum gpublas_status status = GPUBLAS_UNSUPPORTED;
    struct gpublas_op named = *op;
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults && status == GPUBLAS_UNSUPPORTED;
         i++) {
        named.kernel = defaults[i];
        status = offer_kernel(device, &named, offer, examine);
    }
    return status;
}
