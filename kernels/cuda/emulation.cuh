// What the two emulations share: the guard's passes, and complex products as real ones.
#pragma once

#include "../portable/element.h"
#include "guard.h"
#include "tensor_pack.cuh"

constexpr int PARTS = IS_COMPLEX ? 2 : 1;

__device__ __forceinline__ real part_of(element x, int part)
{
    return part == 0 ? real_part(x) : imaginary_part(x);
}

// ---- The guard

// Merges `value` over a warp, in a fixed order.
template <typename T, typename Merge>
__device__ __forceinline__ void merge_warp(T &value, Merge merge)
{
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        unsigned words[sizeof(T) / 4];
        memcpy(words, &value, sizeof value);
#pragma unroll
        for (unsigned &word : words)
            word = __shfl_xor_sync(~0U, word, distance);
        T other;
        memcpy(&other, words, sizeof other);
        merge(&value, &other);
    }
}

// The sums of every 32nd element of a line, from the `first` on.
template <bool WIDENS>
__device__ __forceinline__ line_sums sum_line(const tensor_operand &from, int line, int first)
{
    constexpr int IN_FLIGHT = 64 / sizeof(element);
    const element *place = static_cast<const element *>(from.data) + line * from.line_stride +
                           first * from.depth_stride;
    line_sums sums = {};
    for (int k = first; k < from.depth && line < from.lines; k += 32 * IN_FLIGHT) {
        element held[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++, place += 32 * from.depth_stride)
            held[i] = k + 32 * i < from.depth ? *place : zero();
#pragma unroll
        for (int i = 0; i < IN_FLIGHT * PARTS; i++) {
            line_add(&sums, part_of(held[i / PARTS], i % PARTS));
            if (REAL_BITS == 32)
                line_add_split(&sums, part_of(held[i / PARTS], i % PARTS));
            if (WIDENS)
                line_add_smallness(&sums, part_of(held[i / PARTS], i % PARTS));
        }
    }
    return sums;
}

// Finds the units and the traits of a block's 32 lines. A block has the whole of each, so that no
// result depends on timing.
template <bool WIDENS = false>
__device__ __forceinline__ void survey_lines(const tensor_operands &operands,
                                             const guard_places &places, scaling how)
{
    static_assert(SURVEY_LINES == 32 && SURVEY_THREADS == 32 * 32);
    extern __shared__ line_sums parts[][SURVEY_LINES];
    const tensor_operand &from = operands.side[blockIdx.y];
    const int first_line = blockIdx.x * SURVEY_LINES, warp = threadIdx.x / 32,
              lane = threadIdx.x % 32;
    if (first_line >= from.lines)
        return;

    // Neighbouring threads read neighbouring addresses.
    const int line = from.depth_stride == 1 ? warp : lane, part = warp + lane - line;
    parts[part][line] = sum_line<WIDENS>(from, first_line + line, part);
    __syncthreads();
    if (warp != 0)
        return;

    line_sums sums = {};
    for (int i = 0; i < 32; i++)
        line_merge(&sums, &parts[i][lane]);
    double unit;
    operand_traits traits = line_traits(&sums, double{PARTS} * from.depth, how, &unit);
    static_cast<real *>(places.units[blockIdx.y])[first_line + lane] = unit;
    merge_warp(traits, traits_merge);
    if (lane == 0)
        places.traits[blockIdx.y][blockIdx.x] = traits;
}

// One warp gathers the survey, and publishes judge(a, b, depth).
template <typename Judge>
__device__ __forceinline__ void give_verdict(const tensor_operands &operands,
                                             const guard_places &places, Judge judge)
{
    operand_traits traits[2] = {};
#pragma unroll
    for (int side = 0; side < 2; side++) {
        for (int i = threadIdx.x; i * SURVEY_LINES < operands.side[side].lines; i += 32)
            traits_merge(&traits[side], &places.traits[side][i]);
        merge_warp(traits[side], traits_merge);
    }
    if (threadIdx.x != 0)
        return;
    const gpublas_verdict verdict =
        judge(&traits[0], &traits[1], double{PARTS} * operands.side[0].depth);
    *places.verdict = verdict;
    if (verdict != GPUBLAS_AS_ASKED && places.report)
        *places.report = verdict;
}

// ---- Scaled real operands

// Calls emit(line, k, run) for each run of RUN reals in this block's share of the scaled real
// operands. There a complex a is the block [re -im; im re] and a complex b the column [re; im], so
// that their product has C's own layout.
template <int RUN, typename Emit>
__device__ __forceinline__ void for_each_scaled_run(const tensor_operand &from,
                                                    const guard_places &places, Emit emit)
{
    const auto scale_run = [&](int, int line, int k, const element(&elements)[RUN / PARTS]) {
        const real factor = 1 / static_cast<const real *>(places.units[blockIdx.y])[line];
        const int rows = blockIdx.y == 0 ? PARTS : 1;
#pragma unroll 1
        for (int row = 0; row < rows; row++) {
            real run[RUN];
#pragma unroll
            for (int i = 0; i < RUN; i++) {
                const bool flip = blockIdx.y == 0 && row == 0;
                const element x = conjugate_if(from.conjugate != flip, elements[i / PARTS]);
                run[i] = factor * part_of(x, i % PARTS ^ row);
            }
            emit(line * rows + row, k * PARTS, run);
        }
    };
    for_each_run<element, PACK_LINES, PACK_DEPTH / PARTS, RUN / PARTS>(from, scale_run);
}

// ---- Results

struct element_blend {
    using value = element;
    using stored = element;
    element alpha, beta;
    bool real_diagonal;

    __device__ explicit element_blend(const tensor_output &c)
        : alpha(make_element(c.alpha[0], c.alpha[1])), beta(make_element(c.beta[0], c.beta[1])),
          real_diagonal(c.real_diagonal)
    {
    }

    __device__ element operator()(element sum, element old, bool on_diagonal) const
    {
        const bool is_real = real_diagonal && on_diagonal;
        return real_if(is_real, blend(alpha, sum, beta, real_if(is_real, old)));
    }
};
