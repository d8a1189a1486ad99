/* The arrays that a trial starts from. */
#ifndef GPUBLAS_CHECK_SOLVERS_INPUT_H
#define GPUBLAS_CHECK_SOLVERS_INPUT_H

#include "check/solvers/checks.h"

/* Returns the trial's call. *matrix is its A before any factoring, which the caller frees. */
struct call input_new(const struct trial *trial, struct array *matrix);

#endif
