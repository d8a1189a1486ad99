/* LU with partial pivoting of the first k columns of the m x n panel c, with the pivots in a. The
 * other columns are updated. Every element is rounded as in the reference getrf.
 *
 * A thread keeps one row in registers. Rows never move: each only follows its position. Step j
 * finds the pivot of column j - 1 and eliminates with it. Each block sends its candidate for
 * column j as soon as that column is known, and updates the others while the message travels. */
#include "candidates.h"
#include "messages.h"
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

/* ---- The search for a pivot */

/* The threads that copy a row from the messages to shared memory: a warp, where there are any. */
#define COPIERS 32
#define ROW_REALS (LU_PANEL_WIDTH << IS_COMPLEX)
#define COPIER_TURNS ((ROW_REALS + COPIERS - 1) / COPIERS)

struct __attribute__((aligned(16))) common {
    element pivot_row[LU_PANEL_WIDTH], local_row[LU_PANEL_WIDTH];
    struct candidate among_rows[FIELD_SIZE], among_blocks[FIELD_SIZE];
    unsigned pivot_id;
    int pivot_row_index; /* in the block that has it */
};

/* Only the first block's rows are ever displaced, so an id tells both a row's position and its
 * block. */
FUNCTION unsigned row_id_of(const struct row *mine)
{
    return 2 * (unsigned)mine->position + (BLOCK_INDEX == 0);
}

FUNCTION int position_of(unsigned id) { return (int)(id / 2); }

FUNCTION int block_of(unsigned id) { return id % 2 ? 0 : position_of(id) / BLOCK_THREADS; }

/* The blocks' messages about one column. */
struct mailboxes {
    GLOBAL struct message *slots;
    int blocks;
};

FUNCTION GLOBAL struct message *rank_slot(struct mailboxes mailboxes, unsigned block)
{
    return mailboxes.slots + 2 * block;
}

FUNCTION GLOBAL struct message *id_slot(struct mailboxes mailboxes, unsigned block)
{
    return rank_slot(mailboxes, block) + 1;
}

FUNCTION GLOBAL struct message *row_slot(struct mailboxes mailboxes, unsigned block, unsigned part)
{
    return mailboxes.slots + (2 * mailboxes.blocks + block * ROW_REALS + part);
}

/* Columns take turns between two, so that a block may run one step ahead. */
FUNCTION struct mailboxes mailboxes_for(struct mailboxes first, int j)
{
    first.slots += (unsigned)((j & 1) * first.blocks * LU_MESSAGES(IS_COMPLEX));
    return first;
}

/* Returns the block's best row for column j. A lone block has nobody to write to. */
FUNCTION struct candidate local_pivot(const struct row *mine, int j, struct mailboxes mailboxes,
                                      SHARED struct common *common)
{
    const struct candidate own = {rank_of(mine->x[0], mine->position, j), row_id_of(mine)};
    const struct candidate best = best_of(common->among_rows, own, BLOCK_THREADS);
    if (THREAD_INDEX == 0 && mailboxes.blocks > 1) {
        send_bits(rank_slot(mailboxes, BLOCK_INDEX), best.rank, j);
        send_int(id_slot(mailboxes, BLOCK_INDEX), (int)best.id, j);
    }
    return best;
}

FUNCTION int copier_part(int turn) { return min(turn * COPIERS + THREAD_INDEX, ROW_REALS - 1); }

FUNCTION void send_row(const struct row *mine, struct candidate own_best, int j,
                       struct mailboxes mailboxes, SHARED struct common *common)
{
    if (mine->position == position_of(own_best.id)) {
#pragma unroll
        for (int i = 0; i < LU_PANEL_WIDTH; i++)
            common->local_row[i] = mine->x[i];
    }
    BLOCK_BARRIER();
    if (THREAD_INDEX < ROW_REALS && mailboxes.blocks > 1)
        send_real(row_slot(mailboxes, BLOCK_INDEX, THREAD_INDEX),
                  ((SHARED const real *)common->local_row)[THREAD_INDEX], j);
}

/* A block's candidate, as it was last seen. */
struct candidate_messages {
    struct message rank, id;
};

FUNCTION struct candidate_messages nothing_seen(void)
{
    const struct candidate_messages none = {no_message(), no_message()};
    return none;
}

/* Every thread looks, since a test would make the others wait for the messages here. */
FUNCTION struct candidate_messages poll_candidate_early(struct mailboxes mailboxes)
{
    const int block = min(THREAD_INDEX, mailboxes.blocks - 1);
    const struct candidate_messages seen = {poll_early(rank_slot(mailboxes, block)),
                                            poll_early(id_slot(mailboxes, block))};
    return seen;
}

FUNCTION bool is_incomplete(struct candidate_messages seen, int j)
{
    const bool lacks_rank = is_pending(seen.rank, j), lacks_id = is_pending(seen.id, j);
    return lacks_rank | lacks_id;
}

FUNCTION struct candidate receive_candidate(struct candidate_messages seen,
                                            struct mailboxes mailboxes, int block, int j)
{
    if (is_incomplete(seen, j))
        do {
            seen.rank = poll(rank_slot(mailboxes, block));
            seen.id = poll(id_slot(mailboxes, block));
        } while (KEEPS_WAITING(is_incomplete(seen, j)));
    const struct candidate candidate = {(rank_bits)bits_in(seen.rank), (unsigned)int_in(seen.id)};
    return candidate;
}

FUNCTION void receive_row(SHARED real *row, GLOBAL const struct message *slots, int j)
{
    struct message messages[COPIER_TURNS];
    bool is_any_pending;
    do {
        is_any_pending = false;
#pragma unroll
        for (int turn = 0; turn < COPIER_TURNS; turn++) {
            messages[turn] = poll(slots + copier_part(turn));
            is_any_pending |= is_pending(messages[turn], j);
        }
    } while (KEEPS_WAITING(is_any_pending));
#pragma unroll
    for (int turn = 0; turn < COPIER_TURNS; turn++)
        if (turn * COPIERS + THREAD_INDEX < ROW_REALS)
            row[copier_part(turn)] = real_in(messages[turn]);
}

/* Returns the id of column j's pivot, and puts its row in pivot_row. */
FUNCTION unsigned global_pivot(struct candidate own_best, struct candidate_messages seen, int j,
                               struct mailboxes mailboxes, SHARED struct common *common)
{
    const int blocks = mailboxes.blocks;
    struct candidate best = own_best;
#pragma unroll 1
    for (int block = THREAD_INDEX; block < blocks && blocks > 1; block += BLOCK_THREADS) {
        best = better_of(best, receive_candidate(seen, mailboxes, block, j));
        seen = nothing_seen();
    }
    best = best_of(common->among_blocks, best, blocks);
    if (blocks == 1 && THREAD_INDEX < LU_PANEL_WIDTH)
        common->pivot_row[THREAD_INDEX] = common->local_row[THREAD_INDEX];
    if (blocks > 1 && THREAD_INDEX < COPIERS)
        receive_row((SHARED real *)common->pivot_row, row_slot(mailboxes, block_of(best.id), 0), j);
    if (THREAD_INDEX == 0)
        common->pivot_id = best.id;
    GLOBAL_BARRIER();
    return common->pivot_id;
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

/* By the last threads of the block that has it, which are no copiers. */
FUNCTION void store_pivot(GLOBAL long *pivots, GLOBAL stored *c, struct shape shape, int j,
                          SHARED const struct common *common)
{
    const int i = BLOCK_THREADS - 1 - THREAD_INDEX;
    if (j + i < (int)shape.n)
        c[strided_index(shape.c, common->pivot_row_index, j + i)] = common->pivot_row[i];
    if (i == 0)
        pivots[strided_index(shape.a, j, 0)] = shape.origin + position_of(common->pivot_id) + 1;
}

/* On Hopper the compiler would otherwise ask for shared memory's address before each use. */
#ifdef __CUDACC__
#define UNFORESEEN_ZERO threadIdx.y
#else
#define UNFORESEEN_ZERO 0
#endif

KERNEL_AMONG(BLOCK_THREADS, PANEL_BLOCKS_TO_A_UNIT(sizeof(element))) panel_lu(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct common storage;
    SHARED struct common *common = &storage + UNFORESEEN_ZERO;
    GLOBAL long *pivots = (GLOBAL long *)a;
    const struct mailboxes first_mailboxes = {
        (GLOBAL struct message *)(scratch + shape.scratch_offset), (int)shape.tiles};
    const int first = (int)shape.first_step, end = (int)shape.end_step;

    struct row mine;
    mine.position = row_index() < shape.m ? row_index() : -1;
#pragma unroll 1
    for (int j = 0; j < first - 1; j++)
        follow_exchange(&mine, j, (int)(pivots[strided_index(shape.a, j, 0)] - shape.origin - 1));
    load_row(&mine, c, shape, max(first - 1, 0));
    clear_slots(first_mailboxes.slots, 2 * shape.tiles * LU_MESSAGES(IS_COMPLEX), shape);

    struct candidate own_best = no_candidate();
    struct candidate_messages seen = nothing_seen();
    GLOBAL stored *in_column = c + strided_index(shape.c, row_index(), first - 1);
    for (int step = first; step < end; step++, in_column += shape.c.column_stride) {
        const int j = step - 1;
        const struct mailboxes mailboxes = mailboxes_for(first_mailboxes, step);
        element multiplier = zero();
        bool has_pivot = false;
        if (step > 0) {
            const unsigned pivot =
                global_pivot(own_best, seen, j, mailboxes_for(first_mailboxes, j), common);
            has_pivot = block_of(pivot) == BLOCK_INDEX;
            multiplier = eliminate_next(&mine, common->pivot_row);
            if (mine.position == position_of(pivot))
                common->pivot_row_index = row_index();
            follow_exchange(&mine, j, position_of(pivot));
        }
        own_best = local_pivot(&mine, step, mailboxes, common);
        if (step > 0) {
            eliminate_rest(&mine, (int)shape.n - j, multiplier, common->pivot_row);
            if (mine.position > j)
                *in_column = multiplier;
        }
        seen = poll_candidate_early(mailboxes);
        if (has_pivot)
            store_pivot(pivots, c, shape, j, common);
        send_row(&mine, own_best, step, mailboxes, common);
        MESSAGE_BARRIER(shape);
    }
    store_row(&mine, c, shape, end - 1);
}
