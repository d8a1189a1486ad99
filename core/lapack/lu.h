/* LU with partial pivoting: getrf, getrs and getri. */
#ifndef GPUBLAS_LAPACK_LU_H
#define GPUBLAS_LAPACK_LU_H

#include "device/emitter.h"
#include "lapack/solver.h"

enum gpublas_status lu_factor(struct emitter *emitter, const struct solver *solver);
enum gpublas_status lu_solve(struct emitter *emitter, const struct solver *solver);
enum gpublas_status lu_invert(struct emitter *emitter, const struct solver *solver);

/* Where to cut the columns of a matrix in host memory, to factor it in two parts: at `wanted`, or a
 * little before if that keeps a small block on the diagonal whole. */
int64_t lu_cut(const struct gpublas_view *a, int64_t wanted);

#endif
