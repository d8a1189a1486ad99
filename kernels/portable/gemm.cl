/* The portable gemm, which takes every shape and layout on every device. A block of
 * THREADS_M x THREADS_N threads computes one TILE_M x TILE_N tile, TILE_K steps of k at a time,
 * each output as one chain of fused multiply-adds in ascending k. */
#include "staircase.h"
#include "tile_traffic.h"

/* In shared memory k runs slowest. Padding keeps transposing stores off a single bank. */
#define PITCH(extent) ((extent) + GEMM_PANEL_PADDING)

/* Reads this thread's share of the next panel. */
FUNCTION void fetch(stored *share, struct feed *from, int extent, long k_left)
{
#pragma unroll
    for (int turn = 0; turn < TURNS(extent); turn++)
        share[turn] =
            is_inside(*from, turn, k_left) ? from->first[turn * from->turn_stride] : narrow(zero());
    from->first += from->panel_stride;
}

FUNCTION void publish(SHARED element *panel, const stored *share, struct feed from,
                      struct matrix_layout layout, int extent)
{
#pragma unroll
    for (int turn = 0; turn < TURNS(extent); turn++)
        panel[from.k * PITCH(extent) + from.line + turn * LINES_IN_TURN] =
            value_of(layout, share[turn]);
}

/* The `slot`th of a thread's `work` rows or columns. They come in runs that one load can fetch. */
FUNCTION int owned_index(int thread, int threads, int work, int slot)
{
    const int widest = 16 / (int)sizeof(element);
    const int run = work % widest == 0 ? widest : 1;
    return (slot / run * threads + thread) * run + slot % run;
}

FUNCTION int owned_row(int i)
{
    return owned_index(THREAD_INDEX % THREADS_M, THREADS_M, WORK_M, i);
}

FUNCTION int owned_column(int j)
{
    return owned_index(THREAD_INDEX / THREADS_M, THREADS_N, WORK_N, j);
}

FUNCTION void clear_sums(element sums[WORK_N][WORK_M])
{
#pragma unroll
    for (int j = 0; j < WORK_N; j++)
#pragma unroll
        for (int i = 0; i < WORK_M; i++)
            sums[j][i] = zero();
}

FUNCTION void multiply_panels(element sums[WORK_N][WORK_M], SHARED const element *a_panel,
                              SHARED const element *b_panel)
{
#pragma unroll
    for (int k = 0; k < TILE_K; k++) {
        element a[WORK_M];
#pragma unroll
        for (int i = 0; i < WORK_M; i++)
            a[i] = a_panel[k * PITCH(TILE_M) + owned_row(i)];
#pragma unroll
        for (int j = 0; j < WORK_N; j++) {
            const element b = b_panel[k * PITCH(TILE_N) + owned_column(j)];
#pragma unroll
            for (int i = 0; i < WORK_M; i++)
                sums[j][i] = multiply_add(a[i], b, sums[j][i]);
        }
    }
}

FUNCTION void store_sums(GLOBAL stored *c, struct shape shape, struct tile_origin tile,
                         element sums[WORK_N][WORK_M], element alpha, element beta)
{
    int rows[WORK_M];
#pragma unroll
    for (int i = 0; i < WORK_M; i++)
        rows[i] = owned_row(i);
#pragma unroll
    for (int j = 0; j < WORK_N; j++)
        store_column(c, shape, tile, rows, owned_column(j), sums[j], alpha, beta);
}

/* Left alone, sm_80's largest f32 tile takes 130 registers, and so has a multiprocessor to itself,
 * which idles at its barriers. It fits in 128 if it finds its place again after the loop. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 800 && REAL_BITS == 32 && WORK_M * WORK_N == 64
#define IS_TIGHT true
#else
#define IS_TIGHT false
#endif

KERNEL_AMONG(THREADS, IS_TIGHT ? 2 : 0) gemm(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element a_panel[TILE_K * PITCH(TILE_M)];
    SHARED_ARRAY element b_panel[TILE_K * PITCH(TILE_N)];

    if (IS_SHUT(shape.gate))
        return;

    const struct tile_origin tile = locate_tile(BLOCK_INDEX, shape);
    struct feed from_a = feed_of_a(a, shape, tile), from_b = feed_of_b(b, shape, tile);
    const struct depth depth = depth_of(tile, shape);
    from_a.first += depth.start * shape.a.column_stride;
    from_b.first += depth.start * shape.b.row_stride;

    element sums[WORK_N][WORK_M];
    clear_sums(sums);

    /* The next panels are on their way to registers while these multiply. */
    stored a_share[TURNS(TILE_M)], b_share[TURNS(TILE_N)];
    fetch(a_share, &from_a, TILE_M, depth.length);
    fetch(b_share, &from_b, TILE_N, depth.length);
    for (long k_left = depth.length; k_left > 0; k_left -= TILE_K) {
        publish(a_panel, a_share, from_a, shape.a, TILE_M);
        publish(b_panel, b_share, from_b, shape.b, TILE_N);
        BLOCK_BARRIER();
        fetch(a_share, &from_a, TILE_M, k_left - TILE_K);
        fetch(b_share, &from_b, TILE_N, k_left - TILE_K);
        multiply_panels(sums, a_panel, b_panel);
        BLOCK_BARRIER();
    }
    store_sums(c, shape, IS_TIGHT ? locate_tile(BLOCK_INDEX, shape) : tile, sums,
               element_of(alpha_parts), element_of(beta_parts));
}
