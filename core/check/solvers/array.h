/* The arrays of a solver's call, each among guards that must not change. */
#ifndef GPUBLAS_CHECK_SOLVERS_ARRAY_H
#define GPUBLAS_CHECK_SOLVERS_ARRAY_H

#include "check/numbers.h"
#include "check/views.h"

#include <gpublas/gpublas.h>

struct array {
    struct gpublas_view view;  /* what a routine may refer to */
    struct gpublas_view whole; /* with the guards */
};

/* Random, with `gap` guards before it and after each column, and if so a column of them too.
 * Then comes a page that faults. Pivots are illegal instead. */
struct array array_new(enum gpublas_type type, int64_t rows, int64_t columns, int64_t gap,
                       uint64_t *state);
struct array array_clone(const struct array *array);
/* A clone that lies by rows, guards and all. */
struct array array_row_major(const struct array *array);
/* The bits, between arrays that differ only in layout. */
void array_copy(const struct array *from, const struct array *to);
/* Either may be all zeros, for an array that a call lacks. */
int64_t array_count(const struct array *array);
void array_free(const struct array *array);

/* As LAPACK takes it: the view's first element, or NULL, and its leading dimension. */
void *array_start(const struct array *array);
int32_t array_stride(const struct array *array);

/* These queue a copy, guards and all. The device's array starts where the view does, and the caller
 * frees its buffer. */
struct gpublas_array array_upload(struct gpublas_context *context, struct gpublas_queue *queue,
                                  const struct array *array);
void array_download(struct gpublas_queue *queue, struct gpublas_array from, const struct array *to);

/* Makes guards of the elements that `kept`, which starts where the array does, does not store. A
 * unit diagonal is not stored. */
void array_guard_all_but(const struct array *array, struct gpublas_view kept);

/* Whether the bits differ only in the array's view, or nowhere if it is not an output. */
bool array_is_intact(const struct array *array, const struct array *before, bool is_output);

bool is_all_finite(struct gpublas_view view);

uint64_t array_digest(const struct array *array, uint64_t digest);

#endif
