/* The native API and CBLAS, and a checked call through either. */
#ifndef GPUBLAS_CHECK_API_H
#define GPUBLAS_CHECK_API_H

#include "check/problem.h"

struct api {
    const char *name;
    bool (*offers)(const struct problem *p);
    /* Works on each operand's `after`, and returns when the results are there. */
    void (*call)(const struct problem *p);
};

extern const struct api native_api, cblas_api;

/* Whether the host BLAS is to compute the problem. It has answers of its own in corner cases. */
bool runs_on_host(const struct problem *p);

/* Whether it may reach the host BLAS at all, which may read past the end of an array. */
bool may_run_on_host(const struct problem *p);

/* Calls a prepared problem, and fails the running test unless its route and results are right.
 * Returns false, with nothing checked, if the subject may decline it and has. */
bool api_check(const struct api *api, const struct problem *p);

#endif
