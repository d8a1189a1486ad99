/* The order in which blocks visit the TILE_M x TILE_N tiles of an output matrix. */
#ifndef GPUBLAS_KERNELS_TILE_ORDER_H
#define GPUBLAS_KERNELS_TILE_ORDER_H

#include "dialect.h"

/* Tiles run down the columns of a band this many tiles high, so that those in flight together form
 * a near square and share their operands in the cache. */
#define BAND_TILES 12

struct tile_origin {
    long row, column;
};

FUNCTION int tiles_over(long extent, int tile) { return (int)((extent + tile - 1) / tile); }

FUNCTION struct tile_origin locate_tile(int index, long m, long n)
{
    const int down = tiles_over(m, TILE_M);
    const int across = tiles_over(n, TILE_N);
    const int band_top = index / across / BAND_TILES * BAND_TILES;
    const int band_height = min(down - band_top, BAND_TILES);
    const int within = index - band_top * across;
    struct tile_origin origin;
    origin.row = (long)(band_top + within % band_height) * TILE_M;
    origin.column = (long)(within / band_height) * TILE_N;
    return origin;
}

#endif
