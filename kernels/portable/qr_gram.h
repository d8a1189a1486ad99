/* The Gram matrix of a QR panel's unfinished part, which starts at row and column `first`. Each
 * block notes that of its own `span` rows in scratch, and then the notes are added up.
 *
 * Each column is first divided by a power of 2 near its largest part. So no product overflows, and
 * none underflows that would count. */
#ifndef GPUBLAS_KERNELS_QR_GRAM_H
#define GPUBLAS_KERNELS_QR_GRAM_H

#include "exponents.h"
#include "qr_notes.h"
#include "storage.h"

/* Each column is shared among this many threads. */
#define LANES (BLOCK_THREADS / PANEL_WIDTH)

/* Of a square matrix, a thread holds SHARE rows of one column. */
#define SHARE (PANEL_WIDTH / LANES)
#define COLUMN ((int)((unsigned)THREAD_INDEX % PANEL_WIDTH))
#define LANE ((int)((unsigned)THREAD_INDEX / PANEL_WIDTH))
#define ROW(i) (LANE * SHARE + (i))

/* Neighbouring threads read neighbouring rows of the panel. */
#define READ_COLUMN ((int)((unsigned)THREAD_INDEX / LANES))
#define READ_LANE ((int)((unsigned)THREAD_INDEX % LANES))

#define TILE_ROWS (BURST * LANES)

/* Whose latencies overlap. */
#define NOTES_AT_ONCE 4

/* Both 2 to this power and its reciprocal are normal numbers. */
#define MOST_EXPONENT (EXPONENT_BIAS - 1)

struct gauge {
    int exponent; /* the column is divided by 2 to this power */
    int has_tail; /* whether anything below its diagonal is not 0 */
};

struct gram_space {
    element tile[TILE_ROWS][PANEL_WIDTH + 2];
    real weights[QR_MOST_NOTES][PANEL_WIDTH];
    struct gauge gauges[LANES][PANEL_WIDTH];
};

FUNCTION struct gauge gauge_of(int exponent, int has_tail)
{
    struct gauge gauge;
    gauge.exponent = exponent;
    gauge.has_tail = has_tail;
    return gauge;
}

FUNCTION struct gauge joined(struct gauge p, struct gauge q)
{
    return gauge_of(max(p.exponent, q.exponent), p.has_tail | q.has_tail);
}

FUNCTION struct gauge join_lanes(struct gauge own, int lane, int column,
                                 SHARED struct gram_space *space)
{
    space->gauges[lane][column] = own;
    BLOCK_BARRIER();
#pragma unroll
    for (int other = 0; other < LANES; other++)
        own = joined(own, space->gauges[other][column]);
    return own;
}

FUNCTION element real_times(real factor, element x)
{
    return make_element(factor * real_part(x), factor * imaginary_part(x));
}

/* ---- Notes */

struct note {
    GLOBAL struct gauge *gauges;
    GLOBAL element *gram; /* its upper triangle, packed by rows */
};

/* A copy of the panel's first PANEL_WIDTH rows, by rows. The pass's notes follow it. */
FUNCTION GLOBAL element *top_in(GLOBAL char *scratch, struct shape shape, int pass)
{
    return (GLOBAL element *)(scratch + shape.scratch_offset + QR_PROGRESS_BYTES +
                              (pass & 1) * QR_PASS_BYTES(shape.n, sizeof(element),
                                                         shape.tiles + shape.splits));
}

FUNCTION struct note note_after(GLOBAL element *top, int n, int index)
{
    struct note note;
    note.gauges =
        (GLOBAL struct gauge *)((GLOBAL char *)top + (int)QR_PASS_BYTES(n, sizeof(element), index));
    note.gram = (GLOBAL element *)(note.gauges + PANEL_WIDTH);
    return note;
}

FUNCTION bool is_noted(int i, int k, int first, int n) { return first <= i && i <= k && k < n; }

FUNCTION unsigned packed_index(int i, int k, int n) { return i * n - i * (i + 1) / 2 + k; }

/* ---- Measuring a block's rows */

FUNCTION int first_row(struct shape shape) { return BLOCK_INDEX * (int)shape.span; }

FUNCTION int own_rows(struct shape shape)
{
    return min((int)shape.span, (int)shape.m - first_row(shape));
}

/* Goes down a thread's column of the block's rows. */
struct reader {
    GLOBAL const stored *at;
    long stride;
    int finished, left; /* rows from `at` on */
};

FUNCTION struct reader reader_for(GLOBAL const stored *c, struct shape shape, int first, int rows)
{
    struct reader reader;
    /* With `first` in it, the address is not kept in registers through all the passes. */
    reader.at = c + strided_index(shape.c, first_row(shape) + READ_LANE, max(READ_COLUMN, first));
    reader.stride = LANES * shape.c.row_stride;
    reader.finished = BLOCK_INDEX == 0 ? first - READ_LANE : 0;
    reader.left = first <= READ_COLUMN && READ_COLUMN < (int)shape.n ? rows - READ_LANE : 0;
    return reader;
}

/* This thread's part of the next tile, with zeros for what is finished or not there. */
FUNCTION void read_tile(element *x, struct reader *reader)
{
#pragma unroll
    for (int i = 0; i < BURST; i++, reader->at += reader->stride)
        x[i] = reader->finished <= i * LANES && i * LANES < reader->left ? *reader->at : zero();
    reader->finished = 0;
    reader->left -= TILE_ROWS;
}

/* The biased exponent. */
FUNCTION int field_of(real x)
{
    return (int)(BITS_OF_REAL(x) >> FRACTION_BITS) & (2 * EXPONENT_BIAS + 1);
}

FUNCTION struct gauge gauge_rows(struct reader reader, int rows, SHARED struct gram_space *space)
{
    int field = 0;
    bool has_tail = false;
    int diagonal = BLOCK_INDEX == 0 ? READ_COLUMN - READ_LANE : -1;
#pragma unroll 1
    for (; rows > 0; rows -= 2 * TILE_ROWS, diagonal = -1) {
        element x[2 * BURST];
        read_tile(x, &reader);
        read_tile(x + BURST, &reader);
#pragma unroll
        for (int i = 0; i < 2 * BURST; i++) {
            field = max(field, max(field_of(real_part(x[i])), field_of(imaginary_part(x[i]))));
            has_tail |= i * LANES > diagonal && !is_zero(x[i]);
        }
    }
    const int exponent = min(field - MOST_EXPONENT, MOST_EXPONENT);
    return join_lanes(gauge_of(exponent, has_tail), READ_LANE, READ_COLUMN, space);
}

/* A thread sums 2 x 2 products, and four neighbours make a square. The squares cover the upper
 * triangle from its last row up to row `first`. The threads that are left over lie beyond its end.
 */
struct patch {
    int i, k;
};

FUNCTION struct patch own_patch(int first)
{
    int square = THREAD_INDEX / 4, length = 1;
    for (; square >= length && first < PANEL_WIDTH - 4 * length; length++)
        square -= length;
    struct patch patch;
    patch.i = PANEL_WIDTH - 4 * length + (THREAD_INDEX & 2);
    patch.k = PANEL_WIDTH - 4 * (length - square) + (THREAD_INDEX & 1) * 2;
    return patch;
}

/* Each tile's sums start from 0, which keeps their errors small. */
FUNCTION void add_products(element *totals, struct patch patch,
                           SHARED const struct gram_space *space)
{
    element sums[4] = {zero(), zero(), zero(), zero()};
#pragma unroll 8
    for (int row = 0; row < TILE_ROWS; row++)
#pragma unroll
        for (int p = 0; p < 4; p++)
            sums[p] = multiply_add(conjugate_if(true, space->tile[row][patch.i + p / 2]),
                                   space->tile[row][patch.k + p % 2], sums[p]);
#pragma unroll
    for (int p = 0; p < 4; p++)
        totals[p] = add(totals[p], sums[p]);
}

/* Writes the block's note, and block 0 also `top`. If `first` is n, it does nothing. */
FUNCTION void measure(GLOBAL const stored *c, struct shape shape, int first, GLOBAL element *top,
                      SHARED struct gram_space *space)
{
    const int n = (int)shape.n, rows = first < n ? own_rows(shape) : 0;
    struct reader reader = reader_for(c, shape, first, rows);
    const struct note note = note_after(top, n, BLOCK_INDEX);
    const struct gauge gauge = gauge_rows(reader, rows, space);
    const struct patch patch = own_patch(first);
    element totals[4] = {zero(), zero(), zero(), zero()}, x[BURST];
    read_tile(x, &reader);
    int start = 0;
    do {
#pragma unroll
        for (int i = 0; i < BURST; i++) {
            const int row = READ_LANE + i * LANES;
            space->tile[row][READ_COLUMN] = real_times(power_of_2(-gauge.exponent), x[i]);
            if (i < SHARE && first_row(shape) + start == 0 && first < n && READ_COLUMN < n)
                top[row * n + READ_COLUMN] = x[i];
        }
        BLOCK_BARRIER();
        start += TILE_ROWS;
        read_tile(x, &reader);
        if (first < n && patch.k < n)
            add_products(totals, patch, space);
        BLOCK_BARRIER();
    } while (start < rows);

    if (first < n && READ_LANE == 0)
        note.gauges[READ_COLUMN] = gauge;
#pragma unroll
    for (int p = 0; p < 4; p++)
        if (is_noted(patch.i + p / 2, patch.k + p % 2, first, n))
            note.gram[packed_index(patch.i + p / 2, patch.k + p % 2, n)] = totals[p];
}

/* ---- Adding notes up */

/* A thread's share. What is not noted means nothing. */
struct gram {
    element x[SHARE];
    struct gauge gauge;
};

/* Leaves in `weights` what brings each note's columns to the units of the sum. */
FUNCTION struct gauge weigh_notes(GLOBAL element *top, int n, int from, int count,
                                  SHARED struct gram_space *space)
{
    struct gauge gauges[QR_MOST_NOTES / LANES], all = gauge_of(-MOST_EXPONENT, false);
#pragma unroll
    for (int i = 0; i < QR_MOST_NOTES / LANES; i++) {
        gauges[i] = gauge_of(-4 * MOST_EXPONENT, false);
        if (LANE + i * LANES < count)
            gauges[i] = note_after(top, n, from + LANE + i * LANES).gauges[COLUMN];
    }
#pragma unroll
    for (int i = 0; i < QR_MOST_NOTES / LANES; i++)
        all = joined(all, gauges[i]);
    all = join_lanes(all, LANE, COLUMN, space);
#pragma unroll
    for (int i = 0; i < QR_MOST_NOTES / LANES; i++)
        space->weights[LANE + i * LANES][COLUMN] = power_of_2(gauges[i].exponent - all.exponent);
    BLOCK_BARRIER();
    return all;
}

FUNCTION struct gram sum_of_notes(GLOBAL element *top, int first, int n, int from, int count,
                                  SHARED struct gram_space *space)
{
    struct gram sum;
    sum.gauge = weigh_notes(top, n, from, count, space);
    unsigned places[SHARE];
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        sum.x[i] = zero();
        places[i] = is_noted(ROW(i), COLUMN, first, n) ? packed_index(ROW(i), COLUMN, n)
                                                       : packed_index(n - 1, n - 1, n);
    }
#pragma unroll 1
    for (int start = 0; start < count; start += NOTES_AT_ONCE) {
        element terms[NOTES_AT_ONCE][SHARE];
#pragma unroll
        for (int turn = 0; turn < NOTES_AT_ONCE; turn++)
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                terms[turn][i] =
                    note_after(top, n, from + min(start + turn, count - 1)).gram[places[i]];
#pragma unroll
        for (int turn = 0; turn < NOTES_AT_ONCE; turn++) {
            SHARED const real *weights = space->weights[start + turn];
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                sum.x[i] =
                    add(sum.x[i], real_times(weights[ROW(i)] * weights[COLUMN], terms[turn][i]));
        }
    }
    return sum;
}

FUNCTION void write_note(struct note note, const struct gram *gram, int first, int n)
{
    if (LANE == 0)
        note.gauges[COLUMN] = gram->gauge;
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        if (is_noted(ROW(i), COLUMN, first, n))
            note.gram[packed_index(ROW(i), COLUMN, n)] = gram->x[i];
}

#endif
