/* What gemm_dmma_ampere.cu shares with the host code that launches it. */
#ifndef GPUBLAS_KERNELS_CUDA_GEMM_DMMA_AMPERE_H
#define GPUBLAS_KERNELS_CUDA_GEMM_DMMA_AMPERE_H

enum { AMPERE_GATHER_THREADS = 128 };

/* The threads that a multiprocessor's registers hold, if each has so many sums in f64. */
#define AMPERE_RESIDENT_THREADS(sums) ((sums) >= 64 ? 256 : (sums) >= 32 ? 384 : 512)

#endif
