/* The host's BLAS and LAPACK as the peer, on copies of the arrays. Its times mean nothing, but it
 * checks any device, and the sweep itself. */
#include "bench/sweeper/contenders.h"

#include <stdlib.h>

static struct gpublas_context *context;
static struct gpublas_queue *queue;

static const char *call_on_host(const struct trial *trial)
{
    struct trial copy = *trial;
    copy.queue = queue;
    EACH_ARRAY (&copy, array) {
        const int64_t size = array_size(trial, array);
        array->now.pointer = must_allocate(size * gpublas_type_bytes(array->type));
        must(gpublas_download(trial->queue, size, array->now.array, array->now.pointer));
        must(gpublas_buffer_import(context, array->now.pointer, array->type, size,
                                   &array->now.array));
    }
    rig_finish();
    if (copy.routine == ROUTINE_gemm_batch)
        copy.routine = ROUTINE_gemm_batch_strided;
    const char *refusal = call_native(&copy);
    must(gpublas_queue_finish(queue));
    EACH_ARRAY (&copy, array) {
        must(gpublas_upload(trial->queue, array_size(trial, array), array->now.pointer,
                            trial->arrays[array - copy.arrays].now.array));
        rig_finish();
        must(gpublas_buffer_free(array->now.array.buffer));
        free(array->now.pointer);
    }
    return refusal;
}

const struct rival *peers_for(const struct trial *trial)
{
    static const struct rival host[] = {{"host", .call = call_on_host}, {0}};
    const struct gpublas_context_options options = {sizeof options, .device = "host"};
    (void)trial;
    if (!context) {
        must(gpublas_context_new(&options, &context));
        must(gpublas_queue_new(context, &queue));
    }
    return host;
}

void *peers_allocate_pinned(size_t bytes) { return must_allocate(bytes); }
