// f32 gemm, real or complex, from three f16 products. Each scaled entry is split into its rounded
// value and the rest, and the product of two rests is dropped. The host launches survey, judge,
// pack and gemm in turn; after a bad verdict the last two do nothing.
#pragma once

#include "emulation.cuh"
#include "tensor_store.cuh"

// A stage's line holds this many rounded values, and then their rests.
constexpr int STAGE_DEPTH = TENSOR_LINE_BYTES / (2 * sizeof(__half));
// The instruction's step at which each of the two starts.
constexpr int ROUNDED = 0, REST = 2;

// The arrays of units are padded to whole tiles.
template <int COUNT>
__device__ __forceinline__ void unscale(float (&sums)[COUNT], const guard_places &places,
                                        tile corner)
{
    const int lane = threadIdx.x % 32;
    const float *const rows =
        static_cast<float *>(places.units[0]) + corner.row + lane % 4 * 2 / PARTS;
    const float *const columns = static_cast<float *>(places.units[1]) + corner.column + lane / 4;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        sums[i] = sums[i] * columns[i / 2 % 2 * 8] * rows[(i / 4 * 8 + i % 2) / PARTS];
}

KERNEL(SURVEY_THREADS)
survey(const __grid_constant__ tensor_operands operands,
       const __grid_constant__ guard_places places)
{
    survey_lines(operands, places, split_scaling());
}

KERNEL(JUDGE_THREADS)
judge(const __grid_constant__ tensor_operands operands, const __grid_constant__ guard_places places)
{
    give_verdict(operands, places, judge_split);
}

KERNEL(PACK_THREADS)
pack(const __grid_constant__ tensor_operands operands, const __grid_constant__ guard_places places)
{
    if (*places.verdict != GPUBLAS_AS_ASKED)
        return;
    const tensor_operand &operand = operands.side[blockIdx.y];
    for_each_scaled_run<8>(operand, places, [&](int line, long k, const float(&run)[8]) {
        __half2 rounded[4], rest[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            rounded[i] = __floats2half2_rn(run[2 * i], run[2 * i + 1]);
            rest[i] = __floats2half2_rn(run[2 * i] - __low2float(rounded[i]),
                                        run[2 * i + 1] - __high2float(rounded[i]));
        }
        const long byte = k / STAGE_DEPTH * TENSOR_LINE_BYTES + k % STAGE_DEPTH * sizeof(__half);
        write_chunk(operand, 0, line, byte, rounded);
        write_chunk(operand, 0, line, byte + TENSOR_LINE_BYTES / 2, rest);
    });
}
