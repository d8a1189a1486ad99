/* Finds out why no device is usable. The causes are an indented line for each plugin or
 * device, which the caller frees; they are NULL if a device is usable, or nothing could be found
 * out. */
#ifndef GPUBLAS_DISPATCH_NO_DEVICE_H
#define GPUBLAS_DISPATCH_NO_DEVICE_H

#include "base/settings.h"

/* The subcommand of gpublas that writes its pid_t, and then no_device_causes. */
#define PROBE_COMMAND "private-probe"

/* Loads plugins until one lists a usable device, but starts none. */
char *no_device_causes(const struct settings *settings);

/* Asks the gpublas command, so that no GPU driver is loaded into this process, and leaves no
 * child behind. Returns a descriptor, or -1, at once. */
int no_device_ask(void);

/* Waits for the causes, and closes that descriptor. */
char *no_device_answer(int question);

#endif
