/* Seeded random problems for one routine. */
#ifndef GPUBLAS_CHECK_RANDOM_CASES_H
#define GPUBLAS_CHECK_RANDOM_CASES_H

#include "check/api.h"
#include "check/options.h"

void run_random_cases(const struct api *api, const struct routine *routine,
                      const struct options *options);

#endif
