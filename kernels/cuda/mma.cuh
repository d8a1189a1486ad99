// The instructions of the narrow tensor cores that every chip has from sm_80 on.
#pragma once

#include "ptx.cuh"
#include "tensor_formats.cuh"

namespace ptx {

#define MMA(shape_and_types, kind)                                                                 \
    asm volatile("mma.sync.aligned." shape_and_types                                               \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                \
                 : kind(d[0]), kind(d[1]), kind(d[2]), kind(d[3])                                  \
                 : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]),          \
                   "r"(right[1]))

// d (16 x 8) += left * right, over MMA_STEP_BYTES of k.
template <typename Format>
__device__ __forceinline__ void mma(typename Format::sum *d, const unsigned (&left)[4],
                                    const unsigned *right)
{
    if constexpr (std::is_same_v<Format, f16>)
        MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    else if constexpr (std::is_same_v<Format, bf16>)
        MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    else if constexpr (std::is_same_v<Format, tf32>)
        MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
    else if constexpr (std::is_same_v<Format, i8>)
        MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
    else
        MMA("m16n8k32.row.col.s32.u8.u8.s32", "+r");
}

#undef MMA

// As load_matrices, but transposes each one's 16-bit elements.
__device__ __forceinline__ void load_transposed_matrices(unsigned (&to)[4], unsigned line)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(line)
                 : "memory");
}

// Read afresh, as lane_number is.
__device__ __forceinline__ unsigned thread_number()
{
    unsigned thread;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return thread;
}

#define COPY_CHUNK_IF(qualifier)                                                                   \
    asm volatile("{\n"                                                                             \
                 ".reg .pred p;\n"                                                                 \
                 "setp.ne.b32 p, %2, 0;\n"                                                         \
                 "@p cp.async.cg.shared.global" qualifier " [%0], [%1], 16;\n"                     \
                 "}" ::"r"(to),                                                                    \
                 "l"(from), "r"(int{wanted})                                                       \
                 : "memory")

// As copy_chunk, with no branch. It may have the cache take in all 256 bytes around the chunk.
template <bool READS_AHEAD>
__device__ __forceinline__ void copy_chunk_if(bool wanted, unsigned to, const void *from)
{
    if constexpr (READS_AHEAD)
        COPY_CHUNK_IF(".L2::256B");
    else
        COPY_CHUNK_IF("");
}

#undef COPY_CHUNK_IF

} // namespace ptx
