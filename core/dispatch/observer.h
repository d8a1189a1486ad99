/* Hands each call's record to the trace and the summary, and prints the summary at exit unless
 * gpublas run does. */
#ifndef GPUBLAS_DISPATCH_OBSERVER_H
#define GPUBLAS_DISPATCH_OBSERVER_H

#include "base/record.h"
#include "base/settings.h"
#include "base/summary.h"
#include "device/stream.h"
#include "op/call.h"

void observer_start(const struct settings *settings);
bool observer_is_active(void);

/* Whether it also wants the calls that are too small to route, which recording slows down. */
bool observer_wants_small_calls(void);

/* Keeps totals from now on, whatever the settings say; of small calls too, while that is wanted. */
void observer_keep_totals(void);
void observer_count_small_calls(bool is_wanted);

/* Prints the summary so far, and returns it for the caller to free. */
struct summary observer_print_totals(FILE *stream);

/* Says that this thread is in a call from now until its next record. Returns the time. */
double observer_begin(void);

/* The record of a call that stays on the host, less its sizes and amounts. */
struct record observer_on_host(const char *routine, const char *reason);

/* The same with the sizes of a column-major call. */
struct record observer_describe(const struct call *call, enum gpublas_precision precision,
                                const char *reason);

/* Says that the call ran on a device instead. */
void observer_place(struct record *record, const struct device *device,
                    const struct dry_run *dry_run);

/* Says that an open device was considered for f64 work in IEEE arithmetic. May load its kernels. */
void observer_note_ieee_f64(struct device *device);

/* Fills in the record's `interval` and `busy`, and adds what observer_credit was given. */
void observer_record(struct record *record);

/* For a call that a host makes inside one of the program's, and that has no record of its own. */
void observer_credit(const union amounts *amounts);

#endif
