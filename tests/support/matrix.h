/* Holds the result of a gemm on test matrices to the reference. */
#ifndef GPUBLAS_TESTS_MATRIX_H
#define GPUBLAS_TESTS_MATRIX_H

#include "check/reference.h"

/* Counts the elements of `result`, laid out as gemm->c is, that break the error bound of a chain of
 * rounded operations, or that changed outside its triangle, and the gaps that were written. Large
 * results are sampled along diagonals. */
int64_t count_wrong(const struct gpublas_op *gemm, const void *result);

/* Dense and column-major, with zeros where the view stores nothing. The caller frees it. */
wide *view_copied(const struct gpublas_view *view);

#endif
