/* Finishes a solver on the host, from whatever a device has committed. */
#ifndef GPUBLAS_LAPACK_FINISH_H
#define GPUBLAS_LAPACK_FINISH_H

#include "lapack/job.h"
#include "lapack/staged_solver.h"

/* `solver` describes `call`, whose info this returns. It follows a device's success too, and then
 * has only getri's exchange of columns to do. */
int64_t finish_solver(struct job *job, const struct call *call, const struct solver *solver,
                      struct commitment commitment);

#endif
