/* One call of a solver, and the APIs that make it. */
#ifndef GPUBLAS_CHECK_SOLVERS_API_H
#define GPUBLAS_CHECK_SOLVERS_API_H

#include "check/solvers/array.h"
#include "check/solvers/table.h"

/* As LAPACK has them, with k for nrhs. */
struct arguments {
    enum solver solver;
    enum gpublas_type type;
    char side, uplo, trans;
    int64_t m, n, k, nb;
    char diag, norm;
};

enum role { A, B, T, PIVOTS, TAU, ROLE_COUNT };

/* Whether the data is so large or small that the call is to be the host's. */
enum scaling { NEVER_SCALES, MAY_SCALE, MUST_SCALE };

struct call {
    struct arguments arguments;
    struct array arrays[ROLE_COUNT]; /* B is also for an argument named c */
    /* The workspace is the least that is legal, and the native result goes to the device. */
    bool min_lwork;
    int64_t least_work; /* where that is more than n */
    enum scaling scaling;
    double anorm, rcond;
    int64_t info;
};

struct call call_clone(const struct call *call);
void call_free(const struct call *call);

/* Returns when the results are in the call's arrays. */
typedef void solver_api(struct call *call);

void call_fortran(struct call *call);
/* These call the name that ends in _work for min_lwork, or where the other would refuse a NaN. */
void call_lapacke(struct call *call);
void call_lapacke_row_major(struct call *call);
void call_native(struct gpublas_context *context, struct gpublas_queue *queue, struct call *call);
/* The host's LAPACK, whatever the settings say. */
void call_host(struct call *call);

#endif
