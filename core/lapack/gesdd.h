/* What the SVD's drivers share with those of least squares.
 *
 * A wide matrix is described by its transpose, so a is square or tall, and is z * diag(values) * t.
 * The transpose of U * S * VT is VT^T * S * U^T, so z and t then are those two. */
#ifndef GPUBLAS_LAPACK_GESDD_H
#define GPUBLAS_LAPACK_GESDD_H

#include "lapack/driver.h"

/* a, scaled to a size of about 1, as Q * R. */
struct qr_factors {
    struct problem geqrf;
    struct gpublas_view r;
    double scale;
};

/* Overwrites a, unless it has to work in a copy. Its scratch stays taken. */
enum gpublas_status factor_scaled(struct emitter *emitter, const struct problem *problem,
                                  struct qr_factors *qr);

/* c = Q * c, or that of Q's transpose, conjugate or both. */
enum gpublas_status multiply_by_q(struct emitter *emitter, const struct qr_factors *qr,
                                  bool transposes, bool conjugates, struct gpublas_view c);

/* R = u * diag(values) * v^H, where the values are still scaled. u and v may be empty. */
enum gpublas_status svd_of_r(struct emitter *emitter, const struct problem *problem,
                             const struct qr_factors *qr, struct gpublas_view u,
                             struct gpublas_view v);

/* Given R's u and v, puts those of a's vectors that are wanted in their places. v keeps the
 * phase rule. That is the end of Q and R. */
enum gpublas_status store_vectors(struct emitter *emitter, const struct problem *problem,
                                  const struct qr_factors *qr, struct gpublas_view u,
                                  struct gpublas_view v);

/* matrix = factor * matrix */
struct gpublas_op scaling_matrix(double factor, struct gpublas_view matrix);

/* ---- The call */

/* Whether those vectors are wanted, in their own operand or in a. */
bool wants_z(const struct problem *problem);
bool wants_t(const struct problem *problem);

void describe_tall(const struct call *call, struct problem *problem);

/* Whether LAPACK's gesvd, gelsd and gelss begin with QR or LQ. */
bool is_far_from_square(const struct call *call);

/* With so many sides' square vectors, and so many vectors of the longer side made from those. */
int64_t svd_multiply_adds(const struct call *call, int sides, int64_t long_vectors);
struct spectral_cost svd_cost(const struct call *call, int sides, int64_t long_vectors);

double svd_driver_scratch(const struct problem *problem);

/* ---- In tall.c: a `by_parts` and a `can_split` */
host_algorithm solve_by_row_blocks;
bool can_split_rows(const struct problem *problem, int64_t budget);

#define AS_SVD                                                                                     \
    .device_cost = {12, 0}, .host_cost = {30, 20}, .scratch_elements = svd_driver_scratch,         \
    .capability = GPUBLAS_CAN_DIAGONALIZE, .panel = GPUBLAS_PANEL_QR, .commits_whole = true,       \
    .by_parts = solve_by_row_blocks, .can_split = can_split_rows

#endif
