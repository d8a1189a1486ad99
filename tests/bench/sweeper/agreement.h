/* Compares two contenders' results on the host, element by element. */
#ifndef GPUBLAS_BENCH_SWEEPER_AGREEMENT_H
#define GPUBLAS_BENCH_SWEEPER_AGREEMENT_H

#include "bench/sweeper/contenders.h"

/* Whether the peer's result, which the arrays now hold, is ours but for rounding. If not, says so
 * on standard error. */
bool agrees_with_ours(const struct trial *trial, const struct rival *peer);

#endif
