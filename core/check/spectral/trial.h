/* Trials of the spectral drivers on the subject, with their routes checked. */
#ifndef GPUBLAS_CHECK_SPECTRAL_TRIAL_H
#define GPUBLAS_CHECK_SPECTRAL_TRIAL_H

#include "check/options.h"
#include "check/spectral/api.h"

/* As subject_open, but only these drivers are offloaded. */
void subject_open_for_spectral(const char *device);

/* A random matrix, with random flags, subset, rcond and gaps. An eigenproblem's order is n. */
struct spectral_case random_spectral_case(const struct spectral_driver *driver,
                                          enum gpublas_type type, int32_t m, int32_t n,
                                          uint64_t *random);

/* Fails the running test unless the call ran on the subject and all is as promised. Returns a
 * digest of the results' bits. A driver that is not native takes the Fortran API for that one. */
uint64_t run_spectral_trial(struct spectral_case c, enum spectral_api api);

void run_random_spectral_cases(const struct spectral_driver *driver, const struct options *options);

#endif
