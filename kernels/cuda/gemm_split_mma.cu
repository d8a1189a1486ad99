// The product of split.cuh, on mma.sync.
#define BYTES_PER_K 4
#define SPLITS true

#include "mma_store.cuh"
#include "split.cuh"

namespace {

constexpr int STRIPS = WARP_COLUMNS / 16;
static_assert(WARP_ROWS == 16 * STAGE_STEPS);

// The whole depth of a stage, for all of the warp's columns and 16 of its rows.
struct fragments {
    unsigned a[STAGE_STEPS][4], b[STRIPS][STAGE_STEPS][4];
};

// The tensor cores truncate as they add, so they sum only one stage at a time, small terms first,
// and ordinary additions do the rest. So a step takes 16 more rows, and not more of k.
__device__ __forceinline__ void accumulate_promoting(warp_sums<float> &sums,
                                                     const tensor_inputs &in, tile origin)
{
    const auto load = [](fragments &to, const auto &a, const auto &b, unsigned stage, int group) {
#pragma unroll
        for (int step = 0; step < STAGE_STEPS; step++) {
            a.load(to.a[step], stage, group, step);
#pragma unroll
            for (int j = 0; j < STRIPS && group == 0; j++)
                b.load(to.b[j][step], stage, j, step);
        }
    };
    const auto multiply = [&](const fragments &from, int group) {
        float latest[STRIPS][8] = {};
        const auto add = [&](int a_part, int b_part) {
#pragma unroll
            for (int step = 0; step < 2; step++)
#pragma unroll
                for (int i = 0; i < 2 * STRIPS; i++)
                    ptx::mma<f16>(&latest[i / 2][i % 2 * 4], from.b[i / 2][b_part + step],
                                  &from.a[a_part + step][i % 2 * 2]);
        };
        add(ROUNDED, REST);
        add(REST, ROUNDED);
        add(ROUNDED, ROUNDED);
#pragma unroll
        for (int i = 0; i < 8 * STRIPS; i++)
            sums[i / 8][8 * group + i % 8] += latest[i / 8][i % 8];
    };
    fill_ring(in, {origin, 0, in.stages});
    run_stages<fragments>(in, {origin, 0, in.stages}, load, multiply);
}

} // namespace

MMA_KERNEL gemm(const __grid_constant__ tensor_lines, const __grid_constant__ tensor_inputs in,
                const __grid_constant__ tensor_output c,
                const __grid_constant__ guard_places places)
{
    if (*places.verdict != GPUBLAS_AS_ASKED)
        return;
    const tile origin = tile_grid<TILE_M / PARTS, TILE_N>(c)[blockIdx.x];
    warp_sums<float> sums = {};
    accumulate_promoting(sums, in, {origin.row * PARTS, origin.column, 0});
    for_each_strip<PARTS>(sums, origin, [&](auto &strip, tile corner) {
        unscale(strip, places, corner);
        store_elements(strip, warp_buffer(), c, corner, element_blend(c));
    });
}
