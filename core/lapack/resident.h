/* Runs a driver on operands that are on a device. */
#ifndef GPUBLAS_LAPACK_RESIDENT_H
#define GPUBLAS_LAPACK_RESIDENT_H

#include "lapack/driver.h"

/* An emit_function, whose subject is a struct problem. Workspace that has no buffer goes
 * in scratch. */
enum gpublas_status emit_problem(struct emitter *emitter, const void *problem);

#endif
