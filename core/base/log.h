/* Messages to standard error. */
#ifndef GPUBLAS_BASE_LOG_H
#define GPUBLAS_BASE_LOG_H

#include "base/common.h"

#include <gpublas/plugin.h>

/* Shows messages up to this enum gpublas_log_level; 0 shows none. */
void log_set_level(int level);

/* A message that cannot be written is dropped, and the program notices nothing. */
void log_message(enum gpublas_log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

/* For a call that cannot be computed at all. Ends the program as a missing library would. */
_Noreturn void log_fatal(const char *message);

#endif
