/* Householder's QR of the m x n panel c, with tau in a. A block takes `span` rows, a slab of
 * BLOCK_THREADS at a time. If that is all of them, they stay in registers for the whole launch.
 *
 * Step j applies the reflector of column j - 1, and then leaves in scratch each block's products of
 * column j with itself and the later columns. From these alone the next step has both the reflector
 * and what it does to the others. Column j is first brought to a norm of at most about 1, so that
 * no square underflows, and no product overflows where the other column's norm does not.
 *
 * PoCL 3.1 miscompiles a branch around these barriers. So the first step applies the identity, as
 * that of column -1, and the last measures a column that is not there. */
#include "device_math.h"
#include "exponents.h"
#include "greatest.h"
#include "steps.h"
#include "storage.h"

/* Each column is shared among this many neighbouring threads. */
#define LANES (BLOCK_THREADS / PANEL_WIDTH)
#define LANE (THREAD_INDEX % LANES)
#define COLUMN (THREAD_INDEX / LANES)
#define SHARE (BLOCK_THREADS / LANES)

/* A long sum or search is cut into so many, whose latencies overlap. */
#define CHAINS 4

/* Of products with column j, which was divided by 2^exponent. */
struct sum {
    element value;
    int exponent;
};

FUNCTION struct sum sum_of(element value, int exponent)
{
    struct sum sum;
    sum.value = value;
    sum.exponent = exponent;
    return sum;
}

/* `power` is 2 for the products of column j with itself, and otherwise 1. */
FUNCTION element in_units_of(int exponent, struct sum sum, int power)
{
    return scale(make_element(power_of_2(power * (sum.exponent - exponent)), 0), sum.value);
}

FUNCTION struct sum joined(struct sum p, struct sum q, int power)
{
    const int exponent = max(p.exponent, q.exponent);
    return sum_of(add(in_units_of(exponent, p, power), in_units_of(exponent, q, power)), exponent);
}

struct common {
    struct sum sums[PANEL_WIDTH][LANES];
    element reflector[BLOCK_THREADS], column[BLOCK_THREADS], normalised[BLOCK_THREADS];
    real sizes[LANES];
};

FUNCTION struct sum join_lanes(SHARED const struct common *common, int column, int j)
{
    struct sum sum = common->sums[column][0];
    /* In c64 on AMD's GCN chips, loading all lanes' sums at once would spill registers. */
#if defined(__HIP__) && IS_COMPLEX && REAL_BITS == 64
#pragma unroll 1
#else
#pragma unroll
#endif
    for (int lane = 1; lane < LANES; lane++)
        sum = joined(sum, common->sums[column][lane], column == j ? 2 : 1);
    return sum;
}

/* ---- What the blocks tell each other */

/* Columns take turns between two of these, so that a block may run one step ahead. */
struct notes {
    GLOBAL element *head; /* row j */
    GLOBAL element *sums; /* over the rows below it, by block and column */
    GLOBAL int *exponents;
};

FUNCTION struct notes notes_for(GLOBAL char *scratch, struct shape shape, int j)
{
    struct notes notes;
    notes.head =
        (GLOBAL element *)(scratch + shape.scratch_offset +
                           (j & 1) * (shape.tiles + 1) * PANEL_NOTE_BYTES(sizeof(element)));
    notes.sums = notes.head + PANEL_WIDTH;
    notes.exponents = (GLOBAL int *)(notes.sums + shape.tiles * PANEL_WIDTH);
    return notes;
}

FUNCTION bool is_unfinished(struct shape shape, int j) { return j <= COLUMN && COLUMN < shape.n; }

FUNCTION void note_sums(struct sum own, struct shape shape, int j, struct notes notes,
                        SHARED struct common *common)
{
    common->sums[COLUMN][LANE] = own;
    BLOCK_BARRIER();
    if (j <= THREAD_INDEX && THREAD_INDEX < shape.n) {
        const struct sum sum = join_lanes(common, THREAD_INDEX, j);
        notes.sums[BLOCK_INDEX * PANEL_WIDTH + THREAD_INDEX] = sum.value;
        if (THREAD_INDEX == j)
            notes.exponents[BLOCK_INDEX] = sum.exponent;
    }
}

FUNCTION void gather_sums(struct shape shape, int j, struct notes notes,
                          SHARED struct common *common)
{
    const int blocks = j >= 0 && is_unfinished(shape, j) ? (int)shape.tiles : 0;
    struct sum sum = sum_of(zero(), exponent_of(0));
#pragma unroll 1
    for (int first = LANE; first < blocks; first += CHAINS * LANES)
#pragma unroll
        for (int turn = 0; turn < CHAINS; turn++) {
            const int wanted = first + turn * LANES, block = min(wanted, blocks - 1);
            const element value = notes.sums[block * PANEL_WIDTH + COLUMN];
            sum = joined(sum, sum_of(wanted < blocks ? value : zero(), notes.exponents[block]),
                         COLUMN == j ? 2 : 1);
        }
    common->sums[COLUMN][LANE] = sum;
    BLOCK_BARRIER();
}

/* ---- A slab, whose rows start at `top` */

/* The rows that are finished, and the one in the notes, count as zeros. */
struct slab {
    element x[SHARE]; /* of this thread's column */
    element own;      /* in this thread's row, and the column whose reflector comes next */
};

/* Whether row i lies below row j, and in the panel. */
FUNCTION bool is_below(struct shape shape, long i, int j) { return j < i && i < shape.m; }

FUNCTION void load(struct slab *mine, GLOBAL const stored *c, struct shape shape, long top, int j)
{
    const long row = top + THREAD_INDEX;
    mine->own = j >= 0 && is_below(shape, row, j) ? c[strided_index(shape.c, row, j)] : zero();
    c += strided_index(shape.c, top + LANE, COLUMN);
#pragma unroll
    for (int i = 0; i < SHARE; i++, c += LANES * shape.c.row_stride)
        mine->x[i] =
            is_unfinished(shape, j + 1) && is_below(shape, top + LANE + i * LANES, j) ? *c : zero();
}

FUNCTION void store(const struct slab *mine, GLOBAL stored *c, struct shape shape, long top, int j)
{
    c += strided_index(shape.c, top + LANE, COLUMN);
#pragma unroll
    for (int i = 0; i < SHARE; i++, c += LANES * shape.c.row_stride)
        if (is_unfinished(shape, j) && is_below(shape, top + LANE + i * LANES, j))
            *c = mine->x[i];
}

/* ---- Measuring a column */

FUNCTION void move_head(struct slab *mine, long top, int j, struct notes notes)
{
#pragma unroll
    for (int i = 0; i < PANEL_WIDTH / LANES; i++)
        if (top + LANE + i * LANES == j) {
            notes.head[COLUMN] = mine->x[i];
            mine->x[i] = zero();
        }
}

FUNCTION void publish_column(const struct slab *mine, SHARED struct common *common)
{
    real sizes[CHAINS] = {0};
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        common->column[LANE + i * LANES] = mine->x[i];
        sizes[i % CHAINS] = greater(sizes[i % CHAINS], size_of(mine->x[i]));
    }
    common->sizes[LANE] = greater(greater(sizes[0], sizes[1]), greater(sizes[2], sizes[3]));
}

/* By 2 to this power a column's norm may pass its largest part. */
FUNCTION int headroom_of(struct shape shape)
{
    int exponent = 0;
    while (shape.m >> 2 * exponent > 0)
        exponent++;
    return exponent;
}

FUNCTION struct sum measure(struct slab *mine, int j, int headroom, SHARED struct common *common)
{
    if (COLUMN == j % PANEL_WIDTH)
        publish_column(mine, common);
    BLOCK_BARRIER();
    int exponent = exponent_of(common->sizes[0]);
#pragma unroll
    for (int lane = 1; lane < LANES; lane++)
        exponent = max(exponent, exponent_of(common->sizes[lane]));
    exponent += headroom;
    mine->own = common->column[THREAD_INDEX];
    common->normalised[THREAD_INDEX] = times_power_of_2(mine->own, -exponent);
    BLOCK_BARRIER();

    element sums[CHAINS] = {zero(), zero(), zero(), zero()};
    if (COLUMN >= j) {
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            const element x = common->normalised[LANE + i * LANES];
            sums[i % CHAINS] =
                multiply_add(conjugate_if(true, x), COLUMN == j ? x : mine->x[i], sums[i % CHAINS]);
        }
    }
    return sum_of(add(add(sums[0], sums[1]), add(sums[2], sums[3])), exponent);
}

/* ---- Reflecting */

/* As larfg's: below a leading 1, v = x / 2^exponent * factor. */
struct reflector {
    int exponent;
    element factor;
    element gain; /* this thread's column gains v times this */
};

/* Also writes tau, and row j of R. */
FUNCTION struct reflector reflector_for(GLOBAL stored *a, GLOBAL stored *c, struct shape shape,
                                        int j, struct notes notes, SHARED struct common *common)
{
    const element alpha = j >= 0 ? notes.head[j] : zero(),
                  head = j >= 0 ? notes.head[COLUMN] : zero();
    gather_sums(shape, j, notes, common);
    const struct sum squares = join_lanes(common, max(j, 0), j),
                     products = join_lanes(common, COLUMN, j);
    const bool is_identity = is_zero(squares.value) && imaginary_part(alpha) == 0;

    struct reflector h;
    h.exponent = max(squares.exponent, exponent_of(size_of(alpha)));
    const element first = times_power_of_2(alpha, -h.exponent);
    const real x = real_part(first), y = imaginary_part(first);
    const real norm = ROOT(real_part(in_units_of(h.exponent, squares, 2)) + x * x + y * y);
    const real beta = signbit(x) ? norm : -norm;
    const element tau = is_identity ? zero() : make_element((beta - x) / beta, -y / beta);
    h.factor = is_identity ? zero() : divide(one(), make_element(x - beta, y));

    const element below = scale(conjugate_if(true, h.factor), in_units_of(h.exponent, products, 1));
    h.gain = is_identity ? zero() : scale(negate(conjugate_if(true, tau)), add(head, below));
    const element reflected =
        COLUMN == j ? times_power_of_2(make_element(beta, 0), h.exponent) : add(head, h.gain);
    if (j >= 0 && BLOCK_INDEX == 0 && LANE == 0 && is_unfinished(shape, j)) {
        c[strided_index(shape.c, j, COLUMN)] = is_identity ? head : reflected;
        if (COLUMN == j)
            a[strided_index(shape.a, j, 0)] = tau;
    }
    return h;
}

FUNCTION void reflect(struct slab *mine, GLOBAL stored *c, struct shape shape, long top, int j,
                      struct reflector h, SHARED struct common *common)
{
    const element v = scale(h.factor, times_power_of_2(mine->own, -h.exponent));
    if (j >= 0 && is_below(shape, top + THREAD_INDEX, j))
        c[strided_index(shape.c, top + THREAD_INDEX, j)] = v;
    common->reflector[THREAD_INDEX] = v;
    BLOCK_BARRIER();
    if (COLUMN > j) {
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            mine->x[i] = multiply_add(common->reflector[LANE + i * LANES], h.gain, mine->x[i]);
    }
}

KERNEL_AMONG(BLOCK_THREADS, PANEL_BLOCKS_TO_A_UNIT(sizeof(element))) panel_qr(KERNEL_PARAMETERS)
{
    SHARED_ARRAY struct common common;
    const int first = (int)shape.first_step, end = (int)shape.end_step,
              headroom = headroom_of(shape);
    const long begin = BLOCK_INDEX * shape.span, bottom = smaller(begin + shape.span, shape.m);
    const bool stays = shape.span == BLOCK_THREADS;
    struct slab mine;
    for (int step = first; step < end; step++) {
        const struct notes notes = notes_for(scratch, shape, step);
        const struct reflector h =
            reflector_for(a, c, shape, step - 1, notes_for(scratch, shape, step - 1), &common);
        struct sum sum = sum_of(zero(), exponent_of(0));
        long top = begin;
        do {
            if (!stays || step == first)
                load(&mine, c, shape, top, step - 1);
            reflect(&mine, c, shape, top, step - 1, h, &common);
            move_head(&mine, top, step, notes);
            sum = joined(sum, measure(&mine, step, headroom, &common), COLUMN == step ? 2 : 1);
            if (step > 0 && (!stays || step == end - 1))
                store(&mine, c, shape, top, step);
            top += BLOCK_THREADS;
        } while (top < bottom);
        note_sums(sum, shape, step, notes, &common);
        STEP_BARRIER(shape);
    }
}
