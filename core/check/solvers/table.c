#include "check/solvers/table.h"

#include <stdio.h>
#include <string.h>

#define KIND_SIDE IS_FLAG
#define KIND_UPLO IS_FLAG
#define KIND_TRANS IS_FLAG
#define KIND_DIAG IS_FLAG
#define KIND_NORM IS_FLAG
#define KIND_INTEGER IS_INTEGER
#define KIND_REAL IS_REAL
#define KIND_INPUT IS_INPUT
#define KIND_OUTPUT IS_OUTPUT
#define KIND_UPDATED IS_OUTPUT
#define KIND_RESULT IS_OUTPUT
#define KIND_WORK IS_WORK
#define KIND_LWORK IS_LWORK

#define PARAMETER(kind, name) {#name, KIND_##kind, offsetof(struct argument_values, name)},
#define ROW(X, real, complex, family, yields, ...)                                                 \
    {#real, #complex, #yields, (const struct solver_parameter[]){__VA_ARGS__{0}}},

static const struct {
    const char *real_name, *complex_name, *yields;
    const struct solver_parameter *parameters;
} rows[] = {FACTOR_TABLE(ROW, , PARAMETER)};

const struct solver_parameter *solver_parameters(enum solver solver)
{
    return rows[solver].parameters;
}

/* The end of the list, if there is none. */
static const struct solver_parameter *find(enum solver solver, const char *name)
{
    const struct solver_parameter *parameter = rows[solver].parameters;
    while (parameter->name && strcmp(parameter->name, name) != 0)
        parameter++;
    return parameter;
}

bool solver_has(enum solver solver, const char *parameter) { return find(solver, parameter)->name; }

bool solver_writes(enum solver solver, const char *parameter)
{
    return find(solver, parameter)->kind == IS_OUTPUT;
}

bool solver_yields_info(enum solver solver) { return strcmp(rows[solver].yields, "INFO") == 0; }

const char *routine_name(enum solver solver, enum gpublas_type type)
{
    static char name[16];
    snprintf(name, sizeof name, "%c%s", "sdcz"[type],
             gpublas_type_is_complex(type) ? rows[solver].complex_name : rows[solver].real_name);
    return name;
}
