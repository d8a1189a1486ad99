/* Counts the processes that want a device at the same time, as the workers of a pool do. A GPU
 * driver starts and ends one process at a time, so each start then costs many times as much. */
#ifndef GPUBLAS_DISPATCH_RIVALS_H
#define GPUBLAS_DISPATCH_RIVALS_H

/* Says that this process wants one for so long from now. */
void rivals_announce(double seconds);

/* After that: how many others do, of those that have the same temporary folder; 0 if that cannot be
 * known. */
int rivals_count(void);

#endif
