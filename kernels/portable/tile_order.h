/* The order in which blocks visit the TILE_M x TILE_N tiles of a gemm's outputs. */
#ifndef GPUBLAS_KERNELS_TILE_ORDER_H
#define GPUBLAS_KERNELS_TILE_ORDER_H

#include "dialect.h"
#include "shape.h"

/* Tiles run down the columns of a band this many tiles high, so that those in flight together form
 * a near square and share their operands in the cache. */
#ifndef BAND_TILES
#define BAND_TILES 12
#endif

/* A triangle is covered by squares, each of them one tile or a few side by side. */
#define SQUARE (TILE_M > TILE_N ? TILE_M : TILE_N)
#define TILES_IN_SQUARE (SQUARE / TILE_M * (SQUARE / TILE_N))

struct tile_origin {
    long row, column;
    int member; /* of the batch */
};

struct grid_place {
    int down, across;
};

FUNCTION int tiles_over(long extent, int tile) { return (int)((extent + tile - 1) / tile); }

FUNCTION struct grid_place place_in_band(int index, int top, int height)
{
    struct grid_place place;
    place.down = top + index % height;
    place.across = index / height;
    return place;
}

FUNCTION struct grid_place place_in_rectangle(int index, int down, int across)
{
    const int top = index / across / BAND_TILES * BAND_TILES;
    return place_in_band(index - top * across, top, min(down - top, BAND_TILES));
}

FUNCTION int places_above_row(int row) { return (int)((long)row * (row + 1) / 2); }

/* The row of a lower triangle that holds its `index`th place, counting along the rows. */
FUNCTION int row_of_place(int index)
{
    int row = (int)sqrt(2.0F * (float)index) + 1;
    while (places_above_row(row) > index)
        row--;
    return row;
}

/* Each band is a rectangle, and then a small triangle on the diagonal. */
FUNCTION struct grid_place place_in_lower_triangle(int index, int order)
{
    const int top = row_of_place(index) / BAND_TILES * BAND_TILES;
    const int height = min(order - top, BAND_TILES), within = index - places_above_row(top);
    if (within < top * height)
        return place_in_band(within, top, height);
    const int rest = within - top * height, row = row_of_place(rest);
    struct grid_place place;
    place.down = top + row;
    place.across = top + rest - places_above_row(row);
    return place;
}

FUNCTION struct tile_origin locate_tile(int index, struct shape shape)
{
    struct tile_origin origin;
    origin.member = index / (int)shape.tiles;
    index -= origin.member * (int)shape.tiles;

    const bool is_lower = shape.c.highest == 0, is_upper = shape.c.lowest == 0;
    if (is_lower || is_upper) {
        const int part = index % TILES_IN_SQUARE;
        const struct grid_place square =
            place_in_lower_triangle(index / TILES_IN_SQUARE, tiles_over(shape.m, SQUARE));
        origin.row =
            (long)(is_lower ? square.down : square.across) * SQUARE + part * TILE_M % SQUARE;
        origin.column =
            (long)(is_lower ? square.across : square.down) * SQUARE + part * TILE_N % SQUARE;
    } else {
        const struct grid_place tile =
            place_in_rectangle(index, tiles_over(shape.m, TILE_M), tiles_over(shape.n, TILE_N));
        origin.row = (long)tile.down * TILE_M;
        origin.column = (long)tile.across * TILE_N;
    }
    return origin;
}

#endif
