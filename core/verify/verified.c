#include "verify/verified.h"

#include "base/caller_state.h"
#include "verify/draft.h"

#include <stdlib.h>

static bool is_good(const struct session *session, enum finding finding)
{
    return session->status == GPUBLAS_OK && finding == FOUND_RIGHT;
}

static void retire_as_wrong(struct device *device)
{
    pthread_mutex_lock(&device->lease);
    if (device->state == DEVICE_OPEN)
        device_retire(device, "its result failed verification, and the host recomputed it");
    pthread_mutex_unlock(&device->lease);
}

static void verify_draft(struct session *session, enum finding *finding,
                         const struct gpublas_op *block, const struct gpublas_view *draft)
{
    struct caller_state caller;
    caller_state_set_aside(&caller);
    *finding = verify_product(block, draft, session->dry_run.precision);
    if (*finding == FOUND_WRONG)
        retire_as_wrong(session->device);
    caller_state_restore(&caller);
}

/* Leaves the block's output as it was, unless all goes well. */
static void run_through_draft(struct session *session, enum finding *finding,
                              const struct gpublas_op *block, void *memory)
{
    struct parts terms;
    draft_begin(block, memory, &terms);
    session->is_drafting = true;
    for (int i = 0; i < terms.count; i++)
        session_run(session, &terms.ops[i]);
    session->is_drafting = false;
    if (is_good(session, *finding))
        verify_draft(session, finding, block, &terms.ops[0].c);
    if (is_good(session, *finding))
        draft_commit(block, memory);
}

void verified_run(struct session *session, enum finding *finding, const struct gpublas_op *gemm)
{
    const struct draft_plan plan = draft_plan(gemm);
    void *memory = malloc(plan.bytes);
    if (!memory && is_good(session, *finding))
        *finding = FOUND_NOTHING;
    for (int64_t serial = 0; serial < plan.blocks; serial++) {
        struct gpublas_op block;
        if (!draft_block(gemm, &plan, serial, &block))
            continue;
        if (is_good(session, *finding))
            run_through_draft(session, finding, &block, memory);
        if (!is_good(session, *finding))
            session_run_on_host(session, &block);
    }
    free(memory);
}
