/* Runs a solver on host memory through a device. The operands go up whole and stay for all of the
 * work. Results come down only once that has succeeded, in an order from which the host can
 * go on. */
#ifndef GPUBLAS_LAPACK_STAGED_SOLVER_H
#define GPUBLAS_LAPACK_STAGED_SOLVER_H

#include "lapack/solver.h"

/* How far the results have reached the caller. Pivots and tau come first, and then whole columns of
 * the solver's a and b. But potrf and posv go by the columns of the caller's own matrix. */
struct commitment {
    int64_t info;
    int64_t a_columns; /* from the first for a factorization, and otherwise from the last */
    int64_t b_columns;
};

struct solver_plan {
    int64_t operand_bytes;
    int64_t scratch_limit;
    struct dry_run dry_run; /* under that limit */
};

/* Gives GPUBLAS_OUT_OF_MEMORY unless the operands and their scratch keep to the budget. */
enum gpublas_status staged_solver_plan(struct device *device, const struct solver *solver,
                                       int64_t budget, struct solver_plan *plan);

/* For estimates, which cannot afford a dry run. It errs towards false. */
bool staged_solver_surely_fits(const struct solver *solver, int64_t budget);

/* Whether the device has the kernels, and its speed on a typical product. This asks about only
 * two primitives, since a whole survey would take a small solver's time on the host. */
bool staged_solver_sample(struct device *device, const struct solver *solver,
                          struct dry_run *dry_run, double *flops_per_second);

/* `solver` describes `call`. Leaves out getri's exchange of columns. Puts the guard's verdicts in
 * the plan's survey, and adds the time spent waiting or setting up to *idle_seconds. A fault
 * retires the device. */
enum gpublas_status staged_solver_run(struct device *device, const struct call *call,
                                      const struct solver *solver, struct solver_plan *plan,
                                      struct commitment *commitment, double *idle_seconds);

#endif
