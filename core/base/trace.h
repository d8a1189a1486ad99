/* The trace: a JSON Lines file with one line for each call. */
#ifndef GPUBLAS_BASE_TRACE_H
#define GPUBLAS_BASE_TRACE_H

#include "base/record.h"

/* Names the file, in which %p stands for the process id. The first line creates it. */
void trace_start(const char *pattern);

/* Appends one whole line. Safe from any thread, and after a fork. If that fails, the trace ends
 * with one warning. */
void trace_write(const struct record *record);

#endif
