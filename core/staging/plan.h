/* Cuts a level-3 operation on host memory into blocks that fit a device buffer, and the pass over
 * each into steps that let uploads, computing and downloads overlap. Pure arithmetic. */
#ifndef GPUBLAS_STAGING_PLAN_H
#define GPUBLAS_STAGING_PLAN_H

#include "op/operation.h"

/* The size of the link's slots. A batch's matrices cross it whole, so none but a shared one may be
 * larger than this. */
#define PLAN_MEMBER_LIMIT_BYTES (4 * MIB)

/* Smaller panels cost more than they hide, so a block of this size is computed in one step. */
enum { PLAN_LEAST_PANEL_BYTES = 1 << 20 };

struct plan {
    /* The largest block, laid out in one device buffer of `bytes`. Its buffers are NULL. */
    struct gpublas_op block;
    int64_t bytes;
    double excess; /* how many times over the budget that is; at least 1 */
    /* How many blocks it takes to cover m, n and k. */
    int64_t blocks_m, blocks_n, blocks_k;
    /* Whether blocks follow each other down the columns of C, which keeps B on the device, or along
     * its rows, which keeps A. */
    bool keeps_b;
    /* Where k is cut, a and b have a second place, this many elements further on. */
    int64_t second_place;
};

/* `op` has at least one output. A plain product is cut into blocks, and keeps any budget from 2 MiB
 * up, unless it is reproducible and its k alone is too long. Any other operation is one block,
 * whose bytes may be over the budget. */
struct plan plan_blocks(const struct gpublas_op *op, int64_t budget_bytes);

/* The bytes that cross the link, in both directions together. */
double plan_traffic(const struct plan *plan, const struct gpublas_op *op);

/* The work on one block. A window of C stays on the device from its first pass to its last. */
struct pass {
    struct window window;
    struct span depth;
    bool is_first, is_last;  /* of its window */
    bool brings_a, brings_b; /* if not, the pass before has left it there */
    int place;               /* of a and b: 0 or 1 */
    /* How the computed part of the window grows. */
    enum growth { GROWS_AS_SQUARE, GROWS_DOWN, GROWS_ACROSS } growth;
};

static inline int64_t plan_pass_count(const struct plan *plan)
{
    return plan->blocks_m * plan->blocks_n * plan->blocks_k;
}

struct pass plan_pass(const struct plan *plan, const struct gpublas_op *op, int64_t serial);

/* The outputs whose last pass is this one or a later one. Either window may be empty. */
void plan_outputs_from(const struct plan *plan, const struct gpublas_op *op, int64_t serial,
                       struct window windows[2]);

/* Uploads these rows of A and columns of B, for the output's members, and computes the outputs that
 * they complete. All are counted from the block's corner. */
struct step {
    struct span a_rows, b_columns;
    struct piece output;
};

enum { PLAN_PANEL_LIMIT = 32, PLAN_STEP_LIMIT = 2 * PLAN_PANEL_LIMIT };

/* `block` is the pass's part of the operation. Returns the number of steps, whose outputs cover the
 * block's exactly once. With a square input, the first step only uploads that. */
int plan_steps(const struct gpublas_op *block, const struct pass *pass,
               struct step steps[PLAN_STEP_LIMIT]);

#endif
