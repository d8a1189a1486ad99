/* The few words in which OpenCL C and CUDA differ, so that a kernel is written once for both. */
#ifndef GPUBLAS_KERNELS_DIALECT_H
#define GPUBLAS_KERNELS_DIALECT_H

#ifdef __OPENCL_VERSION__

#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
/* Loops unroll only once their bounds are constants, and PoCL 3.1 miscompiles some that do not. */
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define SHARED __local
#define SHARED_ARRAY __local __attribute__((aligned(16)))
#define THREAD_INDEX ((int)get_local_id(0))
#define BLOCK_INDEX ((int)get_group_id(0))
#define BLOCK_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

#else

#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define SHARED
#define SHARED_ARRAY __shared__ __align__(16)
#define THREAD_INDEX ((int)threadIdx.x)
#define BLOCK_INDEX ((int)blockIdx.x)
#define BLOCK_BARRIER() __syncthreads()

#endif

#endif
