/* Totals of calls by routine, route and reason. The caller does any locking. */
#ifndef GPUBLAS_BASE_SUMMARY_H
#define GPUBLAS_BASE_SUMMARY_H

#include "base/record.h"

#include <stdio.h>

struct summary_row {
    char routine[32], route[64], reason[128];
    int64_t calls;
    double seconds, flops;
};

/* Starts as zeros. */
struct summary {
    struct summary_row *rows;
    int count, capacity;
};

/* Copies the record's routine, route and reason, cut to the row's sizes. */
void summary_name_row(struct summary_row *row, const struct record *record);

/* `total` has the seconds and flops of all the calls. Returns false if there is no room for it. */
bool summary_add(struct summary *summary, const struct record *total, int64_t calls);

/* Prints the totals by route, and then why work stayed on the host, each with the longest first.
 * `no_device`, unless NULL, has lines that say why no device is usable, and they come first. */
void summary_print(const struct summary *summary, const char *no_device, FILE *stream);

/* Adds how much of a run of `run_seconds` the calls took. */
void summary_print_share(const struct summary *summary, int processes, double run_seconds,
                         FILE *stream);

void summary_free(struct summary *summary);

#endif
