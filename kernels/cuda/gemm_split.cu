// The product of split.cuh, on wgmma.
#include "split.cuh"
#include "wgmma_pipeline.cuh"

namespace {

template <bool ADD>
__device__ __forceinline__ void multiply_parts(float (&sums)[64], unsigned a, int a_part,
                                               unsigned b, int b_part)
{
    ptx::wgmma<f16, true, true, ADD>(sums, slice(b, b_part), slice(a, a_part));
    ptx::wgmma<f16>(sums, slice(b, b_part + 1), slice(a, a_part + 1));
}

// The tensor cores truncate as they add, so they sum only one stage at a time, small terms first,
// and ordinary additions do the rest. Registers allow this for 128 rows at once. While one
// warpgroup adds, the other keeps the tensor cores busy.
__device__ __forceinline__ void accumulate_promoting(float (&sums)[LANE_SUMS], consumer &me,
                                                     int stages)
{
#pragma unroll 1
    for (int stage = 0; stage < stages; stage++, me.at = me.at.next()) {
        me.at.await_panels();
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const unsigned a = me.at.a() + half * (A_BOXES / 2) * BOX_BYTES, b = me.b_box();
            float latest[LANE_SUMS / 2];
            ptx::wgmma_fence();
            multiply_parts<false>(latest, a, ROUNDED, b, REST);
            multiply_parts<true>(latest, a, REST, b, ROUNDED);
            multiply_parts<true>(latest, a, ROUNDED, b, ROUNDED);
            ptx::wgmma_commit();
            ptx::wgmma_wait<0>();
            ptx::pin(latest);
            if (half == 1)
                me.release(me.at);
#pragma unroll
            for (int i = 0; i < LANE_SUMS / 2; i++)
                sums[half * (LANE_SUMS / 2) + i] += latest[i];
        }
    }
}

} // namespace

WGMMA_KERNEL gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                  const __grid_constant__ CUtensorMap, const __grid_constant__ tensor_inputs in,
                  const __grid_constant__ tensor_output c,
                  const __grid_constant__ guard_places places)
{
    if (*places.verdict != GPUBLAS_AS_ASKED)
        return;
    run_pipeline<f16, PARTS>(a, b, in, c, [&](consumer &me, tile corner) {
        float sums[LANE_SUMS] = {};
        accumulate_promoting(sums, me, in.stages);
        unscale(sums, places, corner);
        store_elements(sums, me.buffer(), c, corner, element_blend(c));
    });
}
