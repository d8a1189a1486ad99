/* The summary's last lines: what to do next. */
#ifndef GPUBLAS_DISPATCH_ADVICE_H
#define GPUBLAS_DISPATCH_ADVICE_H

#include "base/summary.h"

/* Takes the gain. */
#define EMULATION_ADVICE                                                                           \
    "precision.f64 = emulated would make its large f64 products about %.0f times as fast, by "     \
    "estimate"

/* Names each cause that took a tenth of the run or more, the largest first, with its remedy. */
void advice_print(const struct summary *summary, FILE *stream);

#endif
