#include "exec/staging.h"

#include "base/log.h"
#include "exec/pipeline.h"
#include "exec/status.h"

#include <stdlib.h>
#include <string.h>

#define SHORTAGE_SECONDS 10

/* What a device keeps between calls, since making it takes longer than most calls do. */
struct staging {
    struct pipeline pipeline;
    struct gpublas_memory workspace;
    int64_t workspace_bytes;
    /* For a while after memory was short, calls ask for no more than was to be had. */
    double short_until;
    int64_t short_budget;
    bool warned_of_memory;
};

static enum gpublas_status open_staging(struct device *device)
{
    if (!device->staging) {
        device->staging = aligned_alloc(_Alignof(struct staging), sizeof *device->staging);
        if (!device->staging)
            return GPUBLAS_OUT_OF_MEMORY;
        memset(device->staging, 0, sizeof *device->staging);
    }
    return pipeline_open(&device->staging->pipeline, device);
}

static enum gpublas_status reserve(struct device *device, int64_t bytes)
{
    struct staging *staging = device->staging;
    if (bytes <= staging->workspace_bytes)
        return GPUBLAS_OK;
    if (staging->workspace_bytes) {
        staging->workspace_bytes = 0;
        TRY(device->driver->free(device->handle, staging->workspace));
    }
    TRY(device->driver->alloc(device->handle, GPUBLAS_MEMORY_DEVICE, bytes, &staging->workspace));
    staging->workspace_bytes = bytes;
    return GPUBLAS_OK;
}

static enum gpublas_status find_room(struct device *device, const struct gpublas_op *gemm,
                                     struct plan *plan, struct gpublas_offer *offer)
{
    TRY(open_staging(device));
    struct staging *staging = device->staging;
    *plan = plan_blocks(gemm, seconds_now() < staging->short_until ? staging->short_budget
                                                                   : device->memory_budget);
    enum gpublas_status status;
    while ((status = reserve(device, plan->bytes)) == GPUBLAS_OUT_OF_MEMORY &&
           plan->bytes > (int64_t)(4 * MIB)) {
        staging->short_until = seconds_now() + SHORTAGE_SECONDS;
        staging->short_budget = plan->bytes / 2;
        *plan = plan_blocks(gemm, staging->short_budget);
    }
    TRY(status);
    plan->block.a.buffer = plan->block.b.buffer = plan->block.c.buffer = staging->workspace.buffer;
    plan->block.kernel = offer->kernel;
    return device_offer(device, &plan->block, offer) ? GPUBLAS_OK : GPUBLAS_UNSUPPORTED;
}

static void leave(struct staging_outcome *outcome, struct span rows, struct span columns)
{
    if (rows.length > 0 && columns.length > 0)
        outcome->windows[outcome->count++] = (struct window){rows, columns};
}

static struct span after(struct span span, int64_t count)
{
    return (struct span){span.start + count, span.length - count};
}

/* What the failed pipeline left of `block`, and all the blocks that would have followed it. */
static void list_remainder(const struct pipeline *pipeline, const struct gpublas_op *gemm,
                           struct window block, struct staging_outcome *outcome)
{
    for (int i = 0; i < pipeline->step_count; i++) {
        struct window output = pipeline->steps[i].output;
        output.rows.start += block.rows.start;
        output.columns.start += block.columns.start;
        const int64_t committed = pipeline->steps[i].download.committed;
        const int64_t in_last_column = committed % output.rows.length;
        output.columns = after(output.columns, committed / output.rows.length);
        if (in_last_column) {
            leave(outcome, after(output.rows, in_last_column),
                  (struct span){output.columns.start, 1});
            output.columns = after(output.columns, 1);
        }
        leave(outcome, output.rows, output.columns);
    }
    const struct span all_rows = span_of(gemm->c.rows);
    leave(outcome, after(all_rows, span_end(block.rows)), block.columns);
    leave(outcome, all_rows, after(span_of(gemm->c.columns), span_end(block.columns)));
}

static struct span nth_cut(int64_t extent, int64_t thickness, int64_t index)
{
    return (struct span){index * thickness, smaller(thickness, extent - index * thickness)};
}

static enum gpublas_status run_blocks(struct pipeline *pipeline, const struct gpublas_op *gemm,
                                      const struct plan *plan, struct staging_outcome *outcome)
{
    for (int64_t serial = 0; serial < plan->blocks_m * plan->blocks_n; serial++) {
        const struct window block = {
            nth_cut(gemm->c.rows, plan->block.c.rows, serial % plan->blocks_m),
            nth_cut(gemm->c.columns, plan->block.c.columns, serial / plan->blocks_m)};
        const struct window corner = {span_of(block.rows.length), span_of(block.columns.length)};
        for (int64_t p = 0; p < plan->blocks_k; p++) {
            const struct span depth = nth_cut(gemm->a.columns, plan->block.a.columns, p);
            const struct gpublas_op on_host = gemm_part(gemm, block, depth);
            const struct gpublas_op on_device =
                gemm_part(&plan->block, corner, span_of(depth.length));
            const enum gpublas_status status =
                pipeline_run(pipeline, &on_host, &on_device, p == 0, p == plan->blocks_k - 1);
            if (status != GPUBLAS_OK) {
                list_remainder(pipeline, gemm, block, outcome);
                return GPUBLAS_DEVICE_FAULT;
            }
        }
    }
    return GPUBLAS_OK;
}

static void report(struct device *device, enum gpublas_status status)
{
    if (status == GPUBLAS_UNSUPPORTED)
        return;
    if (status != GPUBLAS_OUT_OF_MEMORY) {
        device_retire(device, device->driver->last_error());
    } else if (device->staging && !device->staging->warned_of_memory) {
        device->staging->warned_of_memory = true;
        log_message(GPUBLAS_LOG_WARN, "%s is out of memory; the host computes while it is",
                    device->id);
    }
}

enum gpublas_status staging_run(struct device *device, const struct gpublas_op *gemm,
                                struct gpublas_offer *offer, struct staging_outcome *outcome)
{
    outcome->count = 0;
    pthread_mutex_lock(&device->lease);
    struct plan plan;
    enum gpublas_status status = GPUBLAS_DEVICE_FAULT;
    if (device->state == DEVICE_OPEN)
        status = find_room(device, gemm, &plan, offer);
    const double start = seconds_now();
    if (status == GPUBLAS_OK)
        status = run_blocks(&device->staging->pipeline, gemm, &plan, outcome);
    else
        leave(outcome, span_of(gemm->c.rows), span_of(gemm->c.columns));
    outcome->seconds = seconds_now() - start;
    if (status != GPUBLAS_OK && device->state == DEVICE_OPEN)
        report(device, status);
    pthread_mutex_unlock(&device->lease);
    return status;
}
