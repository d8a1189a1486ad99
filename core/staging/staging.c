#include "staging/staging.h"

#include "base/log.h"
#include "blas/sequence.h"
#include "staging/image.h"
#include "staging/reaper.h"

#include <stdlib.h>
#include <string.h>

#define SHORTAGE_SECONDS 10
/* Where less than this is to be had, the host computes. */
#define LEAST_WORKSPACE_BYTES ((int64_t)(4 * MIB))

/* Less is not worth a thread, beside the hundreds of MiB that a GPU driver keeps. */
#define IDLE_LEAST_BYTES ((int64_t)(32 * MIB))
/* Long enough that allocating it all again is a small part of the time that has passed. */
#define IDLE_SECONDS 5

/* What a device keeps between calls, since making it takes longer than most calls do. */
struct staging {
    struct pipeline pipeline;
    struct gpublas_memory workspace;
    int64_t workspace_bytes, used_bytes; /* the latter by the last call */
    struct gpublas_plugin_event *events[WORKSPACE_MARKS][2];
    struct reaper reaper;
    /* For a while after memory was short, calls ask for no more than was to be had. */
    double short_until;
    int64_t short_budget;
};

static void give_back(struct device *device);

static enum gpublas_status open_staging(struct device *device)
{
    if (!device->staging) {
        device->staging = aligned_alloc(_Alignof(struct staging), sizeof *device->staging);
        if (!device->staging)
            return GPUBLAS_OUT_OF_MEMORY;
        memset(device->staging, 0, sizeof *device->staging);
        device->staging->reaper = (struct reaper){device, .give_back = give_back};
    }
    return pipeline_open(&device->staging->pipeline, device);
}

/* What each of so many streams may have beside a workspace of this size. */
static int64_t scratch_share(const struct device *device, int64_t workspace_bytes, int streams)
{
    return larger(device->memory_budget - workspace_bytes, 0) / streams;
}

/* Staging aligns and unfolds its operands, so only narrow matrix units gain from scratch. */
static int64_t scratch_limit(const struct device *device, const struct gpublas_op *op,
                             int64_t workspace_bytes)
{
    return precision_is_narrow(op->precision)
               ? scratch_share(device, workspace_bytes, PIPELINE_STREAMS)
               : 0;
}

static enum gpublas_status release(struct device *device)
{
    struct staging *staging = device->staging;
    if (!staging->workspace_bytes)
        return GPUBLAS_OK;
    staging->workspace_bytes = 0;
    return device->plugin->free(device->handle, staging->workspace);
}

/* Makes the workspace this large, and leaves the rest of the budget to the first `streams`. */
static enum gpublas_status reserve(struct device *device, int64_t bytes, int streams)
{
    struct staging *staging = device->staging;
    const bool grows = bytes > staging->workspace_bytes;
    /* Scratch that no call can do without is not worth freeing after each. */
    const int64_t share =
        larger(scratch_share(device, larger(bytes, staging->workspace_bytes), streams),
               grows ? 0 : (int64_t)(4 * MIB));
    for (int i = 0; i < PIPELINE_STREAMS; i++)
        TRY(stream_trim(&staging->pipeline.streams[i], i < streams ? share : 0));
    staging->used_bytes = bytes;
    if (!grows)
        return GPUBLAS_OK;
    TRY(release(device));
    TRY(device_alloc(device, bytes, &staging->workspace));
    staging->workspace_bytes = bytes;
    return GPUBLAS_OK;
}

struct plan staging_plan(enum staging_method method, const struct gpublas_op *op,
                         int64_t budget_bytes)
{
    return method == STAGE_AS_IMAGE ? image_plan(op) : plan_blocks(op, budget_bytes);
}

enum gpublas_status staging_dry_run(struct device *device, const struct plan *plan,
                                    struct dry_run *dry_run)
{
    /* The first step unfolds a gemm's mirrored input. */
    struct gpublas_op block = plan->block;
    if (block.primitive == GPUBLAS_GEMM)
        block.a.structure = 0;
    return emitter_dry_run(device, emit_operation, &block,
                           scratch_limit(device, &block, plan->bytes), dry_run);
}

/* Returns the budget that takes the place of one for so many bytes. */
static int64_t note_shortage(struct staging *staging, int64_t bytes)
{
    staging->short_until = seconds_now() + SHORTAGE_SECONDS;
    return staging->short_budget = bytes / 2;
}

static enum gpublas_status find_room(struct device *device, enum staging_method method,
                                     const struct gpublas_op *op, struct plan *plan)
{
    TRY(open_staging(device));
    struct staging *staging = device->staging;
    const bool recalls_shortage =
        !operation_is_reproducible(op) && seconds_now() < staging->short_until;
    int64_t budget = recalls_shortage ? staging->short_budget : device->memory_budget;
    for (;;) {
        *plan = staging_plan(method, op, budget);
        if (plan->bytes > budget)
            return GPUBLAS_OUT_OF_MEMORY;
        const enum gpublas_status status = reserve(device, plan->bytes, PIPELINE_STREAMS);
        if (status != GPUBLAS_OUT_OF_MEMORY || plan->bytes <= LEAST_WORKSPACE_BYTES)
            return status;
        budget = note_shortage(staging, plan->bytes);
    }
}

static enum gpublas_status prepare(struct device *device, enum staging_method method,
                                   const struct gpublas_op *op, struct plan *plan,
                                   struct dry_run *dry_run)
{
    TRY(find_room(device, method, op, plan));
    struct staging *staging = device->staging;
    struct gpublas_op *block = &plan->block;
    block->a.buffer = block->b.buffer = block->c.buffer = staging->workspace.buffer;
    pipeline_begin(&staging->pipeline);
    for (int i = 0; i < PIPELINE_STREAMS; i++)
        staging->pipeline.streams[i].scratch_limit =
            scratch_limit(device, op, staging->workspace_bytes);

    /* Steps overlap, so together they fill the device as the whole block would, and take its
     * kernel. A lone step chooses for itself. */
    if (block->primitive == GPUBLAS_GEMM && plan->bytes > PLAN_LEAST_PANEL_BYTES) {
        TRY(staging_dry_run(device, plan, dry_run));
        block->kernel = dry_run->kernel;
    }
    return GPUBLAS_OK;
}

/* A step found no scratch, which a smaller workspace would leave room for. */
static enum gpublas_status make_way(struct device *device, const struct gpublas_op *op,
                                    bool *may_retry)
{
    struct staging *staging = device->staging;
    if (staging->workspace_bytes <= LEAST_WORKSPACE_BYTES || operation_is_reproducible(op))
        return GPUBLAS_OUT_OF_MEMORY;
    note_shortage(staging, staging->workspace_bytes);
    TRY(release(device));
    *may_retry = true;
    return GPUBLAS_OUT_OF_MEMORY;
}

enum gpublas_status staging_run(struct device *device, enum staging_method method,
                                const struct gpublas_op *op, struct staging_outcome *outcome)
{
    struct remainder *remainder = &outcome->remainder;
    remainder->count = 0;
    outcome->may_retry = false;
    struct plan plan;
    enum gpublas_status status = staging_enter(device);
    const bool has_lease = status == GPUBLAS_OK;
    if (has_lease)
        status = prepare(device, method, op, &plan, &outcome->dry_run);
    const bool runs_blocks = status == GPUBLAS_OK && method == STAGE_IN_STEPS;
    outcome->has_begun = status == GPUBLAS_OK;
    const double start = seconds_now() - device_building_seconds();
    if (runs_blocks)
        status = blocks_run(&device->staging->pipeline, op, &plan, remainder);
    else if (status == GPUBLAS_OK)
        status = image_run(&device->staging->pipeline, op, &plan);
    outcome->seconds = seconds_now() - device_building_seconds() - start;

    if (outcome->has_begun)
        outcome->dry_run = device->staging->pipeline.dry_run;
    if (status != GPUBLAS_OK && !runs_blocks)
        remainder->pieces[remainder->count++] = piece_of_all(op);
    else if (status == GPUBLAS_OUT_OF_MEMORY)
        status = make_way(device, op, &outcome->may_retry);
    if (has_lease)
        staging_leave(device, status);
    return status;
}

enum gpublas_status staging_enter(struct device *device)
{
    if (pthread_mutex_lock(&device->lease) != 0)
        return GPUBLAS_UNSUPPORTED;
    if (device->state == DEVICE_OPEN)
        return GPUBLAS_OK;
    pthread_mutex_unlock(&device->lease);
    return GPUBLAS_DEVICE_FAULT;
}

enum gpublas_status staging_reserve(struct device *device, int64_t bytes, int64_t scratch_bytes,
                                    struct workspace *workspace)
{
    const int64_t room = device->memory_budget - scratch_bytes;
    if (bytes > room)
        return GPUBLAS_OUT_OF_MEMORY;
    TRY(open_staging(device));
    struct staging *staging = device->staging;
    if (staging->workspace_bytes > room)
        TRY(release(device));
    /* One stream does all of the work, and so gets all that is left. */
    TRY(reserve(device, bytes, 1));
    struct stream *streams = staging->pipeline.streams;
    streams[0].scratch_limit = device->memory_budget - staging->workspace_bytes;
    *workspace = (struct workspace){staging->workspace.buffer, &staging->pipeline.link, streams,
                                    staging->events, &staging->pipeline};
    return stream_reserve(streams, scratch_bytes);
}

/* ---- Idle memory */

static int64_t bytes_held(const struct staging *staging)
{
    int64_t bytes = staging->workspace_bytes;
    for (int i = 0; i < PIPELINE_STREAMS; i++)
        bytes += staging->pipeline.streams[i].scratch_bytes;
    return bytes;
}

/* A device that has failed may still be using its memory. One that fails here is reported by the
 * next call, if there is any: the program may have reset it, having finished. */
static void give_back(struct device *device)
{
    if (device->state != DEVICE_OPEN)
        return;
    enum gpublas_status status = release(device);
    for (int i = 0; i < PIPELINE_STREAMS && status == GPUBLAS_OK; i++)
        status = stream_trim(&device->staging->pipeline.streams[i], 0);
    log_message(GPUBLAS_LOG_DEBUG, "%s gives back its idle memory: %s", device->id,
                status == GPUBLAS_OK ? "done" : device->plugin->last_error());
}

/* Only a call that used a good part of the workspace counts as a reason to keep it. */
static void schedule_giving_back(struct staging *staging)
{
    if (bytes_held(staging) >= IDLE_LEAST_BYTES &&
        (staging->used_bytes >= staging->workspace_bytes / 4 || !staging->reaper.is_waiting))
        reaper_schedule(&staging->reaper, IDLE_SECONDS);
}

void staging_leave(struct device *device, enum gpublas_status status)
{
    if (status == GPUBLAS_DEVICE_FAULT && device->state == DEVICE_OPEN)
        device_retire(device, device->plugin->last_error());
    if (device->staging && device->state == DEVICE_OPEN)
        schedule_giving_back(device->staging);
    pthread_mutex_unlock(&device->lease);
}
