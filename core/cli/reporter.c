#include "cli/reporter.h"

#include "base/output.h"
#include "cli/missing_summary.h"
#include "dispatch/final_summary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_NANOSECONDS = 50000000, NANOSECONDS_PER_SECOND = 1000000000 };

struct job {
    const char *program;
    struct process_log *log;
    int status_file; /* the program's /proc/PID/stat, which a later process cannot take over */
    int ready_pipe;  /* gets a byte once the reporter can be waited for */
};

/* A main thread that ends before the others shows as a zombie too. */
static bool is_running(int status_file)
{
    enum { STATE_FIELD = 3, THREADS_FIELD = 20 }; /* as proc(5) counts them */
    char text[1024] = "";
    const char *blank =
        pread(status_file, text, sizeof text - 1, 0) > 0 ? strrchr(text, ')') : NULL;
    if (!blank)
        return false;
    const char state = (++blank)[1];
    for (int field = STATE_FIELD; blank && field < THREADS_FIELD; field++)
        blank = strchr(blank + 1, ' ');
    return state != 'Z' || (blank && strtol(blank, NULL, 10) > 1);
}

/* A program that is killed, or that takes no preloaded library, ends without notice. */
static void await_request(const struct job *job)
{
    struct timespec deadline;
    while (is_running(job->status_file)) {
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += POLL_NANOSECONDS;
        deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_PER_SECOND;
        deadline.tv_nsec %= NANOSECONDS_PER_SECOND;
        if (sem_timedwait(&job->log->stage_request, &deadline) == 0)
            return;
    }
}

static void report(const struct job *job)
{
    const double start = seconds_now();
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        pthread_mutex_lock(&job->log->stages[stage]);
    if (!output_write(job->ready_pipe, "."))
        return;

    await_request(job);
    final_summary_prepare(job->log);
    pthread_mutex_unlock(&job->log->stages[STAGE_LOOK_FOR_DEVICES]);

    await_request(job);
    if (atomic_exchange(&job->log->is_closed, true))
        return;
    if (job->log->processes > 0)
        final_summary_print(job->log, seconds_now() - start, STDERR_FILENO);
    else
        missing_summary_explain(job->log, job->program);
}

/* The other end of a pipe should see it close when the program closes it. */
static void close_programs_files(const struct job *job)
{
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return;
    for (const struct dirent *entry; (entry = readdir(files));) {
        const int file = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && file != STDERR_FILENO && file != job->status_file &&
            file != job->ready_pipe && file != dirfd(files))
            close(file);
    }
    closedir(files);
    /* These take the place of standard input and output. */
    open("/dev/null", O_RDONLY);
    open("/dev/null", O_WRONLY);
}

/* Runs in a child, which starts the reporter and leaves it an orphan. If the program would then
 * adopt it, the child stays instead. A batch system signals every process of a job, so both block
 * all that they can. */
_Noreturn static void detach(const struct job *job, bool program_adopts)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    close_programs_files(job);
    const pid_t reporter = fork();
    if (reporter == 0) {
        report(job);
    } else if (program_adopts) {
        close(job->ready_pipe);
        waitpid(reporter, NULL, 0);
    }
    _exit(EXIT_SUCCESS);
}

/* As a container's first process does. */
static bool adopts_orphans(void)
{
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    return is_subreaper || getpid() == 1;
}

/* As fork, but the child's end raises no SIGCHLD, and wait passes it over. */
static pid_t fork_unseen(void) { return (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L); }

/* Returns whether the reporter is running. */
static bool launch(struct job *job)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    job->ready_pipe = ends[1];
    const bool adopts = adopts_orphans();
    const pid_t child = fork_unseen();
    if (child == 0)
        detach(job, adopts);
    close(ends[1]);
    const bool is_ready = TEMP_FAILURE_RETRY(read(ends[0], &(char){0}, 1)) == 1;
    close(ends[0]);
    if (child > 0 && !adopts)
        waitpid(child, NULL, __WCLONE);
    return is_ready;
}

struct process_log *reporter_start(const char *program)
{
    if (fcntl(STDERR_FILENO, F_GETFD) < 0)
        return NULL;
    struct job job = {program, process_log_new_shared(),
                      .status_file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC)};
    if (job.log && job.status_file >= 0 && launch(&job))
        return job.log;
    unsetenv(PROCESS_LOG_VARIABLE);
    return NULL;
}
