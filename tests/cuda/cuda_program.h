/* The test as a CUDA program of its own, in the primary context that gpublas also uses. */
#ifndef GPUBLAS_ROBUSTNESS_CUDA_PROGRAM_H
#define GPUBLAS_ROBUSTNESS_CUDA_PROGRAM_H

#include <cuda.h>

void *cuda_function(const char *name);

/* Calls the driver, which is not linked. cuda.h turns the name into that of its current version. */
#define CUDA(function, ...) CUDA_BY_NAME(function, __VA_ARGS__)
#define CUDA_BY_NAME(name, ...) ((__typeof__(name) *)cuda_function(#name))(__VA_ARGS__)

/* Makes the first device's primary context current, and gives it with a new stream. */
void cuda_start(CUcontext *context, CUstream *stream);

#endif
