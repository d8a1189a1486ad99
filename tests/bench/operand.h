/* Large matrices from malloc, filled by all cores. */
#ifndef GPUBLAS_BENCH_OPERAND_H
#define GPUBLAS_BENCH_OPERAND_H

#include "base/common.h"

#include <complex.h>
#include <gpublas/plugin.h>
#include <math.h>
#include <string.h>

/* How the stored elements are read. All but the first two read only one triangle. */
enum form { GENERAL, TRANSPOSED, SYMMETRIC, HERMITIAN, TRIANGULAR };

/* `batch` column-major matrices, with no gaps within or between them. */
struct operand {
    enum gpublas_type type;
    int64_t rows, columns; /* as read, so swapped from the stored ones if TRANSPOSED */
    int64_t batch;
    enum form form;
    bool upper;    /* the triangle that is read, if not the lower */
    uint64_t seed; /* of its random elements */
    void *data;    /* NULL for an operand that a routine lacks */
};

static inline int64_t operand_count(const struct operand *operand)
{
    return operand->rows * operand->columns * operand->batch;
}

/* The number of reals in an element. */
static inline int operand_parts(const struct operand *operand)
{
    return gpublas_type_is_complex(operand->type) ? 2 : 1;
}

static inline size_t operand_bytes(const struct operand *operand)
{
    return operand_count(operand) * gpublas_type_bytes(operand->type);
}

static inline int leading_dimension(const struct operand *operand)
{
    return (int)(operand->form == TRANSPOSED ? operand->columns : operand->rows);
}

/* The same memory, for a GENERAL or TRANSPOSED operand. */
static inline struct operand transpose_of(struct operand operand)
{
    const int64_t rows = operand.rows;
    operand.rows = operand.columns;
    operand.columns = rows;
    operand.form = operand.form == GENERAL ? TRANSPOSED : GENERAL;
    return operand;
}

/* One member of the batch, as it is read. */
struct gpublas_view operand_view(const struct operand *operand, int64_t member);

/* Allocates the operand, and makes every stored element uniform in [-1, 1), also in a triangle that
 * must not be read. A TRIANGULAR one gets a diagonal that keeps its condition number near 3, and a
 * HERMITIAN one a diagonal that makes it positive definite. Integers take their whole range. One
 * seed gives every real type the same numbers, rounded. */
void operand_randomize(struct operand *operand, uint64_t seed);

/* Copies `source`, which has the same shape, or if that has no data writes NaN, or -1
 * in integers. */
void operand_overwrite(const struct operand *operand, const struct operand *source);

#endif
