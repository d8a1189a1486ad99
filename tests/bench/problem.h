/* A case with its operands on the host, and a check of its result. */
#ifndef GPUBLAS_BENCH_PROBLEM_H
#define GPUBLAS_BENCH_PROBLEM_H

#include "bench/bench.h"
#include "bench/cases.h"
#include "bench/operand.h"

/* Whatever BLAS calls them, a and b are the inputs in order, and c is the output. A solver works in
 * c alone, where gesv and gels have their right-hand sides after the matrix. But trtrs and gecon
 * read a. */
struct problem {
    struct bench_case is;
    struct operand a, b, c;
    struct operand start; /* what c holds before a call that works in place */
    struct operand aside; /* a solver's pivots, with room for 64 bits each, its tau or its values */
    struct operand u, vt; /* of an SVD */
    struct work work;
    int depth;                   /* the number of terms in an element of c */
    struct projection *expected; /* for each member of the batch */
    double *first_values;        /* the first right spectrum, or NaN until there is one */
};

/* Ends the program if the text names no case. */
struct problem problem_new(const char *text);
void problem_free(struct problem *problem);

/* The unit roundoff of the arithmetic: that of f64 or of f32. */
static inline double problem_roundoff(const struct problem *problem)
{
    return gpublas_type_is_double(problem->c.type) ? 0x1p-53 : 0x1p-24;
}

/* Has any pivots read as 32-bit integers from now on. */
static inline void problem_narrow_pivots(struct problem *problem)
{
    if (problem->aside.type == GPUBLAS_I64)
        problem->aside.type = GPUBLAS_I32;
}

/* Readies the outputs for a call. Unless the routine reads them, that means NaN. */
void problem_reset(const struct problem *problem);

/* Whether c holds the answer. If not, says so on standard error. */
bool problem_solved(const struct problem *problem, const char *contender);

#endif
