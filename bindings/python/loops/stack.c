#include "loops/stack.h"

#include "base/threads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static int64_t element_bytes(const struct stack *stack)
{
    return (int64_t)gpublas_type_bytes(stack->type);
}

struct stack stack_transposed(struct stack stack)
{
    return (struct stack){stack.data, stack.type,        stack.members,     stack.columns,
                          stack.rows, stack.member_step, stack.column_step, stack.row_step};
}

struct stack stack_packed(struct stack model, bool by_rows)
{
    const int64_t bytes = element_bytes(&model);
    model.data = NULL;
    model.member_step = model.rows * model.columns * bytes;
    model.row_step = by_rows ? model.columns * bytes : bytes;
    model.column_step = by_rows ? bytes : model.rows * bytes;
    return model;
}

bool stack_lies_as(const struct stack *a, const struct stack *b)
{
    return (a->members == 1 || a->member_step == b->member_step) &&
           (a->rows == 1 || a->row_step == b->row_step) &&
           (a->columns == 1 || a->column_step == b->column_step);
}

/* ---- Passes over all elements, in strips of columns */

enum { TILE = 32, CLAIM_BYTES = 2 << 20 };

struct pass {
    void (*visit)(const struct pass *pass, int64_t member, struct span columns);
    struct stack from, to;
    char *marks;
    int64_t width; /* of a strip */
    _Atomic int64_t claimed;
};

/* A thread claims about a huge page at a time, so that two seldom fault in the same one. */
static void *visit_strips(void *context)
{
    struct pass *pass = context;
    const struct stack *to = &pass->to;
    const int64_t strips = divide_up(to->columns, pass->width), all = to->members * strips,
                  strip_bytes = to->rows * smaller(to->columns, pass->width) * element_bytes(to),
                  claim = divide_up(CLAIM_BYTES, strip_bytes);
    for (int64_t first; (first = atomic_fetch_add(&pass->claimed, claim)) < all;)
        for (int64_t i = first; i < smaller(first + claim, all); i++)
            pass->visit(pass, i / strips,
                        span_from(i % strips * pass->width, pass->width, to->columns));
    return NULL;
}

static void run_pass(struct pass *pass)
{
    const struct stack *to = &pass->to;
    threads_share(threads_for_bytes(to->members * to->rows * to->columns * element_bytes(to)),
                  visit_strips, pass);
}

static bool lies_by_rows(const struct stack *stack)
{
    return stack->columns > 1 &&
           (stack->rows == 1 || llabs(stack->column_step) < llabs(stack->row_step));
}

/* ---- Copying */

ALWAYS_INLINE void copy_elements(char *to, int64_t to_step, const char *from, int64_t from_step,
                                 int64_t count, int bytes)
{
    if (to_step == bytes && from_step == bytes)
        memcpy(to, from, count * bytes);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, bytes);
}

static void write_rows(const struct stack *to, int64_t member, struct span rows, int64_t j,
                       const void *from, int64_t step)
{
    char *first = stack_element(to, member, rows.start, j);
    if (to->type == GPUBLAS_F64)
        copy_elements(first, to->row_step, from, step, rows.length, 8);
    else
        copy_elements(first, to->row_step, from, step, rows.length, 16);
}

/* A transposition goes tile by tile, to stay in the cache. */
static void copy_strip(const struct pass *pass, int64_t member, struct span columns)
{
    const struct stack *from = &pass->from;
    const int64_t rows = pass->to.rows, height = lies_by_rows(from) ? TILE : rows;
    for (int64_t top = 0; top < rows; top += height)
        for (int64_t j = columns.start; j < span_end(columns); j++)
            write_rows(&pass->to, member, span_from(top, height, rows), j,
                       stack_element(from, member, top, j), from->row_step);
}

void stack_copy(struct stack from, struct stack to)
{
    to.rows = from.rows = smaller(from.rows, to.rows);
    const bool flips = lies_by_rows(&to);
    run_pass(&(struct pass){copy_strip, flips ? stack_transposed(from) : from,
                            flips ? stack_transposed(to) : to, .width = TILE});
}

static const double zero[2];

static void clear_above(const struct pass *pass, int64_t member, struct span columns)
{
    for (int64_t j = columns.start; j < span_end(columns); j++)
        write_rows(&pass->to, member, span_of(j), j, zero, 0);
}

static void clear_below(const struct pass *pass, int64_t member, struct span columns)
{
    for (int64_t j = columns.start; j < span_end(columns); j++)
        write_rows(&pass->to, member, span_between(j + 1, pass->to.rows), j, zero, 0);
}

void stack_clear_upper(struct stack stack)
{
    const bool flips = lies_by_rows(&stack);
    run_pass(&(struct pass){flips ? clear_below : clear_above,
                            .to = flips ? stack_transposed(stack) : stack, .width = TILE});
}

/* ---- Searching, in integers, which raise no floating-point flag */

static void search_member(const struct pass *pass, int64_t member, struct span columns)
{
    const struct stack *stack = &pass->to;
    const bool is_double = gpublas_type_is_double(stack->type);
    const uint32_t exponent = is_double ? 0x7ff00000 : 0x7f800000;
    const int64_t bytes = stack->rows * element_bytes(stack), step = is_double ? 8 : 4;
    bool is_found = false;
    for (int64_t j = columns.start; j < span_end(columns); j++)
        for (int64_t at = step - 4; at < bytes; at += step) {
            uint32_t high;
            memcpy(&high, stack_element(stack, member, 0, j) + at, sizeof high);
            is_found |= (high & exponent) == exponent;
        }
    pass->marks[member] = (char)is_found;
}

void stack_mark_not_finite(struct stack stack, char *marks)
{
    const struct stack lines = lies_by_rows(&stack) ? stack_transposed(stack) : stack;
    struct pass pass = {search_member, .to = lines, .width = lines.columns};
    pass.marks = marks;
    run_pass(&pass);
}
