/* What LU, Cholesky and QR share: factor some columns, and take their part out of the
 * later ones. */
#ifndef GPUBLAS_LAPACK_FACTOR_H
#define GPUBLAS_LAPACK_FACTOR_H

#include "lapack/driver.h"

struct factor_method {
    int64_t panel_width;
    /* The primitive that factors these columns. */
    struct gpublas_op (*panel)(const struct problem *problem, struct span columns);
    /* NULL, or the primitive that repeats in `columns` the row exchanges that `done` chose. */
    struct gpublas_op (*exchange)(const struct problem *problem, struct span done,
                                  struct span columns);
    /* Solves the block row of `done` in some later columns, and gives the trailing gemm. That may
     * use scratch, which the caller gives back. */
    enum gpublas_status (*prepare)(struct emitter *emitter, const struct problem *problem,
                                   struct span done, struct span columns,
                                   struct gpublas_op *update);
    /* About how many times longer a block of columns takes, on its share of the device, than
     * the estimate for its panels alone, on an H100. */
    double block_cost;
    /* A panel also updates this many of the columns after its own. All other updates then start
     * and end that much later. */
    int64_t margin;
    bool panel_exchanges; /* the rows of its own columns and its margin */
    /* If not 0, the variant that panels take instead, which also sets info. */
    enum gpublas_variant panel_with_info;
    /* While the matrix is being uploaded, so many more blocks of columns join in at each step. */
    int64_t arrivals;
    /* Where `prepare` solves for the rows below `done`, and so must meet all of the later columns
     * at once: the gemm that it gives. Otherwise NULL. */
    struct gpublas_op (*trailing_update)(struct gpublas_view a, struct span done,
                                         struct span columns);
};

enum gpublas_status factor(struct emitter *emitter, const struct problem *problem,
                           const struct factor_method *method);

/* A `scratch_elements`. */
double factor_copy_elements(const struct problem *problem);

/* ---- By parts, on host memory
 *
 * A matrix that is too large for a device, and what is left after a failure, both go by the same
 * block steps as on a device. */

/* The first part of a count of at least 2. */
int64_t half_of(int64_t count);

/* Whether the budget has room for a few of a's columns, whole. */
bool has_room_for_columns(const struct problem *problem, int64_t budget);

/* A `can_split`. Where panels are too tall for the device, the host factors them. */
bool can_split_factorization(const struct problem *problem, int64_t budget);

/* Factors these columns from the diagonal down. Returns info. */
int64_t factor_part(struct session *session, const struct problem *problem, struct span columns);

/* Given the factors of the first `done` columns, updates the later ones. */
void update_later_columns(struct session *session, const struct problem *problem,
                          const struct factor_method *method, int64_t done);

/* Given that, factors them, and repeats any row exchanges in the first. Returns their info. */
int64_t factor_later_columns(struct session *session, const struct problem *problem,
                             const struct factor_method *method, int64_t done);

/* The `by_parts` and the `resume` of a driver that has `factors` and `uses`. */
host_algorithm factor_then_use;
int64_t resume_factor_then_use(struct session *session, const struct problem *problem,
                               struct committed committed);

#endif
