/* A loop as a call of a LAPACK driver. The device reads NumPy's inputs and writes its outputs where
 * they lie. Only an array with gaps, or in another order than A, goes through a copy. */
#ifndef GPUBLAS_LOOPS_TASK_H
#define GPUBLAS_LOOPS_TASK_H

#include "loops/loop.h"

struct operand {
    /* The data of either may be NULL, and they may be one and the same. If they differ in height,
     * the driver's array has the greater. */
    struct stack source, target;
    /* In the call. The last two may be NULL. */
    void **pointer;
    int64_t *leading, *stride;
    bool is_kept; /* `finish` reads the result, though it has no target */
    /* What the driver reads and writes. The data of either may be NULL. */
    struct stack input, output;
    int64_t copy_bytes;
};

enum { OPERAND_LIMIT = 4 };

struct task {
    struct loop loop;
    /* Has the sizes and flags. `has_pivots` asks for n of them. */
    struct call call;
    bool has_pivots;
    /* Otherwise A has a source that is its target, or else one that the driver leaves alone. */
    bool is_out_of_place;
    struct sources sources;
    int64_t rank;
    struct operand operands[OPERAND_LIMIT]; /* the first is A; ends early if one has no pointer */
    /* These may be NULL. The second writes any other results of a member whose info is 0, or
     * returns false. */
    void (*finish_all)(const struct task *task);
    bool (*finish)(const struct task *task, int64_t member);
};

typedef void task_describer(struct task *task);

/* The routines are those in f32. `batch` serves stacks; if it is `single`, NumPy's loop does. */
void task_run(struct loop loop, enum routine single, enum routine batch, task_describer *describe);

#endif
