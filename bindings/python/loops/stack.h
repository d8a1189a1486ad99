/* Stacks of matrices with any strides, as NumPy hands them to a loop. */
#ifndef GPUBLAS_LOOPS_STACK_H
#define GPUBLAS_LOOPS_STACK_H

#include "op/view.h"

/* A vector is one column. Steps are in bytes, and may be 0 or negative. */
struct stack {
    char *data;
    enum gpublas_type type;
    int64_t members, rows, columns;
    int64_t member_step, row_step, column_step;
};

static inline char *stack_element(const struct stack *stack, int64_t member, int64_t i, int64_t j)
{
    return stack->data + member * stack->member_step + i * stack->row_step + j * stack->column_step;
}

struct stack stack_transposed(struct stack stack);

/* One of the same shape with no gaps, and as yet no data. */
struct stack stack_packed(struct stack model, bool by_rows);

/* Whether two of one shape have each element at the same offset. */
bool stack_lies_as(const struct stack *a, const struct stack *b);

/* The next three use several threads, if that is worthwhile. The first two are for f64 and c64. */

/* As many rows as both have. */
void stack_copy(struct stack from, struct stack to);

/* Writes zeros above the diagonal. */
void stack_clear_upper(struct stack stack);

/* Sets marks[i] to 1 if member i has an Inf or a NaN. Its rows or its columns are contiguous. */
void stack_mark_not_finite(struct stack stack, char *marks);

#endif
