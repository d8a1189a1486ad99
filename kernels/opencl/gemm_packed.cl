/* The portable gemm in two passes, for large products. The first copies every panel of A and then
 * of B to scratch, conjugated, padded with zeros and in the order of its use. The second needs no
 * bounds or strides, and moves 16 bytes at a time. Its sums are the portable gemm's, bit for bit.
 *
 * A product that is not packed runs the portable gemm itself. */
#include "../portable/gemm.cl"

typedef uint4 chunk;

#define CHUNK_ELEMENTS ((int)(sizeof(chunk) / sizeof(element)))
#define CHUNKS(extent) (TILE_K * (extent) / CHUNK_ELEMENTS)
#define CHUNK_TURNS(extent) ((CHUNKS(extent) + THREADS - 1) / THREADS)

/* ---- Scratch. The panels for one row or column of tiles follow each other along k. */

FUNCTION int steps_of(struct shape shape) { return tiles_over(shape.k, TILE_K); }

FUNCTION int panels_of_a(struct shape shape)
{
    return tiles_over(shape.m, TILE_M) * steps_of(shape);
}

FUNCTION GLOBAL chunk *packed_a(GLOBAL char *scratch, struct shape shape, long panel)
{
    return (GLOBAL chunk *)(scratch + shape.scratch_offset) + panel * CHUNKS(TILE_M);
}

FUNCTION GLOBAL chunk *packed_b(GLOBAL char *scratch, struct shape shape, long panel)
{
    return packed_a(scratch, shape, panels_of_a(shape)) + panel * CHUNKS(TILE_N);
}

/* Scratch leaves out the gaps that a panel has in shared memory. */
FUNCTION SHARED chunk *chunk_in(SHARED element *panel, int extent, int index)
{
    const int first = index * CHUNK_ELEMENTS;
    return (SHARED chunk *)&panel[first / extent * PITCH(extent) + first % extent];
}

/* ---- The first pass. Shared memory lets both its reads and its writes run along lines. */

FUNCTION void gather(SHARED element *panel, struct feed from, struct matrix_layout layout,
                     int extent, long step, long k)
{
    stored share[TURNS(SQUARE)];
    from.first += step * from.panel_stride;
    fetch(share, &from, extent, k - step * TILE_K);
    publish(panel, share, from, layout, extent);
}

KERNEL(THREADS) pack_panels(KERNEL_PARAMETERS)
{
    SHARED_ARRAY element panel[TILE_K * PITCH(SQUARE)];

    const bool is_of_a = BLOCK_INDEX < panels_of_a(shape);
    const int index = is_of_a ? BLOCK_INDEX : BLOCK_INDEX - panels_of_a(shape);
    const long line_of_tiles = index / steps_of(shape), step = index % steps_of(shape);
    const struct tile_origin tile = {line_of_tiles * TILE_M, line_of_tiles * TILE_N, 0};
    if (is_of_a)
        gather(panel, feed_of_a(a, shape, tile), shape.a, TILE_M, step, shape.k);
    else
        gather(panel, feed_of_b(b, shape, tile), shape.b, TILE_N, step, shape.k);
    BLOCK_BARRIER();

    const int extent = is_of_a ? TILE_M : TILE_N;
    GLOBAL chunk *to = is_of_a ? packed_a(scratch, shape, index) : packed_b(scratch, shape, index);
    for (int i = THREAD_INDEX; i < CHUNKS(extent); i += THREADS)
        to[i] = *chunk_in(panel, extent, i);
}

/* ---- The second pass */

FUNCTION bool has_chunk(int extent, int turn)
{
    return CHUNKS(extent) % THREADS == 0 || THREAD_INDEX + turn * THREADS < CHUNKS(extent);
}

FUNCTION void fetch_chunks(chunk *share, GLOBAL const chunk *from, int extent)
{
#pragma unroll
    for (int turn = 0; turn < CHUNK_TURNS(extent); turn++)
        if (has_chunk(extent, turn))
            share[turn] = from[THREAD_INDEX + turn * THREADS];
}

FUNCTION void publish_chunks(SHARED element *panel, const chunk *share, int extent)
{
#pragma unroll
    for (int turn = 0; turn < CHUNK_TURNS(extent); turn++)
        if (has_chunk(extent, turn))
            *chunk_in(panel, extent, THREAD_INDEX + turn * THREADS) = share[turn];
}

KERNEL(THREADS) gemm_packed(KERNEL_PARAMETERS)
{
    /* Steps take the stages in turn, so one barrier parts a stage's reads from its next writes. */
    SHARED_ARRAY element a_panels[PACKED_STAGES][TILE_K * PITCH(TILE_M)];
    SHARED_ARRAY element b_panels[PACKED_STAGES][TILE_K * PITCH(TILE_N)];

    /* The squares that cover a triangle may hold a tile past its edge, which stores nothing. */
    const struct tile_origin tile = locate_tile(BLOCK_INDEX, shape);
    const long down = smaller(tile.row, shape.m - 1) / TILE_M;
    const long across = smaller(tile.column, shape.n - 1) / TILE_N;
    GLOBAL const chunk *from_a = packed_a(scratch, shape, down * steps_of(shape));
    GLOBAL const chunk *from_b = packed_b(scratch, shape, across * steps_of(shape));

    element sums[WORK_N][WORK_M];
    clear_sums(sums);

    chunk a_share[CHUNK_TURNS(TILE_M)], b_share[CHUNK_TURNS(TILE_N)];
    fetch_chunks(a_share, from_a, TILE_M);
    fetch_chunks(b_share, from_b, TILE_N);
    for (int steps_left = steps_of(shape); steps_left > 0; steps_left--) {
        const int stage = steps_left % PACKED_STAGES;
        publish_chunks(a_panels[stage], a_share, TILE_M);
        publish_chunks(b_panels[stage], b_share, TILE_N);
        BLOCK_BARRIER();
        if (steps_left > 1) {
            fetch_chunks(a_share, from_a += CHUNKS(TILE_M), TILE_M);
            fetch_chunks(b_share, from_b += CHUNKS(TILE_N), TILE_N);
        }
        multiply_panels(sums, a_panels[stage], b_panels[stage]);
    }
    store_sums(c, shape, tile, sums, element_of(alpha_parts), element_of(beta_parts));
}
