/* The cause of a plugin's last failure on this thread. */
#ifndef GPUBLAS_PLUGINS_FAILURE_H
#define GPUBLAS_PLUGINS_FAILURE_H

#include <gpublas/plugin.h>

/* Records the cause and returns `status`. */
enum gpublas_status fail(enum gpublas_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline enum gpublas_status out_of_host_memory(void)
{
    fail(GPUBLAS_OUT_OF_MEMORY, "out of host memory");
    return GPUBLAS_OUT_OF_MEMORY;
}

const char *last_failure(void);

/* Returns from the enclosing function with any status but GPUBLAS_OK. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        const enum gpublas_status tried = (expression);                                            \
        if (tried != GPUBLAS_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

#endif
