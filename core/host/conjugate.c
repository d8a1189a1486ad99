#include "host/conjugate.h"

#include "host/forward.h"

#include <stdlib.h>

/* A vector operand, and the scratch space that may stand in for it. */
struct vector {
    void **data;
    int64_t *increment;
    int64_t length;
    bool conjugated_in_place;
    void *heap;
    double stack[2 * 128];
};

/* Writes the conjugates of `length` elements, `from_step` apart, `to_step` apart. */
static void conjugate(enum gpublas_type type, int64_t length, const void *from, int64_t from_step,
                      void *to, int64_t to_step)
{
    for (int64_t i = 0; i < length; i++) {
        const int64_t in = 2 * i * from_step, out = 2 * i * to_step;
        if (type == GPUBLAS_C64) {
            ((double *)to)[out] = ((const double *)from)[in];
            ((double *)to)[out + 1] = -((const double *)from)[in + 1];
        } else {
            ((float *)to)[out] = ((const float *)from)[in];
            ((float *)to)[out + 1] = -((const float *)from)[in + 1];
        }
    }
}

static void conjugate_in_place(enum gpublas_type type, const struct vector *vector)
{
    const int64_t step = llabs(*vector->increment);
    conjugate(type, vector->length, *vector->data, step, *vector->data, step);
}

/* An input is copied, since other threads may be reading it, unless memory has run out. */
static void begin(enum gpublas_type type, struct vector *vector, bool as_input, bool as_output)
{
    void *copy = NULL;
    const size_t bytes = vector->length * gpublas_type_bytes(type);
    vector->heap = as_input && bytes > sizeof vector->stack ? malloc(bytes) : NULL;
    if (as_input)
        copy = bytes > sizeof vector->stack ? vector->heap : vector->stack;
    vector->conjugated_in_place = as_output || (as_input && !copy);
    if (vector->conjugated_in_place)
        conjugate_in_place(type, vector);
    if (copy) {
        conjugate(type, vector->length, *vector->data, llabs(*vector->increment), copy, 1);
        *vector->data = copy;
        *vector->increment = *vector->increment < 0 ? -1 : 1;
    }
}

static void end(enum gpublas_type type, struct vector *vector)
{
    if (vector->conjugated_in_place)
        conjugate_in_place(type, vector);
    free(vector->heap);
}

static void describe(struct vector *vector, void **data, int64_t *increment, int64_t length)
{
    vector->data = data;
    vector->increment = increment;
    vector->length = length;
}

void forward_conjugated(function *entry, struct calling calling, const struct call *call)
{
    const enum gpublas_type type = call->routine.type;
    const enum family family = call->routine.family;
    const unsigned wanted = call->conjugations;
    const bool has_m = family == FAMILY_GEMV || family == FAMILY_GBMV || family == FAMILY_GERC;
    const int64_t rows = has_m ? call->m : call->n;
    const bool is_empty = rows == 0 || call->n == 0;

    struct call twin = *call;
    union result alpha, beta;
    if (wanted & CONJUGATE_ALPHA) {
        conjugate(type, 1, call->alpha, 1, &alpha, 1);
        twin.alpha = &alpha;
    }
    if (wanted & CONJUGATE_BETA) {
        conjugate(type, 1, call->beta, 1, &beta, 1);
        twin.beta = &beta;
    }
    struct vector x, y;
    describe(&x, &twin.x, &twin.incx, is_empty ? 0 : family == FAMILY_GERC ? rows : call->n);
    describe(&y, &twin.y, &twin.incy, is_empty ? 0 : family == FAMILY_GERC ? call->n : rows);
    begin(type, &x, wanted & CONJUGATE_X, wanted & CONJUGATE_OUTPUT_X);
    begin(type, &y, wanted & CONJUGATE_Y, wanted & CONJUGATE_OUTPUT_Y);
    forward_call(entry, calling, &twin);
    end(type, &x);
    end(type, &y);
}
