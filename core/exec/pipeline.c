#include "exec/pipeline.h"

#include "exec/status.h"

enum gpublas_status pipeline_open(struct pipeline *pipeline, struct device *device)
{
    for (int i = 0; i < PIPELINE_QUEUES; i++)
        if (!pipeline->queues[i])
            TRY(device->driver->queue_new(device->handle, &pipeline->queues[i]));
    return link_open(&pipeline->link, device);
}

static struct transfer transfer_of(const struct gpublas_view *host,
                                   const struct gpublas_view *device, struct span rows,
                                   struct span columns)
{
    return transfer_between(view_part(*host, rows, columns), view_part(*device, rows, columns));
}

static void prepare_steps(struct pipeline *pipeline, const struct gpublas_op *host, bool uploads_c,
                          bool downloads_c)
{
    const struct gpublas_op *device = &pipeline->on_device;
    const struct span depth = span_of(host->a.columns);
    struct step planned[PLAN_STEP_LIMIT];
    pipeline->step_count = plan_steps(host, planned);
    pipeline->uploading = pipeline->launched = pipeline->computed = pipeline->downloading = 0;
    for (int i = 0; i < pipeline->step_count; i++) {
        struct pipeline_step *step = &pipeline->steps[i];
        step->output = planned[i].output;
        const struct transfer c =
            transfer_of(&host->c, &device->c, step->output.rows, step->output.columns);
        const struct transfer nothing = {.begun = 0};
        step->uploads[0] = transfer_of(&host->a, &device->a, planned[i].a_rows, depth);
        step->uploads[1] = transfer_of(&host->b, &device->b, depth, planned[i].b_columns);
        step->uploads[2] = uploads_c ? c : nothing;
        step->download = downloads_c ? c : nothing;
    }
}

/* Each of the next four moves at most one step on, or reports that it is pending. */

static enum gpublas_status upload(struct pipeline *pipeline)
{
    if (pipeline->uploading == pipeline->step_count)
        return GPUBLAS_PENDING;
    struct pipeline_step *step = &pipeline->steps[pipeline->uploading];
    for (int i = 0; i < COUNT_OF(step->uploads); i++)
        TRY(link_upload(&pipeline->link, &step->uploads[i]));
    step->uploaded_at = pipeline->link.up.begun;
    pipeline->uploading++;
    return GPUBLAS_OK;
}

static enum gpublas_status launch(struct pipeline *pipeline)
{
    struct pipeline_step *step = &pipeline->steps[pipeline->launched];
    if (pipeline->launched == pipeline->uploading || pipeline->link.up.handed < step->uploaded_at)
        return GPUBLAS_PENDING;
    const struct gpublas_plugin *driver = pipeline->link.driver;
    struct gpublas_plugin_queue *queue = pipeline->queues[pipeline->launched % PIPELINE_QUEUES];
    const struct gpublas_op product =
        gemm_part(&pipeline->on_device, step->output, span_of(pipeline->on_device.a.columns));
    TRY(driver->record(pipeline->link.up.queue, &pipeline->uploads_done));
    TRY(driver->wait(queue, pipeline->uploads_done));
    TRY(driver->submit(queue, &product));
    TRY(driver->record(queue, &step->product_done));
    pipeline->launched++;
    return GPUBLAS_OK;
}

/* A driver need not pass a failure on to the work that waits for it, so a result counts only once
 * we have seen its uploads and its product succeed. */
static enum gpublas_status confirm(struct pipeline *pipeline)
{
    const struct pipeline_step *step = &pipeline->steps[pipeline->computed];
    if (pipeline->computed == pipeline->launched || pipeline->link.up.ended < step->uploaded_at)
        return GPUBLAS_PENDING;
    TRY(pipeline->link.driver->sync(step->product_done, false));
    pipeline->computed++;
    return GPUBLAS_OK;
}

static enum gpublas_status download(struct pipeline *pipeline)
{
    if (pipeline->downloading == pipeline->computed)
        return GPUBLAS_PENDING;
    TRY(link_download(&pipeline->link, &pipeline->steps[pipeline->downloading].download));
    pipeline->downloading++;
    return GPUBLAS_OK;
}

static int64_t progress(const struct pipeline *pipeline)
{
    return link_progress(&pipeline->link) + pipeline->uploading + pipeline->launched +
           pipeline->computed + pipeline->downloading;
}

static enum gpublas_status drive(struct pipeline *pipeline)
{
    struct link *link = &pipeline->link;
    while (pipeline->downloading < pipeline->step_count || !link_is_idle(link)) {
        const int64_t before = progress(pipeline);
        TRY(unless_pending(upload(pipeline)));
        TRY(link_advance(link));
        TRY(unless_pending(launch(pipeline)));
        TRY(unless_pending(confirm(pipeline)));
        TRY(unless_pending(download(pipeline)));
        if (progress(pipeline) > before)
            continue;
        TRY(link_is_idle(link)
                ? link->driver->sync(pipeline->steps[pipeline->computed].product_done, true)
                : link_wait(link));
    }
    return GPUBLAS_OK;
}

enum gpublas_status pipeline_run(struct pipeline *pipeline, const struct gpublas_op *on_host,
                                 const struct gpublas_op *on_device, bool first_in_k,
                                 bool last_in_k)
{
    pipeline->on_device = *on_device;
    if (!first_in_k)
        pipeline->on_device.beta = (struct gpublas_scalar){1, 0};
    prepare_steps(pipeline, on_host, first_in_k && !gpublas_scalar_is_zero(on_host->beta),
                  last_in_k);
    const enum gpublas_status status = drive(pipeline);
    if (status != GPUBLAS_OK)
        link_settle(&pipeline->link);
    return status;
}
