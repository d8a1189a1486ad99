/* Calls that a Fortran LAPACK cannot take as they are: those that are row-major, or have no
 * workspace. */
#ifndef GPUBLAS_LAPACK_ADAPT_H
#define GPUBLAS_LAPACK_ADAPT_H

#include "cpu/on_host.h"

/* LAPACKE's values of info. */
enum { NO_MEMORY_FOR_WORK = -1010, NO_MEMORY_FOR_TRANSPOSE = -1011 };

static inline bool needs_adapting(const struct call *call)
{
    return is_driver(call->routine.family) && (call->row_major || call->lacks_workspace);
}

/* Has the host make the call, on transposed copies or with a workspace, as LAPACKE does. */
void adapt_and_call(struct host_runner host, const struct call *call);

#endif
