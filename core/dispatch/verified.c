#include "dispatch/verified.h"

#include "base/caller_state.h"
#include "verify/draft.h"

#include <stdlib.h>

static void retire_as_wrong(struct device *device)
{
    pthread_mutex_lock(&device->lease);
    if (device->state == DEVICE_OPEN)
        device_retire(device, "its result failed verification, and the host recomputed it");
    pthread_mutex_unlock(&device->lease);
}

static void verify_draft(struct progress *progress, const struct gpublas_op *block,
                         const struct gpublas_view *draft)
{
    struct caller_state caller;
    caller_state_set_aside(&caller);
    progress->finding = verify_product(block, draft, progress->dry_run.precision);
    if (progress->finding == FOUND_WRONG)
        retire_as_wrong(progress->device);
    caller_state_restore(&caller);
}

/* Leaves the block's output as it was, unless all goes well. */
static void run_through_draft(struct progress *progress, const struct gpublas_op *block,
                              void *memory)
{
    struct parts terms;
    draft_begin(block, memory, &terms);
    progress->is_drafting = true;
    for (int i = 0; i < terms.count; i++)
        progress_run(progress, &terms.ops[i]);
    progress->is_drafting = false;
    if (progress_is_good(progress))
        verify_draft(progress, block, &terms.ops[0].c);
    if (progress_is_good(progress))
        draft_commit(block, memory);
}

void verified_run(struct progress *progress, const struct gpublas_op *gemm)
{
    const double start = seconds_now(), earlier_seconds = progress->seconds;
    const struct draft_plan plan = draft_plan(gemm);
    void *memory = malloc(plan.bytes);
    if (!memory && progress_is_good(progress))
        progress->finding = FOUND_NOTHING;
    for (int64_t serial = 0; serial < plan.blocks; serial++) {
        struct gpublas_op block;
        if (!draft_block(gemm, &plan, serial, &block))
            continue;
        if (progress_is_good(progress))
            run_through_draft(progress, &block, memory);
        if (!progress_is_good(progress))
            progress_run_on_host(progress, &block);
    }
    free(memory);
    /* Routing should learn what the check costs too. */
    progress->seconds = earlier_seconds + seconds_now() - start;
}
