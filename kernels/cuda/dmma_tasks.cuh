// One block's way through a struct dmma_schedule.
#pragma once

#include "../portable/tile_order.h"
#include "gemm_dmma.h"

// A tile, or a piece of one.
struct task {
    int number;

    static __device__ task first() { return {static_cast<int>(blockIdx.x)}; }

    // Its place among the partial sums. Negative for a whole tile.
    __device__ int slot(const dmma_schedule &plan) const { return number - plan.whole_tiles; }

    __device__ bool exists(const dmma_schedule &plan) const
    {
        return slot(plan) < plan.pieces * plan.split_tiles;
    }

    __device__ task next(const dmma_schedule &plan) const
    {
        const int long_tasks = plan.long_pieces * plan.split_tiles, blocks = gridDim.x;
        if (slot(plan) < 0)
            return {number + blocks};
        return {slot(plan) < long_tasks ? INT_MAX : number + blocks - long_tasks};
    }

    __device__ int tile(const dmma_schedule &plan) const
    {
        return slot(plan) < 0 ? number : plan.whole_tiles + slot(plan) % plan.split_tiles;
    }

    struct range {
        int start, length;
    };

    __device__ range along_k(const dmma_schedule &plan, int k) const
    {
        if (slot(plan) < 0)
            return {0, k};
        const int piece = slot(plan) / plan.split_tiles, longs = min(piece, plan.long_pieces);
        const int start = (longs * plan.long_stages + (piece - longs) * plan.short_stages) * TILE_K;
        const int stages = piece < plan.long_pieces ? plan.long_stages : plan.short_stages;
        return {start, min(stages * TILE_K, k - start)};
    }
};
