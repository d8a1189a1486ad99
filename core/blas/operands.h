/* BLAS's ways of storing a matrix or a vector, as views. */
#ifndef GPUBLAS_BLAS_OPERANDS_H
#define GPUBLAS_BLAS_OPERANDS_H

#include "op/call.h"
#include "op/view.h"

struct gpublas_view operand_matrix(const struct call *call, void *data, int64_t rows,
                                   int64_t columns, int64_t leading);

/* With a negative increment, the first element is the last in memory. */
struct gpublas_view operand_column(const struct call *call, void *data, int64_t length,
                                   int64_t increment);

struct gpublas_view operand_through(char trans, struct gpublas_view stored);

/* A matrix that is rows x columns after the transpose that `trans` asks for. */
struct gpublas_view operand_factor(const struct call *call, void *data, int64_t leading, char trans,
                                   int64_t rows, int64_t columns);

/* The call's A, of n columns, in band storage. */
struct gpublas_view operand_band(const struct call *call, int64_t rows, int64_t below,
                                 int64_t above);

/* The triangle that uplo and diag describe, with `flags` added to its structure. */
struct gpublas_view operand_triangle(const struct call *call, struct gpublas_view square,
                                     unsigned flags);

/* The same for the A of a level-2 routine, in the storage of its family. */
struct gpublas_view operand_square(const struct call *call, unsigned flags);

#endif
