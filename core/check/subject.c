#include "check/subject.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct subject subject;
static FILE *trace;

bool subject_is(const char *plugin) { return strcmp(subject.plugin, plugin) == 0; }

bool subject_leaves_to_host(enum gpublas_type type)
{
    return subject_is("host") || (gpublas_type_is_double(type) && !subject.device.has_f64);
}

void subject_offload(const char *device, const char *routine)
{
    char variable[48];
    snprintf(variable, sizeof variable, "GPUBLAS_%s_OFFLOAD", routine);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)toupper(*letter);
    if (strcmp(device, "host") != 0)
        setenv(variable, "always", true);
}

static void force_work_onto(const char *device, const char *offload)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(trace));
    setenv("GPUBLAS_LOG_TRACE", path, true);
    setenv("GPUBLAS_DISPATCH_OFFLOAD", subject_is("host") ? "never" : offload, true);
    if (!subject_is("host"))
        setenv("GPUBLAS_PLUGINS_PRIORITY", subject.plugin, true);
    if (strchr(device, ':'))
        setenv("GPUBLAS_DISPATCH_DEVICES", device, true);
}

void subject_open(const char *device) { subject_open_with(device, "always"); }

void subject_open_with(const char *device, const char *offload)
{
    subject = (struct subject){.device.size = sizeof subject.device};
    snprintf(subject.plugin, sizeof subject.plugin, "%.*s", (int)strcspn(device, ":"), device);
    const char *f32 = getenv("GPUBLAS_PRECISION_F32");
    subject.may_flush = f32 && strcmp(f32, "ftz") == 0;
    trace = tmpfile();
    if (!trace)
        fail_test("there is no room for a trace in /tmp: %s", strerror(errno));
    force_work_onto(device, offload);
    const struct gpublas_context_options options = {.size = sizeof options, .device = device};
    const enum gpublas_status status = gpublas_context_new(&options, &subject.context);
    if (status == GPUBLAS_UNAVAILABLE) {
        printf("%s does not start: %s\n", device, gpublas_last_error());
        exit(EXIT_NO_DEVICE);
    }
    if (status != GPUBLAS_OK)
        fail_test("%s does not start: %s", device, gpublas_last_error());
    assert_ok(gpublas_context_device(subject.context, &subject.device));
    assert_ok(gpublas_queue_new(subject.context, &subject.queue));
}

bool subject_close(void)
{
    return gpublas_queue_free(subject.queue) == GPUBLAS_OK &&
           gpublas_context_free(subject.context) == GPUBLAS_OK;
}

struct host_queue host_queue_new(void)
{
    const struct gpublas_context_options options = {.size = sizeof options, .device = "host"};
    struct host_queue host;
    assert_ok(gpublas_context_new(&options, &host.context));
    assert_ok(gpublas_queue_new(host.context, &host.queue));
    return host;
}

void host_queue_free(struct host_queue host)
{
    assert_ok(gpublas_queue_free(host.queue));
    assert_ok(gpublas_context_free(host.context));
}

static void read_field(const char *line, const char *key, char *value, size_t size)
{
    char opening[32];
    const int length = snprintf(opening, sizeof opening, "\"%s\":\"", key);
    const char *found = strstr(line, opening), *text = found ? found + length : "";
    snprintf(value, size, "%.*s", (int)strcspn(text, "\""), text);
}

int subject_read_trace(struct trace_entry *entry)
{
    char line[4096];
    int count = 0;
    *entry = (struct trace_entry){0};
    for (clearerr(trace); fgets(line, sizeof line, trace); count++) {
        read_field(line, "routine", entry->routine, sizeof entry->routine);
        read_field(line, "route", entry->route, sizeof entry->route);
        read_field(line, "reason", entry->reason, sizeof entry->reason);
        read_field(line, "precision", entry->precision, sizeof entry->precision);
        read_field(line, "fallback", entry->fallback, sizeof entry->fallback);
    }
    return count;
}

bool subject_declined(const struct trace_entry *entry)
{
    const bool declined = subject.may_decline && strstr(entry->reason, "the device declined");
    progress->served += subject_is(entry->route);
    progress->declined += declined;
    return declined;
}
