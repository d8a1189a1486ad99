/* One device of one plugin, and its life: listed, opened, and perhaps retired. */
#ifndef GPUBLAS_DEVICE_DEVICE_H
#define GPUBLAS_DEVICE_DEVICE_H

#include "device/start_lock.h"
#include "device/tuning.h"

#include <pthread.h>
#include <stdatomic.h>

enum { DEVICE_LIMIT = 64 };

/* Whether a plugin's table has one of the optional functions. */
#define PLUGIN_HAS(plugin, function)                                                               \
    ((plugin)->size > offsetof(struct gpublas_plugin, function) && (plugin)->function)

enum device_state { DEVICE_LISTED, DEVICE_OPEN, DEVICE_UNUSABLE };

struct device {
    const struct gpublas_plugin *plugin;
    const char *plugin_name;
    int index;  /* in its plugin */
    int serial; /* among all devices; below DEVICE_LIMIT */
    char id[48];
    struct gpublas_device_info info;
    bool selected; /* by the settings */
    int64_t memory_budget;
    struct tuning tuning;
    _Atomic double pinned_bytes_per_second; /* of uploads; 0 unless it has been timed */

    _Atomic enum device_state state;
    char problem[512]; /* why it is unusable */
    struct gpublas_plugin_device *handle;

    struct start_lock opening;
    /* Held by the one call that is staging through the device. */
    pthread_mutex_t lease;
    struct staging *staging;
    atomic_bool failed_to_open, is_retired, warned_of_memory;
};

/* Returns whether the device is open, after opening it if need be. */
bool device_open(struct device *device);

/* Takes the device out of use for good, with one warning. Only the first cause counts. */
void device_retire(struct device *device, const char *cause);

/* Memory for the core's own use, which must leave some of what is free. */
enum gpublas_status device_alloc(const struct device *device, int64_t bytes,
                                 struct gpublas_memory *memory);

/* Asks an open device for its best kernel for a primitive: the first that is legal of the one that
 * `op` names, the tuned ones, and the plugin's own choice. */
bool device_offer(struct device *device, const struct gpublas_op *op, struct gpublas_offer *offer);

/* By estimate, how many times as fast a large f64 product would be under precision.f64 = emulated.
 * It is 0 unless that is so many that users should hear of it. */
double device_emulation_gain(struct device *device);

/* The precision that the plugin is given for `op`: GPUBLAS_FTZ only where it would flush. */
enum gpublas_precision device_precision(const struct device *device, const struct gpublas_op *op);

/* The time that this thread has spent so far on offers for which a kernel was built or loaded. */
double device_building_seconds(void);

/* ---- Passing on what a plugin reports */

/* Returns from the enclosing function with any status but GPUBLAS_OK. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        const enum gpublas_status tried = (expression);                                            \
        if (tried != GPUBLAS_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

static inline enum gpublas_status first_failure(enum gpublas_status first,
                                                enum gpublas_status second)
{
    return first == GPUBLAS_OK ? second : first;
}

static inline enum gpublas_status unless_pending(enum gpublas_status status)
{
    return status == GPUBLAS_PENDING ? GPUBLAS_OK : status;
}

#endif
