/* The Hermitian eigenproblem, on a device. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_EIGEN_H
#define GPUBLAS_LAPACK_SPECTRAL_EIGEN_H

#include "lapack/spectral/outcome.h"

struct eigenproblem {
    struct gpublas_view a; /* either triangle of a square that is not empty */
    struct selection wanted;
    /* The outputs have room for all of wanted.places, and are filled from their start. */
    struct gpublas_view values;  /* a real column */
    struct gpublas_view vectors; /* plain, in either order; or empty. It may be a's memory */
};

/* Sets *count to the number found. The vectors keep the rule of phases.h. A dry run finds all of
 * the places, and succeeds. */
enum gpublas_status hermitian_eigen(struct emitter *emitter, const struct eigenproblem *problem,
                                    int64_t *count, enum outcome *outcome);

/* A bound on its scratch, in elements. */
double eigen_scratch(int64_t order, int64_t vectors);

#endif
