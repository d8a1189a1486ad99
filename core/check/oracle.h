/* BLAS's definitions in long double, with componentwise error bounds. Each function fails the
 * running test at the first element that is wrong. */
#ifndef GPUBLAS_CHECK_ORACLE_H
#define GPUBLAS_CHECK_ORACLE_H

#include "check/problem.h"
#include "check/reference.h"

/* Checks the outputs of a call that has been made, and that it changed nothing else. */
void oracle_check(const struct problem *p);

/* Its parts, for the three kinds of form. */
void oracle_check_map(const struct problem *p);
void oracle_check_reduction(const struct problem *p);
void oracle_check_product(const struct problem *p);

/* A value, and how far from it a right answer may be. */
struct estimate {
    wide value;
    long double error;
};

/* What the problem's arithmetic may make of the sum, once that is stored in an output. */
struct estimate estimate_of(const struct problem *p, struct sum sum);

/* Where the estimate is not finite, a real result must equal it, and a complex one must have a part
 * that is not finite. */
void oracle_expect(const struct problem *p, const struct operand *output, struct position at,
                   struct estimate estimate);

#endif
