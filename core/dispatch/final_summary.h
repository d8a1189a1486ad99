/* Prints the summary at the end of a process or a job. */
#ifndef GPUBLAS_DISPATCH_FINAL_SUMMARY_H
#define GPUBLAS_DISPATCH_FINAL_SUMMARY_H

#include "base/process_log.h"

/* If the log's calls do not show whether a device is usable, runs a process to find out, and
 * records the answer. That may take seconds. */
void final_summary_prepare(struct process_log *log);

/* Prepares, unless that is done, and prints. The caller frees the result. */
struct summary final_summary_write(struct process_log *log, double run_seconds, FILE *stream);

/* The same in one write, or none if the log has no calls. */
void final_summary_print(struct process_log *log, double run_seconds, int file);

#endif
