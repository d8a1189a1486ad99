/* cuSOLVER as a peer, through both its legacy and its 64-bit API. */
#ifndef GPUBLAS_BENCH_CUSOLVER_H
#define GPUBLAS_BENCH_CUSOLVER_H

#include "bench/rig.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

static inline void cuda_must(cudaError_t error)
{
    if (error != cudaSuccess)
        give_up("CUDA: %s", cudaGetErrorString(error));
}

/* In rig_cublas.c. It works in the rig's stream. */
cublasHandle_t rig_cublas_handle(void);

/* As rig_peers. It allocates their workspace, which lasts until the next call. */
const struct contender *cusolver_peers(cudaStream_t stream, const struct placed_problem *placed);

#endif
