/* The first stage: from a dense matrix to a band of GPUBLAS_BAND_WIDTH, by panels of QR.
 *
 * The matrix is a whole column-major square, which zeros have padded to a multiple of that width.
 * They stay zeros. The reflectors take the place of what they clear, as in geqrf. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_BAND_H
#define GPUBLAS_LAPACK_SPECTRAL_BAND_H

#include "lapack/driver.h"

/* a = Q * band * Q^H. The band and Q's reflectors are in the lower triangle. */
enum gpublas_status reduce_hermitian_to_band(struct emitter *emitter, struct gpublas_view a,
                                             struct gpublas_view tau);

/* a = Q * band * P^H, with an upper band. P's reflectors are in a's adjoint, below the band. */
enum gpublas_status reduce_general_to_band(struct emitter *emitter, struct gpublas_view a,
                                           struct gpublas_view tau_q, struct gpublas_view tau_p);

/* A bound on the scratch of either, in elements. */
double band_scratch(int64_t order);

#endif
