/* The extensions under the Fortran and MKL names that cblas.h does not declare. */
#ifndef GPUBLAS_CHECK_SPELLINGS_H
#define GPUBLAS_CHECK_SPELLINGS_H

#include "check/api.h"

/* Each name is called as `api` is, on host memory. */
void check_other_spellings(const struct api *api);

#endif
