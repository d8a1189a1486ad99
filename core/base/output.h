/* Writes to a file that may be full, at its size limit, or a pipe that nobody reads. */
#ifndef GPUBLAS_BASE_OUTPUT_H
#define GPUBLAS_BASE_OUTPUT_H

#include "base/common.h"

#include <sys/stat.h>

/* Writes all of `text`, or returns false with errno set. A failure raises no signal, and leaves no
 * part of the text in a regular file. If a non-blocking file takes nothing for five seconds, the
 * error is ETIMEDOUT. */
bool output_write(int file, const char *text);

/* Whether `file` is open on what `identity` describes. A program may close any descriptor, and get
 * the same number for a file of its own. */
bool output_is_same(int file, const struct stat *identity);

#endif
