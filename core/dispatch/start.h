/* Starts devices in the background, one at a time and in order of priority. */
#ifndef GPUBLAS_DISPATCH_START_H
#define GPUBLAS_DISPATCH_START_H

#include "device/plugins.h"
#include "op/routines.h"

/* Begins to start the device after the first `open_devices` that are open, loading plugins until
 * there is one. It is ready once it has this routine's kernels. Does nothing if it is open by then,
 * or while another start is under way. Returns false during exit, or if it cannot have a thread. */
bool start_begin(enum routine routine, int open_devices);

/* How long the present start has lasted; 0 if there is none. */
double start_seconds_so_far(void);

/* Returns whether there is no start under way, after a moment's sleep if there was. */
bool start_wait_briefly(void);

/* Whether using the device would mean waiting for its start. */
bool start_is_needed_for(const struct device *device);

/* Whether a background thread may be holding a device while it waits for the loader's lock. */
bool start_may_need_loader(void);

/* As plugin_at and device_open, but they outwait a start in the background, however slow it is. */
const struct plugin *start_plugin_now(int place);
bool start_device_now(struct device *device);

/* Begins a start if dispatch.start is early. Only then does this fix the settings, as a first call
 * does. */
void start_if_early(void *unused);

#endif
