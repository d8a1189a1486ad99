/* How a spectral driver's `run` ends. */
#ifndef GPUBLAS_LAPACK_UNSOLVED_H
#define GPUBLAS_LAPACK_UNSOLVED_H

#include "lapack/spectral/outcome.h"

enum gpublas_status set_info(struct emitter *emitter, const struct problem *problem, int64_t info);

/* Sets info, makes the values NaN, and gives up for a reason that is_unsolved. */
enum gpublas_status leave_unsolved(struct emitter *emitter, const struct problem *problem,
                                   enum gpublas_status reason, int64_t info);

/* These two do that unless the outcome is SOLVED, or the matrix's size is finite. */
enum gpublas_status require_solved(struct emitter *emitter, const struct problem *problem,
                                   enum outcome outcome);
enum gpublas_status require_finite(struct emitter *emitter, const struct problem *problem,
                                   struct gpublas_view matrix, double *size);

/* column = factor * column */
struct gpublas_op scaling_column(double factor, struct gpublas_view column);

/* The spacing of the type's numbers above 1. */
double epsilon_of(enum gpublas_type type);

/* A size, which may be any integer, for the formulas of workspaces. Their products fit. */
static inline int64_t bounded(int64_t size) { return smaller(larger(size, 0), 1 << 29); }

#endif
