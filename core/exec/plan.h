/* Cuts a gemm on host memory into blocks that fit on a device, and a block into steps that let
 * uploads, products and downloads overlap. Pure arithmetic. */
#ifndef GPUBLAS_EXEC_PLAN_H
#define GPUBLAS_EXEC_PLAN_H

#include "exec/view.h"

struct plan {
    /* The largest block, laid out in one device buffer of `bytes`. Its buffers are NULL. */
    struct gpublas_op block;
    int64_t bytes;
    /* How many blocks it takes to cover m, n and k. */
    int64_t blocks_m, blocks_n, blocks_k;
};

/* `gemm` has at least one output. Any budget from 1 MiB up is kept. */
struct plan plan_blocks(const struct gpublas_op *gemm, int64_t budget_bytes);

/* The bytes that cross the link, in both directions together. */
double plan_traffic(const struct plan *plan, const struct gpublas_op *gemm);

/* Uploads these rows of A and columns of B, and computes the outputs that they complete. */
struct step {
    struct span a_rows, b_columns;
    struct window output;
};

enum { PLAN_PANEL_LIMIT = 32, PLAN_STEP_LIMIT = 2 * PLAN_PANEL_LIMIT };

/* Returns the number of steps. Their outputs cover the block's exactly once. */
int plan_steps(const struct gpublas_op *block, struct step steps[PLAN_STEP_LIMIT]);

#endif
