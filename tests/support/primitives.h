/* The plugin interface's primitives, as plainly as they can be written, on host memory. */
#ifndef GPUBLAS_TESTS_PRIMITIVES_H
#define GPUBLAS_TESTS_PRIMITIVES_H

#include "support/matrix.h"

/* Whether the op keeps to the limits that the interface promises a plugin. */
bool primitive_is_legal(const struct gpublas_op *op, bool has_trsv_and_symv);

/* One that spoils fills its outputs with a wrong value instead. */
void primitive_run(struct gpublas_op op, bool spoils);

#endif
