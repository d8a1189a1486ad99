/* One call of a native routine, and its checks. */
#ifndef GPUBLAS_NATIVE_REQUEST_H
#define GPUBLAS_NATIVE_REQUEST_H

#include "lapack/driver.h"
#include "native/handles.h"
#include "op/call.h"

/* In place of a routine that BLAS lacks. */
#define NO_ROUTINE ROUTINE_COUNT

struct request {
    const char *function;
    enum routine routines[GPUBLAS_C64 + 1]; /* by type */
    bool takes_halves, takes_i8;
    bool has_lists; /* it is a strided batch whose a, b and c are lists of arrays instead */
    /* Its routine is yet to be chosen. Its arrays point to struct gpublas_array, and its scalars to
     * struct gpublas_scalar. */
    struct call call;
    const struct gpublas_result *result; /* of a reduction, or a driver's info or rcond */
    const double *rotation;              /* rotm's parameters */
};

/* A request that has passed its checks. It points into itself. */
struct task {
    /* As BLAS would take it, in f32 for halves and f64 for i8, except that its arrays are still the
     * request's. */
    struct call call;
    /* Likewise, each view's buffer is one of the request's arrays, and its offset counts
     * from that. */
    union {
        struct gpublas_op op;
        struct problem problem;
    };
    enum gpublas_precision precision;
    enum gpublas_type type; /* of the inputs */
    bool has_work;
    union result alpha, beta, anorm;
    double rotation[5];
};

static inline bool is_of_driver(const struct task *task)
{
    return is_driver(task->call.routine.family);
}

/* The fields of a call that may be arrays. */
enum { ARRAY_FIELDS = 8 };
void **array_field(struct call *call, int index);

enum gpublas_status request_check(const struct gpublas_context *context,
                                  const struct request *request, struct task *task);

#endif
