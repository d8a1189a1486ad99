/* The rule for a vector's sign or phase: its leading element is real and positive. That is the
 * first whose magnitude is at least 0.9 of the greatest, so that rounding does not choose between
 * equals. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_PHASES_H
#define GPUBLAS_LAPACK_SPECTRAL_PHASES_H

#include "lapack/driver.h"

/* Multiplies each of the vectors by the phase that makes it keep the rule, and the same column of
 * `partners` too, if that has so many. Both may be conjugated. */
enum gpublas_status apply_phase_rule(struct emitter *emitter, struct gpublas_view vectors,
                                     struct gpublas_view partners);

#endif
