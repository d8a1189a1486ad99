/* Walks a solver's terms on host memory: a job does those of level 3, and the CPU the copies and
 * exchanges between them. */
#ifndef GPUBLAS_LAPACK_HOST_WALK_H
#define GPUBLAS_LAPACK_HOST_WALK_H

#include "lapack/job.h"

/* `solver` describes `call`, which is of getrs, getri, potrs or potri. Returns info. */
int64_t host_walk_solver(struct job *job, const struct call *call, const struct solver *solver);

#endif
