#include "support/resident.h"

#include "base/paths.h"
#include "blas/sequence.h"
#include "check/reference.h"
#include "device/plugins.h"
#include "dispatch/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PINNED_BYTES (16 * MIB)

#define MUST(function, ...) must(resident, resident->device->plugin->function(__VA_ARGS__))

static void must(const struct resident *resident, enum gpublas_status status)
{
    if (status != GPUBLAS_OK) {
        fprintf(stderr, "%s: %s\n", resident->device->id, resident->device->plugin->last_error());
        exit(EXIT_FAILURE);
    }
}

bool resident_open(struct resident *resident)
{
    paths_set_prefix(BUILD_DIRECTORY);
    *resident = (struct resident){.device = NULL};
    const struct plugin *plugin;
    for (int place = 0; !resident->device && (plugin = plugin_at(runtime_settings(), place));
         place++)
        if (plugin->device_count > 0 && device_open(plugin->devices[0]))
            resident->device = plugin->devices[0];
    if (resident->device) {
        MUST(queue_new, resident->device->handle, &resident->queue);
        MUST(alloc, resident->device->handle, GPUBLAS_MEMORY_PINNED, PINNED_BYTES,
             &resident->pinned);
    }
    return resident->device;
}

void resident_close(struct resident *resident)
{
    if (resident->event)
        MUST(event_free, resident->event);
    MUST(free, resident->device->handle, resident->pinned);
    MUST(queue_free, resident->queue);
    MUST(close, resident->device->handle);
}

void *resident_alloc(struct resident *resident, size_t bytes)
{
    struct gpublas_memory memory;
    MUST(alloc, resident->device->handle, GPUBLAS_MEMORY_DEVICE, bytes ? bytes : 1, &memory);
    return memory.buffer;
}

void resident_free(struct resident *resident, void *buffer)
{
    MUST(free, resident->device->handle, (struct gpublas_memory){buffer, NULL});
}

static void finish(struct resident *resident)
{
    MUST(record, resident->queue, &resident->event);
    MUST(sync, resident->event, true);
}

void resident_copy(struct resident *resident, enum gpublas_direction direction, void *host,
                   void *buffer, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += PINNED_BYTES) {
        const size_t width = smaller((int64_t)(bytes - done), PINNED_BYTES);
        const struct gpublas_copy copy = {
            sizeof copy, direction, resident->pinned.host, width, buffer, done, width, width, 1};
        if (direction == GPUBLAS_UPLOAD)
            memcpy(copy.host, (char *)host + done, width);
        MUST(copy2d, resident->queue, &copy);
        finish(resident);
        if (direction == GPUBLAS_DOWNLOAD)
            memcpy((char *)host + done, copy.host, width);
    }
}

void resident_run(struct resident *resident, const struct gpublas_op *op)
{
    MUST(submit, resident->queue, op);
    finish(resident);
}

void resident_run_offered(struct resident *resident, struct gpublas_op op,
                          const struct gpublas_offer *offer)
{
    op.kernel = offer->kernel;
    op.scratch_offset = 256;
    op.scratch = offer->scratch_bytes
                     ? resident_alloc(resident, op.scratch_offset + offer->scratch_bytes)
                     : NULL;
    resident_run(resident, &op);
    if (op.scratch)
        resident_free(resident, op.scratch);
}

void *resident_upload(struct resident *resident, const struct gpublas_view *view)
{
    void *buffer = resident_alloc(resident, view_bytes(view));
    resident_copy(resident, GPUBLAS_UPLOAD, view->buffer, buffer, view_bytes(view));
    return buffer;
}

int64_t resident_run_operation(struct resident *resident, struct gpublas_op op, void *result)
{
    const bool has_b = !view_is_empty(&op.b);
    op.a.buffer = resident_upload(resident, &op.a);
    op.b.buffer = has_b ? resident_upload(resident, &op.b) : NULL;
    op.c.buffer = resident_upload(resident, &op.c);
    struct stream stream = {resident->device, .scratch_limit = 64 * MIB};
    struct dry_run dry_run;
    MUST(queue_new, resident->device->handle, &stream.queue);
    must(resident, emitter_run(&stream, emit_operation, &op, &dry_run));
    must(resident, stream_close(&stream));
    resident_copy(resident, GPUBLAS_DOWNLOAD, result, op.c.buffer, view_bytes(&op.c));
    resident_free(resident, op.a.buffer);
    if (has_b)
        resident_free(resident, op.b.buffer);
    resident_free(resident, op.c.buffer);
    return dry_run.scratch_bytes;
}
