/* Checks a decomposition A = U * diag(values) * V^H on one vector, at a cost of a few passes over
 * memory. It stands where LAPACK tests for convergence, and catches a kernel that fails silently.
 */
#ifndef GPUBLAS_LAPACK_SPECTRAL_PROBE_H
#define GPUBLAS_LAPACK_SPECTRAL_PROBE_H

#include "lapack/driver.h"

struct probe {
    struct gpublas_view x, image; /* A * x */
    double norm;                  /* Frobenius's */
};

/* Notes what it needs of A, in new scratch. That is the leading part of a matrix without gaps,
 * which has zeros around it. */
enum gpublas_status probe_begin(struct emitter *emitter, struct gpublas_view padded, int64_t order,
                                struct probe *probe);

/* These clear *holds if they find more than rounding errors. In a dry run they do not. */

/* All of the values have A's norm. */
enum gpublas_status probe_values(struct emitter *emitter, const struct probe *probe,
                                 struct gpublas_view values, bool *holds);

/* Some vectors are orthonormal. */
enum gpublas_status probe_orthogonality(struct emitter *emitter, const struct probe *probe,
                                        struct gpublas_view vectors, bool *holds);

/* U^H * A = diag(values) * V^H, for some of the vectors. */
enum gpublas_status probe_residual(struct emitter *emitter, const struct probe *probe,
                                   struct gpublas_view u, struct gpublas_view values,
                                   struct gpublas_view v, bool *holds);

#endif
