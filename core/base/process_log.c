#include "base/process_log.h"

#include "base/text.h"

#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

/* ---- Memory */

struct process_log *process_log_new_private(void)
{
    struct process_log *log =
        mmap(NULL, sizeof *log, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return log == MAP_FAILED ? NULL : log;
}

void process_log_clear(struct process_log *log) { madvise(log, sizeof *log, MADV_DONTNEED); }

static struct process_log *attach(int segment)
{
    void *log = shmat(segment, NULL, 0);
    return log == (void *)-1 ? NULL : log;
}

/* A launcher may carry the name to another machine, where the number alone is someone else's. */
static bool name_segment(int segment, char *name, size_t size)
{
    struct shmid_ds status;
    return shmctl(segment, IPC_STAT, &status) == 0 &&
           status.shm_segsz == sizeof(struct process_log) &&
           text_format(name, size, "%d:%u:%jd", segment, status.shm_perm.cuid,
                       (intmax_t)status.shm_ctime);
}

/* System V's memory needs no descriptor and no disk, and Linux lets it be joined after removal. */
struct process_log *process_log_new_shared(void)
{
    const int segment = shmget(IPC_PRIVATE, sizeof(struct process_log), 0600);
    if (segment < 0)
        return NULL;
    struct process_log *log = attach(segment);
    shmctl(segment, IPC_RMID, NULL);
    char name[64];
    if (!log || !name_segment(segment, name, sizeof name) ||
        setenv(PROCESS_LOG_VARIABLE, name, true) != 0)
        return NULL;

    log->program = getpid();
    sem_init(&log->stage_request, true, 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        pthread_mutex_init(&log->stages[stage], &attributes);
    pthread_mutexattr_destroy(&attributes);
    return log;
}

struct process_log *process_log_join(void)
{
    const char *wanted = secure_getenv(PROCESS_LOG_VARIABLE);
    if (!wanted)
        return NULL;
    const int segment = (int)strtol(wanted, NULL, 10);
    char name[64];
    return name_segment(segment, name, sizeof name) && strcmp(name, wanted) == 0 ? attach(segment)
                                                                                 : NULL;
}

/* ---- Calls */

/* FNV-1a. With 64 bits, rows that differ do not collide. */
static uint64_t hash_of(const struct record *record)
{
    const char *const names[] = {record->routine, record->route, record->reason};
    uint64_t hash = 0xcbf29ce484222325;
    for (int i = 0; i < COUNT_OF(names); i++)
        for (const char *at = names[i]; *at; at++)
            hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    return hash ? hash : 1;
}

/* Returns -1 if the table is full. */
static int row_for(struct process_log *log, const struct record *record)
{
    const uint64_t hash = hash_of(record);
    for (int step = 0; step < PROCESS_LOG_ROWS; step++) {
        const int row = (int)((hash + step) % PROCESS_LOG_ROWS);
        struct row_key *key = &log->keys[row];
        uint64_t found = key->hash;
        if (found == 0 && atomic_compare_exchange_strong(&key->hash, &found, hash)) {
            summary_name_row(&key->names, record);
            key->is_named = true;
            return row;
        }
        if (found == hash)
            return row;
    }
    return -1;
}

/* GCC's own += would need libatomic. */
static void add_atomically(_Atomic double *sum, double term)
{
    for (double old = *sum; !atomic_compare_exchange_weak(sum, &old, old + term);) {
    }
}

void process_log_add(struct process_log *log, const struct record *record)
{
    const int row = row_for(log, record);
    if (row < 0)
        return;
    struct row_totals *totals = &log->totals[(unsigned)sched_getcpu() % PROCESS_LOG_STRIPES][row];
    totals->calls++;
    for (int i = 0; i < AMOUNT_COUNT; i++)
        if (record->amounts.list[i] != 0)
            add_atomically(&totals->amounts[i], record->amounts.list[i]);
    if (summary_is_larger(record, totals->m, totals->n, totals->k)) {
        totals->m = record->m;
        totals->n = record->n;
        totals->k = record->k;
    }
}

struct summary process_log_summary(const struct process_log *log)
{
    struct summary summary = {.emulation_gain = log->emulation_gain};
    for (int row = 0; row < PROCESS_LOG_ROWS; row++)
        for (int stripe = 0; log->keys[row].is_named && stripe < PROCESS_LOG_STRIPES; stripe++) {
            const struct summary_row *names = &log->keys[row].names;
            const struct row_totals *totals = &log->totals[stripe][row];
            struct record total = {names->routine, totals->m,    totals->n,
                                   totals->k,      names->route, .reason = names->reason};
            for (int i = 0; i < AMOUNT_COUNT; i++)
                total.amounts.list[i] = totals->amounts[i];
            summary_add(&summary, &total, totals->calls);
        }
    return summary;
}

void process_log_set_no_device(struct process_log *log, const char *causes)
{
    if (!atomic_exchange(&log->has_looked_for_devices, true))
        text_format(log->no_device, sizeof log->no_device, "%s", causes);
}

/* ---- Files */

/* The first and last bytes of `files` stay zero. */
static int list_file(struct dl_phdr_info *info, size_t info_size, void *context)
{
    (void)info_size;
    struct process_log *log = context;
    char entry[1 + PATH_MAX] = "", *path = entry + 1;
    if (!realpath(info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe", path))
        return 0;
    const size_t size = strlen(path) + 1, used = log->files_length;
    if (used >= sizeof log->files || memmem(log->files, used + 1, entry, 1 + size))
        return 0;
    const size_t start = 1 + atomic_fetch_add(&log->files_length, size);
    if (start + size <= sizeof log->files)
        memcpy(log->files + start, path, size);
    return 0;
}

void process_log_list_files(struct process_log *log) { dl_iterate_phdr(list_file, log); }
