// The main loop that every mma.sync kernel shares. A block computes one tile, TILE_M reals high and
// TILE_N wide. Its threads copy A's and B's panels into a ring of stages, and each warp loads its
// fragments one step ahead of their use. As in wgmma_pipeline.cuh, the instructions compute the
// tile's transpose, with B on the left.
//
// A kernel first defines BYTES_PER_K, which one k takes of a row or column, and whether it SPLITS.
#pragma once

#include "mma.cuh"
#include "mma_block.h"
#include "tensor_arguments.h"
#include "tensor_tiles.cuh"

constexpr int WARP_ROWS = TILE_M / 2, WARP_COLUMNS = MMA_WARP_COLUMNS(SPLITS);
constexpr int THREADS = MMA_THREADS(TILE_N, SPLITS);

constexpr int DEPTH_BYTES = TILE_K * BYTES_PER_K, STAGE_STEPS = DEPTH_BYTES / MMA_STEP_BYTES;
constexpr int STAGE_BYTES = (TILE_M + TILE_N) * DEPTH_BYTES;
constexpr int STAGES = MMA_SHARED_BYTES(STAGE_BYTES) / STAGE_BYTES;
// The steps over which the copying of a stage is spread, and whether it has the cache read ahead.
// These measured fastest on an H100.
constexpr int FETCH_STEPS = STAGE_STEPS == 2 ? 1 : BYTES_PER_K == 4 ? 2 : 4;
constexpr bool READS_AHEAD = BYTES_PER_K == 1 && STAGE_STEPS == 4;

extern __shared__ __align__(128) unsigned char shared[];

// For each 16 of a warp's columns, a lane's sums in the order of write_piece.
template <typename Sum> using warp_sums = Sum[WARP_COLUMNS / 16][WARP_ROWS / 2];

// Within the tile, a warp's first row (side 0) or column.
__device__ __forceinline__ int warp_start(int side, int warp)
{
    return side == 0 ? warp % 2 * WARP_ROWS : warp / 2 * WARP_COLUMNS;
}

// A tile, and its part of k in the host's stages, which may reach past the operands' end.
struct task {
    tile origin;
    int first, stages;
};

// ---- Panels

// A stage's part of A (side 0) or B, whose lines run as they do in memory. Only 16-bit elements may
// lie across k, and then in lines of whole chunks.
template <int SIDE, bool ALONG_K> struct panel {
    static constexpr int EXTENT = SIDE == 0 ? TILE_M : TILE_N;
    static constexpr int LINES = ALONG_K ? EXTENT : DEPTH_BYTES / 2,
                         LINE_BYTES = EXTENT * DEPTH_BYTES / LINES;
    // In one turn, each thread copies a chunk of 16 bytes.
    static constexpr int CHUNKS = LINE_BYTES / 16, TURN_LINES = THREADS / CHUNKS;
    static constexpr int TURNS = LINES / TURN_LINES;
    static_assert(TURN_LINES % 8 == 0);

    // This thread's next chunks. Along k each turn has its own, and across k they follow one
    // another. Past the operand's edge it copies the last line or chunk, which reaches no output.
    static constexpr int SOURCES = ALONG_K ? TURNS : 1;
    const char *sources[SOURCES];
    long stride; // by which a source moves on
    unsigned thread, first_place;

    // Swizzled against bank conflicts.
    static __device__ unsigned offset(int line, int chunk)
    {
        return SIDE * TILE_M * DEPTH_BYTES + line * LINE_BYTES +
               (chunk ^ (LINE_BYTES == 64 ? line / 2 % 4 : line % 8)) * 16;
    }

    __device__ int line(int turn) const { return thread / CHUNKS + turn * TURN_LINES; }

    // threadIdx.y is 0, but keeps the compiler from working out the place again in the main loop.
    __device__ panel(const tensor_inputs &in, tile origin, int first_stage)
        : stride(ALONG_K ? DEPTH_BYTES : TURN_LINES * in.lines[SIDE].line_bytes),
          thread(ptx::thread_number()), first_place(offset(line(0), thread % CHUNKS) + threadIdx.y)
    {
        const tensor_lines &from = in.lines[SIDE];
        const char *const data = static_cast<const char *>(from.data) +
                                 origin.matrix * from.matrix_bytes +
                                 first_stage * (TURNS / SOURCES) * stride;
        const int start = SIDE == 0 ? origin.row : origin.column, byte = thread % CHUNKS * 16;
#pragma unroll
        for (int turn = 0; turn < SOURCES; turn++)
            sources[turn] =
                ALONG_K ? data + min(start + line(turn), from.count - 1) * from.line_bytes + byte
                        : data + line(turn) * from.line_bytes +
                              min(2 * start + byte, 2 * from.length - 16);
    }

    __device__ unsigned place(unsigned stage, int turn) const
    {
        return stage + first_place + turn * THREADS * 16;
    }

    // Starts copying one of so many parts of the next stage, if that `exists`.
    __device__ void fetch(unsigned stage, bool exists, int part, int parts)
    {
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            if (turn * parts / TURNS == part) {
                const char *&source = sources[turn % SOURCES];
                ptx::copy_chunk_if<READS_AHEAD>(exists, place(stage, turn), source);
                source += stride;
                // Otherwise the compiler keeps an offset, and adds that to each source.
                asm("" : "+l"(source));
            }
    }

    // Starts copying the first `bytes` of k of the stage so far ahead, and zeros for the rest.
    __device__ void fetch_ragged(unsigned stage, int ahead, int bytes) const
    {
        const int byte = thread % CHUNKS * 16;
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            ptx::copy_chunk(place(stage, turn),
                            sources[turn % SOURCES] + (ahead * TURNS + turn) / SOURCES * stride,
                            ALONG_K ? max(0, min(bytes - byte, 16))
                                    : (2 * line(turn) < bytes) * 16);
    }

    // Loads one instruction's depth of the warp's `group`th 16 rows or columns. B's words are one
    // left operand, and A's are two right ones.
    __device__ void load(unsigned (&words)[4], unsigned stage, int group, int step) const
    {
        const int lane = thread % 32, start = warp_start(SIDE, thread / 32);
        const int half = SIDE == 0 ? lane / 16 : lane / 8 % 2,
                  half_of_k = SIDE == 0 ? lane / 8 % 2 : lane / 16;
        if constexpr (ALONG_K)
            ptx::load_matrices(words,
                               stage + group * 16 * LINE_BYTES +
                                   (offset(start + half * 8 + lane % 8, half_of_k) ^ step * 32));
        else
            ptx::load_transposed_matrices(
                words, stage + step * 16 * LINE_BYTES +
                           (offset(half_of_k * 8 + lane % 8, start / 8 + half) ^ group * 32));
    }
};

// ---- The ring

// A task's stages in the ring. One that k does not fill goes first, so that the main loop has only
// whole ones to copy.
template <bool A_ALONG_K> struct stages_of {
    int first, count, ragged_bytes;

    __device__ stages_of(const tensor_inputs &in, task work)
        : first(work.first * (TENSOR_LINE_BYTES / DEPTH_BYTES))
    {
        const tensor_lines &a = in.lines[0];
        const int bytes =
            min((A_ALONG_K ? a.length : a.count) * a.element_bytes - first * DEPTH_BYTES,
                work.stages * TENSOR_LINE_BYTES);
        count = (bytes + DEPTH_BYTES - 1) / DEPTH_BYTES;
        ragged_bytes = bytes % DEPTH_BYTES;
    }
};

// Starts copying a task's first stages. They leave the ring's last one free until run_stages.
template <bool A_ALONG_K = true, bool B_ALONG_K = true>
__device__ __forceinline__ void fill_ring(const tensor_inputs &in, task work)
{
    const stages_of<A_ALONG_K> stages(in, work);
    const unsigned ring = ptx::shared_address(shared);
    panel<0, A_ALONG_K> a(in, work.origin, stages.first);
    panel<1, B_ALONG_K> b(in, work.origin, stages.first);
    if (stages.ragged_bytes) {
        a.fetch_ragged(ring, stages.count - 1, stages.ragged_bytes);
        b.fetch_ragged(ring, stages.count - 1, stages.ragged_bytes);
        ptx::commit_chunks();
    }
#pragma unroll 1
    for (int stage = stages.ragged_bytes > 0; stage < STAGES - 1; stage++) {
        a.fetch(ring + stage * STAGE_BYTES, stage < stages.count, 0, 1);
        b.fetch(ring + stage * STAGE_BYTES, stage < stages.count, 0, 1);
        ptx::commit_chunks();
    }
}

// Follows fill_ring. For each step of each stage, load(fragments, a, b, address, step) reads what
// is new in its panels, and multiply(fragments, step) comes one step later. The ring is free
// afterwards.
template <typename Fragments, bool A_ALONG_K = true, bool B_ALONG_K = true, typename Load,
          typename Multiply>
__device__ __forceinline__ void run_stages(const tensor_inputs &in, task work, Load load,
                                           Multiply multiply)
{
    const stages_of<A_ALONG_K> stages(in, work);
    const int unfetched = stages.first + STAGES - 1 - (stages.ragged_bytes > 0);
    panel<0, A_ALONG_K> a(in, work.origin, unfetched);
    panel<1, B_ALONG_K> b(in, work.origin, unfetched);
    const unsigned ring = ptx::same_in_warp(ptx::shared_address(shared)),
                   last = ring + (STAGES - 1) * STAGE_BYTES;

    unsigned reading = ring, writing = last;
    int left = stages.count;
    Fragments next;
    const auto prepare = [&](int step) {
        if (step == 0) {
            ptx::wait_for_chunks<STAGES - 2>();
            __syncthreads();
        }
        load(next, a, b, reading, step);
        a.fetch(writing, left >= STAGES, step, FETCH_STEPS);
        b.fetch(writing, left >= STAGES, step, FETCH_STEPS);
        if (step == STAGE_STEPS - 1) {
            ptx::commit_chunks();
            left--;
            writing = reading;
            reading = reading == last ? ring : reading + STAGE_BYTES;
        }
    };
    prepare(0);
#pragma unroll 1
    while (left > 0)
#pragma unroll
        for (int step = 0; step < STAGE_STEPS; step++) {
            Fragments current = next;
            prepare((step + 1) % STAGE_STEPS);
            multiply(current, step);
        }
    __syncthreads();
}

// The tensor cores would truncate f32.
template <typename Format, int COUNT>
__device__ __forceinline__ void round_inputs(unsigned (&words)[COUNT][4])
{
#pragma unroll
    for (int i = 0; i < 4 * COUNT && std::is_same_v<Format, tf32>; i++)
        words[i / 4][i % 4] = ptx::round_to_tf32(words[i / 4][i % 4]);
}

// Runs a task's stages, and adds them to the sums, inside the tensor cores.
template <typename Format, bool A_ALONG_K = true, bool B_ALONG_K = true>
__device__ __forceinline__ void accumulate(warp_sums<typename Format::sum> &sums,
                                           const tensor_inputs &in, task work)
{
    constexpr int DOWN = WARP_ROWS / 16, ACROSS = WARP_COLUMNS / 16;
    struct fragments {
        unsigned a[DOWN][4], b[ACROSS][4];
    };
    const auto load = [](fragments &to, const auto &a, const auto &b, unsigned stage, int step) {
#pragma unroll
        for (int i = 0; i < DOWN; i++)
            a.load(to.a[i], stage, i, step);
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            b.load(to.b[j], stage, j, step);
    };
    const auto multiply = [&](fragments &from, int) {
        round_inputs<Format>(from.a);
        round_inputs<Format>(from.b);
        // To and fro, so that each instruction has an operand in common with the one before.
#pragma unroll
        for (int i = 0; i < 2 * DOWN; i++)
#pragma unroll
            for (int turn = 0; turn < ACROSS; turn++) {
                const int j = i % 2 ? ACROSS - 1 - turn : turn;
                ptx::mma<Format>(&sums[j][4 * i], from.b[j], &from.a[i / 2][i % 2 * 2]);
            }
    };
    run_stages<fragments, A_ALONG_K, B_ALONG_K>(in, work, load, multiply);
}

#define MMA_KERNEL extern "C" __global__ __launch_bounds__(THREADS, 1) void
