/* The few words in which OpenCL C, CUDA and HIP differ, so that a kernel is written once. */
#ifndef GPUBLAS_KERNELS_DIALECT_H
#define GPUBLAS_KERNELS_DIALECT_H

#ifdef __OPENCL_VERSION__

#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define KERNEL_AMONG(threads, blocks) KERNEL(threads)
/* Loops unroll only once their bounds are constants, and PoCL 3.1 miscompiles some that do not. */
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define SHARED __local
#define SHARED_ARRAY __local __attribute__((aligned(16)))
#define THREAD_INDEX ((int)get_local_id(0))
#define BLOCK_INDEX ((int)get_group_id(0))
#define BLOCK_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
/* Also orders the block's accesses to global memory. */
#define GLOBAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define IS_SHUT(gate) false
#define AWAIT_EARLIER_KERNELS()

#define BITS_OF_F32(x) as_uint(x)
#define F32_OF_BITS(bits) as_float((uint)(bits))
#define BITS_OF_F64(x) as_ulong(x)
#define F64_OF_BITS(bits) as_double((ulong)(bits))

/* These need no fp16 arithmetic. */
FUNCTION float widen_f16(unsigned short bits) { return vload_half(0, (const half *)&bits); }

FUNCTION unsigned short round_to_f16(float x)
{
    unsigned short bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits;
}

#elif defined(__HIP__)

#include "../hip/dialect.h"

#else

#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void
/* Lets the compiler use the registers that leave room for this many blocks on a multiprocessor. */
#define KERNEL_AMONG(threads, blocks) extern "C" __global__ __launch_bounds__(threads, blocks) void
#define FUNCTION __device__ __forceinline__
#define GLOBAL
#define SHARED
#define SHARED_ARRAY __shared__ __align__(16)
#define THREAD_INDEX ((int)threadIdx.x)
#define BLOCK_INDEX ((int)blockIdx.x)
#define BLOCK_BARRIER() __syncthreads()
#define GLOBAL_BARRIER() __syncthreads()
#define IS_SHUT(gate) ((gate) != 0 && *(const unsigned *)(gate) == 0)
/* Every portable kernel starts with this, and so may be launched while the one before it ends. */
#if __CUDA_ARCH__ >= 900
#define AWAIT_EARLIER_KERNELS() asm volatile("griddepcontrol.wait;" ::: "memory")
#else
#define AWAIT_EARLIER_KERNELS()
#endif

#define BITS_OF_F32(x) __float_as_uint(x)
#define F32_OF_BITS(bits) __uint_as_float((unsigned)(bits))
#define BITS_OF_F64(x) ((unsigned long)__double_as_longlong(x))
#define F64_OF_BITS(bits) __longlong_as_double((long long)(bits))

FUNCTION float widen_f16(unsigned short bits)
{
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}

FUNCTION unsigned short round_to_f16(float x)
{
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

#endif

#endif
