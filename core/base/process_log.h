/* What processes leave for the summary: totals of their calls, and the files that they loaded.
 *
 * Under gpublas run --summary, one log in shared memory serves the whole job. It is up to date
 * after every call and its writers take no lock, so a process may end in any way at any time. */
#ifndef GPUBLAS_BASE_PROCESS_LOG_H
#define GPUBLAS_BASE_PROCESS_LOG_H

#include "base/summary.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#define PROCESS_LOG_VARIABLE "GPUBLAS_PRIVATE_LOG"

enum { PROCESS_LOG_ROWS = 2048, PROCESS_LOG_STRIPES = 32 };

/* The program waits for the reporter twice as it exits. Looking for devices is slow, so that comes
 * before exit handlers take anything from under its other threads. Printing comes after them. */
enum exit_stage { STAGE_LOOK_FOR_DEVICES, STAGE_PRINT, STAGE_COUNT };

struct process_log {
    /* These belong to a shared log. The reporter is the process that prints it. */
    pid_t program;
    atomic_bool is_requested[STAGE_COUNT];
    sem_t stage_request;
    pthread_mutex_t stages[STAGE_COUNT]; /* robust; the reporter holds each until it is done */
    atomic_bool is_closed;               /* the reporter has begun to print */

    atomic_int processes; /* that made calls */

    atomic_bool has_looked_for_devices;
    char no_device[4096]; /* why none is usable, if so; else empty */

    _Atomic double emulation_gain; /* as in struct summary */

    atomic_size_t files_length;
    char files[1 << 18]; /* paths, each between zero bytes */

    /* A hash table. Each CPU adds to a stripe of its own, so that MPI ranks do not contend. */
    struct row_key {
        _Atomic uint64_t hash; /* 0 while the row is free */
        atomic_bool is_named;
        struct summary_row names;
    } keys[PROCESS_LOG_ROWS];
    struct row_totals {
        _Atomic int64_t calls;
        _Atomic double amounts[AMOUNT_COUNT];
        _Atomic int64_t m, n, k; /* of the largest call */
    } totals[PROCESS_LOG_STRIPES][PROCESS_LOG_ROWS];
};

/* These return NULL on failure. A log lasts until its last process ends, and leaves no file.
 * A shared log is named in the environment, where descendants find it to join. */
struct process_log *process_log_new_private(void);
struct process_log *process_log_new_shared(void);
struct process_log *process_log_join(void);

/* Only for a private log. */
void process_log_clear(struct process_log *log);

void process_log_add(struct process_log *log, const struct record *record);

/* Records a look for devices. Only the first counts. */
void process_log_set_no_device(struct process_log *log, const char *causes);

/* Adds this process's program and libraries to `files`. */
void process_log_list_files(struct process_log *log);

/* The caller frees the result. */
struct summary process_log_summary(const struct process_log *log);

#endif
