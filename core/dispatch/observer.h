/* Hands each call's record to the trace and the summary, and prints the summary at exit. */
#ifndef GPUBLAS_DISPATCH_OBSERVER_H
#define GPUBLAS_DISPATCH_OBSERVER_H

#include "base/record.h"
#include "base/settings.h"

void observer_start(const struct settings *settings);
bool observer_is_active(void);
void observer_record(const struct record *record);

#endif
