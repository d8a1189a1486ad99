/* One call of a solver, and the APIs that make it. */
#ifndef GPUBLAS_CHECK_SOLVERS_API_H
#define GPUBLAS_CHECK_SOLVERS_API_H

#include "check/solvers/array.h"

#include <gpublas/gpublas.h>

enum solver { GETRF, GETRS, GESV, GETRI, POTRF, POTRS, POSV, POTRI, GEQRF, ORGQR, ORMQR };
enum { SOLVER_COUNT = ORMQR + 1 };

#define EACH_SOLVER(solver) for (enum solver solver = GETRF; solver <= ORMQR; solver++)

/* As LAPACK has them, with k for nrhs. */
struct arguments {
    enum solver solver;
    enum gpublas_type type;
    char side, uplo, trans;
    int64_t m, n, k;
};

enum role { A, B, PIVOTS, TAU, ROLE_COUNT };

struct call {
    struct arguments arguments;
    struct array arrays[ROLE_COUNT]; /* B is also ormqr's C */
    /* Fortran's workspace is the least that is legal, and the native info goes to the device. */
    bool min_lwork;
    int64_t info;
};

/* Returns when the results are in the call's arrays. */
typedef void solver_api(struct call *call);

void call_fortran(struct call *call);
void call_native(struct gpublas_context *context, struct gpublas_queue *queue, struct call *call);
/* The host's LAPACK, whatever the settings say. */
void call_host(struct call *call);

/* Such as "zungqr". It lasts until the next call. */
const char *routine_name(enum solver solver, enum gpublas_type type);

#endif
