/* A loop as a call of a LAPACK driver. Drivers overwrite their inputs, and NumPy's loops do not, so
 * each operand is copied to its output, or else to memory of the task's own. */
#ifndef GPUBLAS_LOOPS_TASK_H
#define GPUBLAS_LOOPS_TASK_H

#include "loops/loop.h"

struct operand {
    /* The data of either may be NULL, and they may be one and the same. */
    struct stack source, target;
    enum content content;
    /* In the call. The last two may be NULL. */
    void **pointer;
    int64_t *leading, *stride;
    struct stack work; /* what the driver is given */
};

enum { OPERAND_LIMIT = 4 };

struct task {
    struct loop loop;
    /* Has the sizes and flags. `has_pivots` asks for n of them. */
    struct call call;
    bool has_pivots;
    struct operand operands[OPERAND_LIMIT]; /* the first is A; ends early if one has no pointer */
    /* Writes any other results of a member whose info is 0, or returns false. May be NULL. */
    bool (*finish)(const struct task *task, int64_t member);
};

typedef void task_describer(struct task *task);

/* The routines are those in f32. `batch` serves stacks; if it is `single`, NumPy's loop does. */
void task_run(struct loop loop, enum routine single, enum routine batch, task_describer *describe);

#endif
