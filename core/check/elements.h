/* Matrices of any type in host memory, read and written as wide numbers. */
#ifndef GPUBLAS_CHECK_ELEMENTS_H
#define GPUBLAS_CHECK_ELEMENTS_H

#include "check/guarded.h"
#include "check/random.h"

#include <gpublas/plugin.h>
#include <stdbool.h>

typedef long double _Complex wide;

/* BLAS's measure: the sum of the parts' magnitudes. */
long double size_of(wide value);

wide element_get(enum gpublas_type type, const void *array, int64_t index);
void element_set(enum gpublas_type type, void *array, int64_t index, wide value);

int64_t element_index(const struct gpublas_view *view, int64_t row, int64_t column);
bool view_stores(const struct gpublas_view *view, int64_t row, int64_t column);
/* Whether it is stored or mirrored, and so is not zero by structure. */
bool view_has(const struct gpublas_view *view, int64_t row, int64_t column);

/* These take views whose buffer is host memory, and respect their structure. */
wide view_get(const struct gpublas_view *view, int64_t row, int64_t column);
void view_set(const struct gpublas_view *view, int64_t row, int64_t column, wide value);
size_t view_bytes(const struct gpublas_view *view);

/* A column-major matrix, seen through BLAS's flag `trans` as rows x columns. It is random, has NaN
 * in the `gap` elements after each column and the `offset` before the first, and ends at a page
 * that faults. */
struct gpublas_view matrix_new(enum gpublas_type type, char trans, int64_t rows, int64_t columns,
                               int64_t gap, int64_t offset, uint64_t *state);
void matrix_fill(const struct gpublas_view *matrix, wide value);
void matrix_scale(const struct gpublas_view *matrix, long double factor);
void matrix_free(const struct gpublas_view *matrix);

#endif
