/* What the results of the spectral drivers must satisfy. Residuals are Frobenius norms, estimated
 * from projections, so that a check costs no more than reading the results a few times. */
#ifndef GPUBLAS_CHECK_SPECTRAL_CHECKS_H
#define GPUBLAS_CHECK_SPECTRAL_CHECKS_H

#include "check/spectral/api.h"

/* The error that is allowed, relative to the 2-norm: 10 roundoffs for each unit of order, and 30
 * more. LAPACK's testers allow 100 for each. */
long double spectral_tolerance(const struct spectral_case *c);

/* The largest errors that a device has made in this process, in roundoffs for each unit of order,
 * with 3 added to that. */
extern struct spectral_errors {
    double residual, orthogonality, values;
} worst_spectral_errors;

/* Whether the results alone show every value to be right, by a small residual and orthonormal
 * vectors. Otherwise they are compared with such results, `whole`. */
bool is_whole_decomposition(const struct spectral_case *c);

/* Fails the running test unless info, the guards and the results are all right. */
void check_spectral_results(const struct spectral_call *before, const struct spectral_call *after,
                            const struct spectral_call *whole);

#endif
