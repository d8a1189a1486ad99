/* The argument lists as data, for code that treats all routines alike. */
#ifndef GPUBLAS_OP_PARAMETERS_H
#define GPUBLAS_OP_PARAMETERS_H

#include "op/call.h"

enum parameter_kind {
    PARAMETER_SIDE,
    PARAMETER_UPLO,
    PARAMETER_TRANS,
    PARAMETER_DIAG,
    PARAMETER_NORM,
    PARAMETER_INTEGER,
    PARAMETER_SCALAR,
    PARAMETER_REAL,
    PARAMETER_ARRAY, /* of BLAS */
    /* A driver's arrays, by their roles. */
    PARAMETER_INPUT,
    PARAMETER_OUTPUT,
    PARAMETER_UPDATED,
    PARAMETER_INDICES_IN,
    PARAMETER_INDICES_OUT,
    PARAMETER_RESULT, /* one real number */
    PARAMETER_WORK,
    PARAMETER_LWORK,
};

struct parameter {
    const char *name; /* of its field in struct call; NULL ends a list */
    enum parameter_kind kind;
    size_t offset;
};

const struct parameter *parameters_of(enum family family);

/* NULL if the family has none of that name. */
const struct parameter *parameter_named(enum family family, const char *name);

#define PARAMETER_FIELD(type, call, parameter) (*(type *)((char *)(call) + (parameter)->offset))

/* What a driver yields. With anything but YIELDS_INFO, the info of a valid call is 0. */
enum yield { YIELDS_NOTHING, YIELDS_INFO, YIELDS_RCOND };

enum yield yield_of(enum family family);

#endif
