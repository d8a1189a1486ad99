/* One device's work on one call on host memory. Work goes to the device for as long as that serves,
 * in parts if it does not fit, and then to the host. So what is written in terms of a session needs
 * no thought for failure. */
#ifndef GPUBLAS_STAGING_SESSION_H
#define GPUBLAS_STAGING_SESSION_H

#include "cpu/on_host.h"
#include "staging/staging.h"

/* The owner sets the first six fields, and zeroes the rest. */
struct session {
    struct device *device;
    struct host_runner host;
    const struct call *blas_call; /* whose parts the operations are; NULL for a driver's */
    enum staging_method method;
    enum gpublas_precision precision; /* of a driver's operations */
    int64_t budget; /* for a driver's operands and scratch; it shrinks when memory is short */
    bool is_forced; /* by offload = always */

    struct team *team;          /* NULL unless other devices share the call */
    bool is_tentative;          /* the output is a copy, which a failure leaves unfinished */
    enum gpublas_status status; /* the device's first failure */
    struct dry_run dry_run;     /* of the work that the device has done */
    /* Spent on waiting for the device, setting it up and compiling. */
    double idle_seconds;
};

/* Carries out an operation. Its outputs are then final, unless it is tentative and has failed. */
void session_run(struct session *session, const struct gpublas_op *op);

/* The same, without the device. */
void session_run_on_host(const struct session *session, const struct gpublas_op *part);

#endif
