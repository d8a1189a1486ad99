/* Who makes a trial's call. A program links one set of peers: peers_nvidia.c or peers_host.c. */
#ifndef GPUBLAS_BENCH_SWEEPER_CONTENDERS_H
#define GPUBLAS_BENCH_SWEEPER_CONTENDERS_H

#include "bench/sweeper/trial.h"

struct rival {
    const char *name;
    /* Queues the routine. Returns NULL, or why it could not. */
    const char *(*call)(const struct trial *trial);
    bool has_narrow_pivots;
};

enum { PEER_LIMIT = 2 };

const char *call_native(const struct trial *trial);

/* Readies the peers for the trial. The list ends with an empty row. */
const struct rival *peers_for(const struct trial *trial);

/* Host memory to which downloads are quick. It is never freed. */
void *peers_allocate_pinned(size_t bytes);

#endif
