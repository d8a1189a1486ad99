/* Where the benchmark on device-resident data runs, and against whom. A program links one rig:
 * rig_cublas.c, rig_clblast.c or rig_alone.c. */
#ifndef GPUBLAS_BENCH_RIG_H
#define GPUBLAS_BENCH_RIG_H

#include "bench/problem.h"

#include <gpublas/gpublas.h>

/* An operand's memory on the device, as gpublas and as a peer see it. */
struct placed {
    struct gpublas_array array;
    void *pointer;
};

/* A problem whose operands are on the device. A routine that works in place has its c set from
 * `start` before every call. */
struct placed_problem {
    const struct problem *problem;
    struct gpublas_queue *queue;
    struct placed a, b, c, start, aside, u, vt;
    struct placed info; /* of a solver, and never read: a failure shows in the factors */
};

struct contender {
    const char *name;
    /* Queues the routine. Returns NULL, or why it could not. */
    const char *(*call)(const struct placed_problem *placed);
    bool has_32_bit_pivots;
    bool gives_v; /* and not its transpose */
};

/* gpublas in the routine's precision, and in `ieee` whatever that is. */
extern const struct contender native_api, native_ieee;

static inline void must(enum gpublas_status status)
{
    if (status != GPUBLAS_OK)
        give_up("gpublas: %s", gpublas_last_error());
}

/* All of these end the program if they fail. */

/* Returns the queue that all contenders work in. */
struct gpublas_queue *rig_open(void);
void rig_finish(void);

struct placed rig_allocate(enum gpublas_type type, int64_t count);
void rig_free(struct placed placed);

/* Readies the peers for the problem. The list ends with an empty row. */
const struct contender *rig_peers(const struct placed_problem *placed);

#endif
