/* The tiles of a gemm in which a or b is a staircase: block triangular, so that a tile has only
 * part of k. No tile lies across two blocks. */
#ifndef GPUBLAS_KERNELS_STAIRCASE_H
#define GPUBLAS_KERNELS_STAIRCASE_H

#include "storage.h"
#include "tile_order.h"

struct depth {
    long start, length;
};

FUNCTION bool has_steps_in_a(struct shape shape)
{
    return has(shape.a, LAYOUT_LOWER_BLOCKS | LAYOUT_UPPER_BLOCKS);
}

/* Whether k ends early in the first tiles, rather than starting late in the last. */
FUNCTION bool deepens(struct shape shape)
{
    return has(shape.a, LAYOUT_LOWER_BLOCKS) || has(shape.b, LAYOUT_UPPER_BLOCKS);
}

/* Of any gemm's tile. */
FUNCTION struct depth depth_of(struct tile_origin tile, struct shape shape)
{
    const long block = (has_steps_in_a(shape) ? tile.row : tile.column) / BLOCK_ORDER * BLOCK_ORDER;
    struct depth depth;
    depth.start =
        has(shape.a, LAYOUT_UPPER_BLOCKS) || has(shape.b, LAYOUT_LOWER_BLOCKS) ? block : 0;
    depth.length = (deepens(shape) ? smaller(block + BLOCK_ORDER, shape.k) : shape.k) - depth.start;
    return depth;
}

/* The deepest come first, within bands that are so many tiles wide as to share their operands in
 * the cache. */
#define STAIRCASE_BAND_TILES 44

FUNCTION struct tile_origin locate_deepest_first(int index, struct shape shape)
{
    const int down = tiles_over(shape.m, TILE_M), across = tiles_over(shape.n, TILE_N),
              steps = has_steps_in_a(shape) ? down : across,
              width = has_steps_in_a(shape) ? across : down,
              edge = index / steps / STAIRCASE_BAND_TILES * STAIRCASE_BAND_TILES;
    const struct grid_place place =
        place_in_band(index - edge * steps, edge, min(width - edge, STAIRCASE_BAND_TILES));
    const int step = deepens(shape) ? steps - 1 - place.across : place.across;
    struct tile_origin origin;
    origin.row = (long)(has_steps_in_a(shape) ? step : place.down) * TILE_M;
    origin.column = (long)(has_steps_in_a(shape) ? place.down : step) * TILE_N;
    origin.member = 0;
    return origin;
}

#endif
