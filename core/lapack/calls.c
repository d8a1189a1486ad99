#include "lapack/calls.h"

#include "blas/ops.h"
#include "cpu/elements.h"

#include <stdlib.h>

#define DRIVER_ADDRESS(name, family, ...) [FAMILY_##family] = &name##_driver,
#define MEMBER_ADDRESS(ROW, X, _, name, family, ...) DRIVER_ADDRESS(name, family##_STRIDED, )

const struct driver *driver_of(enum family family)
{
    static const struct driver *const drivers[] = {
        DRIVERS(DRIVER_ADDRESS, NO_ARGUMENT) BATCH_ROWS_(MEMBER_ADDRESS, , , NO_ARGUMENT)};
    return drivers[family];
}

static struct shape shape_of(const struct shapes *shapes, enum operand operand)
{
    const struct shape all[OPERAND_COUNT] = {
        shapes->a, shapes->b, shapes->t, {shapes->pivots, 1}, {shapes->tau, 1}};
    return all[operand];
}

/* ---- Checks */

static int64_t least_leading(const struct call *call, struct shape shape)
{
    return call->row_major ? shape.columns : shape.rows;
}

/* The first that would make a batch's outputs overlap; else NULL. */
static const char *bad_stride(const struct call *call, const struct driver *driver,
                              const struct shapes *shapes)
{
    if (driver_writes(driver, OPERAND_A) &&
        members_overlap(call, call->stride_a, call->lda, shapes->a.rows, shapes->a.columns))
        return "stride_a";
    if (driver_writes(driver, OPERAND_PIVOTS) && call->stride_pivots < shapes->pivots)
        return "stride_pivots";
    return members_overlap(call, call->stride_b, call->ldb, shapes->b.rows, shapes->b.columns)
               ? "stride_b"
               : NULL;
}

struct bad_argument first_bad_argument(const struct call *call)
{
    if (!is_driver(call->routine.family))
        return bad_argument_under(call, blas_rules(call));
    const struct driver *driver = driver_of(call->routine.family);
    const struct shapes shapes = driver->shapes(call);
    const char *adjoint = gpublas_type_is_complex(call->routine.type) ? "NC" : "NT";
    return bad_argument_under(
        call,
        (struct rules){least_leading(call, shapes.a), least_leading(call, shapes.b),
                       least_leading(call, shapes.b), least_leading(call, shapes.t),
                       shapes.least_work, driver->takes_only_adjoint ? adjoint : "NTC",
                       call->batch > 1 ? bad_stride(call, driver, &shapes) : shapes.bad_size});
}

/* An empty array counts as one line. */
static bool is_short(int64_t stride, int64_t leading, int64_t lines)
{
    return stride < capped_product(leading, larger(lines, 1));
}

bool has_short_stride(const struct call *call)
{
    const enum family family = call->routine.family;
    if (family == FAMILY_TRSM_STRIDED)
        return is_short(call->stride_a, call->lda, call->side == 'L' ? call->m : call->n) ||
               is_short(call->stride_b, call->ldb, call->row_major ? call->m : call->n);
    if (!is_driver_batch(family))
        return false;
    const struct shapes shapes = driver_of(family)->shapes(call);
    return is_short(call->stride_a, call->lda, shapes.a.columns) ||
           (call->b && is_short(call->stride_b, call->ldb, shapes.b.columns)) ||
           (call->pivots && is_short(call->stride_pivots, 1, shapes.pivots));
}

/* ---- Description */

struct problem problem_as_given(const struct call *call)
{
    const struct driver *driver = driver_of(call->routine.family);
    const struct shapes shapes = driver->shapes(call);
    struct problem problem = {driver, .info = operand_column(call, NULL, 1, 1),
                              .anorm = call_anorm(call)};
    for (enum operand i = 0; i < OPERAND_COUNT; i++) {
        const struct parameter *array = driver_parameter(driver, i);
        const struct shape shape = shape_of(&shapes, i);
        const bool is_matrix = array && i <= OPERAND_T;
        const int64_t leading =
            larger(is_matrix ? PARAMETER_FIELD(const int64_t, call, array + 1) : shape.rows, 1);
        void *data = array ? PARAMETER_FIELD(void *const, call, array) : NULL;
        problem.operands[i] =
            is_matrix && call->row_major
                ? view_transposed(operand_matrix(call, data, shape.columns, shape.rows, leading))
                : operand_matrix(call, data, shape.rows, shape.columns, leading);
    }
    problem.pivots.type = problem.info.type = GPUBLAS_I64;
    problem.batch = call->batch;
    problem.a.batch_stride = call->stride_a;
    problem.b.batch_stride = call->stride_b;
    problem.pivots.batch_stride = call->stride_pivots;
    problem.info.batch_stride = call->batch > 0;
    return problem;
}

struct problem problem_of(const struct call *call)
{
    struct problem problem = problem_as_given(call);
    problem.transposes = call->trans_a == 'T' || call->trans_a == 'C';
    problem.conjugates = call->trans_a == 'C';
    if (problem.driver->describe)
        problem.driver->describe(call, &problem);
    if (problem.batch && (problem.driver->batch_saves_a || problem.driver->batch_saves_b)) {
        problem.t = problem.driver->batch_saves_a ? problem.a : problem.b;
        problem.t.buffer = NULL;
    }
    return problem;
}

int first_nan_argument(const struct call *call)
{
    const struct problem problem = problem_of(call);
    const struct parameter *first = NULL;
    for (enum operand i = 0; i < OPERAND_COUNT; i++) {
        const struct parameter *array = driver_parameter(problem.driver, i);
        if (i != OPERAND_PIVOTS && driver_reads(problem.driver, i) && (!first || array < first) &&
            elements_have_nan(problem.operands[i]))
            first = array;
    }
    return first ? (int)(first - parameters_of(call->routine.family)) + 1 : 0;
}

/* ---- Adapting */

static void call_with_workspace(struct host_runner host, struct call call)
{
    const enum family family = call.routine.family;
    const enum gpublas_type type = call.routine.type;
    call.lacks_workspace = false;
    call.lwork = larger(driver_of(family)->shapes(&call).least_work, 1);
    if (parameter_named(family, "lwork")) {
        union result best = {.as_COMPLEX_DOUBLE = 0};
        struct call query = call;
        query.work = &best;
        query.lwork = -1;
        on_host_call(host, &query);
        call.lwork = larger((int64_t)scalar_read(type, &best).real, call.lwork);
    }
    const size_t bytes = call.lwork * gpublas_type_bytes(type);
    call.work = malloc(parameter_named(family, "extra_work") ? 2 * bytes : bytes);
    call.extra_work = (char *)call.work + bytes;
    if (call.work)
        on_host_call(host, &call);
    else
        call.result->as_INDEX = NO_MEMORY_FOR_WORK;
    free(call.work);
}

static void call_on_transposes(struct host_runner host, struct call call)
{
    struct problem given = problem_as_given(&call);
    if (call.uplo)
        given.a = view_without_unit_diagonal(operand_triangle(&call, given.a, 0));
    struct gpublas_view copies[OPERAND_T + 1] = {0};
    bool has_memory = true;
    call.row_major = false;
    for (enum operand i = OPERAND_A; i <= OPERAND_T; i++) {
        const struct parameter *array = driver_parameter(given.driver, i);
        const struct gpublas_view *view = &given.operands[i];
        if (!array)
            continue;
        const int64_t rows = larger(view->rows, 1), columns = call.lwork < 0 ? 0 : view->columns;
        copies[i] = *view;
        /* OpenBLAS's complex gemv reads one element past the end of a row. */
        copies[i].buffer = calloc(rows * (columns + 1) + 1, gpublas_type_bytes(view->type));
        copies[i].columns = columns;
        copies[i].row_stride = 1;
        copies[i].column_stride = rows;
        has_memory &= copies[i].buffer != NULL;
        if (has_memory && columns > 0)
            view_copy_stored(*view, copies[i]);
        PARAMETER_FIELD(void *, &call, array) = copies[i].buffer;
        PARAMETER_FIELD(int64_t, &call, array + 1) = rows;
    }
    if (has_memory)
        on_host_call(host, &call);
    else
        call.result->as_INDEX = NO_MEMORY_FOR_TRANSPOSE;
    for (enum operand i = OPERAND_A; i <= OPERAND_T; i++) {
        if (has_memory && driver_writes(given.driver, i))
            view_copy_stored(copies[i], given.operands[i]);
        free(copies[i].buffer);
    }
}

void adapt_and_call(struct host_runner host, const struct call *call)
{
    (call->row_major ? call_on_transposes : call_with_workspace)(host, *call);
}
