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

static enum gpublas_status apply_course(struct emitter *emitter, struct gpublas_view reflectors,
                                        int64_t blocks, int64_t course, struct gpublas_view from,
                                        struct gpublas_view to)
{
    const double scratch_used = emitter->scratch_used;
    const int64_t g = from.rows / (blocks + 1), first = larger(course, -course),
                  count = divide_up(blocks - first, 2);
    const struct span rows = {first * g, 2 * g};
    const struct gpublas_view tiles =
        view_transposed(scratch_batch(emitter, from.type, 2 * g, 2 * g, count));
    struct gpublas_op accumulate =
        operation_of(GPUBLAS_ACCUMULATE, GPUBLAS_PLAIN,
                     view_part(reflectors, (struct span){rows.start + 1, rows.length - 1},
                               (struct span){larger(-course, 0) * g, g}),
                     tiles);
    accumulate.a.batch_stride = g * (2 * reflectors.row_stride + reflectors.column_stride);
    struct gpublas_op gemm = product_of(1, tiles, rows_of(from, rows), 0, rows_of(to, rows));
    gemm.b.batch_stride = gemm.c.batch_stride = count > 1 ? rows.length : 0;
    accumulate.batch = gemm.batch = count;
    TRY(emit(emitter, accumulate));
    TRY(emit(emitter, gemm));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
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

    /* The courses reach further up until course 0, and each from then on finishes a block. */
    for (int64_t course = 1 - blocks, turn = 0; course < blocks; course++, turn = 1 - turn) {
        TRY(apply_course(emitter, reflectors, blocks, course, copies[turn], copies[1 - turn]));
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
    return 2 * (double)(chase_padded_order(order) + WIDTH) *
           (double)(vectors + sweeps_in_tile(order));
}
