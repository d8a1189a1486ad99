/* Matrices that are given as LAPACK's factors: their projections, and the rules of pivoting. */
#ifndef GPUBLAS_CHECK_SOLVERS_FACTORS_H
#define GPUBLAS_CHECK_SOLVERS_FACTORS_H

#include "check/projection.h"

typedef const struct gpublas_view operand;

/* Of getrf's results, for a matrix with so many rows. */
bool pivots_are_in_range(operand pivots, int64_t rows);
/* Whether each pivot was the largest in its column. */
bool multipliers_are_bounded(operand factors);

/* The pivots are in range. */
struct projection project_lu(operand factors, operand pivots);
struct projection project_cholesky(operand factor, char uplo);

/* As geqrf leaves them. tau's length is their number. */
struct reflectors {
    struct gpublas_view vectors, tau;
};

/* The row times Q for 'N', and otherwise times its conjugate transpose. */
struct projection times_q(struct projection row, struct reflectors q, char trans);
struct projection project_qr(struct reflectors q);

#endif
