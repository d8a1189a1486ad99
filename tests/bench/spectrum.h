/* The check of eigenvalues, singular values and their vectors. */
#ifndef GPUBLAS_BENCH_SPECTRUM_H
#define GPUBLAS_BENCH_SPECTRUM_H

#include "bench/problem.h"

/* As problem_solved. Vectors must be orthonormal and give the matrix back. Values must be in order,
 * give its Frobenius norm, and agree with those of the first contender. */
bool spectrum_is_right(const struct problem *problem, const char *contender);

#endif
