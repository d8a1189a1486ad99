/* Gives back memory that has gone unused, from a thread that lasts only until then. */
#ifndef GPUBLAS_STAGING_REAPER_H
#define GPUBLAS_STAGING_REAPER_H

#include "device/device.h"

/* The owner sets the first two fields, and zeroes the rest. The device's lease guards it all. */
struct reaper {
    struct device *device;
    /* Runs under the lease, and never once the process has begun to exit. */
    void (*give_back)(struct device *device);

    double due;
    bool is_waiting, watches_exit;
};

/* Has the memory given back this long from now, in place of any earlier time. If no thread can be
 * started, it is kept. */
void reaper_schedule(struct reaper *reaper, double seconds);

#endif
