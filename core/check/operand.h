/* A vector or matrix in host memory, stored in one of the ways that BLAS defines. */
#ifndef GPUBLAS_CHECK_OPERAND_H
#define GPUBLAS_CHECK_OPERAND_H

#include "base/common.h"
#include "check/numbers.h"

enum storage { STORAGE_NONE, STORAGE_VECTOR, STORAGE_FULL, STORAGE_BAND, STORAGE_PACKED };

/* The freedom that BLAS leaves in where the elements lie. */
struct spacing {
    int64_t increment;
    int64_t gap;          /* after each line, and after each matrix of a batch */
    int64_t offset, tail; /* guard elements before and after the whole */
    bool aligned;         /* the gap is widened to suit vector loads */
    bool shared;          /* one matrix serves the whole batch */
};

struct operand {
    enum storage storage;
    enum gpublas_type type;
    struct spacing spacing;
    int64_t batch, rows, columns;
    int64_t below, above; /* how many diagonals are stored on each side of the main one */
    bool row_major, symmetric, hermitian, unit_diagonal, is_output;

    /* Set by operand_allocate. */
    int64_t step; /* the increment, or the leading dimension */
    int64_t batch_stride;
    int64_t length; /* of the memory, with its guards */
    void *before;   /* what the call is given */
    void *after;    /* what it works on, which ends at a page that faults */
};

struct position {
    int64_t matrix, row, column;
};

#define EACH_STORED(operand, at)                                                                   \
    for (struct position at = {0}; at.matrix < (operand)->batch; at.matrix++)                      \
        for (at.column = 0; at.column < (operand)->columns; at.column++)                           \
            for (at.row = larger(0, at.column - (operand)->above);                                 \
                 at.row < smaller((operand)->rows, at.column + (operand)->below + 1); at.row++)

/* Every element starts as poison. */
void operand_allocate(struct operand *operand);
void operand_free(struct operand *operand);
size_t operand_bytes(const struct operand *operand);

/* These take stored positions. Setting leaves poison wherever BLAS implies a value. */
void operand_set(const struct operand *operand, struct position at, wide value);
wide operand_result(const struct operand *operand, struct position at);

/* One matrix that the operand stood for before the call, and one element of it. */
struct gpublas_view operand_view(const struct operand *operand, int64_t matrix);
wide operand_value(const struct operand *operand, struct position at);

/* The pointer that BLAS takes for one matrix of the batch. */
void *operand_pointer(const struct operand *operand, int64_t matrix);

/* The index of an element whose bits have changed, other than an output's stored ones; or -1. */
int64_t operand_stray_write(const struct operand *operand);

#endif
