/* The native API's functions, exported: how they report a failure, and what their handles stand
 * for. */
#ifndef GPUBLAS_NATIVE_API_H
#define GPUBLAS_NATIVE_API_H

#include "base/common.h"
#include "device/stream.h"

#include <gpublas/types.h>

#pragma GCC visibility push(default)
#include <gpublas/gpublas.h>
#pragma GCC visibility pop

/* Sets this thread's message for gpublas_last_error. */
void explain_failure(const char *format, ...) PRINTF_LIKE(1, 2);

#define FAIL(status, ...) (explain_failure(__VA_ARGS__), (status))
#define REFUSE(...) FAIL(GPUBLAS_BAD_ARGUMENT, __VA_ARGS__)
#define OUT_OF_HOST_MEMORY() FAIL(GPUBLAS_OUT_OF_MEMORY, "out of host memory")

/* For a pointer that may not be NULL. */
#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return REFUSE("%s: %s is NULL", __func__, #pointer);                                   \
    } while (0)

/* ---- Handles */

/* A context opens its device for itself, so that it shares no fate with staging or
 * other contexts. */
struct gpublas_context {
    struct device device;
    bool is_host;
    enum gpublas_precision f32, f64;
    atomic_long handle_count;
    atomic_bool has_faulted;
    pthread_mutex_t pinned_lock;
    struct pinned *pinned;
};

extern const struct gpublas_plugin host_plugin;

struct gpublas_queue {
    struct gpublas_context *context;
    struct stream stream;
    enum gpublas_precision next_precision;
    /* A reduction's result, or a batch's infos, on the way to the host. */
    struct gpublas_memory result;
    size_t result_bytes;
};

struct gpublas_buffer {
    struct gpublas_context *context;
    struct gpublas_memory memory;
    int64_t bytes;
    bool is_imported;
};

enum gpublas_status precision_check(enum gpublas_precision precision);

/* Refuses a context that has faulted, or whose plugin did not survive a fork. */
enum gpublas_status context_check(const struct gpublas_context *context);

/* Passes on what the context's plugin returned, with its message, and takes note of a fault. */
enum gpublas_status context_outcome(struct gpublas_context *context, enum gpublas_status status);

/* Once earlier parts of a call have changed its outputs, any failure is a fault. */
enum gpublas_status context_outcome_of_part(struct gpublas_context *context, int64_t parts_done,
                                            enum gpublas_status status);

/* Calls a function of the context's plugin. Where the host's lacks it, there is nothing to do. */
#define DRIVE(context, function, ...)                                                              \
    context_outcome(context, (context)->device.plugin->function                                    \
                                 ? (context)->device.plugin->function(__VA_ARGS__)                 \
                                 : GPUBLAS_OK)

/* Whether the context's plugin may still be called, if only to free. */
bool context_has_plugin(const struct gpublas_context *context);

#define RELEASE(context, ...)                                                                      \
    (context_has_plugin(context) ? DRIVE(context, __VA_ARGS__) : GPUBLAS_OK)

/* Refuses an array that is not of this context, or has fewer than `count` elements. `name` is for
 * the message. */
enum gpublas_status array_check(const struct gpublas_context *context, const char *function,
                                const char *name, const struct gpublas_array *array, int64_t count);

/* Queues a copy of `count` elements, `stride` apart both in the array and on the host. */
enum gpublas_status array_copy(struct gpublas_queue *queue, enum gpublas_direction direction,
                               void *host, struct gpublas_array array, int64_t count,
                               int64_t stride);

#endif
