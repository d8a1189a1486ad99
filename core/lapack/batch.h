/* Solves a batch of problems on host memory. Runs of whole members go through a device, and one's
 * transfers overlap with the others' work. */
#ifndef GPUBLAS_LAPACK_BATCH_H
#define GPUBLAS_LAPACK_BATCH_H

#include "lapack/driver.h"

/* Whether members are small enough to go in runs. Otherwise they go one at a time, as only a call
 * that works in place can. */
bool batch_goes_in_runs(const struct problem *problem, int64_t budget);

/* As solve_call. */
bool batch_solve_call(struct session *session, const struct call *call,
                      const struct problem *problem);

/* Has the host's LAPACK solve these members in turn, or answer a workspace query. */
void batch_run_on_host(struct host_runner host, const struct call *call, struct span members);

#endif
