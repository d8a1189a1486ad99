/* Seeded random trials of the solvers, on the subject and with their routes checked. */
#ifndef GPUBLAS_CHECK_SOLVERS_RANDOM_CASES_H
#define GPUBLAS_CHECK_SOLVERS_RANDOM_CASES_H

#include "check/options.h"
#include "check/solvers/trial.h"

/* As subject_open, but only the solvers are offloaded. */
void subject_open_for_solvers(const char *device);

/* The last two are LAPACKE's layouts. */
solver_api fortran_solver_api, native_solver_api, lapacke_solver_api, row_major_solver_api;

enum { SOLVER_API_COUNT = 4 };
extern solver_api *const solver_apis[SOLVER_API_COUNT];

/* The routine's problem of about these sizes, with random flags and gaps. m is the length of any
 * reflectors, but for gels. */
struct trial random_trial(enum solver solver, int64_t m, int64_t n, int64_t k, uint64_t *random);

/* As trial_run, but gives 0 for a corner case that would be the host's. */
uint64_t run_on_subject(struct trial trial, solver_api *api);

void run_random_solver_cases(enum solver solver, const struct options *options);

#endif
