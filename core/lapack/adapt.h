/* Calls that a Fortran LAPACK cannot take as they are: row-major, without workspace, or with
 * integers of another width. */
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

/* Has it make a spectral driver's call, which needs no adapting, with the other width. */
void call_with_other_integers(struct host_runner host, const struct call *call);

/* ---- Workspace queries */

/* Whether a call gives the lengths of rwork and iwork too, in their first elements. */
bool reports_all_workspaces(enum family family);

/* Whether a host with 32-bit integers can count its answer without overflow. */
bool query_fits_32_bits(const struct call *call);

/* As one element of a workspace. A float does not round it down. */
void workspace_length_write(enum gpublas_type type, int64_t length, void *to);

/* For when no host can. */
void answer_workspace_query(const struct call *call);

#endif
