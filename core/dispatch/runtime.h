/* The state of this process: its settings, read on first use, and whether it may use GPU drivers.
 */
#ifndef GPUBLAS_DISPATCH_RUNTIME_H
#define GPUBLAS_DISPATCH_RUNTIME_H

#include "base/settings.h"
#include "op/call.h"

/* Those in force. They stay valid, and as they are, after a change. */
const struct settings *runtime_settings(void);

/* Puts the files' and variables' settings in force, with these changes in place of any earlier
 * ones; see settings_derive. Returns false, with no effect but to write `problem`, if any is bad.
 */
bool runtime_change_settings(const char *const *changes, char *problem, size_t size);

/* The value of dispatch.offload for this routine. */
enum offload runtime_offload(enum routine routine);

/* The precision that the settings permit this routine; never the default. */
enum gpublas_precision runtime_precision(enum routine routine);

/* How many devices dispatch.devices lets one call use. */
int runtime_devices_per_call(void);

/* A GPU driver does not survive a fork, and may be gone once exit has begun. */
bool runtime_is_forked(void);
bool runtime_is_exiting(void);

#endif
