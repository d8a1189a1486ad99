/* One call of a native routine. */
#ifndef GPUBLAS_NATIVE_REQUEST_H
#define GPUBLAS_NATIVE_REQUEST_H

#include "lapack/driver.h"
#include "native/api.h"
#include "op/call.h"

/* In place of a routine that BLAS lacks. */
#define NO_ROUTINE ROUTINE_COUNT

struct request {
    /* ---- As its entry gives it */
    const char *function;
    enum routine routines[GPUBLAS_C64 + 1]; /* by type */
    bool takes_halves, takes_i8;
    bool has_lists; /* it is a strided batch whose a, b and c are lists of arrays instead */
    /* Its arrays point to struct gpublas_array, its scalars to struct gpublas_scalar, and
     * any count to a struct gpublas_result. */
    struct call call;
    const struct gpublas_result *result; /* of a reduction, or a driver's info or rcond */
    const double *rotation;              /* rotm's parameters */
    const char *stays_on_host;           /* NULL, or why the device is not to be asked */

    /* ---- Once it has been checked, after which it points into itself
     *
     * The call then has its routine and scalars as BLAS takes them: in f32 for halves, and in f64
     * for i8. */
    enum gpublas_type type; /* of the inputs */
    union result alpha, beta, anorm;
    double converted_rotation[5];
    bool has_work;
    union { /* on the arrays' buffers */
        struct gpublas_op op;
        struct problem problem;
    };
    struct used_array {
        const struct gpublas_array *array;
        const struct gpublas_view *view;
        bool is_output;
    } arrays[OPERAND_COUNT];
    int array_count;
    enum gpublas_precision precision;

    /* ---- Once it has run, for its record */
    const char *reason;
    bool on_device;
    struct dry_run dry_run;
};

static inline bool is_of_driver(const struct request *request)
{
    return is_driver(request->call.routine.family);
}

static inline bool yields_rcond(const struct request *request)
{
    return is_of_driver(request) && yield_of(request->call.routine.family) == YIELDS_RCOND;
}

/* The elements of its result. */
static inline int64_t result_count(const struct request *request)
{
    return is_driver_batch(request->call.routine.family) ? request->call.batch : 1;
}

/* Where a device writes a reduction or info. It has a buffer only if the caller gave one. */
static inline struct gpublas_view *result_view(struct request *request)
{
    return is_of_driver(request) ? &request->problem.info : &request->op.c;
}

/* The fields of a call that may be arrays. */
enum { ARRAY_FIELDS = 8 };
void **array_field(struct call *call, int index);

/* The type of the array in one of those, where the inputs have `type`. */
enum gpublas_type type_of_field(const struct call *call, void *const *field,
                                enum gpublas_type type);

enum gpublas_status request_check(const struct gpublas_queue *queue, struct request *request);

/* The end of that, for a call that is known to be valid and has BLAS's own scalars. */
enum gpublas_status request_describe(const struct gpublas_queue *queue, struct request *request);

enum gpublas_status request_run_checked(struct gpublas_queue *queue, struct request *request);
void request_record(const struct gpublas_queue *queue, const struct request *request, double start);

/* Checks, runs and records it. */
enum gpublas_status request_run(struct gpublas_queue *queue, struct request *request);

/* Runs a checked one through the host BLAS or LAPACK: in a context of the host, or for a device
 * that has declined it. Returns when the work is done. */
enum gpublas_status request_run_by_host(struct gpublas_queue *queue, const struct request *request);

/* Gives the caller a spectral driver's count, if it has one, and waits. */
enum gpublas_status count_deliver(struct gpublas_queue *queue, const struct request *request,
                                  int64_t count);

/* Gives the caller an element of a result that has come to be on the host.
 * An upload is only queued. */
enum gpublas_status result_deliver(struct gpublas_queue *queue, const struct gpublas_result *result,
                                   int64_t index, union result *value);

#endif
