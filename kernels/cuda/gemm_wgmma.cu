// gemm on Hopper's narrow tensor cores. Compiled once for each FORMAT and TILE_M.
#include "tensor_pack.cuh"
#include "tensor_shares.cuh"
#include "wgmma_pipeline.cuh"

namespace {

using input = FORMAT::input;
using sum = FORMAT::sum;

// 16-bit formats can be read across k, and so can B in tf32. Others arrive along k.
template <typename Format>
__device__ __forceinline__ void multiply(typename Format::sum (&sums)[LANE_SUMS], consumer &me,
                                         const tensor_inputs &in, int stages)
{
    if constexpr (std::is_same_v<Format, i8>)
        accumulate<Format>(sums, me, stages);
    else if constexpr (std::is_same_v<Format, tf32>)
        in.along_k[1] || !is_mapped(in, 1) ? accumulate<Format>(sums, me, stages)
                                           : accumulate_through_registers(sums, me, stages);
    else if (in.along_k[0] && in.along_k[1])
        accumulate<Format, true, true>(sums, me, stages);
    else if (in.along_k[0])
        accumulate<Format, true, false>(sums, me, stages);
    else if (in.along_k[1])
        accumulate<Format, false, true>(sums, me, stages);
    else
        accumulate<Format, false, false>(sums, me, stages);
}

// Stores the rows below a tile's last whole box, two at a time. C suits the copy engine, and does
// not end between two.
template <typename Stored>
__device__ __forceinline__ void store_below_boxes(const sum (&sums)[LANE_SUMS],
                                                  const tensor_output &c, tile corner,
                                                  linear_blend<sum, Stored> blend)
{
    const int lane = threadIdx.x % 32, top = corner.row + lane % 4 * 2,
              left = corner.column + lane / 4;
    Stored *const start = place_in<Stored>(c, corner.matrix, top, left);
#pragma unroll
    for (int i = (TILE_M - TILE_M % BOX_ROWS<Stored>) / 2; i < LANE_SUMS; i += 2) {
        const int row = i / 4 * 8, column = i % 4 * 4;
        if (top + row < c.rows && left + column < c.columns)
            *reinterpret_cast<pair_of<Stored> *>(start + column * c.column_stride +
                                                 row) = {blend(sums[i]), blend(sums[i + 1])};
    }
}

template <typename Stored>
__device__ __forceinline__ void store(const sum (&sums)[LANE_SUMS], const consumer &me,
                                      const CUtensorMap &map, const tensor_output &c, tile corner)
{
    const linear_blend<sum, Stored> blend(c);
    const bool is_stored_whole =
        c.triangle == 0 || (c.triangle > 0 ? corner.row >= corner.column + WGMMA_STORE_LINES
                                           : corner.row + TILE_M <= corner.column);
    // The copy engine would write on to the end of a column's last 16 bytes.
    const bool ends_evenly = corner.row + TILE_M <= c.rows || c.rows * sizeof(Stored) % 16 == 0;
    if (c.is_mapped && is_stored_whole && ends_evenly) {
        store_boxes(sums, me, map, corner, blend);
        store_below_boxes(sums, c, corner, blend);
    } else if (c.by_rows) {
        store_rows(sums, c, corner, blend);
    } else {
        finish_boxes();
        store_elements(sums, me.buffer(), c, corner, blend);
    }
}

} // namespace

KERNEL(PACK_THREADS)
pack(const __grid_constant__ tensor_operands operands)
{
    ptx::admit_next_kernel();
    ptx::wait_for_earlier_kernels();
    repack<input>(operands);
}

WGMMA_KERNEL gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                  const __grid_constant__ CUtensorMap c_map,
                  const __grid_constant__ tensor_inputs in, const __grid_constant__ tensor_output c)
{
    run_pipeline<FORMAT, 1>(a, b, in, c, [&](consumer &me, tile corner) {
        sum sums[LANE_SUMS] = {};
        multiply<FORMAT>(sums, me, in, share_of_k(in, corner.matrix).stages);
        if (cluster_shares(in) > 1 && !collect_shares(sums, me, in.cluster_shares))
            return;
        if (sizeof(input) == 2 && c.is_narrow)
            store<FORMAT::narrow>(sums, me, c_map, c, corner);
        else
            store<sum>(sums, me, c_map, c, corner);
    });
}

KERNEL(FINISH_THREADS)
gather(const __grid_constant__ tensor_output partial, const __grid_constant__ tensor_output c)
{
    ptx::admit_next_kernel();
    ptx::wait_for_earlier_kernels();
    add_shares<FORMAT>(partial, c);
}
