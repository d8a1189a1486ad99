/* Chases the bulges that reduce the band c, of order n, to a tridiagonal or bidiagonal matrix.
 *
 * A task is one run of rows in one sweep. It has two squares: the one on the diagonal, and the one
 * to its left, where the last task's reflector makes a bulge. It touches no other rows, and sweep s
 * does its run k in step 2s + k, so the tasks of a step are independent. Each has a block, whose
 * threads hold the two squares in registers. */
#include "device_math.h"
#include "steps.h"
#include "storage.h"

/* A thread has one row of a square, in every GROUPS-th column. */
#define GROUPS (BLOCK_THREADS / BAND_WIDTH)
#define TURNS (BAND_WIDTH / GROUPS)
#define ROW (THREAD_INDEX % BAND_WIDTH)
#define GROUP (THREAD_INDEX / BAND_WIDTH)
#define COLUMN(turn) (GROUP + GROUPS * (turn))
/* Padding keeps a transposing access off a single bank. */
#define PITCH (BAND_WIDTH + 1)

/* Far below the band's rounding errors, and far above the squares that underflow. */
#if REAL_BITS == 64
#define NEGLIGIBLE_SQUARE 0x1p-900
#else
#define NEGLIGIBLE_SQUARE 0x1p-96f
#endif

struct square {
    element at[TURNS];
};

struct common {
    element terms[BAND_WIDTH * PITCH];
    element sums[BAND_WIDTH];
    element x[BAND_WIDTH];
    element reflector[BAND_WIDTH]; /* with tau in place of the leading 1 */
    real beta;
};

/* ---- Reflectors. Each of these functions ends with a barrier. */

FUNCTION element component(SHARED const struct common *common, int i)
{
    return i == 0 ? one() : common->reflector[i];
}

/* As larfg, from x. */
FUNCTION void make_reflector(SHARED struct common *common)
{
    BLOCK_BARRIER();
    if (GROUP == 0) {
        const real x = real_part(common->x[0]), y = imaginary_part(common->x[0]);
        element squares = make_element(y * y, 0);
        for (int i = 1; i < BAND_WIDTH; i++)
            squares = multiply_add(conjugate_if(true, common->x[i]), common->x[i], squares);
        const bool is_identity = real_part(squares) < NEGLIGIBLE_SQUARE;
        const real norm = ROOT(fma(x, x, real_part(squares))), beta = signbit(x) ? norm : -norm;
        common->reflector[ROW] = is_identity ? zero()
                                 : ROW == 0  ? make_element((beta - x) / beta, -y / beta)
                                             : divide(common->x[ROW], make_element(x - beta, y));
        if (ROW == 0)
            common->beta = is_identity ? x : beta;
    }
    BLOCK_BARRIER();
}

/* square = square * H */
FUNCTION void reflect_from_right(struct square *square, SHARED struct common *common)
{
    element sum = zero();
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        sum = multiply_add(square->at[turn], component(common, COLUMN(turn)), sum);
    common->terms[THREAD_INDEX] = sum;
    BLOCK_BARRIER();
    sum = zero();
#pragma unroll
    for (int group = 0; group < GROUPS; group++)
        sum = add(sum, common->terms[group * BAND_WIDTH + ROW]);
    const element share = multiply_add(negate(common->reflector[0]), sum, zero());
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        square->at[turn] = multiply_add(share, conjugate_if(true, component(common, COLUMN(turn))),
                                        square->at[turn]);
    BLOCK_BARRIER();
}

/* square = H^H * square */
FUNCTION void reflect_from_left(struct square *square, SHARED struct common *common)
{
    const element v = component(common, ROW);
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        common->terms[COLUMN(turn) * PITCH + ROW] =
            multiply_add(conjugate_if(true, v), square->at[turn], zero());
    BLOCK_BARRIER();
    if (GROUP == 0) {
        element sum = zero();
        for (int i = 0; i < BAND_WIDTH; i++)
            sum = add(sum, common->terms[ROW * PITCH + i]);
        common->sums[ROW] =
            multiply_add(negate(conjugate_if(true, common->reflector[0])), sum, zero());
    }
    BLOCK_BARRIER();
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        square->at[turn] = multiply_add(v, common->sums[COLUMN(turn)], square->at[turn]);
    BLOCK_BARRIER();
}

/* What a reflector leaves of the line that it was made from. */
FUNCTION element cleared(SHARED const struct common *common, int i)
{
    return make_element(i == 0 ? common->beta : 0, 0);
}

/* ---- A task */

struct task {
    int sweep, top;
    int left, width; /* of the bulge, which is one column in a sweep's first task */
    int order;
    bool is_general;
};

FUNCTION bool is_in_bulge(struct task task, int turn)
{
    return task.top + ROW < task.order && COLUMN(turn) < task.width;
}

FUNCTION bool is_in_diagonal(struct task task, int turn)
{
    return task.top + max(ROW, COLUMN(turn)) < task.order;
}

FUNCTION bool is_mirrored(struct task task, int turn)
{
    return !task.is_general && COLUMN(turn) > ROW;
}

FUNCTION long bulge_index(struct matrix_layout band, struct task task, int turn)
{
    return strided_index(band, task.top + ROW, task.left + COLUMN(turn));
}

FUNCTION long diagonal_index(struct matrix_layout band, struct task task, int turn)
{
    const int i = task.top + ROW, j = task.top + COLUMN(turn);
    return is_mirrored(task, turn) ? strided_index(band, j, i) : strided_index(band, i, j);
}

FUNCTION element fitted(struct task task, int turn, element x)
{
    return real_if(!task.is_general && COLUMN(turn) == ROW,
                   conjugate_if(is_mirrored(task, turn), x));
}

/* Of the element that meets row or column i, in the sweep's reflectors from either side. */
FUNCTION long reflector_index(struct matrix_layout layout, struct task task, bool from_right, int i)
{
    return from_right && task.is_general ? strided_index(layout, task.sweep, i)
                                         : strided_index(layout, i, task.sweep);
}

FUNCTION void store_reflector(GLOBAL stored *a, struct matrix_layout layout, struct task task,
                              bool from_right, SHARED const struct common *common)
{
    if (GROUP == 0 && task.top + ROW < task.order)
        a[reflector_index(layout, task, from_right, task.top + ROW)] = common->reflector[ROW];
}

FUNCTION void run_task(GLOBAL stored *a, GLOBAL stored *c, struct shape shape, struct task task,
                       SHARED struct common *common)
{
    struct square bulge, diagonal;
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        bulge.at[turn] = is_in_bulge(task, turn) ? c[bulge_index(shape.c, task, turn)] : zero();
        diagonal.at[turn] = is_in_diagonal(task, turn)
                                ? fitted(task, turn, c[diagonal_index(shape.c, task, turn)])
                                : zero();
    }
    if (GROUP == 0)
        common->reflector[ROW] = task.width > 1 && task.top < task.order
                                     ? a[reflector_index(shape.a, task, true, task.left + ROW)]
                                     : zero();
    /* A mirrored element is read by two threads. */
    GLOBAL_BARRIER();
    reflect_from_right(&bulge, common);

    if (GROUP == 0)
        common->x[ROW] = bulge.at[0];
    make_reflector(common);
    store_reflector(a, shape.a, task, false, common);
    reflect_from_left(&bulge, common);
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (is_in_bulge(task, turn))
            c[bulge_index(shape.c, task, turn)] =
                COLUMN(turn) == 0 ? cleared(common, ROW) : bulge.at[turn];
    reflect_from_left(&diagonal, common);

    if (task.is_general) {
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            if (ROW == 0)
                common->x[COLUMN(turn)] = conjugate_if(true, diagonal.at[turn]);
        make_reflector(common);
        store_reflector(a, shape.a, task, true, common);
    }
    reflect_from_right(&diagonal, common);
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        if (is_in_diagonal(task, turn) && !is_mirrored(task, turn))
            c[diagonal_index(shape.c, task, turn)] = task.is_general && ROW == 0
                                                         ? cleared(common, COLUMN(turn))
                                                         : fitted(task, turn, diagonal.at[turn]);
}

/* No branch goes around a barrier, not even a loop's first test, since PoCL 3.1 would then take
 * some threads' branches for all. So a block without a task goes through the motions, on no rows.
 */
FUNCTION void run_steps(GLOBAL stored *a, GLOBAL stored *c, struct shape shape, bool is_general,
                        SHARED struct common *common)
{
    int step = (int)shape.first_step;
    do {
        const int run = step % 2 + 2 * BLOCK_INDEX;
        struct task task;
        task.sweep = step / 2 - BLOCK_INDEX;
        task.top = task.sweep + 1 + run * BAND_WIDTH;
        task.width = run > 0 ? BAND_WIDTH : 1;
        task.left = task.top - task.width;
        task.order = task.sweep >= 0 && task.top < shape.n ? (int)shape.n : task.top;
        task.is_general = is_general;
        run_task(a, c, shape, task, common);
        STEP_BARRIER(shape);
    } while (++step < shape.end_step);
}

KERNEL_AMONG(BLOCK_THREADS, 2) chase_hermitian(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct common common;
    run_steps(a, c, shape, false, &common);
}

KERNEL_AMONG(BLOCK_THREADS, 2) chase_general(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct common common;
    run_steps(a, c, shape, true, &common);
}
