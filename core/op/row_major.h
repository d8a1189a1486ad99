/* A row-major matrix is the transpose of a column-major one, so a row-major call has a column-major
 * twin that computes the transposed equation. */
#ifndef GPUBLAS_OP_ROW_MAJOR_H
#define GPUBLAS_OP_ROW_MAJOR_H

#include "op/call.h"

/* Turns a valid row-major call into its twin. `row_major` stays set, for the trace. */
void to_column_major(struct call *call);

/* Whether the twin's m is the caller's n. */
bool has_exchanged_sizes(const struct call *call);

#endif
