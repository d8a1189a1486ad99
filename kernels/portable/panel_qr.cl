/* Householder's QR of the m x n panel c, with tau in a.
 *
 * A reflector needs only its column's norm and products with the later columns, which are a row of
 * the Gram matrix. Reflecting leaves that matrix as it is, so the next row follows by taking away
 * the finished row of R, as in Cholesky's method. Hence one sum over the blocks serves many
 * columns. In a pass, every block finds the same reflectors from the Gram matrix and the panel's
 * top rows, and applies them to its own rows.
 *
 * The subtractions magnify the Gram matrix's errors where columns are far from orthogonal. So a
 * pass ends before the first column for which they would show, and the next measures what is left
 * afresh. A pass finishes at least one column, and all of them in a well-conditioned panel.
 *
 * A pass is one step. If `splits` is not 0, it is two: so many blocks first add up `lanes` notes
 * each. The steps that are left when the panel is finished do nothing. PoCL 3.1 miscompiles a
 * branch around barriers, so any other goes through all the parts, and gives some nothing to do. */
#include "device_math.h"
#include "greatest.h"
#include "qr_gram.h"
#include "steps.h"

/* How many times its norm a column's `doubt` may be. */
#define MOST_DOUBT 4

/* A part of a norm that rounding errors cannot account for. */
#define SURE_PART power_of_2(10 - FRACTION_BITS)

/* A row's work shrinks by so many columns at a time. */
#define STAGE 8

struct column {
    real square; /* of its norm, as measured */
    /* When its turn comes, it is a sum of multiples of the measured columns. This bounds the sum of
     * their norms. An entry of the Gram matrix then errs by about epsilon times two such bounds. */
    real doubt;
    real norm, inverse; /* when its turn comes */
    real unit;          /* what it is multiplied by, in all of these */
    int is_bare;        /* whether it needs no reflector, as measured */
    /* As in larfg. Below a leading 1, v = x * unit * factor. */
    element alpha, factor;
};

/* Row and column j of the panel's top. */
struct cross {
    element row[PANEL_WIDTH], column[PANEL_WIDTH];
};

struct common {
    /* Row j of the tile holds first that of the Gram matrix, when its turn comes. Then it holds
     * gains: column j + 1 + k gains v(j) times tile[j][k]. */
    struct gram_space space;
    struct cross crosses[2];
    struct column columns[PANEL_WIDTH];
};

/* x is far from both ends of the range. So CUDA's division can do without its branch for them, past
 * which no load would be moved. */
FUNCTION real reciprocal(real x)
{
#ifdef __CUDACC__
    real y = rough_reciprocal(x);
    const real error = fma(-x, y, (real)1);
    y = REAL_BITS == 64 ? fma(y, fma(error, error, error), y) : y;
    return fma(y, fma(-x, y, (real)1), y);
#else
    return 1 / x;
#endif
}

/* ---- The rows of R, but for their signs */

FUNCTION void describe_columns(const struct gram *gram, const element *top,
                               SHARED struct common *common)
{
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        if (ROW(i) == COLUMN) {
            SHARED struct column *column = &common->columns[COLUMN];
            column->square = real_part(gram->x[i]);
            column->unit = power_of_2(-gram->gauge.exponent);
            column->is_bare = !gram->gauge.has_tail && imaginary_part(top[i]) == 0;
        }
    BLOCK_BARRIER();
}

FUNCTION void publish_gram(const struct gram *gram, real doubt, int j, SHARED struct common *common)
{
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        if (ROW(i) == j)
            common->space.tile[j][COLUMN] = gram->x[i];
    if (LANE == 0 && COLUMN == j)
        common->columns[j].doubt = doubt;
    BLOCK_BARRIER();
}

/* Returns the end of the columns, from `first` to at most `end`, whose norms it has found to within
 * a few roundings. */
FUNCTION int eliminate(struct gram *gram, int first, int end, SHARED struct common *common)
{
    /* Subnormal numbers are rounded as coarsely as larger ones. */
    real doubt =
        ROOT(common->columns[COLUMN].square) + power_of_2(4 - MOST_EXPONENT - gram->gauge.exponent);
    publish_gram(gram, doubt, first, common);
    for (int j = first; j < end; j++) {
        SHARED const element *row = common->space.tile[j];
        const real square = real_part(row[j]), own_doubt = common->columns[j].doubt;
        const bool is_trusted = (common->columns[j].square <= 2 * square) &
                                (own_doubt * own_doubt <= MOST_DOUBT * MOST_DOUBT * square);
        end = is_trusted || j == first ? end : j;
        const element ratio = real_times(-reciprocal(square), row[COLUMN]);
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            gram->x[i] = multiply_add(conjugate_if(true, row[ROW(i)]), ratio, gram->x[i]);
        doubt += own_doubt * (fabs(real_part(ratio)) + fabs(imaginary_part(ratio)));
        publish_gram(gram, doubt, j + 1, common);
    }
    if (first <= THREAD_INDEX && THREAD_INDEX < end) {
        const real norm = ROOT(real_part(common->space.tile[COLUMN][COLUMN]));
        common->columns[COLUMN].norm = norm;
        common->columns[COLUMN].inverse = 1 / norm;
    }
    return end;
}

/* ---- The reflectors */

FUNCTION void publish_top(const element *top, int j, SHARED struct common *common)
{
    SHARED struct cross *cross = &common->crosses[j & 1];
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        if (ROW(i) == j)
            cross->row[COLUMN] = top[i];
        if (COLUMN == j)
            cross->column[ROW(i)] = top[i];
    }
    BLOCK_BARRIER();
}

FUNCTION real beta_for(element alpha, real norm)
{
    return signbit(real_part(alpha)) ? norm : -norm;
}

FUNCTION element inverse_of(element x)
{
    const element adjoint = conjugate_if(true, x);
    return IS_COMPLEX ? real_times(reciprocal(real_part(multiply_add(adjoint, x, zero()))), adjoint)
                      : make_element(reciprocal(real_part(x)), 0);
}

FUNCTION element v_of(element x, real unit, element factor)
{
    return multiply_add(real_times(unit, x), factor, zero());
}

/* Reflects the top's rows, of which each gives the next alpha, and has block 0 write the rows of R.
 * Stops at a column that may have come to need no reflector, and returns the end of the others. */
FUNCTION int find_reflectors(element *top, int exponent, GLOBAL stored *c, struct shape shape,
                             int first, int end, SHARED struct common *common)
{
    const bool writes = BLOCK_INDEX == 0 && LANE == 1 && COLUMN < shape.n;
    c += strided_index(shape.c, first, COLUMN);
    publish_top(top, first, common);
    for (int j = first; j < end; j++, c += shape.c.row_stride) {
        SHARED const struct cross *cross = &common->crosses[j & 1];
        SHARED struct column *column = &common->columns[j];
        const real unit = column->unit, norm = column->norm;
        const element alpha = real_times(unit, cross->row[j]),
                      next = cross->column[min(j + 1, PANEL_WIDTH - 1)];
        const bool has_tail = fabs(real_part(alpha)) < (1 - SURE_PART) * norm ||
                              (j + 1 < PANEL_WIDTH && !is_zero(next));
        end = has_tail || j == first ? end : j;

        const real beta = beta_for(alpha, norm);
        const element factor = inverse_of(add(alpha, make_element(-beta, 0)));
        const element scaled =
            real_times(beta_for(alpha, column->inverse), common->space.tile[j][COLUMN]);
        const element r =
            real_times(power_of_2(exponent), COLUMN == j ? make_element(beta, 0) : scaled);
        const element gain = add(r, negate(cross->row[COLUMN]));
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            top[i] = multiply_add(v_of(cross->column[ROW(i)], unit, factor), gain, top[i]);
        publish_top(top, j + 1, common);

        if (writes && j <= COLUMN && j < end)
            *c = r;
        if (LANE == 0)
            common->space.tile[j][(COLUMN - j - 1) & (PANEL_WIDTH - 1)] = gain;
        if (THREAD_INDEX == 2 * PANEL_WIDTH) {
            column->alpha = alpha;
            column->factor = factor;
        }
    }
    GLOBAL_BARRIER();
    return end;
}

/* ---- Applying them */

FUNCTION element tau_of(SHARED const struct column *column)
{
    const real beta = beta_for(column->alpha, column->norm);
    return over(add(make_element(beta, 0), negate(column->alpha)), beta);
}

/* The row moves one place to the left for each reflector, so that its registers have constant
 * indices. A row that has become R's meets only the reflectors before its own. */
FUNCTION void reflect_row(GLOBAL stored *c, struct shape shape, int row, int j, int done,
                          SHARED const struct common *common)
{
    const int n = (int)shape.n, end = min(done, row);
    const long stride = shape.c.column_stride;
    element x[PANEL_WIDTH];
    c += strided_index(shape.c, row, j);
    GLOBAL stored *at = c;
#pragma unroll
    for (int k = 0; k < PANEL_WIDTH; k++, at += stride)
        x[k] = k < n - j ? *at : zero();
#pragma unroll
    for (int width = PANEL_WIDTH; width > 0; width -= STAGE)
#pragma unroll 1
        for (; j < min(end, n - width + STAGE); j++, c += stride) {
            const element v = v_of(x[0], common->columns[j].unit, common->columns[j].factor);
            *c = v;
#pragma unroll
            for (int k = 0; k < width - 1; k++)
                x[k] = multiply_add(v, common->space.tile[j][k], x[k + 1]);
        }
    if (done < n && row >= done) {
#pragma unroll
        for (int k = 0; k < PANEL_WIDTH - 1; k++, c += stride)
            if (k < n - done)
                *c = x[k];
    }
}

FUNCTION void reflect_rows(GLOBAL stored *c, struct shape shape, int first, int done,
                           SHARED const struct common *common)
{
    const int rows = done > first ? own_rows(shape) : 0;
#pragma unroll 1
    for (int i = THREAD_INDEX; i < rows; i += BLOCK_THREADS)
        reflect_row(c, shape, first_row(shape) + i, first, done, common);
}

/* Finishes columns from `first` to at most `end`, and returns where it stopped. Either all of them
 * need a reflector, or none does. */
FUNCTION int finish_columns(GLOBAL stored *a, GLOBAL stored *c, struct shape shape,
                            struct gram *gram, GLOBAL const element *noted_top, int first, int end,
                            SHARED struct common *common)
{
    element top[SHARE];
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        top[i] =
            first < end && COLUMN < shape.n ? noted_top[ROW(i) * (int)shape.n + COLUMN] : zero();
    describe_columns(gram, top, common);
    int bare = first;
    while (bare < end && common->columns[bare].is_bare)
        bare++;
    end = eliminate(gram, first, bare > first ? first : end, common);
    end = find_reflectors(top, gram->gauge.exponent, c, shape, first, end, common);
    const int done = max(bare, end), own = BLOCK_THREADS - 1 - THREAD_INDEX;
    if (BLOCK_INDEX == 0 && first <= own && own < done)
        a[strided_index(shape.a, own, 0)] = own < end ? tau_of(&common->columns[own]) : zero();
    reflect_rows(c, shape, first, end, common);
    GLOBAL_BARRIER();
    return done;
}

KERNEL_AMONG(BLOCK_THREADS, PANEL_BLOCKS_TO_A_UNIT(sizeof(element))) panel_qr(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct common common;
    GLOBAL int *progress = (GLOBAL int *)(scratch + shape.scratch_offset);
    const int n = (int)shape.n, blocks = (int)shape.tiles, relays = (int)shape.splits,
              fan = (int)shape.lanes, has_relays = relays > 0;
    int step = (int)shape.first_step, done = step > 0 ? progress[step & 1] : 0;
    while (step < shape.end_step && done < n) {
        const int first = done;
        const bool is_relay = step & has_relays, reflects = step > 0 && !is_relay;
        GLOBAL element *top = top_in(scratch, shape, (step - 1) >> has_relays);
        const int from = is_relay ? BLOCK_INDEX * fan : has_relays * blocks;
        const int count = is_relay   ? min(fan, blocks - from)
                          : reflects ? (has_relays ? relays : blocks)
                                     : 0;
        struct gram gram = sum_of_notes(top, first, n, from, count, &common.space);
        if (is_relay && count > 0)
            write_note(note_after(top, n, blocks + BLOCK_INDEX), &gram, first, n);
        done = finish_columns(a, c, shape, &gram, top, first, reflects ? n : first, &common);
        if (done == n)
            break;
        measure(c, shape, is_relay ? n : done, top_in(scratch, shape, step >> has_relays),
                &common.space);
        STEP_BARRIER(shape);
        step++;
    }
    if (BLOCK_INDEX == 0 && THREAD_INDEX == 0)
        progress[shape.end_step & 1] = done;
}
