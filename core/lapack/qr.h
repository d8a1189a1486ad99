/* Householder's QR: geqrf, orgqr and ormqr. */
#ifndef GPUBLAS_LAPACK_QR_H
#define GPUBLAS_LAPACK_QR_H

#include "device/emitter.h"
#include "lapack/solver.h"

enum gpublas_status qr_factor(struct emitter *emitter, const struct solver *solver);
enum gpublas_status qr_form_q(struct emitter *emitter, const struct solver *solver);
enum gpublas_status qr_apply_q(struct emitter *emitter, const struct solver *solver);

#endif
