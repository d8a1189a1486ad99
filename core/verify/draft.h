/* A bounded copy of part of a product's output, on which a device works until its result is
 * trusted. */
#ifndef GPUBLAS_VERIFY_DRAFT_H
#define GPUBLAS_VERIFY_DRAFT_H

#include "blas/split.h"

/* How a gemm's output is cut into blocks, each of which fits in `bytes`. */
struct draft_plan {
    int64_t rows, columns, members;
    int64_t blocks;
    size_t bytes;
};

struct draft_plan draft_plan(const struct gpublas_op *gemm);

/* Returns false if this block lies outside a triangular output. */
bool draft_block(const struct gpublas_op *gemm, const struct draft_plan *plan, int64_t serial,
                 struct gpublas_op *block);

/* Starts a draft in `memory`, and gives the operations that complete it; their c is the draft.
 * It is a full rectangle even if the block is not, since a triangle has no cheap projection. */
void draft_begin(const struct gpublas_op *block, void *memory, struct parts *terms);

/* Copies the draft in `memory` to the block's output. */
void draft_commit(const struct gpublas_op *block, void *memory);

#endif
