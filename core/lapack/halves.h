/* Solvers on host memory in terms of smaller ones, and of level 3. A solver that is too large for a
 * device, and what the host finishes after a failure, both come from these. */
#ifndef GPUBLAS_LAPACK_HALVES_H
#define GPUBLAS_LAPACK_HALVES_H

#include "lapack/job.h"

/* Whether any of the parts would be work for a device with this budget. The parts of LU's panels,
 * and of the QR routines, have whole columns, so a few of those must fit. */
bool halving_helps(const struct solver *solver, int64_t budget);

/* `solver` describes `call`. Returns info. */
int64_t solve_by_halves(struct job *job, const struct call *call, const struct solver *solver);

/* In the rest, `whole` is the call of which they do a part, and `a` is its solver's. */

/* Given the factors in the first `done` columns, takes their part out of the others, and factors
 * those. Returns the info that the others give. */
int64_t factor_rest(struct job *job, const struct call *whole, struct gpublas_view a, int64_t done);

/* Extends a Cholesky factor of order `done` to the rows below it. */
void solve_for_corner(struct job *job, struct gpublas_view a, int64_t done);

/* A column of Q needs no reflector after its own, so these do not depend on the later columns. */
void form_first_columns(struct job *job, const struct call *whole, int64_t count);

/* Uses the factors on some of the right-hand sides, each of which is a problem of its own. */
void solve_for_columns(struct job *job, const struct call *whole, const struct solver *solver,
                       struct span columns);

#endif
