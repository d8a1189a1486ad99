/* The words of portable/dialect.h for AMD's GPUs. They rest on clang's builtins alone, so a build
 * needs neither HIP's device headers nor ROCm's device libraries. */
#ifndef GPUBLAS_KERNELS_HIP_DIALECT_H
#define GPUBLAS_KERNELS_HIP_DIALECT_H

#ifndef __global__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads, waves)                                                          \
    __attribute__((amdgpu_flat_work_group_size(threads, threads), amdgpu_waves_per_eu(waves)))
#endif

/* Keeps to the registers that leave room for this many waves on a SIMD. */
#define KERNEL_IN_WAVES(threads, waves) extern "C" __global__ __launch_bounds__(threads, waves) void
#define KERNEL(threads) KERNEL_IN_WAVES(threads, 1)
/* The portable kernels' counts are for NVIDIA's register files, and would spill from GCN's. */
#define KERNEL_AMONG(threads, blocks) KERNEL(threads)
#define METHOD inline __device__ __attribute__((always_inline))
#define FUNCTION static METHOD
#define GLOBAL
#define SHARED
#define SHARED_ARRAY __shared__ __attribute__((aligned(16)))
#define THREAD_INDEX ((int)__builtin_amdgcn_workitem_id_x())
#define BLOCK_INDEX ((int)__builtin_amdgcn_workgroup_id_x())
#define BLOCK_BARRIER() block_barrier()
#define GLOBAL_BARRIER() block_barrier()
#define IS_SHUT(gate) false
#define AWAIT_EARLIER_KERNELS()

#define BITS_OF_F32(x) __builtin_bit_cast(unsigned, (float)(x))
#define F32_OF_BITS(bits) __builtin_bit_cast(float, (unsigned)(bits))
#define BITS_OF_F64(x) __builtin_bit_cast(unsigned long, (double)(x))
#define F64_OF_BITS(bits) __builtin_bit_cast(double, (unsigned long)(bits))
#define INFINITY __builtin_inff()

/* The instruction alone orders no memory. */
FUNCTION void block_barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* Every target converts, whether or not it has fp16 arithmetic. */
FUNCTION float widen_f16(unsigned short bits) { return (float)__builtin_bit_cast(_Float16, bits); }

FUNCTION unsigned short round_to_f16(float x)
{
    return __builtin_bit_cast(unsigned short, (_Float16)x);
}

/* What OpenCL C and CUDA have built in. */

typedef float float2 __attribute__((ext_vector_type(2)));
typedef double double2 __attribute__((ext_vector_type(2)));

FUNCTION int min(int a, int b) { return a < b ? a : b; }

FUNCTION int max(int a, int b) { return a > b ? a : b; }

#define fma __builtin_elementwise_fma
#define fabs __builtin_elementwise_abs
#define sqrt __builtin_elementwise_sqrt
#define signbit __builtin_signbit

#endif
