#include "common/failure.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char cause[512];

enum gpublas_status fail(enum gpublas_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return status;
}

const char *last_failure(void) { return cause; }
