/* Explains why no call reached gpublas. */
#ifndef GPUBLAS_CLI_MISSING_SUMMARY_H
#define GPUBLAS_CLI_MISSING_SUMMARY_H

#include "base/process_log.h"

/* Examines `program`, named as for execvp, and the log's files. Prints to standard error. */
void missing_summary_explain(const struct process_log *log, const char *program);

#endif
