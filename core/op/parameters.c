#include "op/parameters.h"

#include <string.h>

#define PARAMETER(kind, field) {#field, PARAMETER_##kind, offsetof(struct call, field)},
#define LIST_FOR(family, ...) [FAMILY_##family] = (const struct parameter[]){__VA_ARGS__{0}},
#define BLAS_LIST(family) LIST_FOR(family, SIGNATURE_##family(PARAMETER))
#define DRIVER_LIST(name, family, yields, ...) LIST_FOR(family, __VA_ARGS__)

static const struct parameter *const lists[] = {BLAS_FAMILIES(BLAS_LIST)
                                                    DRIVERS(DRIVER_LIST, PARAMETER)};

const struct parameter *parameters_of(enum family family) { return lists[family]; }

const struct parameter *parameter_named(enum family family, const char *name)
{
    const struct parameter *parameter = lists[family];
    while (parameter->name && strcmp(parameter->name, name) != 0)
        parameter++;
    return parameter->name ? parameter : NULL;
}

#define YIELD(name, family, yields, ...) [FAMILY_##family] = YIELDS_##yields,

enum yield yield_of(enum family family)
{
    static const enum yield yields[] = {DRIVERS(YIELD, NO_ARGUMENT)};
    return yields[family];
}
