/* What the tuner times: each job at a class of sizes. A new class of shapes is a new row. */
#ifndef GPUBLAS_TUNE_EXERCISE_H
#define GPUBLAS_TUNE_EXERCISE_H

#include "device/tuning.h"
#include "op/operation.h"

struct sizes {
    int64_t m, n, k;
};

struct exercise {
    enum tuning_job job;
    const char *label;
    /* Of its rule, with 0 for none. No two classes of a job overlap. */
    int64_t bounds[BOUND_COUNT];
    /* A slow device stays at the first, and a fast one grows to the last. */
    struct sizes first, last;
};

enum { EXERCISE_COUNT = 14 };

/* The most important first: that is the large gemm. */
extern const struct exercise exercises[EXERCISE_COUNT];

/* An op with no buffers, whose operands each start one. For a gemm, bits 0 and 1 of `form`
 * transpose and conjugate a and b. An odd form reads c, where the job leaves that open. */
struct gpublas_op exercise_op(enum tuning_job job, enum gpublas_type type, struct sizes sizes,
                              int form);

static inline int64_t operand_bytes(const struct gpublas_view *view)
{
    return larger(view->column_stride * view->columns, view->row_stride * view->rows) *
           (int64_t)gpublas_type_bytes(view->type);
}

#endif
