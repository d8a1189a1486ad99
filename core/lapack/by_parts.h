/* Factorizations on host memory in terms of smaller ones, by the same block steps as on a device. A
 * matrix that is too large for a device, and what is left after a failure, both go this way. */
#ifndef GPUBLAS_LAPACK_BY_PARTS_H
#define GPUBLAS_LAPACK_BY_PARTS_H

#include "lapack/factor.h"

/* The first part of a count of at least 2. */
int64_t half_of(int64_t count);

/* Whether the budget has room for a few of a's columns, whole. */
bool has_room_for_columns(const struct problem *problem, int64_t budget);

/* A `can_split`. Where panels are too tall for the device, the host factors them. */
bool can_split_factorization(const struct problem *problem, int64_t budget);

/* Factors the first `done` columns. Returns info. */
int64_t factor_first_columns(struct session *session, const struct problem *problem, int64_t done);

/* Given their factors, updates the later columns. */
void update_later_columns(struct session *session, const struct problem *problem,
                          const struct factor_method *method, int64_t done);

/* Given that, factors them, and repeats any row exchanges in the first. Returns their info. */
int64_t factor_later_columns(struct session *session, const struct problem *problem,
                             const struct factor_method *method, int64_t done);

/* For a driver that is one that factors a, and then one that uses the factors on b. */
int64_t factor_then_use(struct session *session, const struct problem *problem,
                        const struct driver *factors, const struct driver *uses);
int64_t resume_factor_then_use(struct session *session, const struct problem *problem,
                               struct committed committed, const struct driver *factors,
                               const struct driver *uses);

#endif
