/* A trial's arrays on the device. Their memory, and the random numbers that they are copied from,
 * serve one trial after another. These functions end the program if they fail. */
#ifndef GPUBLAS_BENCH_SWEEPER_DATA_H
#define GPUBLAS_BENCH_SWEEPER_DATA_H

#include "bench/sweeper/trial.h"

void data_make(struct trial *trial);
void data_release(struct trial *trial);

/* Queues the return of the written arrays to what they held at first. */
void data_restore(const struct trial *trial);

/* Queues their copying to `ours`. */
void data_keep_as_ours(const struct trial *trial);

#endif
