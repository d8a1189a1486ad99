#include "staging/pipeline.h"

#include "blas/sequence.h"

enum gpublas_status pipeline_open(struct pipeline *pipeline, struct device *device)
{
    for (struct stream *stream = pipeline->streams; stream < pipeline->streams + PIPELINE_STREAMS;
         stream++) {
        stream->device = device;
        stream->keeps_verdicts = true;
        if (!stream->queue)
            TRY(device->plugin->queue_new(device->handle, &stream->queue));
    }
    return link_open(&pipeline->link, device);
}

void pipeline_begin(struct pipeline *pipeline)
{
    pipeline->dry_run = (struct dry_run){.seconds = 0};
    pipeline->added = pipeline->uploaded = pipeline->launched = 0;
    pipeline->computed = pipeline->downloading = pipeline->finished = 0;
    pipeline->refusal = GPUBLAS_OK;
}

struct pipeline_step *pipeline_add(struct pipeline *pipeline)
{
    struct pipeline_step *step = pipeline_step(pipeline, pipeline->added++);
    *step = (struct pipeline_step){.done = step->done};
    return step;
}

/* Each of the next five moves at most one step on, or reports that it is pending. */

static enum gpublas_status upload(struct pipeline *pipeline)
{
    struct pipeline_step *step = pipeline_step(pipeline, pipeline->uploaded);
    if (pipeline->uploaded == pipeline->added || pipeline->finished < step->uploads_after ||
        pipeline->refusal != GPUBLAS_OK)
        return GPUBLAS_PENDING;
    for (int i = 0; i < COUNT_OF(step->uploads); i++)
        TRY(link_upload(&pipeline->link, &step->uploads[i]));
    step->uploaded_at = pipeline->link.up.begun;
    pipeline->uploaded++;
    return GPUBLAS_OK;
}

static enum gpublas_status launch(struct pipeline *pipeline)
{
    struct pipeline_step *step = pipeline_step(pipeline, pipeline->launched);
    if (pipeline->launched == pipeline->uploaded || pipeline->link.up.handed < step->uploaded_at ||
        pipeline->finished < step->launches_after || pipeline->refusal != GPUBLAS_OK)
        return GPUBLAS_PENDING;
    const struct gpublas_plugin *plugin = pipeline->link.plugin;
    struct stream *stream = &pipeline->streams[pipeline->launched % PIPELINE_STREAMS];
    TRY(link_hold(&pipeline->link, stream->queue));
    if (step->emit || !view_is_empty(&step->op.c)) {
        struct dry_run dry_run;
        pipeline->refusal = step->emit ? emitter_run(stream, step->emit, step->subject, &dry_run)
                                       : emitter_run(stream, emit_operation, &step->op, &dry_run);
        if (pipeline->refusal != GPUBLAS_OK)
            return pipeline->refusal == GPUBLAS_DEVICE_FAULT ? GPUBLAS_DEVICE_FAULT : GPUBLAS_OK;
        dry_run_add(&pipeline->dry_run, &dry_run);
    }
    TRY(plugin->record(stream->queue, &step->done));
    pipeline->launched++;
    return GPUBLAS_OK;
}

/* A GPU driver need not pass a failure on to the work that waits for it, so a result counts only
 * once we have seen its uploads and its work succeed. */
static enum gpublas_status confirm(struct pipeline *pipeline)
{
    const struct pipeline_step *step = pipeline_step(pipeline, pipeline->computed);
    if (pipeline->computed == pipeline->launched || pipeline->link.up.ended < step->uploaded_at)
        return GPUBLAS_PENDING;
    TRY(pipeline->link.plugin->sync(step->done, false));
    pipeline->computed++;
    return GPUBLAS_OK;
}

static enum gpublas_status download(struct pipeline *pipeline)
{
    struct pipeline_step *step = pipeline_step(pipeline, pipeline->downloading);
    if (pipeline->downloading == pipeline->computed)
        return GPUBLAS_PENDING;
    TRY(link_download(&pipeline->link, &step->download));
    step->downloaded_at = pipeline->link.down.begun;
    pipeline->downloading++;
    return GPUBLAS_OK;
}

static enum gpublas_status finish(struct pipeline *pipeline)
{
    if (pipeline->finished == pipeline->downloading ||
        pipeline->link.down.handed < pipeline_step(pipeline, pipeline->finished)->downloaded_at)
        return GPUBLAS_PENDING;
    pipeline->finished++;
    return GPUBLAS_OK;
}

static int64_t progress(const struct pipeline *pipeline)
{
    return link_progress(&pipeline->link) + pipeline->uploaded + pipeline->launched +
           pipeline->computed + pipeline->downloading + pipeline->finished +
           (pipeline->refusal != GPUBLAS_OK);
}

/* Moves on whatever is ready, or else waits for something. */
static enum gpublas_status turn(struct pipeline *pipeline)
{
    struct link *link = &pipeline->link;
    const int64_t before = progress(pipeline);
    TRY(unless_pending(upload(pipeline)));
    TRY(link_advance(link));
    TRY(unless_pending(launch(pipeline)));
    TRY(unless_pending(confirm(pipeline)));
    TRY(unless_pending(download(pipeline)));
    TRY(unless_pending(finish(pipeline)));
    if (progress(pipeline) > before)
        return GPUBLAS_OK;
    return link_is_idle(link)
               ? link->plugin->sync(pipeline_step(pipeline, pipeline->computed)->done, true)
               : link_wait(link);
}

static enum gpublas_status turn_or_stop(struct pipeline *pipeline)
{
    if (turn(pipeline) == GPUBLAS_OK)
        return GPUBLAS_OK;
    link_settle(&pipeline->link);
    return GPUBLAS_DEVICE_FAULT;
}

enum gpublas_status pipeline_make_room(struct pipeline *pipeline, int count)
{
    while (pipeline->added + count - pipeline->finished > PIPELINE_STEPS &&
           pipeline->refusal == GPUBLAS_OK)
        TRY(turn_or_stop(pipeline));
    return pipeline->refusal == GPUBLAS_OK ? GPUBLAS_OK : pipeline_finish(pipeline);
}

enum gpublas_status pipeline_finish(struct pipeline *pipeline)
{
    while (pipeline->finished <
               (pipeline->refusal == GPUBLAS_OK ? pipeline->added : pipeline->launched) ||
           !link_is_idle(&pipeline->link))
        TRY(turn_or_stop(pipeline));
    for (int i = 0; i < PIPELINE_STREAMS; i++)
        stream_take_verdicts(&pipeline->streams[i], &pipeline->dry_run);
    return pipeline->refusal;
}
