#include "lapack/calls.h"

#include "blas/operands.h"
#include "cpu/elements.h"

#include <math.h>
#include <string.h>

#define DRIVER_ADDRESS(name, family, ...) [FAMILY_##family] = &name##_driver,

const struct driver *driver_of(enum family family)
{
    static const struct driver *const drivers[] = {DRIVERS(DRIVER_ADDRESS, NO_ARGUMENT)};
    return drivers[family];
}

static struct shape shape_of(const struct shapes *shapes, enum operand operand)
{
    const struct shape all[OPERAND_COUNT] = {
        shapes->a, shapes->b, shapes->t, {shapes->pivots, 1}, {shapes->tau, 1}};
    return all[operand];
}

static double anorm_of(const struct call *call)
{
    return call->anorm ? scalar_read(real_type_of(call->routine.type), call->anorm).real : 0;
}

/* ---- Checks */

/* A matrix comes just before its leading dimension. */
static bool is_valid_integer(const struct call *call, const struct parameter *parameter,
                             const struct shapes *shapes)
{
    const struct driver *driver = driver_of(call->routine.family);
    const int64_t value = PARAMETER_FIELD(const int64_t, call, parameter);
    for (enum operand i = OPERAND_A; i <= OPERAND_T; i++)
        if (parameter[0].name[0] == 'l' && driver_parameter(driver, i) == parameter - 1)
            return value >= (call->row_major ? shape_of(shapes, i).columns
                                             : larger(shape_of(shapes, i).rows, 1));
    return value >= 0 && !(shapes->bad_size && strcmp(shapes->bad_size, parameter->name) == 0);
}

static bool is_one_of(const struct call *call, const struct parameter *flag, const char *letters)
{
    const char letter = PARAMETER_FIELD(const char, call, flag);
    return letter && strchr(letters, letter);
}

static bool is_valid(const struct call *call, const struct parameter *parameter,
                     const struct shapes *shapes)
{
    switch (parameter->kind) {
    case PARAMETER_SIDE:
        return is_one_of(call, parameter, "LR");
    case PARAMETER_UPLO:
        return is_one_of(call, parameter, "UL");
    case PARAMETER_DIAG:
        return is_one_of(call, parameter, "NU");
    case PARAMETER_NORM:
        return is_one_of(call, parameter, "OI");
    case PARAMETER_TRANS:
        return is_one_of(call, parameter,
                         !driver_of(call->routine.family)->takes_only_adjoint ? "NTC"
                         : gpublas_type_is_complex(call->routine.type)        ? "NC"
                                                                              : "NT");
    case PARAMETER_INTEGER:
        return is_valid_integer(call, parameter, shapes);
    case PARAMETER_REAL:
        return isgreaterequal(anorm_of(call), 0);
    case PARAMETER_LWORK:
        return call->lacks_workspace || call->lwork == -1 ||
               call->lwork >= larger(shapes->least_work, 1);
    default:
        return true;
    }
}

struct bad_argument driver_bad_argument(const struct call *call)
{
    if (call->bad_layout)
        return (struct bad_argument){0, "layout"};
    const struct shapes shapes = driver_of(call->routine.family)->shapes(call);
    const struct parameter *parameters = parameters_of(call->routine.family);
    for (int i = 0; parameters[i].name; i++)
        if (!is_valid(call, &parameters[i], &shapes))
            return (struct bad_argument){i + 1, parameters[i].name};
    return (struct bad_argument){0};
}

/* ---- Description */

struct problem problem_as_given(const struct call *call)
{
    const struct driver *driver = driver_of(call->routine.family);
    const struct shapes shapes = driver->shapes(call);
    struct problem problem = {driver, .info = operand_column(call, NULL, 1, 1),
                              .anorm = anorm_of(call)};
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
    return problem;
}

struct problem problem_of(const struct call *call)
{
    struct problem problem = problem_as_given(call);
    problem.transposes = call->trans_a == 'T' || call->trans_a == 'C';
    problem.conjugates = call->trans_a == 'C';
    if (problem.driver->describe)
        problem.driver->describe(call, &problem);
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
