/* gpublas report. */
#include "base/summary.h"
#include "base/text.h"
#include "cli/commands.h"
#include "dispatch/advice.h"
#include "lapack/calls.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LIMIT = 1 << 16, COMPLAINT_LIMIT = 5 };

/* For a line that gives only sizes. */
static double flops_from_sizes(const struct record *record)
{
    const struct routine_traits *routine = routine_named(record->routine);
    if (!routine)
        return 0;
    const struct call call = {*routine, .m = record->m, .n = record->n, .k = record->k,
                              .batch = record->batch};
    /* Drivers count in integers, which sizes from a file could overflow. */
    return !is_driver(routine->family) || call_is_within(&call, INT32_MAX / 2) ? call_flops(&call)
                                                                               : 0;
}

/* Returns whether the line was a record. If not, *error says why. */
static bool add_line(struct summary *summary, const char *text, json_error_t *error)
{
    json_t *line = json_loads(text, 0, error);
    struct record record = {.m = json_integer_value(json_object_get(line, "m")),
                            .n = json_integer_value(json_object_get(line, "n")),
                            .k = json_integer_value(json_object_get(line, "k")),
                            .batch = json_integer_value(json_object_get(line, "batch")),
                            .reason = "",
                            .amounts = {.flops = -1, .busy = NAN}};
    union amounts *amounts = &record.amounts;
    bool added =
        line && json_unpack_ex(line, error, 0, "{ss ss s?s sF s?F s?F s?F s?F s?F}", "routine",
                               &record.routine, "route", &record.route, "reason", &record.reason,
                               "seconds", &amounts->seconds, "flops", &amounts->flops, "saved",
                               &amounts->saved, "waited", &amounts->waited, "interval",
                               &amounts->interval, "busy", &amounts->busy) == 0;
    if (added) {
        if (amounts->flops < 0)
            amounts->flops = flops_from_sizes(&record);
        if (isnan(amounts->busy))
            amounts->busy = amounts->seconds;
        added = summary_add(summary, &record, 1);
        text_format(error->text, sizeof error->text, "too many kinds of call");
    }
    json_decref(line);
    return added;
}

/* A killed program may leave a damaged line, which must not cost the rest. */
static bool add_lines(struct summary *summary, FILE *file, const char *path)
{
    static char text[LINE_LIMIT];
    long number = 0, good = 0, bad = 0;
    /* fgets puts its terminator in the last byte only if it fills the buffer. */
    char *const last = &text[sizeof text - 1];
    for (*last = '\n'; fgets(text, sizeof text, file);) {
        number++;
        if (*last == '\0') {
            command_error("%s:%ld: the line is longer than the limit of 64 KiB", path, number);
            return false;
        }
        json_error_t error;
        const char *line = text_trim(text);
        if (!line[0])
            continue;
        if (add_line(summary, line, &error))
            good++;
        else if (++bad <= COMPLAINT_LIMIT)
            command_error("%s:%ld: skipping a line that is not a call's record: %s", path, number,
                          error.text);
    }
    if (bad > COMPLAINT_LIMIT)
        command_error("%s: skipped %ld lines in all", path, bad);
    return good > 0 || bad == 0;
}

static bool add_file(struct summary *summary, const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    const bool added = file && add_lines(summary, file, path);
    const bool readable = file && !ferror(file);
    if (!readable)
        command_error("cannot read %s: %s", path, strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return added && readable;
}

int command_report(int count, char **arguments)
{
    if (count == 0)
        return usage_error("expected a trace file");

    struct summary summary = {0};
    bool complete = true;
    for (int i = 0; i < count && complete; i++)
        complete = add_file(&summary, arguments[i]);
    if (complete)
        summary_print(&summary, NULL, stdout);
    if (complete && summary.count > 0)
        advice_print(&summary, stdout);
    summary_free(&summary);
    return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
