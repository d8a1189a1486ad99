/* The solvers' own primitives, by the textbook's unblocked algorithms, on host memory. */
#ifndef GPUBLAS_TESTS_PANELS_H
#define GPUBLAS_TESTS_PANELS_H

#include "support/matrix.h"

bool permute_is_legal(const struct gpublas_op *op);
void permute_run(const struct gpublas_op *op);

bool panel_is_legal(const struct gpublas_op *op);
void panel_run(const struct gpublas_op *op);

/* Makes x into beta, followed by the reflector without its leading 1. Returns tau. */
wide make_reflector(wide *x, int64_t length);

#endif
