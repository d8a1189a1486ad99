#include "lapack/spectral/chase.h"

#include "lapack/spectral/workspace.h"

enum { WIDTH = GPUBLAS_BAND_WIDTH };

/* More make faster products, but take longer to multiply out. */
static int64_t sweeps_in_tile(int64_t order)
{
    return smaller(round_up(divide_up(order, 8), WIDTH), GPUBLAS_MOST_SWEEPS);
}

int64_t chase_padded_order(int64_t order)
{
    return round_up(order, sweeps_in_tile(order)) + sweeps_in_tile(order);
}

/* Each column moves up by its index, so that row d holds subdiagonal d. */
static struct gpublas_view by_diagonals(struct gpublas_view matrix, int64_t count, int64_t columns)
{
    matrix.column_stride += matrix.row_stride;
    return view_part(matrix, span_of(count), span_of(columns));
}

enum gpublas_status chase(struct emitter *emitter, enum gpublas_variant variant,
                          struct gpublas_view a, struct gpublas_view reflectors,
                          struct gpublas_view diagonals)
{
    const double scratch_used = emitter->scratch_used;
    const int64_t order = diagonals.rows, above = variant == GPUBLAS_CHASE_GENERAL ? WIDTH : 0;
    const struct gpublas_view storage =
        scratch_matrix(emitter, a.type, above + INT64_C(2) * WIDTH, order);
    const struct gpublas_view lower = rows_of(storage, (struct span){above, WIDTH + 1});
    TRY(emit(emitter, filling_with_zeros(storage)));
    TRY(emit(emitter, copying(by_diagonals(a, lower.rows, order), lower)));

    struct gpublas_view band = lower;
    band.rows = order;
    band.column_stride--;
    band.structure = GPUBLAS_BANDED;
    band.diagonal = 0;
    band.below = 2 * WIDTH - 1;
    band.above = larger(above - 1, 0);
    if (order > 1)
        TRY(emit(emitter,
                 operation_of(GPUBLAS_CHASE, variant,
                              view_part(reflectors, span_of(order), span_of(order)), band)));

    const struct gpublas_view results = real_parts_of(view_transposed(lower));
    for (int64_t j = 0; j < 2; j++)
        TRY(emit(emitter, adding(1, columns_of(results, (struct span){1 - j, 1}), 0,
                                 columns_of(diagonals, (struct span){j, 1}))));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* ---- Applying the reflectors
 *
 * A tile is g sweeps' reflectors that start in g rows each. Multiplied out it is a matrix of order
 * 2g, which takes twice their flops to apply, but as a gemm. No reflector meets row 0. Cut the
 * others into blocks of g: the tile of the S-th sweeps and their K-th rows then acts on blocks
 * S + K and S + K + 1, after tiles (S + 1, K) and (S, K - 1). So the tiles of one K - S lie side by
 * side like a course of bricks, and are one batch. Each course writes what the next one reads. */

static int64_t tiles_in_course(int64_t blocks, int64_t course)
{
    return divide_up(blocks - larger(course, -course), 2);
}

/* One course's tiles would leave most of a GPU idle, so several courses are multiplied out at once.
 * They take an eighteenth of a large matrix's room, and up to about half of a small one's. */
static int64_t most_tiles(int64_t blocks)
{
    return larger(blocks * blocks / 72, smaller(blocks * blocks / 8 + 1, 56));
}

/* Of as many whole courses from this one on as that allows. */
static int64_t tiles_at_once(int64_t blocks, int64_t course)
{
    int64_t count = 0;
    while (course < blocks && count + tiles_in_course(blocks, course) <= most_tiles(blocks))
        count += tiles_in_course(blocks, course++);
    return count;
}

static struct gpublas_op accumulating(struct gpublas_view reflectors, int64_t blocks,
                                      int64_t course, struct gpublas_view tiles)
{
    const int64_t g = tiles.columns / 2;
    struct gpublas_op accumulate = operation_of(
        GPUBLAS_ACCUMULATE, GPUBLAS_PLAIN,
        view_part(reflectors, span_between(1, (blocks + 1) * g), span_of(blocks * g)), tiles);
    accumulate.origin = course;
    return accumulate;
}

/* Applies the first of the tiles, which lie one below another, and takes them off. */
static enum gpublas_status apply_course(struct emitter *emitter, struct gpublas_view *tiles,
                                        int64_t blocks, int64_t course, struct gpublas_view from,
                                        struct gpublas_view to)
{
    const int64_t side = tiles->columns, count = tiles_in_course(blocks, course);
    const struct span rows = {larger(course, -course) * side / 2, side};
    struct gpublas_op gemm =
        product_of(1, rows_of(*tiles, span_of(side)), rows_of(from, rows), 0, rows_of(to, rows));
    gemm.batch = count;
    gemm.b.batch_stride = gemm.c.batch_stride = count > 1 ? side : 0;
    gemm.a.batch_stride = gemm.b.batch_stride * tiles->row_stride;
    *tiles = rows_of(*tiles, span_between(count * side, tiles->rows));
    return emit(emitter, gemm);
}

enum gpublas_status apply_chase(struct emitter *emitter, struct gpublas_view reflectors,
                                struct gpublas_view vectors, bool conjugates,
                                struct gpublas_view output)
{
    const double scratch_used = emitter->scratch_used;
    const int64_t order = output.rows, g = sweeps_in_tile(order), blocks = divide_up(order - 1, g);
    /* Row 0 lies just above these, so that the blocks are aligned. */
    struct gpublas_view copies[2];
    for (int i = 0; i < 2; i++) {
        const struct gpublas_view room =
            scratch_matrix(emitter, output.type, WIDTH + (blocks + 1) * g, output.columns);
        copies[i] = rows_of(room, span_between(WIDTH, room.rows));
        TRY(emit(emitter, filling_with_zeros(room)));
        TRY(emit(emitter,
                 copying(vectors, real_parts_of(rows_of(copies[i], (struct span){-1, order})))));
    }
    TRY(emit(emitter,
             copying(rows_of(copies[0], (struct span){-1, 1}), rows_of(output, span_of(1)))));

    const struct gpublas_view room_for_tiles =
        view_transposed(scratch_matrix(emitter, output.type, 2 * g, 2 * g * most_tiles(blocks)));
    struct gpublas_view tiles = {0};
    /* The courses reach further up until course 0, and each from then on finishes a block. */
    for (int64_t course = 1 - blocks, turn = 0; course < blocks; course++, turn = 1 - turn) {
        if (view_is_empty(&tiles)) {
            tiles = rows_of(room_for_tiles, span_of(2 * g * tiles_at_once(blocks, course)));
            TRY(emit(emitter, accumulating(reflectors, blocks, course, tiles)));
        }
        TRY(apply_course(emitter, &tiles, blocks, course, copies[turn], copies[1 - turn]));
        if (course < 0)
            continue;
        const struct span rows = span_from(course * g, g, order - 1);
        TRY(emit(emitter, copying(view_conjugated_if(conjugates, rows_of(copies[1 - turn], rows)),
                                  rows_of(output, (struct span){rows.start + 1, rows.length}))));
    }
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

double chase_scratch(int64_t order, int64_t vectors)
{
    const int64_t g = sweeps_in_tile(order), tiles = most_tiles(divide_up(order, g));
    return 2 * (double)(chase_padded_order(order) + WIDTH) * (double)vectors +
           (double)(tiles * 4 * g * g);
}
