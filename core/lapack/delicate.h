/* Eigenproblems and SVDs whose answers programs rely on beyond the normwise bound, and on which
 * LAPACK tends to do better than that bound. */
#ifndef GPUBLAS_LAPACK_DELICATE_H
#define GPUBLAS_LAPACK_DELICATE_H

#include "lapack/driver.h"

/* An `on_host_memory` that leaves those to the host, unless the session is forced. */
host_algorithm solve_unless_delicate;

#endif
