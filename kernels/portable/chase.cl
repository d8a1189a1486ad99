/* Chases the bulges that reduce the band c, of order n, to a tridiagonal or bidiagonal matrix.
 *
 * A task is one run of rows in one sweep. It has two squares: the one on the diagonal, and the one
 * to its left, where the last task's reflector makes a bulge. It touches no other rows, and sweep s
 * does its run k in step 2s + k, so the tasks of a step are independent.
 *
 * Block k has run k of every sweep, and keeps the squares in registers while they slide down the
 * band. It gets a reflector from the block above, and its new last row from the block below. Each
 * step waits for the reflector and for the row's first element, beta, so those are sent first. */
#include "chase_squares.h"
#include "messages.h"
#include "storage.h"

/* PoCL 3.1 would take some threads' branches for all if one went around a barrier. So in OpenCL a
 * block without a task goes through the motions, with reflectors that do nothing. */
#ifdef __OPENCL_VERSION__
#define MAY_REST false
#else
#define MAY_REST true
#endif

/* A cooperative launch needs room for every run at once. More would spill. */
#define BLOCKS_TO_A_UNIT (sizeof(element) > 8 ? 3 : 5)

struct task {
    int step, sweep, top;
    int rows; /* that the matrix has from there on, or 0 if there is no task */
    struct place place;
    bool is_general;
};

struct run {
    struct square bulge, diagonal;
};

struct common {
    struct exchange exchange;
    struct reflector left, right;
    element line[BAND_WIDTH]; /* that a reflector is to clear */
    element last_row[BAND_WIDTH];
    element beta_below;
};

/* Each sweep numbers the threads' places anew, so that few elements move as the squares slide. */
FUNCTION struct task task_in(int step, struct shape shape, bool is_general)
{
    const int lag = step - BLOCK_INDEX;
    struct task task;
    task.step = step;
    task.sweep = lag >> 1;
    task.top = task.sweep + 1 + BLOCK_INDEX * BAND_WIDTH;
    task.rows = lag >= 0 && lag % 2 == 0 ? max((int)shape.n - task.top, 0) : 0;
    task.place.row = (THREAD_INDEX - task.sweep) & LAST;
    task.place.group = (THREAD_INDEX / BAND_WIDTH - task.sweep) & (GROUPS - 1);
    task.is_general = is_general;
    return task;
}

/* ---- Messages */

/* What a block sends. It may have the next row ready before the last is read, so rows alternate. */
struct outbox {
    struct element_message reflector[BAND_WIDTH];
    struct element_message rows[2][BAND_WIDTH]; /* the first, from after beta to the diagonal */
    struct element_message beta, padding[CHASE_MESSAGE_ELEMENTS - 3 * BAND_WIDTH - 1];
};

FUNCTION void pass_on(GLOBAL struct element_message *slot, element x, struct task task)
{
    if (task.rows > 0)
        send_element(slot, x, task.step);
}

FUNCTION element from_last_step(GLOBAL const struct element_message *slot, struct task task)
{
    return receive_element(slot, task.step - 1);
}

FUNCTION bool has_row_from_below(struct task task)
{
    return task.sweep > 0 && task.rows >= BAND_WIDTH;
}

/* A sweep's first bulge is only its last column. This reflector exchanges that with the first. */
FUNCTION element exchanging_element(int i) { return make_element(i == 0 ? 1 : -(i == LAST), 0); }

FUNCTION void receive_reflector_and_beta(GLOBAL const struct outbox *outbox, struct task task,
                                         SHARED struct common *common)
{
    const int i = task.place.row;
    if (task.place.group == 1) {
        element x = task.rows > 0 ? exchanging_element(i) : zero();
        if (BLOCK_INDEX > 0 && task.rows > 0)
            x = from_last_step(outbox[-1].reflector + i, task);
        set_element(&common->right, i, x);
    }
    if (task.place.group == 2 && i == 0 && has_row_from_below(task))
        common->beta_below = from_last_step(&outbox[1].beta, task);
}

FUNCTION void receive_last_row(GLOBAL const struct outbox *outbox, struct task task,
                               SHARED struct common *common)
{
    const int j = task.place.row;
    if (task.place.group == 1 && has_row_from_below(task))
        common->last_row[j] = from_last_step(outbox[1].rows[(task.sweep - 1) & 1] + j, task);
}

/* ---- The squares between tasks */

FUNCTION bool is_in_bulge(struct task task, int j)
{
    return task.place.row < task.rows && (BLOCK_INDEX > 0 || j == LAST);
}

FUNCTION bool is_in_diagonal(struct task task, int j) { return max(task.place.row, j) < task.rows; }

FUNCTION bool is_mirrored(struct task task, int j)
{
    return !task.is_general && j > task.place.row;
}

/* i and j count from the diagonal square's corner. */
FUNCTION long band_index(struct matrix_layout band, struct task task, int i, int j)
{
    return strided_index(band, task.top + i, task.top + j);
}

FUNCTION void load_run(struct run *run, GLOBAL const stored *c, struct matrix_layout band,
                       struct task task)
{
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const int i = task.place.row, j = column_of(task.place, turn);
        const bool mirrors = is_mirrored(task, j);
        run->bulge.at[turn] =
            is_in_bulge(task, j) ? c[band_index(band, task, i, j - BAND_WIDTH)] : zero();
        const element x = is_in_diagonal(task, j)
                              ? c[band_index(band, task, mirrors ? j : i, mirrors ? i : j)]
                              : zero();
        run->diagonal.at[turn] = real_if(!task.is_general && i == j, conjugate_if(mirrors, x));
    }
}

/* The first row has gone as messages, but for what a reflector has cleared. */
FUNCTION void store_run(const struct run *run, GLOBAL stored *c, struct matrix_layout band,
                        struct task task)
{
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const int i = task.place.row, j = column_of(task.place, turn);
        if (i > 0 && is_in_bulge(task, j) && BLOCK_INDEX > 0)
            c[band_index(band, task, i, j - BAND_WIDTH)] = j == 0 ? zero() : run->bulge.at[turn];
        if (i + j > 0 && is_in_diagonal(task, j) && !is_mirrored(task, j))
            c[band_index(band, task, i, j)] = i == 0 ? zero() : run->diagonal.at[turn];
    }
}

/* To where the next sweep has them, with zeros for what is new. */
FUNCTION void slide_run(struct run *run, struct place place)
{
    if (place.group == 0) {
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            run->bulge.at[turn] = turn + 1 < TURNS ? run->bulge.at[turn + 1] : run->diagonal.at[0];
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            run->diagonal.at[turn] = turn + 1 < TURNS ? run->diagonal.at[turn + 1] : zero();
    }
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (place.row == 0)
            run->bulge.at[turn] = run->diagonal.at[turn] = zero();
}

/* The bulge's last row is 0 but for beta, and the rest of the messages goes to the diagonal square.
 */
FUNCTION void take_beta(struct square *bulge, struct task task, SHARED const struct common *common)
{
    const bool is_last_row = has_row_from_below(task) && task.place.row == LAST;
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (is_last_row && column_of(task.place, turn) == LAST)
            bulge->at[turn] = common->beta_below;
}

FUNCTION void take_last_row(struct square *diagonal, struct task task, SHARED const element *row)
{
    if (!has_row_from_below(task))
        return;
    if (task.place.group == GROUPS - 1 && !task.is_general)
        diagonal->at[TURNS - 1] = conjugate(row[task.place.row]);
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (task.place.row == LAST)
            diagonal->at[turn] = row[column_of(task.place, turn)];
}

/* ---- A task */

/* Posts the first row's beta, or its diagonal element. In the first run those are the result. */
FUNCTION void pass_up(GLOBAL stored *c, struct matrix_layout band, GLOBAL struct outbox *outbox,
                      struct task task, bool is_corner, real x)
{
    if (task.place.row != 0 || task.rows == 0)
        return;
    pass_on(is_corner ? outbox->rows[task.sweep & 1] + LAST : &outbox->beta, make_element(x, 0),
            task);
    if (BLOCK_INDEX == 0)
        c[band_index(band, task, 0, is_corner ? 0 : -1)] = make_element(x, 0);
}

/* Group 0 makes the reflector that clears the bulge's first column, or the other's first row. */
FUNCTION void make_reflector(GLOBAL stored *a, GLOBAL stored *c, GLOBAL struct outbox *outbox,
                             struct shape shape, struct task task, bool is_for_row,
                             SHARED struct common *common)
{
    if (task.place.group != 0)
        return;
    const int i = task.place.row;
    real beta = 0;
    const element x = task.rows > 0 ? reflector_element(common->line, i, &beta) : zero();
    if (is_for_row == task.is_general)
        pass_on(outbox->reflector + i, x, task);
    pass_up(c, shape.c, outbox, task, is_for_row, beta);
    set_element(is_for_row ? &common->right : &common->left, i, x);
    if (i < task.rows)
        a[is_for_row ? strided_index(shape.a, task.sweep, task.top + i)
                     : strided_index(shape.a, task.top + i, task.sweep)] = x;
}

/* Takes the bulge through the reflector from above and the one that clears its first column. */
FUNCTION void reflect_bulge(struct square *bulge, GLOBAL stored *a, GLOBAL stored *c,
                            GLOBAL struct outbox *outbox, struct shape shape, struct task task,
                            SHARED struct common *common)
{
    const struct place place = task.place;
    receive_reflector_and_beta(outbox, task, common);
    /* A mirrored element is loaded by two threads, and then stored by one. */
    GLOBAL_BARRIER();
    take_beta(bulge, task, common);
    reflect_from_right(bulge, place, &common->right, &common->exchange);
    if (place.group == 0)
        common->line[place.row] = bulge->at[0];
    BLOCK_BARRIER();
    make_reflector(a, c, outbox, shape, task, false, common);
    BLOCK_BARRIER();

    const element first = begin_from_left(bulge, place, &common->left, &common->exchange);
    if (place.group == 0 && place.row > 0)
        pass_on(outbox->rows[task.sweep & 1] + place.row - 1, first, task);
    receive_last_row(outbox, task, common);
    BLOCK_BARRIER();
    finish_from_left(bulge, place, &common->left, &common->exchange);
}

FUNCTION void reflect_diagonal(struct square *diagonal, GLOBAL stored *a, GLOBAL stored *c,
                               GLOBAL struct outbox *outbox, struct shape shape, struct task task,
                               SHARED struct common *common)
{
    const struct place place = task.place;
    take_last_row(diagonal, task, common->last_row);
    const element first = begin_from_left(diagonal, place, &common->left, &common->exchange);
    if (task.is_general) {
        if (place.group == 0)
            common->line[place.row] = conjugate(first);
        BLOCK_BARRIER();
        make_reflector(a, c, outbox, shape, task, true, common);
    }
    BLOCK_BARRIER();
    finish_from_left(diagonal, place, &common->left, &common->exchange);
    reflect_from_right(diagonal, place, task.is_general ? &common->right : &common->left,
                       &common->exchange);
    if (place.group == 0 && !task.is_general)
        pass_up(c, shape.c, outbox, task, true, real_part(diagonal->at[0]));
}

FUNCTION void run_steps(GLOBAL stored *a, GLOBAL stored *c, GLOBAL char *scratch,
                        struct shape shape, bool is_general, SHARED struct common *common)
{
    GLOBAL struct outbox *outboxes = (GLOBAL struct outbox *)(scratch + shape.scratch_offset);
    clear_slots(outboxes->reflector->parts, shape.tiles * CHASE_MESSAGE_ELEMENTS * PARTS, shape);
    const bool has_all_steps = shape.end_step > shape.first_step + 1;
    int step = (int)shape.first_step;
    struct run run;
    load_run(&run, c, shape.c, task_in(has_all_steps ? BLOCK_INDEX : step, shape, is_general));
    do {
        const struct task task = task_in(step, shape, is_general);
        if (task.rows > 0 || !MAY_REST) {
            reflect_bulge(&run.bulge, a, c, outboxes + BLOCK_INDEX, shape, task, common);
            reflect_diagonal(&run.diagonal, a, c, outboxes + BLOCK_INDEX, shape, task, common);
        }
        if (task.rows > 0 && has_all_steps)
            slide_run(&run, task.place);
        MESSAGE_BARRIER(shape);
    } while (++step < shape.end_step);
    if (!has_all_steps)
        store_run(&run, c, shape.c, task_in(step - 1, shape, is_general));
}

KERNEL_AMONG(CHASE_THREADS, BLOCKS_TO_A_UNIT) chase_hermitian(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct common common;
    run_steps(a, c, scratch, shape, false, &common);
}

KERNEL_AMONG(CHASE_THREADS, BLOCKS_TO_A_UNIT) chase_general(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct common common;
    run_steps(a, c, scratch, shape, true, &common);
}
