#include "support/tensor_plans.h"

#include "cuda/tensor_plan.h"
#include "support/h100.h"

#include <math.h>

static int product_traits(const struct tensor_product *product)
{
    const struct tensor_inputs *in = &product->inputs;
    const bool realigns = !in->is_mapped[0] || !in->is_mapped[1],
               in_cluster = in->cluster_shares > 1;
    return (in->is_mapped[0] ? 0 : REALIGNS_A) | (in->is_mapped[1] ? 0 : REALIGNS_B) |
           (realigns && product->tiles > h100.multiprocessors ? REALIGNS_MANY_TILES : 0) |
           (realigns && in_cluster ? REALIGNS_SHARES : 0) | (product->c.by_rows ? WRITES_ROWS : 0) |
           (!in->batch_shares_k ? 0
            : in_cluster        ? SHARES_IN_BOTH
                                : SHARES_IN_SCRATCH) |
           (in_cluster && product->c.batch > 1 ? SHARES_A_BATCH : 0) |
           (in_cluster && product->c.triangle ? SHARES_A_TRIANGLE : 0) |
           (in_cluster ? SHARES_IN_TWOS << (in->cluster_shares - 2) : 0);
}

static const char *product_fault(const struct gpublas_op *gemm,
                                 const struct tensor_product *product)
{
    const struct tensor_kernel *kernel = product->schedule.kernel;
    const struct tensor_inputs *in = &product->inputs;
    const int64_t shares =
        in->cluster_shares * (int64_t)(in->batch_shares_k ? product->output.batch : 1);
    const int64_t bytes = gemm->a.columns * in->lines[0].element_bytes;
    if (shares * in->stages + in->longer_shares !=
        (bytes + TENSOR_LINE_BYTES - 1) / TENSOR_LINE_BYTES)
        return "its shares do not add up to k";
    if (in->cluster_shares >
        (kernel->uses_wgmma && blocks_abreast(kernel) == 1 ? WGMMA_CLUSTER_LIMIT : 1))
        return "its clusters are too large";
    if (shares > 1 && product->tiles * in->cluster_shares > h100.multiprocessors)
        return "it shares out k on a busy chip";
    if (!(in->is_mapped[0] && in->is_mapped[1]) &&
        (!kernel->uses_wgmma || kernel->tile_rows > WGMMA_REALIGNING_ROWS))
        return "its kernel cannot realign";
    return NULL;
}

static bool is_launched_as_offered(struct gpublas_op gemm, const struct tensor_plan *offered)
{
    struct tensor_plan launched;
    gemm.kernel = offered->kernel->name;
    return tensor_plan_for(&h100, &gemm, &launched) == GPUBLAS_OK &&
           launched.scratch_bytes == offered->scratch_bytes && launched.seconds == offered->seconds;
}

struct plan_summary plan_on_h100(const struct gpublas_op *gemm)
{
    struct tensor_plan plan;
    if (tensor_plan_for(&h100, gemm, &plan) != GPUBLAS_OK || !isfinite(plan.seconds))
        return (struct plan_summary){.fault = "there is none"};

    const struct tensor_product *first = &plan.products[0], *second = &plan.products[1];
    const bool repacks = plan.operands.side[0].batch || plan.operands.side[1].batch;
    struct plan_summary summary = {repacks ? REPACKS : 0, NULL};
    int64_t elements = 0;
    for (const struct tensor_product *product = first; product < first + plan.product_count;
         product++) {
        summary.traits |= product_traits(product);
        summary.fault = summary.fault ? summary.fault : product_fault(gemm, product);
        elements += (int64_t)product->c.rows * product->c.columns;
    }
    if (plan.product_count == 2)
        summary.traits |= (first->c.rows == second->c.rows ? PEELS_COLUMNS : PEELS_ROWS) |
                          (second->schedule.kernel != plan.kernel ? PEELS_FOR_ANOTHER_KERNEL : 0);
    if (elements != gemm->c.rows * gemm->c.columns)
        summary.fault = "its products do not cover C";
    if (!is_launched_as_offered(*gemm, &plan))
        summary.fault = "naming its kernel changes it";
    /* A kernel that is named may have to repack, and so may i8 across k. */
    if (plan.scratch_bytes > gemm->scratch_allowance &&
        !(repacks && (gemm->kernel || gemm->a.type == GPUBLAS_I8)))
        summary.fault = "it passes its allowance of scratch";
    return summary;
}
