/* Householder's QR of the m x n panel c, with tau in a. A block takes `span` rows.
 *
 * Step j applies the reflector of column j - 1, and then leaves in scratch each block's products of
 * column j with itself and the later columns. From these alone the next step has both the reflector
 * and what it does to the others. Column j is first brought to a norm of at most about 1, so that
 * no square underflows, and no product overflows where the other column's norm does not. */
#include "device_math.h"
#include "greatest.h"
#include "steps.h"
#include "storage.h"

/* Each column's sum is shared among this many neighbouring threads. */
#define LANES (BLOCK_THREADS / PANEL_WIDTH)
#define LANE (THREAD_INDEX % LANES)
#define COLUMN (THREAD_INDEX / LANES)

/* Columns take turns between two of these, so that a block may run one step ahead. */
struct notes {
    GLOBAL element *head; /* row j */
    GLOBAL element *sums; /* over the rows below it, by block and column */
    GLOBAL real *sizes;   /* what each block divided by */
};

FUNCTION struct notes notes_for(GLOBAL char *scratch, struct shape shape, int j)
{
    struct notes notes;
    notes.head = (GLOBAL element *)(scratch + shape.scratch_offset +
                                    j % 2 * (shape.tiles + 1) * PANEL_NOTE_BYTES(sizeof(element)));
    notes.sums = notes.head + PANEL_WIDTH;
    notes.sizes = (GLOBAL real *)(notes.sums + shape.tiles * PANEL_WIDTH);
    return notes;
}

struct common {
    real sizes[BLOCK_THREADS];
    element shares[BLOCK_THREADS];
    element by_column[PANEL_WIDTH];
};

/* Adds up each column's lanes, into by_column. */
FUNCTION void join_lanes(SHARED struct common *common, element own)
{
    common->shares[THREAD_INDEX] = own;
    BLOCK_BARRIER();
    if (THREAD_INDEX < PANEL_WIDTH) {
        element sum = zero();
        for (int lane = 0; lane < LANES; lane++)
            sum = add(sum, common->shares[THREAD_INDEX * LANES + lane]);
        common->by_column[THREAD_INDEX] = sum;
    }
    BLOCK_BARRIER();
}

/* A power of 2 by which a column's norm may pass its largest part. */
FUNCTION real headroom(struct shape shape)
{
    long root = 1;
    while (root * root < shape.m)
        root *= 2;
    return (real)root;
}

FUNCTION long top_row(struct shape shape) { return BLOCK_INDEX * shape.span; }

FUNCTION long end_row(struct shape shape) { return smaller(top_row(shape) + shape.span, shape.m); }

/* ---- Measuring a column */

FUNCTION void measure(GLOBAL const stored *c, struct shape shape, int j, struct notes notes,
                      SHARED struct common *common)
{
    const long start = larger(top_row(shape), j + 1), end = end_row(shape);
    real size = 0;
    for (long i = start + THREAD_INDEX; i < end; i += BLOCK_THREADS)
        size = greater(size, size_of(c[strided_index(shape.c, i, j)]));
    size = greatest_in_block(common->sizes, size);

    const element shrink = make_element(1 / headroom(shape), 0);
    element sum = zero();
    for (long top = top_row(shape); top < end; top += BLOCK_THREADS) {
        const long own = top + THREAD_INDEX;
        common->shares[THREAD_INDEX] =
            own >= start && own < end ? scale(shrink, over(c[strided_index(shape.c, own, j)], size))
                                      : zero();
        BLOCK_BARRIER();
#pragma unroll 8
        for (int down = LANE; down < BLOCK_THREADS; down += LANES) {
            const long i = top + down;
            const bool is_later = COLUMN > j && COLUMN < shape.n && i >= start && i < end;
            const element x = common->shares[down];
            sum = multiply_add(conjugate_if(true, x),
                               is_later ? c[strided_index(shape.c, i, COLUMN)] : x, sum);
        }
        BLOCK_BARRIER();
    }
    join_lanes(common, sum);
    if (THREAD_INDEX < shape.n) {
        notes.sums[BLOCK_INDEX * PANEL_WIDTH + THREAD_INDEX] = common->by_column[THREAD_INDEX];
        if (BLOCK_INDEX == 0)
            notes.head[THREAD_INDEX] = c[strided_index(shape.c, j, THREAD_INDEX)];
    }
    if (THREAD_INDEX == 0)
        notes.sizes[BLOCK_INDEX] = size;
}

/* Brings all blocks' sums to one size, which it returns, and adds them up in by_column. */
FUNCTION real gather(struct shape shape, int j, struct notes notes, SHARED struct common *common)
{
    const real size = greatest_in_block(common->sizes,
                                        THREAD_INDEX < shape.tiles ? notes.sizes[THREAD_INDEX] : 0);
    element sum = zero();
    for (int block = LANE; block < shape.tiles && COLUMN < shape.n; block += LANES) {
        const element weight = over(make_element(notes.sizes[block], 0), size);
        sum = scale_add(COLUMN == j ? scale(weight, weight) : weight,
                        notes.sums[block * PANEL_WIDTH + COLUMN], sum);
    }
    join_lanes(common, sum);
    return size;
}

/* ---- Reflecting */

/* As larfg's: v = x / unit / divisor, below a leading 1. */
struct reflector {
    element tau, beta, divisor;
    real unit;
};

/* The squares below `alpha` add up to `squares` * `size`^2. */
FUNCTION struct reflector reflector_for(element alpha, real squares, real size)
{
    struct reflector h;
    h.unit = greater(size, size_of(alpha));
    const element head = over(alpha, h.unit);
    const real weight = size / h.unit, x = real_part(head), y = imaginary_part(head);
    const real norm = ROOT(squares * weight * weight + x * x + y * y);
    const real beta = signbit(x) ? norm : -norm;
    const bool is_identity = size == 0 && imaginary_part(alpha) == 0;
    h.tau = is_identity ? zero() : make_element((beta - x) / beta, -y / beta);
    h.beta = make_element(beta * h.unit, 0);
    h.divisor = make_element(x - beta, y);
    return h;
}

FUNCTION void reflect(GLOBAL stored *a, GLOBAL stored *c, struct shape shape, int j,
                      struct notes notes, SHARED struct common *common)
{
    const real size = gather(shape, j, notes, common);
    const real room = headroom(shape);
    const struct reflector h =
        reflector_for(notes.head[j], real_part(common->by_column[j]) * room * room, size);
    if (BLOCK_INDEX == 0 && THREAD_INDEX == 0)
        a[strided_index(shape.a, j, 0)] = h.tau;

    /* Each later column gains v times its share. */
    if (THREAD_INDEX < shape.n) {
        const element weight =
            divide(make_element(size / h.unit * room, 0), conjugate_if(true, h.divisor));
        const element below = scale(weight, common->by_column[THREAD_INDEX]);
        common->shares[THREAD_INDEX] =
            scale(negate(conjugate_if(true, h.tau)), add(notes.head[THREAD_INDEX], below));
    }
    BLOCK_BARRIER();
    for (long i = larger(top_row(shape), j) + THREAD_INDEX; i < end_row(shape) && !is_zero(h.tau);
         i += BLOCK_THREADS) {
        GLOBAL stored *row = c + strided_index(shape.c, i, 0);
        const long stride = shape.c.column_stride;
        const element v = i == j ? one() : divide(over(row[j * stride], h.unit), h.divisor);
        row[j * stride] = i == j ? h.beta : v;
        for (int left = j + 1; left < shape.n; left += BURST) {
            element old[BURST];
#pragma unroll
            for (int k = 0; k < BURST; k++)
                old[k] = left + k < shape.n ? row[(left + k) * stride] : zero();
#pragma unroll
            for (int k = 0; k < BURST; k++)
                if (left + k < shape.n)
                    row[(left + k) * stride] = multiply_add(v, common->shares[left + k], old[k]);
        }
    }
    GLOBAL_BARRIER();
}

KERNEL_AMONG(BLOCK_THREADS, PANEL_BLOCKS_TO_A_UNIT(sizeof(element))) panel_qr(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct common common;
    for (int step = (int)shape.first_step; step < shape.end_step; step++) {
        if (step > 0)
            reflect(a, c, shape, step - 1, notes_for(scratch, shape, step - 1), &common);
        if (step < shape.n)
            measure(c, shape, step, notes_for(scratch, shape, step), &common);
        STEP_BARRIER(shape);
    }
}
