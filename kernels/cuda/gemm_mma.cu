// gemm on the narrow tensor cores of sm_80 and later chips, through mma.sync. Compiled once for
// each FORMAT and tile.
#define BYTES_PER_K sizeof(FORMAT::input)
#define SPLITS false

#include "mma_store.cuh"
#include "tensor_pack.cuh"
#include "tensor_shares.cuh"

namespace {

using input = FORMAT::input;
using sum = FORMAT::sum;

// Calls act(a_along_k, b_along_k) with constants. Only 16-bit formats can be read across k.
template <typename Act> __device__ __forceinline__ void in_layout(const tensor_inputs &in, Act act)
{
    constexpr std::true_type along;
    constexpr std::bool_constant<sizeof(input) != 2> across;
    if (across.value || in.along_k[0])
        across.value || in.along_k[1] ? act(along, along) : act(along, across);
    else
        in.along_k[1] ? act(across, along) : act(across, across);
}

// Members of the output's batch may take shares of one product's k.
__device__ __forceinline__ task task_for(const tensor_inputs &in, tile origin)
{
    const int share = in.batch_shares_k ? origin.matrix : 0;
    return {{origin.row, origin.column, origin.matrix - share},
            share * in.stages + min(share, in.longer_shares),
            in.stages + (share < in.longer_shares)};
}

template <typename Stored>
__device__ __forceinline__ void store(const sum (&sums)[WARP_ROWS / 2], const tensor_lines &lines,
                                      const tensor_output &c, tile corner)
{
    const linear_blend<sum, Stored> blend(c);
    if (c.is_mapped && is_stored_in_chunks<Stored>(c, corner))
        store_chunks(sums, lines, corner, blend);
    else
        store_elements(sums, warp_buffer(), c, corner, blend);
}

} // namespace

KERNEL(PACK_THREADS)
pack(const __grid_constant__ tensor_operands operands) { repack<input>(operands); }

// A block is persistent, and its next tile's first stages arrive while it stores. If C is mapped,
// `lines` describes it too.
MMA_KERNEL gemm(const __grid_constant__ tensor_lines lines,
                const __grid_constant__ tensor_inputs in, const __grid_constant__ tensor_output c)
{
    const tile_grid<TILE_M, TILE_N> tiles(c);
    const auto start = [&](int index) {
        const tile origin = tiles[min(index, tiles.count - 1)];
        if (index < tiles.count)
            in_layout(
                in, [&](auto a, auto b) { fill_ring<a.value, b.value>(in, task_for(in, origin)); });
        return origin;
    };
    tile next = start(blockIdx.x);
    for (int index = blockIdx.x; index < tiles.count; index += gridDim.x) {
        const tile origin = next;
        warp_sums<sum> sums = {};
        in_layout(in, [&](auto a, auto b) {
            accumulate<FORMAT, a.value, b.value>(sums, in, task_for(in, origin));
        });
        next = start(index + gridDim.x);
        for_each_strip<1>(sums, origin, [&](const auto &strip, tile corner) {
            if (sizeof(input) == 2 && c.is_narrow)
                store<FORMAT::narrow>(strip, lines, c, corner);
            else
                store<sum>(strip, lines, c, corner);
        });
    }
}

KERNEL(FINISH_THREADS)
gather(const __grid_constant__ tensor_output partial, const __grid_constant__ tensor_output c)
{
    add_shares<FORMAT>(partial, c);
}
