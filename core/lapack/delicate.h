/* Problems whose answers programs rely on beyond the normwise bound, and on which LAPACK tends to
 * do better than that bound. Each function is an `on_host_memory` that leaves those to the host,
 * unless the session is forced. */
#ifndef GPUBLAS_LAPACK_DELICATE_H
#define GPUBLAS_LAPACK_DELICATE_H

#include "lapack/driver.h"

/* For an eigenproblem. */
host_algorithm solve_unless_graded;

/* For an SVD. */
host_algorithm solve_unless_rank_is_in_doubt;

#endif
