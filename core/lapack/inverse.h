/* What the drivers that invert a matrix share. */
#ifndef GPUBLAS_LAPACK_INVERSE_H
#define GPUBLAS_LAPACK_INVERSE_H

#include "lapack/driver.h"

/* In place, and perhaps with a unit diagonal. As in LAPACK, it is X * T - I that is small. */
enum gpublas_status invert_triangle(struct emitter *emitter, struct gpublas_view t);

/* Replaces a lower triangle L by that of L^H * L. */
enum gpublas_status lauum_lower(struct emitter *emitter, struct gpublas_view l);

#endif
