/* The plugin's table: memory, streams and events. A buffer's handle is its device address. */
#include "common/host_memory.h"
#include "cuda_hip/checks.h"
#include "cuda_hip/modules.h"

#include <stdbool.h>
#include <stdlib.h>

const struct gpublas_core *core;

struct gpublas_plugin_event {
    struct gpublas_plugin_device *device;
    CUevent event;
};

static const struct gpublas_plugin table;

static enum gpublas_status close_device(struct gpublas_plugin_device *device)
{
    self_check_free(&device->self_check);
    return device_close(device);
}

static enum gpublas_status open_in(int index, void *context, struct gpublas_plugin_device **opened)
{
    struct gpublas_plugin_device *device;
    TRY(device_open_in(index, context, &device));
    const enum gpublas_status status = checks_start(device, &table);
    if (status == GPUBLAS_OK)
        *opened = device;
    else
        TRY(close_device(device));
    return status;
}

static enum gpublas_status open_device(int index, struct gpublas_plugin_device **opened)
{
    return open_in(index, NULL, opened);
}

static enum gpublas_status free_bytes(struct gpublas_plugin_device *device, uint64_t *bytes)
{
    size_t total;
    return device->is_integrated ? host_available_bytes(bytes)
                                 : IN_CONTEXT(device, CU(cuMemGetInfo, bytes, &total));
}

static enum gpublas_status memory_alloc(struct gpublas_plugin_device *device,
                                        enum gpublas_memory_kind kind, size_t bytes,
                                        struct gpublas_memory *memory)
{
    *memory = (struct gpublas_memory){0};
    if (kind == GPUBLAS_MEMORY_PINNED) {
        TRY(IN_CONTEXT(device, pinned_alloc(device, bytes, &memory->host)));
        memory->buffer = memory->host;
        return GPUBLAS_OK;
    }
    CUdeviceptr address = 0;
    TRY(IN_CONTEXT(device, CU(cuMemAlloc, &address, bytes)));
    memory->buffer = (void *)address;
    return GPUBLAS_OK;
}

static enum gpublas_status memory_free(struct gpublas_plugin_device *device,
                                       struct gpublas_memory memory)
{
    return IN_CONTEXT(device, memory.host ? pinned_free(device, memory.host)
                                          : device_free((CUdeviceptr)memory.buffer));
}

/* Memory may be mapped in several pieces, so this asks after both ends rather than for a range. */
static enum gpublas_status check_reach(const struct gpublas_plugin_device *device, char *first,
                                       size_t bytes)
{
    for (int end = 0; end < 2 && bytes > 0; end++)
        if (!device_reaches(device, (CUdeviceptr)(first + end * (bytes - 1))))
            return fail(GPUBLAS_BAD_ARGUMENT,
                        "the %s byte is not in memory that the device can reach",
                        end ? "last" : "first");
    return GPUBLAS_OK;
}

static enum gpublas_status import_buffer(struct gpublas_plugin_device *device, void *native,
                                         size_t bytes, void **buffer)
{
    *buffer = native;
    return IN_CONTEXT(device, check_reach(device, native, bytes));
}

#define POINTER_QUERY(to, name, address)                                                           \
    CU(cuPointerGetAttribute, to, CU_POINTER_ATTRIBUTE_##name, (CUdeviceptr)(address))

/* The driver knows the range of no other memory that the CPU can read, unless that is managed. A
 * copy must lie within one range. Some runtimes write only the low half of an answer. */
static enum gpublas_status check_pinned(const void *host, size_t bytes)
{
    uint64_t start = 0, size = 0, is_managed = 0;
    TRY(POINTER_QUERY(&start, RANGE_START_ADDR, host));
    TRY(POINTER_QUERY(&size, RANGE_SIZE, host));
    TRY(POINTER_QUERY(&is_managed, IS_MANAGED, host));
    return !is_managed && bytes <= size && (uintptr_t)host - start <= size - bytes
               ? GPUBLAS_OK
               : GPUBLAS_UNAVAILABLE;
}

static int is_pinned(struct gpublas_plugin_device *device, const void *host, size_t bytes)
{
    return IN_CONTEXT(device, check_pinned(host, bytes)) == GPUBLAS_OK;
}

static enum gpublas_status start_stream(struct gpublas_plugin_queue *queue)
{
    /* Non-blocking, so as not to wait for the program's work in the default stream. */
    if (!queue->is_imported)
        return CU(cuStreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING);
    if (queue->stream == CU_STREAM_PER_THREAD)
        return fail(GPUBLAS_BAD_ARGUMENT, "the per-thread stream is another one in each thread");
    return device_check_stream(queue->device, queue->stream);
}

static enum gpublas_status queue_like(struct gpublas_plugin_queue model,
                                      struct gpublas_plugin_queue **created)
{
    struct gpublas_plugin_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return out_of_host_memory();
    *queue = model;
    const enum gpublas_status status = IN_CONTEXT(queue->device, start_stream(queue));
    if (status == GPUBLAS_OK)
        *created = queue;
    else
        free(queue);
    return status;
}

static enum gpublas_status queue_new(struct gpublas_plugin_device *device,
                                     struct gpublas_plugin_queue **queue)
{
    return queue_like((struct gpublas_plugin_queue){.device = device}, queue);
}

static enum gpublas_status import_queue(struct gpublas_plugin_device *device, void *native,
                                        struct gpublas_plugin_queue **queue)
{
    return queue_like((struct gpublas_plugin_queue){device, native, .is_imported = true}, queue);
}

static enum gpublas_status queue_free(struct gpublas_plugin_queue *queue)
{
    const enum gpublas_status status =
        queue->is_imported ? GPUBLAS_OK
                           : IN_CONTEXT(queue->device, CU(cuStreamDestroy, queue->stream));
    free(queue);
    return status;
}

static enum gpublas_status copy_run(CUstream stream, bool upload, char *host, char *device,
                                    size_t bytes)
{
    return upload ? CU(cuMemcpyHtoDAsync, (CUdeviceptr)device, host, bytes, stream)
                  : CU(cuMemcpyDtoHAsync, host, (CUdeviceptr)device, bytes, stream);
}

static enum gpublas_status copy_lines(struct gpublas_plugin_queue *queue,
                                      const struct gpublas_copy *copy)
{
    const bool upload = copy->direction == GPUBLAS_UPLOAD;
    char *device = (char *)copy->buffer + copy->offset;
    if (copy->pitch == copy->width && copy->host_pitch == copy->width)
        return copy_run(queue->stream, upload, copy->host, device, copy->width * copy->height);

    const size_t largest_pitch = queue->device->largest_pitch;
    if (copy->pitch > largest_pitch || copy->host_pitch > largest_pitch) {
        for (size_t line = 0; line < copy->height; line++)
            TRY(copy_run(queue->stream, upload, (char *)copy->host + line * copy->host_pitch,
                         device + line * copy->pitch, copy->width));
        return GPUBLAS_OK;
    }
    return copy_rectangle(queue->stream, copy);
}

static enum gpublas_status copy2d(struct gpublas_plugin_queue *queue,
                                  const struct gpublas_copy *copy)
{
    return IN_CONTEXT(queue->device, copy_lines(queue, copy));
}

static enum gpublas_status event_new(struct gpublas_plugin_device *device,
                                     struct gpublas_plugin_event **created)
{
    struct gpublas_plugin_event *event = malloc(sizeof *event);
    if (!event)
        return out_of_host_memory();
    event->device = device;
    const enum gpublas_status status =
        IN_CONTEXT(device, CU(cuEventCreate, &event->event, CU_EVENT_DISABLE_TIMING));
    if (status == GPUBLAS_OK)
        *created = event;
    else
        free(event);
    return status;
}

static enum gpublas_status event_record(struct gpublas_plugin_queue *queue,
                                        struct gpublas_plugin_event **event)
{
    if (!*event)
        TRY(event_new(queue->device, event));
    return IN_CONTEXT(queue->device, CU(cuEventRecord, (*event)->event, queue->stream));
}

static enum gpublas_status event_wait(struct gpublas_plugin_queue *queue,
                                      struct gpublas_plugin_event *event)
{
    return IN_CONTEXT(queue->device, CU(cuStreamWaitEvent, queue->stream, event->event, 0));
}

static enum gpublas_status event_sync(struct gpublas_plugin_event *event, int block)
{
    return IN_CONTEXT(event->device, block ? CU(cuEventSynchronize, event->event)
                                           : CU(cuEventQuery, event->event));
}

static enum gpublas_status event_free(struct gpublas_plugin_event *event)
{
    const enum gpublas_status status = IN_CONTEXT(event->device, CU(cuEventDestroy, event->event));
    free(event);
    return status;
}

static const struct gpublas_plugin table = {
    .size = sizeof table,
    .last_error = last_failure,
    .enumerate = device_enumerate,
    .open = open_device,
    .close = close_device,
    .alloc = memory_alloc,
    .free = memory_free,
    .queue_new = queue_new,
    .queue_free = queue_free,
    .copy2d = copy2d,
    .record = event_record,
    .wait = event_wait,
    .sync = event_sync,
    .event_free = event_free,
    .supports = checked_supports,
    .submit = launch_submit,
    .open_in = open_in,
    .import_buffer = import_buffer,
    .import_queue = import_queue,
    .candidate = launch_candidate,
    .is_pinned = is_pinned,
    .free_bytes = free_bytes,
};

const struct gpublas_plugin *gpublas_plugin_v1(const struct gpublas_core *offered_core)
{
    core = offered_core;
    return &table;
}
