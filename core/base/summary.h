/* Totals of calls by routine, route and reason. The caller does any locking. */
#ifndef GPUBLAS_BASE_SUMMARY_H
#define GPUBLAS_BASE_SUMMARY_H

#include "base/record.h"

#include <stdio.h>

struct summary_row {
    char routine[32], route[64], reason[128];
    int64_t calls;
    int64_t m, n, k; /* of the largest call */
    union amounts amounts;
};

/* Starts as zeros. */
struct summary {
    struct summary_row *rows;
    int count, capacity;
    union amounts amounts; /* of all rows */
    /* Of the run. Both are 0 for a trace. */
    double run_seconds;
    int processes;
    /* Of a device that was asked for f64 in ieee: see device_emulation_gain. 0 for a trace. */
    double emulation_gain;
};

/* An empty summary's rows are NULL, to which C lets nothing be added. */
#define EACH_ROW(summary, row)                                                                     \
    for (struct summary_row *row = (summary)->rows;                                                \
         row && row < (summary)->rows + (summary)->count; row++)

/* Copies the record's routine, route and reason, cut to the row's sizes. */
void summary_name_row(struct summary_row *row, const struct record *record);

/* Whether the record's call is larger than one of these sizes. */
bool summary_is_larger(const struct record *record, int64_t m, int64_t n, int64_t k);

/* `total` has the amounts of all the calls, and the sizes of the largest. Returns false if there is
 * no room for it. */
bool summary_add(struct summary *summary, const struct record *total, int64_t calls);

/* The fraction of the run's wall time that so many seconds of calls stand for. Calls that overlap
 * divide their time in proportion, and processes that overlap are averaged. */
double summary_share(const struct summary *summary, double seconds);

enum grouping { BY_ROUTINE = 1, BY_ROUTE = 2, BY_REASON = 4 };

/* Merges the rows that agree in all that `grouping` names, and puts the longest first. Without
 * BY_ROUTE it has only the host's. Its text is printable. The caller frees it. */
struct summary summary_table(const struct summary *summary, enum grouping grouping);

/* Prints the totals by route, and why work stayed on the host, each with the longest first; and
 * then the time taken and saved. `no_device`, unless NULL, has lines that say why no device is
 * usable, and they come first. */
void summary_print(const struct summary *summary, const char *no_device, FILE *stream);

void summary_free(struct summary *summary);

#endif
