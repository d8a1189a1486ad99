/* Solves with a lower triangle a of order m <= TRI_ORDER, in place in the n
 * columns of c, for each of a batch. The host turns an upper triangle into a lower one by reversing
 * the indices.
 *
 * A block takes a few columns, and each thread keeps a square patch of them in registers. In each
 * step the patches take in the part of a tier of rows above them, as in a gemm. Meanwhile a thread
 * for each column is already finishing the next tier. */
#include "substitution.h"

#define PATCH 4
/* Threads that tend to run together, and the rows that they share. */
#define GROUP_THREADS 32
#define GROUP_ROWS (TRI_ORDER * GROUP_THREADS / BLOCK_THREADS)

/* Padding keeps transposing accesses off a single bank, and lines aligned. */
#define PADDING (REAL_BITS == 32 && !IS_COMPLEX ? 4 : 2)

struct __attribute__((aligned(16))) tier {
    element x[TIER][TRI_COLUMNS + PADDING];
};

/* A tier's columns of a, from the diagonal down. */
#define PITCH (TRI_ORDER + PADDING)

struct __attribute__((aligned(16))) panel {
    element x[TIER * PITCH];
};

/* Steps take turns between two of these, which saves a barrier. */
struct stage {
    struct panel panel;
    struct tier handed, finished;
};

/* A block's columns of c. */
struct strip {
    GLOBAL stored *c;
    int columns;
};

/* ---- Runs */

/* Keeps nvcc from working x out anew in every step. */
#ifdef __NVCC__
#define HOLD(constraint, x) asm("" : constraint(x))
#else
#define HOLD(constraint, x) (void)(x)
#endif

/* The first group finishes tiers and the last ones update for longest, so the chores of moving data
 * go first to the second group, and last to the first. */
#define MOVER ((THREAD_INDEX + BLOCK_THREADS - GROUP_THREADS) % BLOCK_THREADS)

/* A thread's share of a rectangle is a run down a column or along a row, whichever gives
 * neighbouring threads neighbouring addresses. */
struct run {
    int row, column, down, along;
    GLOBAL stored *start; /* if there is no growth */
    long stride;
};

FUNCTION struct run moved(struct run run, struct matrix_layout layout, int rows, int columns)
{
    run.row += rows;
    run.column += columns;
    run.start += rows * layout.row_stride + columns * layout.column_stride;
    return run;
}

FUNCTION struct run run_in(GLOBAL stored *matrix, struct matrix_layout layout, int rows,
                           int columns, int length, int thread)
{
    const int down = has(layout, LAYOUT_ROW_MAJOR);
    struct run corner = {
        0, 0, down, !down, matrix + layout.offset, down ? layout.row_stride : layout.column_stride};
    HOLD("+r", corner.down);
    HOLD("+r", corner.along);
    HOLD("+l", corner.stride);
    return moved(corner, layout, down ? thread / columns * length : thread % rows,
                 down ? thread % columns : thread / rows * length);
}

/* ---- Panels */

#define SHARE (TIER * TRI_ORDER / BLOCK_THREADS)

FUNCTION struct run run_in_panel(GLOBAL stored *a, struct shape shape)
{
    return moved(run_in(a, shape.a, GROUP_ROWS, TIER, SHARE, MOVER % GROUP_THREADS), shape.a,
                 MOVER / GROUP_THREADS * GROUP_ROWS, 0);
}

FUNCTION void fetch(element share[SHARE], GLOBAL const stored *a, struct shape shape,
                    struct run run, struct form form)
{
    if (run.row >= (int)shape.m)
        return;
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++, run.start += run.stride) {
        const int i = run.row + turn * run.down, j = run.column + turn * run.along;
        const bool exists = (i < (int)shape.m) & (i >= j + form.is_unit) & reaches(form, i - j);
        share[turn] = !exists ? one() : form.is_whole ? *run.start : a[index_in(shape.a, i, j)];
    }
}

/* `seat` is the thread's run in the first panel. */
FUNCTION void publish(SHARED struct panel *panel, const element share[SHARE], struct shape shape,
                      struct run seat)
{
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++)
        panel->x[seat.column * PITCH + seat.row + turn * (seat.down + seat.along * PITCH)] =
            value_of(shape.a, share[turn]);
}

/* ---- Patches */

struct patch {
    element x[PATCH][PATCH];
};

/* Each four neighbours make a square, so that every read of shared memory serves a pair of them. */
FUNCTION int patch_top(void)
{
    return THREAD_INDEX / GROUP_THREADS * GROUP_ROWS +
           (THREAD_INDEX % 2 + THREAD_INDEX / 4 % 2 * 2) * PATCH;
}

FUNCTION int patch_left(void) { return (THREAD_INDEX / 2 % 2 + THREAD_INDEX / 8 % 4 * 2) * PATCH; }

FUNCTION bool is_in_tier(int top) { return patch_top() / TIER * TIER == top; }

FUNCTION bool is_below_tier(struct shape shape, int top)
{
    return patch_top() >= top + TIER && patch_top() < (int)shape.m;
}

FUNCTION void load_patch(struct patch *mine, struct strip strip, struct shape shape)
{
    const int rows = (int)shape.m - patch_top(), columns = strip.columns - patch_left();
    GLOBAL const stored *row = strip.c + strided_index(shape.c, patch_top(), patch_left());
#pragma unroll
    for (int i = 0; i < PATCH; i++, row += shape.c.row_stride) {
        GLOBAL const stored *place = row;
#pragma unroll
        for (int j = 0; j < PATCH; j++, place += shape.c.column_stride)
            mine->x[i][j] = i < rows && j < columns ? *place : one();
    }
}

FUNCTION void scale_patch(struct patch *mine, element factor)
{
#pragma unroll
    for (int i = 0; i < PATCH; i++)
#pragma unroll
        for (int j = 0; j < PATCH; j++)
            mine->x[i][j] = scale(factor, mine->x[i][j]);
}

FUNCTION void hand_over(SHARED struct tier *tier, const struct patch *mine, int top)
{
    if (!is_in_tier(top))
        return;
#pragma unroll
    for (int i = 0; i < PATCH; i++)
#pragma unroll
        for (int j = 0; j < PATCH; j++)
            tier->x[patch_top() % TIER + i][patch_left() + j] = mine->x[i][j];
}

/* A patch's row or column, which is read with few instructions. */
struct __attribute__((aligned(16))) line {
    element x[PATCH];
};

/* Subtracts the part of row k of the tier from `top` on. */
FUNCTION void take_in_row(struct patch *mine, SHARED const struct panel *panel,
                          SHARED const struct tier *tier, int top, int k, struct form form)
{
    const int row = patch_top() - top;
    const struct line down = *(SHARED const struct line *)&panel->x[k * PITCH + row];
    const struct line across = *(SHARED const struct line *)&tier->x[k][patch_left()];
#pragma unroll
    for (int i = 0; i < PATCH; i++)
        if (reaches(form, row + i - k))
#pragma unroll
            for (int j = 0; j < PATCH; j++)
                mine->x[i][j] = multiply_add(down.x[i], negate(across.x[j]), mine->x[i][j]);
}

FUNCTION void take_in(struct patch *mine, SHARED const struct panel *panel,
                      SHARED const struct tier *tier, int top, struct form form)
{
    if (reaches(form, patch_top() + PATCH - 1 - top)) {
#pragma unroll
        for (int k = 0; k < TIER; k++)
            take_in_row(mine, panel, tier, top, k, whole_form(form.is_unit));
    } else if (reaches(form, patch_top() - top - (TIER - 1))) {
#pragma unroll 1
        for (int k = 0; k < TIER; k++)
            take_in_row(mine, panel, tier, top, k, form);
    }
}

/* ---- Tiers */

/* The threads that carry a tier to c, and the elements of each. */
#define PORTERS (BLOCK_THREADS / 2)
#define LOAD (TIER * TRI_COLUMNS / PORTERS)

FUNCTION struct run run_in_tier(struct strip strip, struct shape shape)
{
    return run_in(strip.c, shape.c, TIER, TRI_COLUMNS, LOAD, MOVER % PORTERS);
}

FUNCTION bool is_in_strip(struct strip strip, struct shape shape, struct run run, int turn)
{
    return (run.row + turn * run.down < (int)shape.m) &
           (run.column + turn * run.along < strip.columns);
}

FUNCTION SHARED element *place_in(SHARED struct tier *tier, struct run run, int turn)
{
    return &tier->x[(run.row & (TIER - 1)) + turn * run.down][run.column + turn * run.along];
}

FUNCTION void store_tier(struct strip strip, struct shape shape, SHARED struct tier *tier,
                         struct run run)
{
    element x[LOAD];
#pragma unroll
    for (int turn = 0; turn < LOAD; turn++)
        x[turn] = *place_in(tier, run, turn);
#pragma unroll
    for (int turn = 0; turn < LOAD; turn++)
        if (is_in_strip(strip, shape, run, turn))
            run.start[turn * run.stride] = x[turn];
}

FUNCTION void clear_tier(SHARED struct tier *tier)
{
    if (THREAD_INDEX < TIER * TRI_COLUMNS)
        tier->x[THREAD_INDEX / TRI_COLUMNS][THREAD_INDEX % TRI_COLUMNS] = zero();
}

/* The thread's column of the tier that was handed over, which lacks the part of the one `above`. */
FUNCTION void take_over(element x[TIER], SHARED const struct stage *stage,
                        SHARED const struct tier *above, struct form form)
{
#pragma unroll
    for (int i = 0; i < TIER; i++)
        x[i] = stage->handed.x[i][THREAD_INDEX];
#pragma unroll
    for (int i = 0; i < TIER; i++)
#pragma unroll
        for (int k = 0; k < TIER; k++) {
            const element factor = above->x[k][THREAD_INDEX];
            if (reaches(form, TIER + i - k))
                x[i] = multiply_add(stage->panel.x[k * PITCH + TIER + i], negate(factor), x[i]);
        }
}

/* ---- The kernels. Oclgrind confuses the shared memory of two if one's name starts the other's. */

FUNCTION int member_index(struct shape shape) { return BLOCK_INDEX / (int)shape.tiles; }

FUNCTION struct strip strip_of(GLOBAL stored *c, struct shape shape)
{
    const long left = (long)(BLOCK_INDEX % (int)shape.tiles) * TRI_COLUMNS;
    struct strip strip;
    strip.c = c + member_index(shape) * shape.c.batch_stride + left * shape.c.column_stride;
    strip.columns = (int)smaller(shape.n - left, TRI_COLUMNS);
    return strip;
}

struct common {
    struct stage stages[2];
    struct divisor divisors[TRI_ORDER];
};

/* A step finishes the tier from `top` on, while all below take in the tier above. So it has that
 * one's panel, but with its own square on the diagonal. Zeros lie above the first.
 * The patches start as alpha * c, and take in finished tiers. */
FUNCTION void sweep(GLOBAL stored *a, GLOBAL stored *c, struct shape shape, element alpha,
                    SHARED struct common *common, struct form form)
{
    SHARED struct stage *stage = common->stages, *other = stage + 1;
    const struct strip strip = strip_of(c, shape);
    a += member_index(shape) * shape.a.batch_stride;

    const struct run seat = run_in_panel(a, shape);
    const int lag = seat.row < TIER ? 0 : -TIER, pivot_row = BLOCK_THREADS - 1 - THREAD_INDEX;
    const bool is_porter = MOVER < PORTERS;
    struct run source = moved(seat, shape.a, lag, lag);
    struct run target = moved(run_in_tier(strip, shape), shape.c, -TIER, 0);
    const element pivot = diagonal_element(a, shape, pivot_row);
    element share[SHARE];
    struct patch mine;
#pragma unroll
    for (int turn = 0; turn < SHARE; turn++)
        share[turn] = zero();
    if (lag == 0)
        fetch(share, a, shape, source, form);
    load_patch(&mine, strip, shape);
    clear_tier(&other->finished);
    if (pivot_row < TRI_ORDER && !form.is_unit)
        common->divisors[pivot_row] = divisor_of(pivot);
    scale_patch(&mine, alpha);

#pragma unroll 1
    for (int top = 0; top < (int)shape.m + TIER; top += TIER) {
        hand_over(&stage->handed, &mine, top);
        if (source.row < (int)shape.m || top == 0)
            publish(&stage->panel, share, shape, seat);
        GLOBAL_BARRIER();

        SHARED const struct tier *above = &other->finished;
        source = moved(source, shape.a, TIER, TIER);
        fetch(share, a, shape, source, form);
        if (top > 0 && is_below_tier(shape, top))
            take_in(&mine, &stage->panel, above, top - TIER, form);
        if (top > 0 && is_porter)
            store_tier(strip, shape, &other->finished, target);
        target = moved(target, shape.c, TIER, 0);
        if (THREAD_INDEX < TRI_COLUMNS && top < (int)shape.m) {
            element x[TIER];
            take_over(x, stage, above, form);
            substitute(x, stage->panel.x, PITCH, common->divisors + top, form);
#pragma unroll
            for (int i = 0; i < TIER; i++)
                stage->finished.x[i][THREAD_INDEX] = x[i];
        }

        SHARED struct stage *const next_stage = other;
        other = stage, stage = next_stage;
    }
}

/* c64 would spill, if it left room for a second block. */
#if IS_COMPLEX && REAL_BITS == 64
#define BLOCKS_TO_A_UNIT 1
#else
#define BLOCKS_TO_A_UNIT 2
#endif

KERNEL_AMONG(BLOCK_THREADS, BLOCKS_TO_A_UNIT) tri_solve(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct common common;
    sweep(a, c, shape, element_of(alpha_parts), &common, whole_form(false));
}

KERNEL_AMONG(BLOCK_THREADS, BLOCKS_TO_A_UNIT) tri_unit_solve(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct common common;
    sweep(a, c, shape, element_of(alpha_parts), &common, whole_form(true));
}

/* This also takes a band, or growth. */
KERNEL_AMONG(BLOCK_THREADS, 1) tri_compact_solve(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct common common;
    sweep(a, c, shape, element_of(alpha_parts), &common, form_of(shape));
}
