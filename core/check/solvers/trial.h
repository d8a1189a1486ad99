/* Makes a solver's input, calls it, and fails the running test unless all is as LAPACK promises. */
#ifndef GPUBLAS_CHECK_SOLVERS_TRIAL_H
#define GPUBLAS_CHECK_SOLVERS_TRIAL_H

#include "check/solvers/case.h"

/* Returns a digest of the results' bits. */
uint64_t trial_run(struct trial trial, solver_api *api);

#endif
