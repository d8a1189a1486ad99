/* Shares a program's long ?copy calls among the pool's threads. NumPy transposes a matrix for
 * LAPACK by one for each column, which takes longer than a device takes to factor it. */
#ifndef GPUBLAS_CPU_LONG_COPY_H
#define GPUBLAS_CPU_LONG_COPY_H

#include "host/library.h"

/* The least call_enclosing_volume of a long copy. A shorter one is over before it is shared out. */
enum { LONG_COPY_VOLUME = 1 << 14 };

/* Makes the call if it is a long copy of the program's, and threads would gain. Otherwise returns
 * false. */
bool long_copy(const struct call *call, const struct host *host);

#endif
