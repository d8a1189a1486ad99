/* BLAS's rules for arguments. */
#ifndef GPUBLAS_OP_VALIDATE_H
#define GPUBLAS_OP_VALIDATE_H

#include "op/call.h"

struct bad_argument {
    int position;     /* among the Fortran arguments, from 1; CBLAS's layout is 0 */
    const char *name; /* NULL if there is none */
};

struct bad_argument blas_bad_argument(const struct call *call);

/* The reference wants a leading dimension of 1 for an empty matrix, where other BLAS also take 0.
 * This replaces such a 0. */
void call_forgive_empty_matrices(struct call *call);

#endif
