#include "lapack/calls.h"

#include "blas/ops.h"
#include "cpu/elements.h"

#include <string.h>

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
        shapes->a,           shapes->b,        shapes->z,          shapes->t,
        {shapes->pivots, 1}, {shapes->tau, 1}, {shapes->values, 1}};
    return all[operand];
}

/* ---- Checks */

static int64_t least_leading(const struct call *call, struct shape shape)
{
    return call->row_major ? shape.columns : shape.rows;
}

static bool matrices_overlap(const struct call *call, int64_t stride, int64_t leading,
                             struct shape shape)
{
    return members_overlap(call, stride, leading, least_leading(call, shape),
                           call->row_major ? shape.rows : shape.columns);
}

/* The first that would make a batch's outputs overlap; else NULL. */
static const char *bad_stride(const struct call *call, const struct driver *driver,
                              const struct shapes *shapes)
{
    if (driver_writes(driver, OPERAND_A) &&
        matrices_overlap(call, call->stride_a, call->lda, shapes->a))
        return "stride_a";
    if (driver_writes(driver, OPERAND_PIVOTS) && call->stride_pivots < shapes->pivots)
        return "stride_pivots";
    return matrices_overlap(call, call->stride_b, call->ldb, shapes->b) ? "stride_b" : NULL;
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
                       least_leading(call, is_spectral(driver->family) ? shapes.z : shapes.b),
                       least_leading(call, shapes.t), shapes.least_work, shapes.least_rwork,
                       shapes.least_iwork, driver->takes_only_adjoint ? adjoint : "NTC",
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
    problem.values.type = real_type_of(call->routine.type);
    problem.sources = call->sources;
    problem.batch = call->batch;
    problem.a.batch_stride = call->stride_a;
    problem.b.batch_stride = call->stride_b;
    problem.pivots.batch_stride = call->stride_pivots;
    problem.info.batch_stride = call->batch > 0;
    return problem;
}

struct problem problem_as_touched(const struct call *call)
{
    struct problem problem = problem_as_given(call);
    if (call->uplo && (call->jobz != 'V' || driver_parameter(problem.driver, OPERAND_Z)))
        problem.a = operand_triangle(call, problem.a, 0);
    if (call->itype && is_spectral(call->routine.family))
        problem.b = operand_triangle(call, problem.b, 0);
    return problem;
}

struct problem problem_of(const struct call *call)
{
    struct problem problem = problem_as_given(call);
    problem.transposes = call->trans_a == 'T' || call->trans_a == 'C';
    problem.conjugates = call->trans_a == 'C';
    problem.reveals_rank = is_spectral(call->routine.family);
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
    return first ? parameter_position(&call->routine, first) : 0;
}

/* ---- Small outputs */

/* LAPACK has isuppz only where all of the eigenvalues are asked for by their places. */
int64_t vector_notes_length(const struct call *call, int64_t found)
{
    if (!call->range || call->jobz != 'V')
        return 0;
    if (call->routine.family != FAMILY_SYEVR)
        return found;
    return call->range != 'V' && found == call->n ? 2 * found : 0;
}

/* Each vector's support is all of it, and none has failed. Nor is any superdiagonal left. */
void call_write_notes(const struct call *call, int64_t found)
{
    const enum family family = call->routine.family;
    for (int64_t i = 0; i < vector_notes_length(call, found); i++)
        integer_set(call->isuppz, i, call->wide_pivots,
                    family != FAMILY_SYEVR ? 0
                    : i % 2                ? call->n
                                           : 1);
    if (family == FAMILY_GESVD && call->superb)
        memset(call->superb, 0,
               larger(smaller(call->m, call->n) - 1, 0) *
                   gpublas_type_bytes(real_type_of(call->routine.type)));
}
