/* The primitives of the eigensolver and the SVD, one step at a time, on host memory. */
#ifndef GPUBLAS_TESTS_SPECTRAL_H
#define GPUBLAS_TESTS_SPECTRAL_H

#include "support/matrix.h"

bool is_spectral(const struct gpublas_op *op);
bool spectral_is_legal(const struct gpublas_op *op);

/* For one member. */
void spectral_run(const struct gpublas_op *op);

#endif
