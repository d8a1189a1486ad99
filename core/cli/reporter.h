/* The reporter: the process that prints a job's summary when its program ends, in whatever way.
 *
 * It is in a session of its own and is no child that wait would find, so it shares no signal and no
 * terminal with the program. Of the program's files it holds only standard error. */
#ifndef GPUBLAS_CLI_REPORTER_H
#define GPUBLAS_CLI_REPORTER_H

#include "base/process_log.h"

/* Starts a reporter for this process, which is about to become `program`, named as for execvp.
 * Returns the job's log; or NULL on failure, and then each process prints its own summary. Closing
 * the log dismisses the reporter. */
struct process_log *reporter_start(const char *program);

#endif
