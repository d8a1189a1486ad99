#include "base/trace.h"

#include "base/log.h"
#include "base/output.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    const char *pattern;
    char directory[PATH_MAX]; /* that a relative pattern started from */
    int file;
    struct stat identity;
    bool failed;
    char path[2 * PATH_MAX], line[4096]; /* too large for a caller's stack */
} trace = {.lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};

static void reopen_in_child(void)
{
    trace.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (output_is_same(trace.file, &trace.identity))
        close(trace.file);
    trace.file = -1;
}

void trace_start(const char *pattern)
{
    trace.pattern = pattern;
    if (pattern[0] != '/' && !getcwd(trace.directory, sizeof trace.directory))
        trace.directory[0] = '\0';
    pthread_atfork(NULL, NULL, reopen_in_child);
}

static void expand_pattern(char *path, size_t size)
{
    text_format(path, size, "%s%s", trace.directory, trace.directory[0] ? "/" : "");
    const char *rest = trace.pattern;
    for (const char *mark; (mark = strstr(rest, "%p")); rest = mark + 2)
        text_append(path, size, "%.*s%d", (int)(mark - rest), rest, getpid());
    text_append(path, size, "%s", rest);
}

/* A named pipe gives ENXIO until its reader has started, which may take a moment. */
static int open_for_appending(const char *path)
{
    for (const double deadline = seconds_now() + 1;;) {
        const int file =
            open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
        if (file >= 0 || errno != ENXIO || seconds_now() > deadline)
            return file;
        sleep_for(10e-3);
    }
}

static bool open_file(void)
{
    expand_pattern(trace.path, sizeof trace.path);
    const int file = trace.file = open_for_appending(trace.path);
    /* In place of a standard stream that is closed, it would collect the program's output. */
    if (file >= 0 && file <= STDERR_FILENO) {
        trace.file = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(file);
    }
    return trace.file >= 0 && fstat(trace.file, &trace.identity) == 0;
}

static const char *cause_of(int error)
{
    return error == ENXIO || error == ETIMEDOUT ? "nothing reads it" : strerror(error);
}

static void append_text(char *line, size_t size, const char *key, const char *text)
{
    char escaped[648];
    text_escape_json(escaped, sizeof escaped, text);
    text_append(line, size, ",\"%s\":\"%s\"", key, escaped);
}

/* No format here has a decimal point for the locale to change. */
static void append_seconds(char *line, size_t size, const char *key, double seconds)
{
    const int64_t nanoseconds = (int64_t)(fabs(seconds) * 1e9);
    text_append(line, size, ",\"%s\":%s%" PRId64 ".%09" PRId64, key, seconds < 0 ? "-" : "",
                nanoseconds / 1000000000, nanoseconds % 1000000000);
}

static void format_line(char *line, size_t size, const struct record *record)
{
    text_format(line, size,
                "{\"routine\":\"%s\",\"m\":%" PRId64 ",\"n\":%" PRId64 ",\"k\":%" PRId64,
                record->routine, record->m, record->n, record->k);
    if (record->batch != 0)
        text_append(line, size, ",\"batch\":%" PRId64, record->batch);
    append_text(line, size, "route", record->route);
    append_text(line, size, "device", record->device);
    append_text(line, size, "kernel", record->kernel);
    append_text(line, size, "precision", record->precision);
    append_text(line, size, "reason", record->reason);
    if (record->fallback)
        append_text(line, size, "fallback", record->fallback);
    const union amounts *amounts = &record->amounts;
    append_seconds(line, size, "seconds", amounts->seconds);
    text_append(line, size, ",\"flops\":%.0f", amounts->flops);
    if (amounts->saved != 0)
        append_seconds(line, size, "saved", amounts->saved);
    if (amounts->waited != 0)
        append_seconds(line, size, "waited", amounts->waited);
    append_seconds(line, size, "interval", amounts->interval);
    append_seconds(line, size, "busy", amounts->busy);
    text_append(line, size, "}\n");
}

static bool append_record(const struct record *record)
{
    format_line(trace.line, sizeof trace.line, record);
    return (output_is_same(trace.file, &trace.identity) || open_file()) &&
           output_write(trace.file, trace.line);
}

void trace_write(const struct record *record)
{
    pthread_mutex_lock(&trace.lock);
    if (!trace.failed && !append_record(record)) {
        trace.failed = true;
        log_message(GPUBLAS_LOG_WARN, "cannot write the trace %s: %s", trace.path, cause_of(errno));
    }
    pthread_mutex_unlock(&trace.lock);
}
