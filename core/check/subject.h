/* The plugin under test: the settings that force work onto it, a queue on it, and the trace. */
#ifndef GPUBLAS_CHECK_SUBJECT_H
#define GPUBLAS_CHECK_SUBJECT_H

#include "check/options.h"
#include "check/progress.h"

#include <gpublas/gpublas.h>
#include <stdbool.h>

extern struct subject {
    char plugin[32];  /* or "host" */
    bool may_decline; /* a call, which is then the host's and goes unchecked */
    bool may_flush;   /* f32 subnormals, so that no case has any */
    struct gpublas_device device;
    struct gpublas_context *context;
    struct gpublas_queue *queue;
} subject;

/* Call it before the library, with a plugin's name or a device's id. It ends the process, with
 * EXIT_NO_DEVICE if that is why it cannot go on. */
void subject_open(const char *device);
/* With this value of dispatch.offload. */
void subject_open_with(const char *device, const char *offload);
/* Before either: has this one routine offloaded always, unless the device is the host. */
void subject_offload(const char *device, const char *routine);
/* Returns whether all of the context's handles had been freed. */
bool subject_close(void);

bool subject_is(const char *plugin);
bool subject_leaves_to_host(enum gpublas_type type);

/* For native calls that the host's libraries serve, whatever the settings say. */
struct host_queue {
    struct gpublas_context *context;
    struct gpublas_queue *queue;
};

struct host_queue host_queue_new(void);
void host_queue_free(struct host_queue host);

struct trace_entry {
    char routine[32], route[32], reason[128], precision[32], fallback[128];
};

/* Returns how many calls the trace has gained since the last look, and the last of them. */
int subject_read_trace(struct trace_entry *entry);

/* Whether the subject has declined this call, and may. Counts the call either way. */
bool subject_declined(const struct trace_entry *entry);

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != GPUBLAS_OK)                                                                  \
            fail_test("%s failed: %s", #call, gpublas_last_error());                               \
    } while (0)

#endif
