/* The second stage: from a band to a real tridiagonal or bidiagonal matrix, and back for vectors.
 */
#ifndef GPUBLAS_LAPACK_SPECTRAL_CHASE_H
#define GPUBLAS_LAPACK_SPECTRAL_CHASE_H

#include "lapack/driver.h"

/* The order to which zeros must pad the matrices that these functions take. */
int64_t chase_padded_order(int64_t order);

/* Chases the lower band of `a`, whose order is as the rows of `diagonals`. Those two real columns
 * get the subdiagonal, with a 0 after it, and the diagonal. `reflectors` is as in GPUBLAS_CHASE,
 * and may be a's transpose. */
enum gpublas_status chase(struct emitter *emitter, enum gpublas_variant variant,
                          struct gpublas_view a, struct gpublas_view reflectors,
                          struct gpublas_view diagonals);

/* Multiplies real vectors by the product of the reflectors in the lower triangle. They may lie in
 * the memory of the output, which gets the result itself, or with `conjugates` its conjugate. */
enum gpublas_status apply_chase(struct emitter *emitter, struct gpublas_view reflectors,
                                struct gpublas_view vectors, bool conjugates,
                                struct gpublas_view output);

/* A bound on the scratch of that, in elements. */
double chase_scratch(int64_t order, int64_t vectors);

#endif
