// Adds the pieces of the tiles that a dmma kernel has split, and writes them to C.
#pragma once

#include "dmma_sum.cuh"
#include "dmma_tasks.cuh"
#include "ptx.cuh"

// A thread has OUTPUTS x AT_ONCE loads in flight.
template <int OUTPUTS, int AT_ONCE>
FUNCTION void gather(element *c, const struct shape &shape, const dmma_schedule &plan,
                     element alpha, element beta)
{
    constexpr int BLOCK_OUTPUTS = OUTPUTS * GATHER_THREADS;
    constexpr int BLOCKS_TO_A_TILE = TILE_OUTPUTS / BLOCK_OUTPUTS;
    const int tile = blockIdx.x / BLOCKS_TO_A_TILE;
    const int first = blockIdx.x % BLOCKS_TO_A_TILE * BLOCK_OUTPUTS + threadIdx.x;
    const tile_origin origin = locate(plan.whole_tiles + tile, shape, plan);
    const int depth = depth_of(origin, shape).length,
              pieces =
                  plan.is_staircase ? tiles_over(depth, piece_depth(depth, plan)) : plan.pieces;
    const wide_sum *const partials =
        static_cast<const wide_sum *>(plan.partials) + long{tile} * TILE_OUTPUTS + first;
    const long piece_stride = long{plan.split_tiles} * TILE_OUTPUTS;
    if (plan.admits_next_kernel)
        ptx::admit_next_kernel();
    ptx::wait_for_earlier_kernels();

    wide_sum sums[OUTPUTS] = {};
#pragma unroll 1
    for (int piece = 0; piece < pieces; piece += AT_ONCE) {
        wide_sum terms[AT_ONCE][OUTPUTS] = {};
#pragma unroll
        for (int p = 0; p < AT_ONCE; p++)
#pragma unroll
            for (int i = 0; i < OUTPUTS; i++)
                if (piece + p < pieces)
                    terms[p][i] =
                        __ldcg(&partials[(piece + p) * piece_stride + i * GATHER_THREADS]);
#pragma unroll
        for (int p = 0; p < AT_ONCE; p++)
#pragma unroll
            for (int i = 0; i < OUTPUTS; i++)
                sums[i] = plus(sums[i], terms[p][i]);
    }

    c += origin.member * shape.c.batch_stride;
#pragma unroll
    for (int i = 0; i < OUTPUTS; i++) {
        const int place = first + i * GATHER_THREADS;
        const long row = origin.row + place % TILE_M, column = origin.column + place / TILE_M;
        const long index = strided_index(shape.c, row, column);
        if (row < shape.m && column < shape.n && is_stored(shape.c, row, column))
            c[index] =
                fitted_to(shape.c, row, column,
                          blend_with_output(c, shape.c, index, alpha, rounded(sums[i]), beta));
    }
}

#define GATHER_KERNEL(name, outputs, at_once)                                                      \
    KERNEL(GATHER_THREADS)                                                                         \
    name(element *c, const __grid_constant__ struct shape shape,                                   \
         const __grid_constant__ dmma_schedule plan, element alpha, element beta)                  \
    {                                                                                              \
        gather<outputs, at_once>(c, shape, plan, alpha, beta);                                     \
    }

// For few pieces of many tiles, and for many pieces of a few.
GATHER_KERNEL(gather_few, GATHER_FEW_OUTPUTS, 3)
GATHER_KERNEL(gather_many, 1, 16)
