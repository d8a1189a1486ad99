// How the sums of an mma.sync kernel leave a warp, through the ring's last stage.
#pragma once

#include "mma_pipeline.cuh"
#include "tensor_store.cuh"

__device__ __forceinline__ unsigned char *warp_buffer()
{
    static_assert(THREADS / 32 * STORE_BUFFER_BYTES <= STAGE_BYTES);
    return shared + (STAGES - 1) * STAGE_BYTES + ptx::thread_number() / 32 * STORE_BUFFER_BYTES;
}

// Calls store(sums, corner) for each 16 of the warp's columns, and uses up the sums. They move down
// through the registers, so that there is only one copy of the code that stores.
template <int PARTS, typename Sum, typename Store>
__device__ __forceinline__ void for_each_strip(warp_sums<Sum> &sums, tile origin, Store store)
{
    const int warp = ptx::warp_index();
#pragma unroll 1
    for (int column = 0; column < WARP_COLUMNS; column += 16) {
        store(sums[0], tile{origin.row + warp_start(0, warp) / PARTS,
                            origin.column + warp_start(1, warp) + column, origin.matrix});
#pragma unroll
        for (int j = 1; j < WARP_COLUMNS / 16; j++)
#pragma unroll
            for (int i = 0; i < WARP_ROWS / 2; i++)
                sums[j - 1][i] = sums[j][i];
    }
}

// Whether a warp's 16 columns from `corner` down may be written in whole chunks of 16 bytes.
template <typename Stored>
__device__ __forceinline__ bool is_stored_in_chunks(const tensor_output &c, tile corner)
{
    const bool is_stored_whole =
        c.triangle == 0 || (c.triangle > 0 ? corner.row >= corner.column + 16
                                           : corner.row + WARP_ROWS <= corner.column);
    const bool ends_evenly = corner.row + WARP_ROWS <= c.rows || c.rows * sizeof(Stored) % 16 == 0;
    return is_stored_whole && ends_evenly;
}

// Writes finish(sum) for a strip, 16 bytes at a time. The columns of `to` are aligned, and do not
// end within a chunk of the strip.
template <typename Sum, typename Finish>
__device__ __forceinline__ void store_chunks(const Sum (&sums)[WARP_ROWS / 2],
                                             const tensor_lines &to, tile corner, Finish finish)
{
    using stored = decltype(finish(sums[0]));
    // A piece has up to 128 bytes of each column, padded against bank conflicts.
    constexpr int ROWS = sizeof(stored) == 4 ? 32 : WARP_ROWS, RUN = 16 / sizeof(stored),
                  CHUNKS = ROWS / RUN;
    constexpr int PITCH = ROWS * sizeof(stored) + (sizeof(stored) == 4 ? 32 : 16);
    static_assert(16 * PITCH <= STORE_BUFFER_BYTES);
    const int lane = ptx::lane_number();
    unsigned char *const lines = warp_buffer();
#pragma unroll
    for (int top = 0; top < WARP_ROWS; top += ROWS) {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < ROWS / 2; i += 2) {
            const auto line =
                reinterpret_cast<pair_of<stored> *>(lines + (lane / 4 + i % 4 * 4) * PITCH);
            line[i / 4 * 4 + lane % 4] = {finish(sums[top / 2 + i]), finish(sums[top / 2 + i + 1])};
        }
        __syncwarp();

        const int row = corner.row + top + lane % CHUNKS * RUN;
        char *const start =
            static_cast<char *>(to.data) + corner.matrix * to.matrix_bytes + row * sizeof(stored);
#pragma unroll
        for (int turn = 0; turn < CHUNKS / 2; turn++) {
            const int line = (lane + 32 * turn) / CHUNKS, column = corner.column + line;
            const uint4 chunk =
                reinterpret_cast<const uint4 *>(lines + line * PITCH)[lane % CHUNKS];
            // The cache should rather keep the operands.
            if (row < to.length && column < to.count)
                __stcs(reinterpret_cast<uint4 *>(start + column * to.line_bytes), chunk);
        }
    }
}
