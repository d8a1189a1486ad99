/* The instructions that sm_80's kernels multiply with, each running alone on the current device. */
#ifndef GPUBLAS_BENCH_PEAK_H
#define GPUBLAS_BENCH_PEAK_H

#include <gpublas/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct peak {
    const char *name;
    /* Queues some milliseconds of the instruction in the default stream, and returns their flops.
     */
    double (*launch)(int multiprocessors);
};

/* All NULL for a type that has none. */
struct peak peak_of(enum gpublas_type input);

#ifdef __cplusplus
}
#endif

#endif
