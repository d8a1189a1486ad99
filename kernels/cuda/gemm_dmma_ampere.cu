/* gemm on the FP64 tensor cores of the A100 and the B200, whose instruction is m8n8k4. Code for
 * Hopper keeps to that too, since it only ever stands for theirs. */
#define COMPUTE_CAPABILITY 80

#include "gemm_dmma_ampere.h"

#define BLOCKS (AMPERE_RESIDENT_THREADS(WORK_M * WORK_N * PARTS) / THREADS)

/* The blocks share an A100's shared memory, and none may declare over 48 KiB. */
#define RING_BYTES (BLOCKS > 3 ? (160 << 10) / BLOCKS : 48 << 10)
#define STAGES_THAT_FIT (RING_BYTES / (STAGE * (int)sizeof(element)))
#define STAGES (STAGES_THAT_FIT < 4 ? STAGES_THAT_FIT : 4)

/* Blocks drift apart along a long k. In a low band, those that share a panel of A start soon after
 * each other, so that it is still in the cache. */
#define BAND_TILES 4

#include "../nvidia/dmma_tile.h"

/* The epilogue waits for one column of c after another. Up to this k, too little work hides that,
 * and so the cache fetches them all beforehand. */
#define PREFETCH_DEPTH 256

FUNCTION void prefetch_outputs(const element *c, struct shape shape, struct tile_origin tile)
{
    const int rows_in_line = 128 / sizeof(element), lines = TILE_M / rows_in_line;
    for (int index = THREAD_INDEX; index < lines * TILE_N; index += THREADS) {
        const long i = tile.row + index % lines * rows_in_line, j = tile.column + index / lines;
        if (i < shape.m && j < shape.n)
            asm volatile(
                "prefetch.global.L2 [%0];"
                :
                : "l"(c + tile.member * shape.c.batch_stride + strided_index(shape.c, i, j)));
    }
}

/* A grid that leaves room for another queue's work has fewer blocks than there are tiles. Where k
 * is split, each member of the batch takes `span` of it, and c is scratch. */
KERNEL_AMONG(THREADS, BLOCKS) gemm(KERNEL_PARAMETERS)
{
    SHARED_ARRAY element ring[STAGES * STAGE];

    if (IS_SHUT(shape.gate))
        return;
    for (int index = BLOCK_INDEX; index < shape.tiles * shape.batch; index += gridDim.x) {
        const struct tile_origin tile = locate_tile(index, shape);
        if (!is_zero(element_of(beta_parts)) && shape.k <= PREFETCH_DEPTH)
            prefetch_outputs(c, shape, tile);
        struct shape piece = shape;
        if (shape.splits > 1)
            piece.k = smaller(shape.span, shape.k - tile.member * shape.span);
        multiply_tile(ring, a, b, c, piece, tile, element_of(alpha_parts), element_of(beta_parts));
        BLOCK_BARRIER();
    }
}

/* Adds up the pieces of a split k, in order. They are m x n matrices, one after another in `a`. */
KERNEL(AMPERE_GATHER_THREADS) gather(KERNEL_PARAMETERS)
{
    const long place = (long)BLOCK_INDEX * AMPERE_GATHER_THREADS + THREAD_INDEX;
    const long i = place % shape.m, j = place / shape.m;
    if (j >= shape.n || !is_stored(shape.c, i, j))
        return;
    element sum = zero();
#pragma unroll 16
    for (int piece = 0; piece < (int)shape.splits; piece++)
        sum = add(sum, a[piece * shape.m * shape.n + place]);
    const long index = strided_index(shape.c, i, j);
    c[index] = fitted_to(
        shape.c, i, j,
        blend_with_output(c, shape.c, index, element_of(alpha_parts), sum, element_of(beta_parts)));
}
