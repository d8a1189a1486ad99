/* One tile of a gemm on NVIDIA's FP64 tensor cores, in OpenCL C or CUDA, for all four types and any
 * layout. f32 operands are widened exactly on their way from shared memory, and the sums are
 * rounded once. In f64, each output is the portable kernel's chain of fused multiply-adds, bit for
 * bit.
 *
 * Panels pass through a ring of STAGES stages. They are copied an element at a time, which needs no
 * alignment and transposes for free. A warp is 8x4 of the block's THREADS_M x THREADS_N threads. */
#ifndef GPUBLAS_KERNELS_NVIDIA_DMMA_TILE_H
#define GPUBLAS_KERNELS_NVIDIA_DMMA_TILE_H

#include "../portable/tile_traffic.h"
#include "ptx.h"

#define WARPS_M (THREADS_M / 8)

/* One step of a warp covers this many elements. See load_a for the complex form. */
#define MMA_M (IS_COMPLEX ? 8 : 16)
#define MMA_N 8
#define MMA_K 4
#define PARTS (IS_COMPLEX ? 2 : 1)
#define MMAS_M (8 * WORK_M / MMA_M)
#define MMAS_N (4 * WORK_N / MMA_N)

/* A lane's place, in the terms of ptx.h. Its two rows of a real mma are neighbours in the tile, so
 * that one load fetches both. */
#define GROUP (THREAD_INDEX % 32 / 4)
#define MEMBER (THREAD_INDEX % 4)
#define LANE_ROWS (MMA_M / 8)
#define FIRST_ROW (THREAD_INDEX / 32 % WARPS_M * MMAS_M * MMA_M + GROUP * LANE_ROWS)
#define WARP_COLUMN (THREAD_INDEX / 32 / WARPS_M * MMAS_N * MMA_N)

/* ---- The ring. A stage is a panel of A and then one of B, each with k running slowest. */

#define A_PANEL (TILE_M * TILE_K)
#define STAGE (A_PANEL + TILE_N * TILE_K)

/* The elements that cover every bank once. */
#define ROUND (128 / (int)sizeof(element))

/* Where line + step lies in a panel. The four k of an mma are kept in different quarters of the
 * banks, since there is no room for padding. `step` is a constant, and most of it stays one. */
FUNCTION int place_in_panel(int extent, int line, int step, int k)
{
    return k * extent + ((line + step % ROUND) ^ k % MMA_K * (ROUND / MMA_K)) +
           step / ROUND * ROUND;
}

FUNCTION void fill_panel(SHARED element *panel, struct feed *from, int extent, long k_left)
{
#pragma unroll
    for (int turn = 0; turn < TURNS(extent); turn++)
        copy_async(panel + place_in_panel(extent, from->line, turn * LINES_IN_TURN, from->k),
                   from->first + turn * from->turn_stride, is_inside(*from, turn, k_left));
    from->first += from->panel_stride;
}

FUNCTION void fill_stage(SHARED element *stage, struct feed *a, struct feed *b, long k_left)
{
    fill_panel(stage, a, TILE_M, k_left);
    fill_panel(stage + A_PANEL, b, TILE_N, k_left);
    close_copies();
}

/* ---- The main loop */

/* A lane's operands for MMA_K steps of k. Functions take its parts as pointers, since NVIDIA's
 * compiler gives array parameters an address space that a structure's members may lack. */
struct slice {
    double a[MMAS_M][2 * PARTS], b[MMAS_N][PARTS];
};

FUNCTION double negate_if(bool wanted, double x)
{
    return F64_OF_BITS(BITS_OF_F64(x) ^ (unsigned long)wanted << 63);
}

/* A complex product is two real ones: [re; im] of A by B's real parts, and [-im; re] by its
 * imaginary parts. Both conjugations become signs here. */
FUNCTION void load_a(double *to, SHARED const element *stage, int i, int k, struct shape shape)
{
    const real_pair pair =
        *(SHARED const real_pair
              *)&stage[k * TILE_M + place_in_panel(TILE_M, FIRST_ROW, i * MMA_M, MEMBER)];
    to[0] = pair.x;
#if IS_COMPLEX
    const bool conjugate_a = has(shape.a, LAYOUT_CONJUGATE);
    const bool conjugate_b = has(shape.b, LAYOUT_CONJUGATE);
    to[1] = negate_if(conjugate_a, pair.y);
    to[2] = negate_if(conjugate_a == conjugate_b, pair.y);
    to[3] = negate_if(conjugate_b, pair.x);
#else
    to[1] = pair.y;
#endif
}

FUNCTION void load_b(double *to, SHARED const element *stage, int j, int k)
{
    const element x = stage[A_PANEL + k * TILE_N +
                            place_in_panel(TILE_N, WARP_COLUMN + GROUP, j * MMA_N, MEMBER)];
    to[0] = real_part(x);
#if IS_COMPLEX
    to[1] = imaginary_part(x);
#endif
}

/* Adds the slice to the sums, and replaces it with the one at `k` of the stage. Each operand is
 * replaced straight after its last use, which spreads the loads among the mmas. */
FUNCTION void advance(double sums[MMAS_M][MMAS_N][4], struct slice *slice,
                      SHARED const element *stage, int k, struct shape shape)
{
#pragma unroll
    for (int i = 0; i < MMAS_M; i++) {
#pragma unroll
        for (int part = 0; part < PARTS; part++)
#pragma unroll
            for (int j = 0; j < MMAS_N; j++) {
                mma(sums[i][j], slice->a[i] + 2 * part, slice->b[j][part]);
                if (i == MMAS_M - 1 && part == PARTS - 1)
                    load_b(slice->b[j], stage, j, k);
            }
        load_a(slice->a[i], stage, i, k, shape);
    }
}

/* Goes on to the stage's last slice. After that the stage is free, and the next one is full. */
FUNCTION void drain_stage(double sums[MMAS_M][MMAS_N][4], struct slice *slice,
                          SHARED const element *stage, struct shape shape)
{
#pragma unroll
    for (int k = MMA_K; k < TILE_K; k += MMA_K)
        advance(sums, slice, stage, k, shape);
    AWAIT_COPIES_BUT(STAGES - 2);
    BLOCK_BARRIER();
}

/* ---- The epilogue */

FUNCTION element output_of(double sums[MMAS_M][MMAS_N][4], int i, int j)
{
#if IS_COMPLEX
    return make_element(sums[i][j / 2][j % 2], sums[i][j / 2][2 + j % 2]);
#else
    return sums[i / 2][j / 2][i % 2 * 2 + j % 2];
#endif
}

/* `ring` has STAGES * STAGE elements. */
FUNCTION void multiply_tile(SHARED element *ring, GLOBAL const element *a, GLOBAL const element *b,
                            GLOBAL element *c, struct shape shape, struct tile_origin tile,
                            element alpha, element beta)
{
    struct feed from_a = feed_of_a(a, shape, tile), from_b = feed_of_b(b, shape, tile);
#pragma unroll
    for (int i = 0; i < STAGES; i++)
        fill_stage(ring + i * STAGE, &from_a, &from_b, shape.k - i * TILE_K);
    AWAIT_COPIES_BUT(STAGES - 1);
    BLOCK_BARRIER();

    /* The loop runs from barrier to barrier, and so its last round adds some zeros. */
    double sums[MMAS_M][MMAS_N][4] = {{{0}}};
    struct slice slice;
    int at = 0;
#pragma unroll
    for (int j = 0; j < MMAS_N; j++)
        load_b(slice.b[j], ring, j, 0);
#pragma unroll
    for (int i = 0; i < MMAS_M; i++)
        load_a(slice.a[i], ring, i, 0, shape);
    drain_stage(sums, &slice, ring, shape);
#pragma unroll 1
    for (long k_left = shape.k; k_left > 0; k_left -= TILE_K) {
        const int next = at + STAGE < STAGES * STAGE ? at + STAGE : 0;
        advance(sums, &slice, ring + next, 0, shape);
        fill_stage(ring + at, &from_a, &from_b, k_left - STAGES * TILE_K);
        drain_stage(sums, &slice, ring + next, shape);
        at = next;
    }
    AWAIT_COPIES_BUT(0);

    int rows[WORK_M];
#pragma unroll
    for (int i = 0; i < WORK_M; i++)
        rows[i] = FIRST_ROW + i / LANE_ROWS * MMA_M + i % LANE_ROWS;
#pragma unroll
    for (int j = 0; j < WORK_N; j++) {
        element column[WORK_M];
#pragma unroll
        for (int i = 0; i < WORK_M; i++)
            column[i] = output_of(sums, i, j);
        store_column(c, shape, tile, rows, WARP_COLUMN + j / 2 * MMA_N + 2 * MEMBER + j % 2, column,
                     alpha, beta);
    }
}

#endif
