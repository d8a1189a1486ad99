/* Makes a strided batch of problems, has gpublas solve it, and checks every member. */
#ifndef GPUBLAS_TESTS_LAPACK_BATCH_CASE_H
#define GPUBLAS_TESTS_LAPACK_BATCH_CASE_H

#include <gpublas/gpublas.h>
#include <stdbool.h>

enum batch_routine { GETRF, GETRS, GESV, GETRI, POTRF, POTRS, POSV, TRSM, BATCH_ROUTINES };
extern const char *const batch_stems[BATCH_ROUTINES];

/* Where the routine has an info, every fifth member from the second is one that must fail. */
struct batch_case {
    enum batch_routine routine;
    enum gpublas_type type;
    char side, uplo, trans, diag;
    int n, nrhs, count; /* n is A's order */
    int m;              /* getrf's rows */
    int gap;            /* between columns, and between members */
    bool shares_inputs; /* by strides of 0 */
    bool alpha_is_zero;
    struct gpublas_context *context; /* with a queue in it; NULL for the Fortran entry */
    struct gpublas_queue *queue;
    bool info_to_host;
};

struct batch_name {
    char text[32];
};

struct batch_name batch_name_of(const struct batch_case *c);

/* Returns what is wrong, or NULL. */
const char *batch_case_run(const struct batch_case *c);

#endif
