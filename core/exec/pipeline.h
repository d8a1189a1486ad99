/* Runs one block of a gemm, overlapping the uploads, products and downloads of its steps. */
#ifndef GPUBLAS_EXEC_PIPELINE_H
#define GPUBLAS_EXEC_PIPELINE_H

#include "exec/link.h"
#include "exec/plan.h"

/* Steps take turns among these, so that one's last tiles share the device with the next one's. */
enum { PIPELINE_QUEUES = 3 };

struct pipeline_step {
    struct window output;
    struct transfer uploads[3], download;
    int64_t uploaded_at; /* the count of the link's chunks that includes these uploads */
    struct gpublas_plugin_event *product_done;
};

struct pipeline {
    struct link link;
    struct gpublas_plugin_queue *queues[PIPELINE_QUEUES];
    struct gpublas_plugin_event *uploads_done;

    struct gpublas_op on_device;
    struct pipeline_step steps[PLAN_STEP_LIMIT];
    int step_count;
    /* How many steps have passed each point. */
    int uploading, launched, computed, downloading;
};

/* *pipeline starts as zeros. After a failure it may be tried again. */
enum gpublas_status pipeline_open(struct pipeline *pipeline, struct device *device);

/* Computes `on_host` through `on_device`, which has the same shape and names the kernel. C stays on
 * the device unless the block is the last in k; it is uploaded only by the first. After a failure,
 * each step's download says how much of its output is final. */
enum gpublas_status pipeline_run(struct pipeline *pipeline, const struct gpublas_op *on_host,
                                 const struct gpublas_op *on_device, bool first_in_k,
                                 bool last_in_k);

#endif
