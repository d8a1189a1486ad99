/* Keeps count of what the process has lost for want of the next device, for policy_start.
 *
 * `gain` is what that device would save a call that takes `seconds` without it. It is divided among
 * the processes that want to start one. */
#ifndef GPUBLAS_DISPATCH_PROSPECTS_H
#define GPUBLAS_DISPATCH_PROSPECTS_H

#include "op/routines.h"

bool prospects_favour_start(const struct routine_traits *routine, double gain, double seconds);

/* For a call that has been made without the device. */
void prospects_add_loss(const struct routine_traits *routine, double gain, double seconds);

/* For when its start has begun. */
void prospects_reset(void);

#endif
