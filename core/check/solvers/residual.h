/* How far a solver's results are from satisfying their definitions. Each residual is a Frobenius
 * norm, relative to that of the data, and is estimated from a projection. */
#ifndef GPUBLAS_CHECK_SOLVERS_RESIDUAL_H
#define GPUBLAS_CHECK_SOLVERS_RESIDUAL_H

#include "check/solvers/factors.h"

long double frobenius_norm(operand a);
/* These free the rows. A distance of 0 is that on any scale. */
long double distance(struct projection x, struct projection y, long double scale);
long double length_of(struct projection row);
/* Of the adjoint of b - a x. */
struct projection project_misfit(operand a, operand x, operand b);

/* Of the factors whose product has this projection, which is freed. */
long double residual_of_factors(operand a, struct projection product);
long double residual_of_solution(operand a, operand x, operand b);
long double residual_of_inverse(operand a, operand inverse);

/* The furthest that any of them is from being unitary. */
long double residual_of_reflectors(struct reflectors q);
long double residual_of_columns(struct reflectors q, operand columns);
long double residual_of_product(struct reflectors q, char side, char trans, operand c,
                                operand product);
/* Of geqrt's triangles, against the reflectors that they are to stand for. */
long double residual_of_triangles(struct reflectors q, operand t);

/* Of R alone, by R^H R = A^H A. */
long double residual_of_r(operand a, operand r);
/* Whether b - a x is orthogonal to a's columns, and whether `rest` has its norm. */
long double residual_of_least_squares(operand a, operand x, operand b);
long double residual_of_rest(operand a, operand x, operand b, operand rest);

#endif
