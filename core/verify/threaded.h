/* Shares the check among the pool's threads. */
#ifndef GPUBLAS_VERIFY_THREADED_H
#define GPUBLAS_VERIFY_THREADED_H

#include "verify/projection.h"

/* Calls `run` for each index under `count`, on up to so many of the pool's threads, in the default
 * floating-point environment. */
void for_each_in_pool(int64_t count, int threads, void (*run)(void *context, int64_t index),
                      void *context);

/* Reads the matrix once, on up to so many threads, in their vectors where the range allows. */
void project(struct projection projection, int threads);

#endif
