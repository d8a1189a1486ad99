/* What a trial of a solver is made from. */
#ifndef GPUBLAS_CHECK_SOLVERS_CASE_H
#define GPUBLAS_CHECK_SOLVERS_CASE_H

#include "check/solvers/api.h"

/* Of the matrix that is factored, whether by the routine or beforehand by the host. */
enum content {
    RANDOM,
    /* Its pivots are 1 or -1, with rivals of the same size, or else 0. For getrf and gesv. */
    TIED,
    /* At `place` LU meets a zero pivot and Cholesky one that is not positive, and later another.
     * A triangle has a zero there. QR needs no reflection before that place. */
    DEGENERATE,
    /* At `place` on the diagonal. For routines that factor. */
    WITH_NAN,
    WITH_INFINITY,
    NEAR_OVERFLOW,
    NEAR_UNDERFLOW,
    /* The matrix is random, and only B is near overflow. For gels. */
    WITH_HUGE_B,
    /* Positive, and so large that a long column's sum overflows, but not its norm. For geqrf. */
    OVERFLOWING_SUMS,
    /* Columns come in ever longer runs, in which they differ less and less. For geqrf. */
    NEARLY_DEPENDENT,
    /* The first column is, so that its pivot has no reciprocal. For getrf and geqrf. */
    SUBNORMAL,
    /* The factors have a subnormal pivot at `place`, so their inverse overflows. */
    VANISHING_PIVOT
};

/* Of the arguments, those that the routine lacks are ignored. 'T' means 'C' for complex reflectors,
 * and nb is cut to their number. */
struct trial {
    struct arguments arguments;
    enum content content;
    int64_t place; /* from 1 */
    int64_t gap;   /* between columns; an odd one sets min_lwork too */
    uint64_t seed;
};

#endif
