/* The limits that a program sets on its threads hold for ours too. */
#ifndef GPUBLAS_CPU_THREAD_LIMIT_H
#define GPUBLAS_CPU_THREAD_LIMIT_H

#include "host/library.h"

/* How many of the pool's threads may work for this thread of the program, within its limits on its
 * BLAS and on OpenMP. `host` may be NULL. */
int threads_allowed(const struct host *host);

#endif
