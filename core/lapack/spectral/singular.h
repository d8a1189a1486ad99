/* The singular value decomposition of a square matrix, on a device. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_SINGULAR_H
#define GPUBLAS_LAPACK_SPECTRAL_SINGULAR_H

#include "lapack/spectral/outcome.h"

/* a = u * diag(values) * v^H */
struct singular_problem {
    struct gpublas_view a;      /* not empty; plain, or a triangle with zeros around it */
    struct gpublas_view values; /* a real column, in descending order */
    /* Plain squares, in either order and conjugated or not; or empty. One may be a's memory. */
    struct gpublas_view u, v;
};

/* The vectors' phases are as they come: see phases.h. A dry run succeeds. */
enum gpublas_status square_svd(struct emitter *emitter, const struct singular_problem *problem,
                               enum outcome *outcome);

/* A bound on its scratch, in elements. */
double svd_scratch(int64_t order, bool has_vectors);

#endif
