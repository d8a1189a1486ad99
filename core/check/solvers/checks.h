/* What each solver is given, and what its results must satisfy. */
#ifndef GPUBLAS_CHECK_SOLVERS_CHECKS_H
#define GPUBLAS_CHECK_SOLVERS_CHECKS_H

#include "check/solvers/case.h"

struct outcome {
    struct trial trial;
    struct array matrix; /* A, before any factoring */
    struct call before, after;
};

/* In place of a factoring, for a triangular matrix. */
#define NO_FACTORING SOLVER_COUNT

extern const struct solver_check {
    enum solver factoring; /* whose factors it makes or takes */
    enum { TAKES_MATRIX, TAKES_FACTORS } input;
    void (*check)(const struct outcome *outcome);
} solver_checks[SOLVER_COUNT];

static inline enum solver factoring_of(enum solver solver)
{
    return solver_checks[solver].factoring;
}

static inline bool takes_factors(enum solver solver)
{
    return solver_checks[solver].input == TAKES_FACTORS;
}

static inline bool uses_reflectors(enum solver solver)
{
    const enum solver factoring = factoring_of(solver);
    return factoring == GEQRF || factoring == GELQF || factoring == GEQRT;
}

/* Then k is their number. */
static inline bool takes_reflectors(enum solver solver)
{
    return uses_reflectors(solver) && takes_factors(solver);
}

/* A matrix of the call, with any reflectors in its columns: LQ factors are the adjoint's QR. */
static inline struct gpublas_view as_for_qr(const struct arguments *given, struct gpublas_view a)
{
    const bool is_lq =
        factoring_of(given->solver) == GELQF || (given->solver == GELS && given->m < given->n);
    return transposed(a, is_lq ? 'C' : 'N');
}

/* Fails the running test unless info, the guards and the results are all right. */
void check_outcome(const struct outcome *outcome);

#endif
