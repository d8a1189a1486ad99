/* The CPU's gemm for GPUBLAS_REPRODUCIBLE. It gives the bits of kernels/portable/gemm.cl: each
 * output is one chain of fused multiply-adds in ascending k. */
#ifndef GPUBLAS_CPU_REPRODUCIBLE_GEMM_H
#define GPUBLAS_CPU_REPRODUCIBLE_GEMM_H

#include "op/operation.h"

/* Runs a gemm operation, or any part of one, on host memory in f32, f64, c32 or c64. Its threads
 * last only as long as the call, and the caller's floating-point environment has no effect. Ends
 * the program if it cannot have a megabyte of memory. */
void reproducible_gemm(const struct gpublas_op *gemm);

#endif
