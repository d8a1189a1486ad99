/* Bringing a matrix to a norm near 1, where no square of its own size overflows or underflows. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_SCALING_H
#define GPUBLAS_LAPACK_SPECTRAL_SCALING_H

#include "lapack/driver.h"

/* Waits for the greatest magnitude of any part of a plain matrix that is not empty. It is NaN if
 * one of them is, and 0 in a dry run. */
enum gpublas_status matrix_size(struct emitter *emitter, struct gpublas_view matrix, double *size);

/* The power of 2 that takes a finite size nearest to [1, 2), while it and its reciprocal are normal
 * numbers of the type. */
double unit_scale(enum gpublas_type type, double size);

#endif
