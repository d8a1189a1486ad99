/* What chase.cl and accumulate.cl share with the host code that plans them. */
#ifndef GPUBLAS_KERNELS_CHASE_SIZES_H
#define GPUBLAS_KERNELS_CHASE_SIZES_H

#include "shape.h"

enum {
    CHASE_THREADS = 128,
    /* The elements for which a block of the chase has slots in scratch. */
    CHASE_MESSAGE_ELEMENTS = 4 * BAND_WIDTH
};

#endif
