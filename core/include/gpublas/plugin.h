/* The interface between the gpublas core and a device plugin.
 *
 * A plugin is a shared object that exports one symbol, gpublas_plugin_v1, and does not link the
 * core. Structures that start with `size` grow only by appending: read a later field only if `size`
 * covers it, and take zero to mean the old behaviour. The core zeroes the structures that a plugin
 * fills in. Enumerations only append.
 *
 * Any thread may call any function, and several may do so at once, but not on the same queue or
 * event. A plugin leaves the calling thread's driver state and the process's signal handlers as it
 * found them, never writes to standard output, and is never unloaded. */
#ifndef GPUBLAS_PLUGIN_H
#define GPUBLAS_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum gpublas_status {
    GPUBLAS_OK = 0,
    GPUBLAS_PENDING = 1,       /* the event has not happened yet */
    GPUBLAS_UNSUPPORTED = 2,   /* refused before anything was done */
    GPUBLAS_UNAVAILABLE = 3,   /* no driver, or no such device */
    GPUBLAS_OUT_OF_MEMORY = 4, /* a smaller request may succeed */
    GPUBLAS_DEVICE_FAULT = 5   /* the device cannot be trusted again */
};

/* Complex types are pairs of reals, named by the width of one part. */
enum gpublas_type { GPUBLAS_F32 = 0, GPUBLAS_F64 = 1, GPUBLAS_C32 = 2, GPUBLAS_C64 = 3 };

static inline int gpublas_type_is_complex(enum gpublas_type type)
{
    return type == GPUBLAS_C32 || type == GPUBLAS_C64;
}

static inline int gpublas_type_is_double(enum gpublas_type type)
{
    return type == GPUBLAS_F64 || type == GPUBLAS_C64;
}

static inline size_t gpublas_type_bytes(enum gpublas_type type)
{
    return (size_t)(gpublas_type_is_double(type) ? 8 : 4) * (gpublas_type_is_complex(type) ? 2 : 1);
}

/* The spelling in tuning files. */
static inline const char *gpublas_type_name(enum gpublas_type type)
{
    if (gpublas_type_is_complex(type))
        return gpublas_type_is_double(type) ? "c64" : "c32";
    return gpublas_type_is_double(type) ? "f64" : "f32";
}

/* Handles, each defined by the plugin. */
struct gpublas_plugin_device;
struct gpublas_plugin_queue;
struct gpublas_plugin_event;

enum gpublas_capability {
    GPUBLAS_CAN_F32 = 1 << 0, /* IEEE arithmetic that keeps subnormals */
    GPUBLAS_CAN_F64 = 1 << 1,
    GPUBLAS_CAN_F64_MATRIX = 1 << 2, /* the plugin has kernels for its f64 matrix units */
    GPUBLAS_IS_CPU = 1 << 3
};

struct gpublas_device_info {
    size_t size;
    char name[128];
    char architecture[64]; /* names the tuning file, such as "sm_90" */
    char driver[128];
    char bus_address[32]; /* PCI, as "0000:3b:00"; empty if unknown */
    uint64_t memory_bytes;
    uint64_t largest_buffer_bytes;
    uint64_t capabilities; /* enum gpublas_capability */
};

enum gpublas_memory_kind { GPUBLAS_MEMORY_DEVICE = 0, GPUBLAS_MEMORY_PINNED = 1 };

struct gpublas_memory {
    void *buffer; /* the plugin's handle; device buffers start on a 256-byte boundary */
    void *host;   /* the address of pinned memory; NULL for device memory */
};

enum gpublas_direction { GPUBLAS_UPLOAD = 0, GPUBLAS_DOWNLOAD = 1 };

/* `height` lines of `width` bytes, between pinned memory and a device buffer. */
struct gpublas_copy {
    size_t size;
    enum gpublas_direction direction;
    void *host;
    size_t host_pitch;
    void *buffer;
    size_t offset, pitch;
    size_t width, height;
};

/* Element (i, j) is at offset + i * row_stride + j * column_stride, counted in elements, so that a
 * transpose is an exchange of strides. */
struct gpublas_view {
    void *buffer;
    int64_t offset;
    int64_t rows, columns;
    int64_t row_stride, column_stride;
    enum gpublas_type type;
    uint32_t conjugate;
    int64_t reserved[3]; /* zero */
};

/* Holds a scalar of any type exactly. */
struct gpublas_scalar {
    double real, imaginary;
};

static inline int gpublas_scalar_is_zero(struct gpublas_scalar scalar)
{
    return scalar.real == 0 && scalar.imaginary == 0;
}

enum gpublas_primitive {
    GPUBLAS_GEMM = 0 /* c = alpha * a * b + beta * c */
};

/* beta = 0 never reads c, alpha = 0 never reads a or b, and nothing outside c is written. */
struct gpublas_op {
    size_t size;
    enum gpublas_primitive primitive;
    const char *kernel; /* by name; NULL asks `supports` for one that works */
    struct gpublas_scalar alpha, beta;
    struct gpublas_view a, b, c;
};

struct gpublas_offer {
    size_t size;
    char kernel[64];
    double seconds; /* an estimate, for data that is on the device */
};

enum gpublas_log_level {
    GPUBLAS_LOG_ERROR = 1,
    GPUBLAS_LOG_WARN = 2,
    GPUBLAS_LOG_INFO = 3,
    GPUBLAS_LOG_DEBUG = 4
};

/* What the core offers to a plugin. It stays valid until the process ends. */
struct gpublas_core {
    size_t size;
    void (*log)(enum gpublas_log_level level, const char *message);
    /* An absolute path under which to keep files, which may not exist yet; NULL if there is none.
     */
    const char *cache_directory;
};

struct gpublas_plugin {
    size_t size;

    /* The cause of this thread's last failure, and its remedy where there is one. */
    const char *(*last_error)(void);

    /* Describes device `index`. GPUBLAS_UNAVAILABLE ends the list; at index 0 it says why. */
    enum gpublas_status (*enumerate)(int index, struct gpublas_device_info *info);
    enum gpublas_status (*open)(int index, struct gpublas_plugin_device **device);
    /* The device's memory, queues and events have been freed. */
    enum gpublas_status (*close)(struct gpublas_plugin_device *device);

    enum gpublas_status (*alloc)(struct gpublas_plugin_device *device,
                                 enum gpublas_memory_kind kind, size_t bytes,
                                 struct gpublas_memory *memory);
    /* No queued work uses the memory. */
    enum gpublas_status (*free)(struct gpublas_plugin_device *device, struct gpublas_memory memory);

    /* A queue runs its work in order, and may overlap with other queues. */
    enum gpublas_status (*queue_new)(struct gpublas_plugin_device *device,
                                     struct gpublas_plugin_queue **queue);
    enum gpublas_status (*queue_free)(struct gpublas_plugin_queue *queue);
    enum gpublas_status (*copy2d)(struct gpublas_plugin_queue *queue,
                                  const struct gpublas_copy *copy);

    /* Makes *event stand for all that is now in the queue, and sees that this work starts. A NULL
     * *event is created; any other is reused. */
    enum gpublas_status (*record)(struct gpublas_plugin_queue *queue,
                                  struct gpublas_plugin_event **event);
    /* Holds later work in the queue until what the event now stands for is done. */
    enum gpublas_status (*wait)(struct gpublas_plugin_queue *queue,
                                struct gpublas_plugin_event *event);
    /* GPUBLAS_OK only if the event's work succeeded. Without `block`, may be GPUBLAS_PENDING. */
    enum gpublas_status (*sync)(struct gpublas_plugin_event *event, int block);
    enum gpublas_status (*event_free)(struct gpublas_plugin_event *event);

    /* Whether `op` can run, with which kernel, and in what time. If its buffers are NULL it may
     * never run, so put off slow preparation: the core asks again, with buffers, before it submits.
     */
    enum gpublas_status (*supports)(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer);
    /* Queues `op`, whose kernel is one that `supports` offered. */
    enum gpublas_status (*submit)(struct gpublas_plugin_queue *queue, const struct gpublas_op *op);
};

/* Returns the plugin's table, which is static, or NULL to decline this core. Starts no driver. */
__attribute__((visibility("default"))) const struct gpublas_plugin *
gpublas_plugin_v1(const struct gpublas_core *core);

#ifdef __cplusplus
}
#endif

#endif
