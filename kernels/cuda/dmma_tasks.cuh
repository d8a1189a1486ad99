// One block's way through a struct dmma_schedule.
#pragma once

#include "../portable/staircase.h"
#include "gemm_dmma.h"

FUNCTION tile_origin locate(int tile, const struct shape &shape, const dmma_schedule &plan)
{
    return plan.is_staircase ? locate_deepest_first(tile, shape) : locate_tile(tile, shape);
}

// The length of each piece but the last, in a staircase's tile of this depth.
FUNCTION int piece_depth(int depth, const dmma_schedule &plan)
{
    return tiles_over(tiles_over(depth, TILE_K), plan.pieces) * TILE_K;
}

// A tile, or a piece of one.
struct task {
    int number;

    static __device__ task first() { return {static_cast<int>(blockIdx.x)}; }

    // Its place among the pieces. Negative for a whole tile.
    __device__ int slot(const dmma_schedule &plan) const { return number - plan.whole_tiles; }

    __device__ bool exists(const dmma_schedule &plan) const
    {
        return slot(plan) < plan.pieces * plan.split_tiles;
    }

    __device__ task next(const dmma_schedule &plan) const
    {
        const int long_tasks = plan.long_pieces * plan.split_tiles, blocks = gridDim.x;
        if (plan.is_staircase)
            return {number + 2 * (blocks - number % blocks) - 1};
        if (slot(plan) < 0)
            return {number + blocks};
        return {slot(plan) < long_tasks ? INT_MAX : number + blocks - long_tasks};
    }

    __device__ int tile(const dmma_schedule &plan) const
    {
        if (slot(plan) < 0)
            return number;
        return plan.is_staircase ? number / plan.pieces
                                 : plan.whole_tiles + slot(plan) % plan.split_tiles;
    }

    // The next two are of a piece: which of its tile's, and its place among the partial sums.

    __device__ int piece(const dmma_schedule &plan) const
    {
        return plan.is_staircase ? number % plan.pieces : slot(plan) / plan.split_tiles;
    }

    __device__ int partial(const dmma_schedule &plan) const
    {
        return plan.is_staircase ? piece(plan) * plan.split_tiles + tile(plan) : slot(plan);
    }

    struct range {
        int start, length;
    };

    // A shallow tile's last pieces have no positive length.
    __device__ range along_k(const dmma_schedule &plan, depth whole) const
    {
        const int first = whole.start, k = whole.length;
        if (slot(plan) < 0)
            return {first, k};
        if (plan.is_staircase) {
            const int each = piece_depth(k, plan), start = piece(plan) * each;
            return {first + start, min(each, k - start)};
        }
        const int longs = min(piece(plan), plan.long_pieces), shorts = piece(plan) - longs;
        const int start = (longs * plan.long_stages + shorts * plan.short_stages) * TILE_K;
        const int stages = piece(plan) < plan.long_pieces ? plan.long_stages : plan.short_stages;
        return {start, min(stages * TILE_K, k - start)};
    }
};
