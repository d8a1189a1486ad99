/* Makes the device fail for good, as a fault in the program's own kernel does. */
#ifndef GPUBLAS_ROBUSTNESS_TRAP_H
#define GPUBLAS_ROBUSTNESS_TRAP_H

#include <stdbool.h>

/* Does all that takes time, and leaves the device well. */
void trap_set(void);

/* Any thread may call it. Returns whether the device has now failed. */
bool trap_spring(void);

#endif
