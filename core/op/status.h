/* Passing on what a plugin reports. */
#ifndef GPUBLAS_OP_STATUS_H
#define GPUBLAS_OP_STATUS_H

#include <gpublas/plugin.h>

/* Returns from the enclosing function with any status but GPUBLAS_OK. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        const enum gpublas_status tried = (expression);                                            \
        if (tried != GPUBLAS_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

static inline enum gpublas_status first_failure(enum gpublas_status first,
                                                enum gpublas_status second)
{
    return first == GPUBLAS_OK ? second : first;
}

static inline enum gpublas_status unless_pending(enum gpublas_status status)
{
    return status == GPUBLAS_PENDING ? GPUBLAS_OK : status;
}

#endif
