/* Runs a solver of any size on host memory. A job's work goes to its device for as long as that
 * serves, and then to the host, so what is written in terms of a job needs no thought
 * for failure. */
#ifndef GPUBLAS_LAPACK_JOB_H
#define GPUBLAS_LAPACK_JOB_H

#include "cpu/on_host.h"
#include "lapack/solver.h"

struct job {
    struct device *device;
    struct host_runner on_host;
    enum gpublas_precision precision;
    int64_t budget; /* for a solver's operands and scratch; it shrinks when memory is short */

    /* Runs a level-3 operation through the device, or sets *status and has the host finish. */
    void (*stage)(void *context, const struct gpublas_op *op);
    void *context;

    enum gpublas_status *status; /* the device's first failure */
    struct dry_run *dry_run;     /* of the work that the device has done */
    double idle_seconds;         /* spent waiting for the device, or setting it up */
};

/* Runs a valid call, whole if it fits and otherwise by halves, and returns its info. */
int64_t job_solve(struct job *job, struct call call);

int64_t job_solve_on_host(const struct job *job, struct call call);

/* Runs an operation that on_host_run_op could. */
void job_compute(struct job *job, struct gpublas_op op);

#endif
