#include "base/summary.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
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

static double volume_of(int64_t m, int64_t n, int64_t k)
{
    return (1 + (double)m) * (1 + (double)n) * (1 + (double)k);
}

bool summary_is_larger(const struct record *record, int64_t m, int64_t n, int64_t k)
{
    return volume_of(record->m, record->n, record->k) > volume_of(m, n, k);
}

bool summary_add(struct summary *summary, const struct record *total, int64_t calls)
{
    struct summary_row *row = row_for(summary, total);
    if (!row)
        return false;
    row->calls += calls;
    if (summary_is_larger(total, row->m, row->n, row->k)) {
        row->m = total->m;
        row->n = total->n;
        row->k = total->k;
    }
    for (int i = 0; i < AMOUNT_COUNT; i++) {
        row->amounts.list[i] += total->amounts.list[i];
        summary->amounts.list[i] += total->amounts.list[i];
    }
    return true;
}

double summary_share(const struct summary *summary, double seconds)
{
    const union amounts *all = &summary->amounts;
    const double busy = fmin(all->busy, all->seconds);
    const double run = fmax(fmax(summary->run_seconds, all->interval), busy);
    return busy > 0 ? seconds / all->seconds * busy / run : 0;
}

/* ---- Printing */

static int longest_first(const void *left, const void *right)
{
    const struct summary_row *a = left, *b = right;
    return (a->amounts.seconds < b->amounts.seconds) - (a->amounts.seconds > b->amounts.seconds);
}

struct summary summary_table(const struct summary *summary, enum grouping grouping)
{
    struct summary table = {0};
    for (int i = 0; i < summary->count; i++) {
        struct summary_row row = summary->rows[i];
        text_make_printable(row.routine);
        text_make_printable(row.route);
        text_make_printable(row.reason);
        if (grouping & BY_ROUTE || text_list_has(row.route, "host"))
            summary_add(&table,
                        &(struct record){grouping & BY_ROUTINE ? row.routine : "", row.m, row.n,
                                         row.k, grouping & BY_ROUTE ? row.route : "",
                                         .reason = grouping & BY_REASON ? row.reason : "",
                                         .amounts = row.amounts},
                        row.calls);
    }
    if (table.count > 0)
        qsort(table.rows, table.count, sizeof *table.rows, longest_first);
    return table;
}

/* A blank and then the number, or a dash if it does not apply. */
static void print_cell(FILE *stream, int width, int digits, double number, bool applies)
{
    if (applies)
        fprintf(stream, " %*.*f", width, digits, number);
    else
        fprintf(stream, " %*s", width, "-");
}

static void print_sizes(const struct summary_row *row, FILE *stream)
{
    const int64_t sizes[] = {row->m, row->n, row->k};
    for (int i = 0, shown = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] != 0)
            fprintf(stream, "%s%" PRId64, shown++ ? "x" : "  ", sizes[i]);
}

static void print_routes(const struct summary *summary, FILE *stream)
{
    struct summary table = summary_table(summary, BY_ROUTINE | BY_ROUTE);
    int name_width = 8, width = 5;
    EACH_ROW (&table, row) {
        name_width = (int)larger(name_width, (int64_t)strlen(row->routine));
        width = (int)larger(width, (int64_t)strlen(row->route));
    }
    fprintf(stream, "  %-*s %-*s %8s %9s %10s %8s %6s %8s  largest\n", name_width, "routine", width,
            "route", "calls", "seconds", "GFLOP", "GFLOP/s", "share", "saved");
    EACH_ROW (&table, row) {
        const union amounts *sum = &row->amounts;
        fprintf(stream, "  %-*s %-*s %8" PRId64 " %9.4f", name_width, row->routine, width,
                row->route, row->calls, sum->seconds);
        print_cell(stream, 10, 3, sum->flops / 1e9, sum->flops > 0);
        print_cell(stream, 8, 1, sum->flops / 1e9 / sum->seconds,
                   sum->flops > 0 && sum->seconds > 0);
        fprintf(stream, " %5.1f%%", 100 * summary_share(summary, sum->seconds));
        print_cell(stream, 8, 3, sum->saved, sum->saved != 0);
        print_sizes(row, stream);
        fputc('\n', stream);
    }
    summary_free(&table);
}

static void print_host_reasons(const struct summary *summary, FILE *stream)
{
    struct summary table = summary_table(summary, BY_REASON);
    if (table.count > 0)
        fprintf(stream, "why work stayed on the host\n  %10s %10s  reason\n", "calls", "seconds");
    EACH_ROW (&table, row)
        fprintf(stream, "  %10" PRId64 " %10.4f  %s\n", row->calls, row->amounts.seconds,
                row->reason);
    summary_free(&table);
}

static void print_times(const struct summary *summary, FILE *stream)
{
    const union amounts *all = &summary->amounts;
    fprintf(stream, "These calls took %.3f s", all->seconds);
    if (summary->processes > 1)
        fprintf(stream, " in %d processes", summary->processes);
    if (summary->run_seconds > 0)
        fprintf(stream, ", and the %s ran for %.3f s.\n",
                summary->processes > 1 ? "job" : "process", summary->run_seconds);
    else if (all->interval > 0)
        fprintf(stream, ", and their processes ran for %.3f s up to the last.\n", all->interval);
    else
        fputs(". Shares are of that, since the trace lacks the run's time.\n", stream);
    const double run = summary->run_seconds > 0 ? summary->run_seconds : all->interval;
    if (all->saved != 0)
        fprintf(stream, "By estimate, offloading %s %.3f s of wall time.\n",
                all->saved > 0 ? "saved" : "cost", summary_share(summary, fabs(all->saved)) * run);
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
    print_times(summary, stream);
}

void summary_free(struct summary *summary)
{
    free(summary->rows);
    *summary = (struct summary){0};
}
