/* The solvers, as the rows of op/drivers.h give them: their names and their parameters. */
#ifndef GPUBLAS_CHECK_SOLVERS_TABLE_H
#define GPUBLAS_CHECK_SOLVERS_TABLE_H

#include "op/drivers.h"

#include <gpublas/gpublas.h>
#include <stdbool.h>

#define SOLVER_ENUMERATOR(family) family,
enum solver { FACTOR_TABLE(DRIVER_FAMILY, SOLVER_ENUMERATOR, NO_ARGUMENT) SOLVER_COUNT };

#define EACH_SOLVER(solver) for (enum solver solver = 0; solver < SOLVER_COUNT; solver++)

/* A value for each name in the table. */
struct argument_values {
    char side, uplo, trans_a, diag, norm;
    int32_t m, n, k, nb, lda, ldb, ldc, ldt, lwork;
    void *a, *b, *c, *t, *pivots, *tau, *anorm, *rcond, *work, *extra_work;
};

enum kind { IS_FLAG, IS_INTEGER, IS_REAL, IS_INPUT, IS_OUTPUT, IS_WORK, IS_LWORK };

struct solver_parameter {
    const char *name; /* NULL ends a list */
    enum kind kind;
    size_t offset; /* in struct argument_values */
};

/* In LAPACK's order, less info. */
const struct solver_parameter *solver_parameters(enum solver solver);

bool solver_has(enum solver solver, const char *parameter);
bool solver_writes(enum solver solver, const char *parameter);
/* Otherwise a valid call's info is 0. */
bool solver_yields_info(enum solver solver);

/* Such as "zungqr". It lasts until the next call. */
const char *routine_name(enum solver solver, enum gpublas_type type);

#endif
