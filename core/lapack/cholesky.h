/* Cholesky's factor: potrf, potrs and potri. */
#ifndef GPUBLAS_LAPACK_CHOLESKY_H
#define GPUBLAS_LAPACK_CHOLESKY_H

#include "device/emitter.h"
#include "lapack/solver.h"

enum gpublas_status cholesky_factor(struct emitter *emitter, const struct solver *solver);
enum gpublas_status cholesky_solve(struct emitter *emitter, const struct solver *solver);
enum gpublas_status cholesky_invert(struct emitter *emitter, const struct solver *solver);

#endif
