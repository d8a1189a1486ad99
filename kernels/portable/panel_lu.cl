/* LU with partial pivoting of the first k columns of the m x n panel c, with the pivots in a. The
 * other columns are updated. Every element is rounded as in the reference getrf.
 *
 * A thread keeps one row in registers. Rows never move: each only follows its position. Step j
 * eliminates column j - 1 and then nominates, in scratch, each block's best row for column j. */
#include "pivots.h"
#include "steps.h"
#include "storage.h"

/* What is left of a row. It shifts after each elimination, so that the current column is always
 * x[0] and no register needs an index. */
struct row {
    element x[LU_PANEL_WIDTH];
    int position; /* -1 past the end of the panel */
};

FUNCTION int row_index(void) { return BLOCK_INDEX * BLOCK_THREADS + THREAD_INDEX; }

/* From column j on. What lies outside the panel is never stored, so any value will do. */
FUNCTION void load_row(struct row *mine, GLOBAL const stored *c, struct shape shape, int j)
{
    const int row = min(row_index(), (int)shape.m - 1);
#pragma unroll
    for (int i = 0; i < LU_PANEL_WIDTH; i++)
        mine->x[i] = c[strided_index(shape.c, row, min(j + i, (int)shape.n - 1))];
}

/* A row above position j is finished, and is already in memory. */
FUNCTION void store_row(const struct row *mine, GLOBAL stored *c, struct shape shape, int j)
{
    const int end = mine->position >= j ? (int)shape.n : 0;
#pragma unroll
    for (int i = 0; i < LU_PANEL_WIDTH; i++)
        if (j + i < end)
            c[strided_index(shape.c, row_index(), j + i)] = mine->x[i];
}

FUNCTION void follow_exchange(struct row *mine, int j, int pivot)
{
    mine->position = mine->position == pivot ? j : mine->position == j ? pivot : mine->position;
}

/* ---- Choosing a pivot */

struct candidate {
    real size;
    int position;
    int row; /* where it lies */
};

FUNCTION struct candidate better_of(struct candidate p, struct candidate q)
{
    return outranks(q.size, q.position, p.size, p.position) ? q : p;
}

FUNCTION struct candidate candidate_of(const struct row *mine, int j)
{
    const struct candidate own = {pivot_size(mine->x[0], mine->position, j), mine->position,
                                  row_index()};
    return own;
}

/* Gives every thread the best of the first `count` threads' candidates; count is a power of 4. */
FUNCTION struct candidate best_of(SHARED struct candidate *field, struct candidate own, int count)
{
    field[THREAD_INDEX] = own;
    for (int left = count / 4; left > 0; left /= 4) {
        BLOCK_BARRIER();
        SHARED struct candidate *four = field + THREAD_INDEX;
        if (THREAD_INDEX < left)
            four[0] = better_of(better_of(four[0], four[left]),
                                better_of(four[2 * left], four[3 * left]));
    }
    BLOCK_BARRIER();
    return field[0];
}

/* Columns take turns between two of these, so that a block may run one step ahead. */
struct ballot {
    GLOBAL element *rows;
    GLOBAL struct candidate *candidates;
};

FUNCTION struct ballot ballot_for(GLOBAL char *scratch, struct shape shape, int j)
{
    struct ballot ballot;
    ballot.rows = (GLOBAL element *)(scratch + shape.scratch_offset +
                                     j % 2 * shape.tiles * PANEL_NOTE_BYTES(sizeof(element)));
    ballot.candidates = (GLOBAL struct candidate *)(ballot.rows + shape.tiles * LU_PANEL_WIDTH);
    return ballot;
}

FUNCTION void nominate(const struct row *mine, int j, struct ballot ballot,
                       SHARED struct candidate *field)
{
    const struct candidate best = best_of(field, candidate_of(mine, j), BLOCK_THREADS);
    if (best.row == row_index()) {
        ballot.candidates[BLOCK_INDEX] = best;
#pragma unroll
        for (int i = 0; i < LU_PANEL_WIDTH; i++)
            ballot.rows[BLOCK_INDEX * LU_PANEL_WIDTH + i] = mine->x[i];
    }
}

/* Also puts the pivot's row in `pivot_row`. */
FUNCTION struct candidate elect(struct ballot ballot, int blocks, SHARED struct candidate *field,
                                SHARED element *pivot_row)
{
    struct candidate best = ballot.candidates[min(THREAD_INDEX, blocks - 1)];
#pragma unroll 1
    for (int block = THREAD_INDEX + BLOCK_THREADS; block < blocks; block += BLOCK_THREADS)
        best = better_of(best, ballot.candidates[block]);
    best = best_of(field, best,
                   blocks > 64   ? BLOCK_THREADS
                   : blocks > 16 ? 64
                   : blocks > 1  ? 16
                                 : 1);
    if (THREAD_INDEX < LU_PANEL_WIDTH)
        pivot_row[THREAD_INDEX] =
            ballot.rows[best.row / BLOCK_THREADS * LU_PANEL_WIDTH + THREAD_INDEX];
    GLOBAL_BARRIER();
    return best;
}

/* ---- Elimination */

/* Columns past the panel's end are skipped in groups of this many. */
#define GROUP 8

/* Finished rows go through the motions, since PoCL 3.1 miscompiles a branch around it all. */
FUNCTION void eliminate(struct row *mine, GLOBAL stored *c, struct shape shape, int j,
                        SHARED const element *pivot_row)
{
    const element multiplier = multiplier_of(mine->x[0], pivot_row[0]);
    if (mine->position > j)
        c[strided_index(shape.c, row_index(), j)] = multiplier;
#pragma unroll
    for (int group = 0; group < LU_PANEL_WIDTH; group += GROUP)
        if (j + group < (int)shape.n) {
#pragma unroll
            for (int i = group; i < group + GROUP; i++)
                if (i > 0)
                    mine->x[i - 1] = unfused_update(mine->x[i], multiplier, pivot_row[i]);
        }
}

KERNEL_AMONG(BLOCK_THREADS, PANEL_BLOCKS_TO_A_UNIT(sizeof(element))) panel_lu(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct candidate field[BLOCK_THREADS];
    SHARED_ARRAY element pivot_row[LU_PANEL_WIDTH];
    GLOBAL long *pivots = (GLOBAL long *)a;
    const int first = (int)shape.first_step, end = (int)shape.end_step;

    struct row mine;
    mine.position = row_index() < shape.m ? row_index() : -1;
#pragma unroll 1
    for (int j = 0; j < first - 1; j++)
        follow_exchange(&mine, j, (int)(pivots[strided_index(shape.a, j, 0)] - shape.origin - 1));
    load_row(&mine, c, shape, max(first - 1, 0));

    for (int step = first; step < end; step++) {
        if (step > 0) {
            const int j = step - 1;
            const struct candidate pivot =
                elect(ballot_for(scratch, shape, j), (int)shape.tiles, field, pivot_row);
            if (row_index() == 0)
                pivots[strided_index(shape.a, j, 0)] = shape.origin + pivot.position + 1;
            if (pivot.row / BLOCK_THREADS == BLOCK_INDEX && j + THREAD_INDEX < shape.n)
                c[strided_index(shape.c, pivot.row, j + THREAD_INDEX)] = pivot_row[THREAD_INDEX];
            follow_exchange(&mine, j, pivot.position);
            eliminate(&mine, c, shape, j, pivot_row);
        }
        nominate(&mine, step, ballot_for(scratch, shape, step), field);
        STEP_BARRIER(shape);
    }
    store_row(&mine, c, shape, end - 1);
}
