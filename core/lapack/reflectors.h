/* Householder's reflectors, in blocks: what the QR, LQ and least-squares drivers share. Their
 * problems all have the reflectors in a's columns, and b on the right of Q.
 *
 * Reflector i takes v(i) * w(i) from C, where w(i) is tau(i) * v(i)^H times what the reflectors
 * before it have left of C. So W solves a triangular system whose matrix is one half of
 * diag(tau) * V^H * V, with a unit diagonal. LAPACK's T is not needed, and no tau is divided by. */
#ifndef GPUBLAS_LAPACK_REFLECTORS_H
#define GPUBLAS_LAPACK_REFLECTORS_H

#include "lapack/factor.h"

struct reflectors {
    struct gpublas_view v;
    struct gpublas_view scaled; /* diag(tau) * V^H */
    struct gpublas_view triangle;
};

/* Copies a block's reflectors to scratch. They stand for Q, or for its transpose, conjugate or
 * both. */
enum gpublas_status load_reflectors(struct emitter *emitter, const struct problem *problem,
                                    struct span block, bool transposes, bool conjugates,
                                    struct reflectors *h);

/* As larfb: c = H * c. */
enum gpublas_status apply_reflectors(struct emitter *emitter, const struct reflectors *h,
                                     struct gpublas_view c);

extern const struct factor_method householder;

/* As ormqr from the left, by the problem's `transposes` and `conjugates`. */
algorithm apply_q;

/* A `scratch_elements`. */
double reflector_scratch(const struct problem *problem);

/* A `can_split`. Every part has whole columns. */
bool can_split_reflectors(const struct problem *problem, int64_t budget);

/* A `describe`, for a call that multiplies c from either side. */
void describe_side(const struct call *call, struct problem *problem);

/* Multiply-adds: of a factorization, and of applying Q. */
int64_t qr_multiply_adds(const struct call *call);
int64_t apply_q_multiply_adds(const struct call *call);

#endif
