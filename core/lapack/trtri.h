/* The inverse of a triangle, from which getri and potri start. */
#ifndef GPUBLAS_LAPACK_TRTRI_H
#define GPUBLAS_LAPACK_TRTRI_H

#include "device/emitter.h"

/* In place. As in LAPACK, it is X * U - I that is small. */
enum gpublas_status invert_upper(struct emitter *emitter, struct gpublas_view upper);

#endif
