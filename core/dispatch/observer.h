/* Hands each call's record to the trace and the summary, and prints the summary at exit unless
 * gpublas run does. */
#ifndef GPUBLAS_DISPATCH_OBSERVER_H
#define GPUBLAS_DISPATCH_OBSERVER_H

#include "base/record.h"
#include "base/settings.h"
#include "device/stream.h"
#include "op/call.h"

void observer_start(const struct settings *settings);
bool observer_is_active(void);

/* The record of a column-major call that stays on the host, less its time and flops. */
struct record observer_describe(const struct call *call, enum gpublas_precision precision,
                                const char *reason);

/* Says that the call ran on a device instead. */
void observer_place(struct record *record, const struct device *device,
                    const struct dry_run *dry_run);

void observer_record(const struct record *record);

#endif
