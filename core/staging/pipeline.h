/* Runs steps of work on a device, overlapping their uploads, computing and downloads. */
#ifndef GPUBLAS_STAGING_PIPELINE_H
#define GPUBLAS_STAGING_PIPELINE_H

#include "device/emitter.h"
#include "staging/link.h"
#include "staging/plan.h"

/* Steps take turns among these, so that one's last tiles share the device with the next one's. */
enum { PIPELINE_STREAMS = 3 };

/* One pass can start while all of the one before is under way. */
enum { PIPELINE_STEPS = 2 * PLAN_STEP_LIMIT };

struct pipeline_step {
    /* Filled in by the caller. Earlier steps' uploads come first too. */
    struct transfer uploads[3];
    struct gpublas_op op; /* skipped if it has no outputs */
    emit_function *emit;  /* if not NULL, this and its subject take the op's place */
    const void *subject;
    struct transfer download;
    /* How many steps must have finished before its uploads begin, and before its op does. */
    int64_t uploads_after, launches_after;

    /* The counts of the link's chunks that include this step's. */
    int64_t uploaded_at, downloaded_at;
    struct gpublas_plugin_event *done;
};

struct pipeline {
    struct link link;
    struct stream streams[PIPELINE_STREAMS];
    struct dry_run dry_run; /* of all steps */

    struct pipeline_step steps[PIPELINE_STEPS]; /* a ring */
    /* How many steps have passed each point. A finished one has no more use for device memory, and
     * its output is final. */
    int64_t added, uploaded, launched, computed, downloading, finished;
    /* Why a step could not be queued. Only those before it then finish. */
    enum gpublas_status refusal;
};

/* *pipeline starts as zeros. After a failure it may be tried again. */
enum gpublas_status pipeline_open(struct pipeline *pipeline, struct device *device);

/* Starts a run, which has no steps yet. */
void pipeline_begin(struct pipeline *pipeline);

static inline struct pipeline_step *pipeline_step(struct pipeline *pipeline, int64_t serial)
{
    return &pipeline->steps[serial % PIPELINE_STEPS];
}

/* The next step, for the caller to fill in. A new run has room for PIPELINE_STEPS. */
struct pipeline_step *pipeline_add(struct pipeline *pipeline);

/* These two work until there is room for `count` more steps, and until all have finished. A failure
 * ends the run: the download of each unfinished step then says how much of its output is final.
 * After GPUBLAS_DEVICE_FAULT the pipeline is of no more use. */
enum gpublas_status pipeline_make_room(struct pipeline *pipeline, int count);
enum gpublas_status pipeline_finish(struct pipeline *pipeline);

#endif
