// The shared memory through which a dmma block's producers and consumers meet.
#pragma once

#include "../portable/storage.h"
#include "gemm_dmma.h"
#include "stage_ring.cuh"

// Registers move between whole warpgroups.
constexpr int PRODUCER_THREADS = 128;
constexpr int CONSUMER_WARPS = (DMMA_THREADS - PRODUCER_THREADS) / 32;

// What the producers tell the consumers with each stage, which spares those the registers.
struct alignas(16) notice {
    int depth; // of the task that the stage is part of; 0 when there is no more work
    unsigned row : 31, is_buffered : 1;
    int column;
    int place; // a whole tile's member of the batch, or the complement of a piece's partial
};

constexpr int A_BYTES = TILE_M * TILE_K * sizeof(element);
constexpr int STAGE_BYTES = A_BYTES + TILE_N * TILE_K * sizeof(element);
// A stage's two barriers, and its notice.
constexpr int CONTROL_BYTES = 16 + sizeof(notice);
constexpr int LEAST_STAGES = 3;

// Where there is room, a tile of C passes through a buffer, so that the consumers never wait for
// memory. Its columns are padded, to start in different banks.
constexpr int BUFFER_PITCH = TILE_M + 16 / sizeof(element);
constexpr int BUFFER_BYTES = 16 + BUFFER_PITCH * TILE_N * sizeof(element);
constexpr bool HAS_BUFFER =
    BUFFER_BYTES + LEAST_STAGES * (STAGE_BYTES + CONTROL_BYTES) <= DMMA_SHARED_BYTES;

constexpr int STAGES =
    (DMMA_SHARED_BYTES - (HAS_BUFFER ? BUFFER_BYTES : 0)) / (STAGE_BYTES + CONTROL_BYTES);
static_assert(STAGES >= LEAST_STAGES);

using ring = stage_ring<STAGES, STAGE_BYTES, A_BYTES, STAGES * STAGE_BYTES, CONTROL_BYTES>;

__device__ __forceinline__ notice &news_at(ring at)
{
    return *reinterpret_cast<notice *>(shared + at.control() + 16);
}

// A thread's view of C's buffer. It is `open` once the last tile has left and any old values have
// come, and `filled` once the consumers have written theirs.
struct c_buffer {
    static constexpr int START = STAGES * (STAGE_BYTES + CONTROL_BYTES);
    unsigned parity = 0;

    static __device__ unsigned open() { return ptx::shared_address(shared) + START; }
    static __device__ unsigned filled() { return open() + 8; }
    static __device__ element *column(int j)
    {
        return reinterpret_cast<element *>(shared + START + 16) + j * BUFFER_PITCH;
    }
};

// A consumer warp has done with the memory that the barrier guards. Without the fence, the copy
// engine may refill it while loads are still queued behind other warps' stores.
FUNCTION void hand_back(unsigned barrier)
{
    ptx::fence_for_copy_engine();
    __syncwarp();
    if (threadIdx.x % 32 == 0)
        ptx::barrier_arrive(barrier);
}

struct output {
    element *data;
    element alpha, beta;
};
