/* What became of one call, for the trace and the summary. */
#ifndef GPUBLAS_BASE_RECORD_H
#define GPUBLAS_BASE_RECORD_H

#include "base/common.h"

enum { AMOUNT_COUNT = 6 };

/* What adds up over calls. All but `flops` are in seconds. */
union amounts {
    struct {
        double seconds, flops;
        double saved;  /* the host's estimate, less the time taken */
        double waited; /* for a device to start */
        /* The time since the process's last record, and the part of it with a call in progress. */
        double interval, busy;
    };
    double list[AMOUNT_COUNT];
};

struct record {
    const char *routine;
    int64_t m, n, k;            /* as the caller gave them; 0 where the routine has none */
    const char *route, *device; /* lists with commas, where devices shared the call */
    const char *kernel, *precision, *reason;
    const char *fallback; /* why a narrow precision was not used; may be NULL */
    union amounts amounts;
    int64_t batch; /* of matrices; 0 for a routine that takes one */
};

#endif
