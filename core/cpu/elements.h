/* Passes over the stored elements of matrices in host memory, where the host's BLAS has none. */
#ifndef GPUBLAS_CPU_ELEMENTS_H
#define GPUBLAS_CPU_ELEMENTS_H

#include "op/view.h"

/* Carries out a GPUBLAS_PACK or a GPUBLAS_MAP_COPY, with an alpha of 1. */
void elements_copy(const struct gpublas_op *op);

/* c = alpha * a + beta * c, where c is stored. */
void elements_combine(const struct gpublas_op *op);

/* Carries out a GPUBLAS_PERMUTE on host memory. */
void laswp(const struct gpublas_op *permute);

/* The place, from 1, of a column's first zero; else 0. */
int64_t elements_first_zero(const struct gpublas_view *column);

/* The largest magnitude of a real or imaginary part, or NaN if there is one. */
double elements_size(struct gpublas_view view);

/* Not on a unit diagonal, which no one reads. On several threads, if that is worthwhile. */
bool elements_have_nan(struct gpublas_view view);

#endif
