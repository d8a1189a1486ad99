/* LU with partial pivoting of the first k columns of the m x n panel c, with the pivots in a. The
 * other columns are updated. Every element is rounded as in the reference getrf.
 *
 * A thread keeps one row in registers. Rows never move: each only follows its position. Step j
 * elects the pivot of column j - 1 and eliminates with it. Each block posts its candidate for
 * column j as soon as that column is known, and updates the others while the letter travels. */
#include "candidates.h"
#include "mail.h"
#include "panel_lu.h"
#include "storage.h"

/* What is left of a row. It shifts after each elimination, so that the current column is always
 * x[0] and no register needs an index. */
struct row {
    element x[LU_PANEL_WIDTH];
    int position; /* -1 past the end of the panel */
};

FUNCTION int row_index(void) { return BLOCK_INDEX * BLOCK_THREADS + THREAD_INDEX; }

/* From column j on. A row past the panel's end is never stored, so any value will do. */
FUNCTION void load_row(struct row *mine, GLOBAL const stored *c, struct shape shape, int j)
{
    c += strided_index(shape.c, min(row_index(), (int)shape.m - 1), j);
#pragma unroll
    for (int i = 0; i < LU_PANEL_WIDTH; i++, c += shape.c.column_stride)
        mine->x[i] = j + i < (int)shape.n ? *c : zero();
}

/* A row above position j is finished, and is already in memory. */
FUNCTION void store_row(const struct row *mine, GLOBAL stored *c, struct shape shape, int j)
{
    const int end = mine->position >= j ? (int)shape.n : 0;
    c += strided_index(shape.c, row_index(), j);
#pragma unroll
    for (int i = 0; i < LU_PANEL_WIDTH; i++, c += shape.c.column_stride)
        if (j + i < end)
            *c = mine->x[i];
}

FUNCTION void follow_exchange(struct row *mine, int j, int pivot)
{
    mine->position = mine->position == pivot ? j : mine->position == j ? pivot : mine->position;
}

/* ---- The election */

/* The threads that carry a row between shared memory and the letters: a warp, where there are any.
 */
#define CLERKS 32
#define ROW_REALS (LU_PANEL_WIDTH << IS_COMPLEX)
#define CLERK_TURNS ((ROW_REALS + CLERKS - 1) / CLERKS)

struct __attribute__((aligned(16))) common {
    element pivot_row[LU_PANEL_WIDTH], nominated_row[LU_PANEL_WIDTH];
    struct candidate among_rows[FIELD_SIZE], among_blocks[FIELD_SIZE];
    unsigned elected;
    int pivot_row_index; /* in the block that has it */
};

/* Only the first block's rows are ever displaced, so a ticket tells both a row's position and its
 * block. */
FUNCTION unsigned ticket_of(const struct row *mine)
{
    return 2 * (unsigned)mine->position + (BLOCK_INDEX == 0);
}

FUNCTION int position_on(unsigned ticket) { return (int)(ticket / 2); }

FUNCTION int block_on(unsigned ticket)
{
    return ticket % 2 ? 0 : position_on(ticket) / BLOCK_THREADS;
}

/* The blocks' letters about one column. */
struct ballot {
    GLOBAL struct letter *boxes;
    int blocks;
};

FUNCTION GLOBAL struct letter *rank_box(struct ballot ballot, unsigned block)
{
    return ballot.boxes + 2 * block;
}

FUNCTION GLOBAL struct letter *ticket_box(struct ballot ballot, unsigned block)
{
    return rank_box(ballot, block) + 1;
}

FUNCTION GLOBAL struct letter *row_box(struct ballot ballot, unsigned block, unsigned part)
{
    return ballot.boxes + (2 * ballot.blocks + block * ROW_REALS + part);
}

/* Columns take turns between two, so that a block may run one step ahead. */
FUNCTION struct ballot ballot_for(struct ballot first, int j)
{
    first.boxes += (unsigned)((j & 1) * first.blocks * LU_LETTERS(IS_COMPLEX));
    return first;
}

/* Returns the block's best row for column j. A lone block has nobody to write to. */
FUNCTION struct candidate nominate(const struct row *mine, int j, struct ballot ballot,
                                   SHARED struct common *common)
{
    const struct candidate own = {rank_of(mine->x[0], mine->position, j), ticket_of(mine)};
    const struct candidate best = best_of(common->among_rows, own, BLOCK_THREADS);
    if (THREAD_INDEX == 0 && ballot.blocks > 1) {
        post_bits(rank_box(ballot, BLOCK_INDEX), best.rank, j);
        post_int(ticket_box(ballot, BLOCK_INDEX), (int)best.ticket, j);
    }
    return best;
}

FUNCTION int clerk_part(int turn) { return min(turn * CLERKS + THREAD_INDEX, ROW_REALS - 1); }

FUNCTION void post_row(const struct row *mine, struct candidate nominee, int j,
                       struct ballot ballot, SHARED struct common *common)
{
    if (mine->position == position_on(nominee.ticket)) {
#pragma unroll
        for (int i = 0; i < LU_PANEL_WIDTH; i++)
            common->nominated_row[i] = mine->x[i];
    }
    BLOCK_BARRIER();
    if (THREAD_INDEX < ROW_REALS && ballot.blocks > 1)
        post_real(row_box(ballot, BLOCK_INDEX, THREAD_INDEX),
                  ((SHARED const real *)common->nominated_row)[THREAD_INDEX], j);
}

/* A block's candidate, as it was last seen. */
struct nomination {
    struct letter rank, ticket;
};

FUNCTION struct nomination no_nomination(void)
{
    const struct nomination none = {blank_letter(), blank_letter()};
    return none;
}

/* Every thread looks, since a test would make the others wait for the letters here. */
FUNCTION struct nomination glance_at_nomination(struct ballot ballot)
{
    const int block = min(THREAD_INDEX, ballot.blocks - 1);
    const struct nomination seen = {glance(rank_box(ballot, block)),
                                    glance(ticket_box(ballot, block))};
    return seen;
}

FUNCTION bool is_awaited(struct nomination seen, int j)
{
    const bool lacks_rank = is_late(seen.rank, j), lacks_ticket = is_late(seen.ticket, j);
    return lacks_rank | lacks_ticket;
}

FUNCTION struct candidate await_candidate(struct nomination seen, struct ballot ballot, int block,
                                          int j)
{
    if (is_awaited(seen, j))
        do {
            seen.rank = peek(rank_box(ballot, block));
            seen.ticket = peek(ticket_box(ballot, block));
        } while (KEEPS_WAITING(is_awaited(seen, j)));
    const struct candidate candidate = {(rank_bits)bits_in(seen.rank),
                                        (unsigned)int_in(seen.ticket)};
    return candidate;
}

FUNCTION void await_row(SHARED real *row, GLOBAL const struct letter *boxes, int j)
{
    struct letter letters[CLERK_TURNS];
    bool is_any_late;
    do {
        is_any_late = false;
#pragma unroll
        for (int turn = 0; turn < CLERK_TURNS; turn++) {
            letters[turn] = peek(boxes + clerk_part(turn));
            is_any_late |= is_late(letters[turn], j);
        }
    } while (KEEPS_WAITING(is_any_late));
#pragma unroll
    for (int turn = 0; turn < CLERK_TURNS; turn++)
        if (turn * CLERKS + THREAD_INDEX < ROW_REALS)
            row[clerk_part(turn)] = real_in(letters[turn]);
}

/* Returns the ticket of column j's pivot, and puts its row in pivot_row. */
FUNCTION unsigned elect(struct candidate nominee, struct nomination seen, int j,
                        struct ballot ballot, SHARED struct common *common)
{
    const int blocks = ballot.blocks;
    struct candidate best = nominee;
#pragma unroll 1
    for (int block = THREAD_INDEX; block < blocks && blocks > 1; block += BLOCK_THREADS) {
        best = better_of(best, await_candidate(seen, ballot, block, j));
        seen = no_nomination();
    }
    best = best_of(common->among_blocks, best, blocks);
    if (blocks == 1 && THREAD_INDEX < LU_PANEL_WIDTH)
        common->pivot_row[THREAD_INDEX] = common->nominated_row[THREAD_INDEX];
    if (blocks > 1 && THREAD_INDEX < CLERKS)
        await_row((SHARED real *)common->pivot_row, row_box(ballot, block_on(best.ticket), 0), j);
    if (THREAD_INDEX == 0)
        common->elected = best.ticket;
    GLOBAL_BARRIER();
    return common->elected;
}

/* ---- Elimination. Finished rows go through the motions, since PoCL 3.1 miscompiles a branch
 * around it all. */

/* Columns past the panel's end are skipped in groups of this many. */
#define GROUP 8

/* Returns the row's multiplier. */
FUNCTION element eliminate_next(struct row *mine, SHARED const element *pivot_row)
{
    const element multiplier = multiplier_of(mine->x[0], pivot_row[0]);
    mine->x[0] = unfused_update(mine->x[1], multiplier, pivot_row[1]);
    return multiplier;
}

FUNCTION void eliminate_rest(struct row *mine, int columns, element multiplier,
                             SHARED const element *pivot_row)
{
#pragma unroll
    for (int group = 0; group < LU_PANEL_WIDTH; group += GROUP)
        if (group < columns) {
#pragma unroll
            for (int i = group; i < group + GROUP; i++)
                if (i > 1)
                    mine->x[i - 1] = unfused_update(mine->x[i], multiplier, pivot_row[i]);
        }
}

/* By the last threads of the block that has it, which are no clerks. */
FUNCTION void store_pivot(GLOBAL long *pivots, GLOBAL stored *c, struct shape shape, int j,
                          SHARED const struct common *common)
{
    const int i = BLOCK_THREADS - 1 - THREAD_INDEX;
    if (j + i < (int)shape.n)
        c[strided_index(shape.c, common->pivot_row_index, j + i)] = common->pivot_row[i];
    if (i == 0)
        pivots[strided_index(shape.a, j, 0)] = shape.origin + position_on(common->elected) + 1;
}

/* On Hopper the compiler would otherwise ask for shared memory's address before each use. */
#ifdef __CUDACC__
#define UNFORESEEN_ZERO threadIdx.y
#else
#define UNFORESEEN_ZERO 0
#endif

KERNEL_AMONG(BLOCK_THREADS, PANEL_BLOCKS_TO_A_UNIT(sizeof(element))) panel_lu(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct common storage;
    SHARED struct common *common = &storage + UNFORESEEN_ZERO;
    GLOBAL long *pivots = (GLOBAL long *)a;
    const struct ballot ballots = {(GLOBAL struct letter *)(scratch + shape.scratch_offset),
                                   (int)shape.tiles};
    const int first = (int)shape.first_step, end = (int)shape.end_step;

    struct row mine;
    mine.position = row_index() < shape.m ? row_index() : -1;
#pragma unroll 1
    for (int j = 0; j < first - 1; j++)
        follow_exchange(&mine, j, (int)(pivots[strided_index(shape.a, j, 0)] - shape.origin - 1));
    load_row(&mine, c, shape, max(first - 1, 0));
    empty_boxes(ballots.boxes, 2 * shape.tiles * LU_LETTERS(IS_COMPLEX), shape);

    struct candidate nominee = no_candidate();
    struct nomination seen = no_nomination();
    GLOBAL stored *in_column = c + strided_index(shape.c, row_index(), first - 1);
    for (int step = first; step < end; step++, in_column += shape.c.column_stride) {
        const int j = step - 1;
        const struct ballot ballot = ballot_for(ballots, step);
        element multiplier = zero();
        bool has_pivot = false;
        if (step > 0) {
            const unsigned pivot = elect(nominee, seen, j, ballot_for(ballots, j), common);
            has_pivot = block_on(pivot) == BLOCK_INDEX;
            multiplier = eliminate_next(&mine, common->pivot_row);
            if (mine.position == position_on(pivot))
                common->pivot_row_index = row_index();
            follow_exchange(&mine, j, position_on(pivot));
        }
        nominee = nominate(&mine, step, ballot, common);
        if (step > 0) {
            eliminate_rest(&mine, (int)shape.n - j, multiplier, common->pivot_row);
            if (mine.position > j)
                *in_column = multiplier;
        }
        seen = glance_at_nomination(ballot);
        if (has_pivot)
            store_pivot(pivots, c, shape, j, common);
        post_row(&mine, nominee, step, ballot, common);
        MAIL_BARRIER(shape);
    }
    store_row(&mine, c, shape, end - 1);
}
