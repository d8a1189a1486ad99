/* What the eigensolver and the SVD share with their drivers. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_OUTCOME_H
#define GPUBLAS_LAPACK_SPECTRAL_OUTCOME_H

#include "lapack/driver.h"

enum outcome {
    SOLVED,
    INPUT_NOT_FINITE, /* nothing has been written */
    FAILED_CHECK      /* the outputs mean nothing */
};

#endif
