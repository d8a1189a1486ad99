#include "base/summary.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Far more than all routines, routes and reasons make. */
enum { ROW_LIMIT = 8192 };

#define SAME(row, record, field)                                                                   \
    (strncmp((row)->field, (record)->field, sizeof(row)->field - 1) == 0)

void summary_name_row(struct summary_row *row, const struct record *record)
{
    text_format(row->routine, sizeof row->routine, "%s", record->routine);
    text_format(row->route, sizeof row->route, "%s", record->route);
    text_format(row->reason, sizeof row->reason, "%s", record->reason);
}

static struct summary_row *row_for(struct summary *summary, const struct record *record)
{
    for (int i = 0; i < summary->count; i++) {
        struct summary_row *row = &summary->rows[i];
        if (SAME(row, record, routine) && SAME(row, record, route) && SAME(row, record, reason))
            return row;
    }
    if (summary->count == summary->capacity) {
        const int capacity = 2 * summary->capacity + 16;
        void *rows = capacity <= ROW_LIMIT
                         ? reallocarray(summary->rows, capacity, sizeof *summary->rows)
                         : NULL;
        if (!rows)
            return NULL;
        summary->rows = rows;
        summary->capacity = capacity;
    }
    struct summary_row *row = &summary->rows[summary->count++];
    *row = (struct summary_row){0};
    summary_name_row(row, record);
    return row;
}

bool summary_add(struct summary *summary, const struct record *total, int64_t calls)
{
    struct summary_row *row = row_for(summary, total);
    if (!row)
        return false;
    row->calls += calls;
    row->seconds += total->seconds;
    row->flops += total->flops;
    return true;
}

static int longest_first(const void *left, const void *right)
{
    const struct summary_row *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

enum grouping { BY_ROUTE, BY_HOST_REASON };

/* Merges the rows that a table shows as one, and sorts the result. */
static struct summary table_of(const struct summary *summary, enum grouping grouping)
{
    struct summary table = {0};
    const bool by_route = grouping == BY_ROUTE;
    for (int i = 0; i < summary->count; i++) {
        struct summary_row row = summary->rows[i];
        text_make_printable(row.routine);
        text_make_printable(row.route);
        text_make_printable(row.reason);
        if (by_route || text_list_has(row.route, "host"))
            summary_add(&table,
                        &(struct record){.routine = by_route ? row.routine : "",
                                         .route = by_route ? row.route : "",
                                         .reason = by_route ? "" : row.reason,
                                         .seconds = row.seconds,
                                         .flops = row.flops},
                        row.calls);
    }
    if (table.count > 0)
        qsort(table.rows, table.count, sizeof *table.rows, longest_first);
    return table;
}

static void print_routes(const struct summary *summary, FILE *stream)
{
    struct summary table = table_of(summary, BY_ROUTE);
    int width = 8;
    for (int i = 0; i < table.count; i++)
        width = (int)larger(width, (int64_t)strlen(table.rows[i].route));
    fprintf(stream, "  %-8s %-*s %10s %10s %12s %10s\n", "routine", width, "route", "calls",
            "seconds", "GFLOP", "GFLOP/s");
    for (int i = 0; i < table.count; i++) {
        const struct summary_row *row = &table.rows[i];
        fprintf(stream, "  %-8s %-*s %10" PRId64 " %10.4f %12.3f %10.1f\n", row->routine, width,
                row->route, row->calls, row->seconds, row->flops / 1e9,
                row->seconds > 0 ? row->flops / 1e9 / row->seconds : 0);
    }
    summary_free(&table);
}

static void print_host_reasons(const struct summary *summary, FILE *stream)
{
    struct summary table = table_of(summary, BY_HOST_REASON);
    if (table.count > 0)
        fprintf(stream, "why work stayed on the host\n  %10s %10s  reason\n", "calls", "seconds");
    for (int i = 0; i < table.count; i++) {
        const struct summary_row *row = &table.rows[i];
        fprintf(stream, "  %10" PRId64 " %10.4f  %s\n", row->calls, row->seconds, row->reason);
    }
    summary_free(&table);
}

void summary_print(const struct summary *summary, const char *no_device, FILE *stream)
{
    if (summary->count == 0) {
        fputs("gpublas summary: no calls\n", stream);
        return;
    }
    if (no_device)
        fprintf(stream, "gpublas summary: no usable device\n%swhere the calls ran\n", no_device);
    else
        fputs("gpublas summary\n", stream);
    print_routes(summary, stream);
    print_host_reasons(summary, stream);
}

void summary_print_share(const struct summary *summary, int processes, double run_seconds,
                         FILE *stream)
{
    double seconds = 0;
    for (int i = 0; i < summary->count; i++)
        seconds += summary->rows[i].seconds;
    if (processes > 1)
        fprintf(stream, "These calls took %.3f s in %d processes, and the job ran for %.3f s.\n",
                seconds, processes, run_seconds);
    else
        fprintf(stream, "These calls took %.3f s, and the process ran for %.3f s.\n", seconds,
                run_seconds);
    if (seconds < run_seconds / 2)
        fputs("No device can shorten the rest: the program's own code, other LAPACK routines such "
              "as\n"
              "those for eigenvalues, and any BLAS that is linked in statically.\n",
              stream);
}

void summary_free(struct summary *summary)
{
    free(summary->rows);
    *summary = (struct summary){0};
}
