/* The arrays that a spectral trial starts from. Making them costs no more than writing them. */
#ifndef GPUBLAS_CHECK_SPECTRAL_INPUT_H
#define GPUBLAS_CHECK_SPECTRAL_INPUT_H

#include "check/spectral/api.h"

/* Cases that have the same sizes, kind and seed have the same A and B. A Hermitian matrix has NaN
 * in its other triangle, and imaginary parts on its diagonal. */
struct spectral_call spectral_input_new(const struct spectral_case *c);

#endif
