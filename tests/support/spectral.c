#include "support/spectral.h"

#include "base/common.h"
#include "check/views.h"
#include "support/panels.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { WIDTH = GPUBLAS_BAND_WIDTH };

bool is_spectral(const struct gpublas_op *op)
{
    return op->primitive > GPUBLAS_PANEL || op->variant >= GPUBLAS_REDUCE_LARGEST;
}

bool spectral_is_legal(const struct gpublas_op *op)
{
    const struct gpublas_view *a = &op->a, *c = &op->c;
    if (op->primitive == GPUBLAS_CHASE)
        return op->batch == 1 && a->rows == c->rows && c->below == 2 * WIDTH - 1 &&
               c->above == (op->variant == GPUBLAS_CHASE_GENERAL ? WIDTH - 1 : 0);
    if (op->primitive == GPUBLAS_ACCUMULATE)
        return op->batch == 1 && c->columns % (2L * WIDTH) == 0 && c->rows % c->columns == 0 &&
               c->columns / 2 <= GPUBLAS_MOST_SWEEPS && a->columns % (c->columns / 2) == 0 &&
               a->rows == a->columns + c->columns / 2 - 1;
    if (op->primitive == GPUBLAS_MERGE)
        return !gpublas_type_is_complex(c->type) && c->columns == 3 && op->origin > 0 &&
               op->origin < c->rows && (a->columns == 0 || a->columns == op->b.columns * c->rows) &&
               op->b.columns == (op->variant == GPUBLAS_MERGE_SINGULAR ? 2 : 1);
    return a->columns == 1 && !a->structure;
}

static void *zeros(int64_t count, size_t bytes)
{
    void *memory = calloc(count, bytes);
    if (!memory)
        abort();
    return memory;
}

/* ---- Reflectors, in doubles, since tests would wait too long for long ones */

struct reflector {
    double complex tau, v[WIDTH];
    int64_t length;
};

/* x = (I - tau * v * v^H) * x, for `count` vectors that are `apart`. */
static void reflect(const struct reflector *h, double complex *x, int64_t stride, int64_t count,
                    int64_t apart)
{
    for (; count > 0 && h->tau != 0; count--, x += apart) {
        double complex along = 0;
        for (int64_t i = 0; i < h->length; i++)
            along += conj(h->v[i]) * x[i * stride];
        along *= h->tau;
        for (int64_t i = 0; i < h->length; i++)
            x[i * stride] -= h->v[i] * along;
    }
}

/* H's transpose has its v conjugated, and its adjoint has its tau. */
static struct reflector transpose_of(struct reflector h)
{
    for (int64_t i = 0; i < h.length; i++)
        h.v[i] = conj(h.v[i]);
    return h;
}

static struct reflector adjoint_of(struct reflector h)
{
    h.tau = conj(h.tau);
    return h;
}

/* Makes the reflector for a column or a row, which it clears, and stores it from (top, sweep). */
static struct reflector clear_line(double complex *line, int64_t stride, int64_t length,
                                   const struct gpublas_view *store, int64_t top, int64_t sweep)
{
    wide x[WIDTH];
    for (int64_t i = 0; i < length; i++)
        x[i] = stride == 1 ? line[i] : conj(line[i * stride]);
    struct reflector h = {(double complex)make_reflector(x, length), {1}, length};
    for (int64_t i = 0; i < length; i++) {
        h.v[i] = i == 0 ? 1 : (double complex)x[i];
        line[i * stride] = i == 0 ? (double)creall(x[0]) : 0;
        view_set(store, top + i, sweep, i == 0 ? h.tau : h.v[i]);
    }
    return h;
}

static void run_sweep(const struct gpublas_op *op, double complex *band, int64_t sweep)
{
    const int64_t n = op->c.rows;
    const struct gpublas_view image = transposed(op->a, 'T');
    for (int64_t top = sweep + 1, left = sweep; top < n; left = top, top += WIDTH) {
        const int64_t length = smaller(n - top, WIDTH), height = smaller(n - top, 2L * WIDTH);
        double complex *corner = band + top + top * n;
        struct reflector h = clear_line(band + top + left * n, 1, length, &op->a, top, sweep);
        const struct reflector from_left = adjoint_of(h);
        const int64_t done = op->variant == GPUBLAS_CHASE_GENERAL;
        for (int64_t j = 0; j < length && !done; j++)
            for (int64_t i = 0; i <= j; i++)
                corner[i + j * n] = i == j ? creal(corner[i + j * n]) : conj(corner[j + i * n]);
        reflect(&from_left, band + top + (left + 1) * n, 1, top + length - left - 1, n);
        if (done)
            h = clear_line(corner, n, length, &image, top, sweep);
        const struct reflector from_right = transpose_of(h);
        reflect(&from_right, corner + done, n, height - done, 1);
    }
}

static void store_dense(const struct gpublas_view *view, double complex *dense)
{
    for (int64_t j = 0; j < view->columns; j++)
        for (int64_t i = 0; i < view->rows; i++)
            if (view_stores(view, i, j))
                view_set(view, i, j, dense[i + j * view->rows]);
    free(dense);
}

static void run_chase(const struct gpublas_op *op)
{
    const int64_t n = op->c.rows;
    double complex *band = zeros(n * n, sizeof *band);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            if (view_stores(&op->c, i, j))
                band[i + j * n] = (double complex)view_get(&op->c, i, j);
    for (int64_t sweep = 0; sweep < n - 1; sweep++)
        run_sweep(op, band, sweep);
    store_dense(&op->c, band);
}

static void multiply_out(struct gpublas_view a, struct gpublas_view tile)
{
    const int64_t n = tile.rows, sweeps = n / 2;
    double complex *product = zeros(n * n, sizeof *product);
    for (int64_t i = 0; i < n; i++)
        product[i + i * n] = 1;
    for (int64_t sweep = sweeps - 1; sweep >= 0; sweep--)
        for (int64_t top = sweep; top < sweep + sweeps; top += WIDTH) {
            struct reflector h = {(double complex)view_get(&a, top, sweep), {1}, WIDTH};
            for (int64_t i = 1; i < WIDTH; i++)
                h.v[i] = (double complex)view_get(&a, top + i, sweep);
            reflect(&h, product + top, 1, n, n);
        }
    store_dense(&tile, product);
}

static void run_accumulate(const struct gpublas_op *op)
{
    const int64_t n = op->c.columns, g = n / 2, blocks = op->a.columns / g;
    struct gpublas_view rest = op->c;
    for (int64_t course = op->origin; course < blocks; course++)
        for (int64_t s = larger(-course, 0); 2 * s + course < blocks && rest.rows > 0; s++) {
            multiply_out(trailing(op->a, (2 * s + course) * g, s * g), leading(rest, n, n));
            rest = trailing(rest, n, 0);
        }
}

/* ---- Merging. Nothing is deflated: a long double has the range to part equal poles, and to lift a
 * z of 0, by amounts that no double can show. */

#define PARTING 0x1p-3000L
#define LEAST_Z 0x1p-3000L

struct pole {
    long double at, z, exact_z;
    int64_t row;
    /* Of the root above it, from the nearer pole. */
    int64_t base;
    long double offset;
};

struct equation {
    struct pole *poles;
    int64_t count;
    bool is_squared;
};

static long double gap(const struct equation *equation, int64_t i, int64_t j)
{
    const long double x = equation->poles[i].at, y = equation->poles[j].at;
    return (x - y) * (equation->is_squared ? x + y : 1) + PARTING * (i - j);
}

static long double pole_less_root(const struct equation *equation, int64_t i, int64_t j)
{
    return gap(equation, i, equation->poles[j].base) - equation->poles[j].offset;
}

static bool is_past_root(const struct equation *equation, int64_t j, long double offset)
{
    long double sum = 1;
    equation->poles[j].offset = offset;
    for (int64_t i = 0; i < equation->count; i++)
        sum += equation->poles[i].z * equation->poles[i].z / pole_less_root(equation, i, j);
    return offset > 0 ? sum > 0 : sum < 0;
}

static void bisect(const struct equation *equation, int64_t j)
{
    const bool is_last = j == equation->count - 1;
    long double low = 0x1p-12000L, high = is_last ? 0x1p100L : gap(equation, j + 1, j) / 2;
    equation->poles[j].base = j;
    const int side = is_last || is_past_root(equation, j, high) ? 1 : -1;
    equation->poles[j].base = side > 0 ? j : j + 1;
    for (int halving = 0; halving < 74; halving++) {
        const long double middle = high < 2 * low ? (low + high) / 2 : sqrtl(low) * sqrtl(high);
        *(is_past_root(equation, j, side * middle) ? &high : &low) = middle;
    }
}

static void fit_z(const struct equation *equation, int64_t i)
{
    long double square = -pole_less_root(equation, i, equation->count - 1);
    for (int64_t j = 0; j < equation->count - 1; j++)
        square *= pole_less_root(equation, i, j) / gap(equation, i, j < i ? j : j + 1);
    equation->poles[i].exact_z = copysignl(sqrtl(square), equation->poles[i].z);
}

/* The head is pole 0, and the elements go to their poles' rows. */
static void form_vector(const struct equation *equation, int64_t j, bool is_left, long double *x)
{
    long double squares = 0;
    for (int64_t i = 0; i < equation->count; i++) {
        const struct pole *pole = &equation->poles[i];
        const long double right = pole->exact_z / pole_less_root(equation, i, j);
        x[pole->row] = !is_left ? right : i == 0 ? -1 : right * sqrtl(gap(equation, i, 0));
        squares += x[pole->row] * x[pole->row];
    }
    for (int64_t i = 0; i < equation->count; i++)
        x[equation->poles[i].row] /= sqrtl(squares);
}

/* Of equal ones, the later row comes first, and so the head does. */
static int by_value(const void *first, const void *second)
{
    const struct pole *x = first, *y = second;
    return x->at != y->at ? (x->at > y->at) - (x->at < y->at) : (int)(y->row - x->row);
}

/* Sets a column of the output, and the row of c that goes with it, from c's old contents. */
static void put_vector(const struct gpublas_op *op, const wide *old, int64_t column,
                       const long double *x)
{
    const int64_t n = op->c.rows;
    wide ends[2] = {0};
    for (int64_t i = 0; i < n; i++) {
        ends[i >= op->origin] += old[i + (i < op->origin ? n : 2 * n)] * x[i];
        if (op->a.columns > 0)
            view_set(&op->a, i, column, x[i]);
    }
    for (int64_t end = 0; end < 2 && column < n; end++)
        view_set(&op->c, column, 1 + end, ends[end]);
}

static void run_merge(const struct gpublas_op *op)
{
    const bool is_singular = op->variant == GPUBLAS_MERGE_SINGULAR;
    const int64_t n = op->c.rows, head = op->origin - 1, last = n - 1;
    const long double coupling = creall(view_get(&op->b, 0, 0)), root = sqrtl(fabsl(coupling)),
                      sign = !is_singular && coupling < 0 ? -1 : 1,
                      weights[] = {is_singular ? creall(view_get(&op->b, 0, 1)) : root,
                                   is_singular ? coupling : root};
    wide *old = view_copied(&op->c);
    long double *x = zeros(n, sizeof *x), cosine = 1, sine = 0;
    const struct equation equation = {zeros(n, sizeof(struct pole)), n - is_singular, is_singular};
    struct pole *poles = equation.poles;
    for (int64_t i = 0; i < n; i++)
        poles[i] =
            (struct pole){sign * creall(old[i]),
                          weights[i > head] * creall(old[i + (i > head ? n : 2 * n)]), .row = i};
    if (is_singular) {
        const long double z = hypotl(poles[head].z, poles[last].z);
        cosine = z > 0 ? poles[head].z / z : 1;
        sine = z > 0 ? poles[last].z / z : 0;
        poles[head].z = z;
        poles[head].at = -1;
    }
    qsort(poles, equation.count, sizeof *poles, by_value);
    poles[0].at = is_singular ? 0 : poles[0].at;
    for (int64_t i = 0; i < equation.count; i++)
        poles[i].z = poles[i].z != 0 ? poles[i].z : LEAST_Z;
    for (int64_t j = 0; j < equation.count; j++)
        bisect(&equation, j);
    for (int64_t i = 0; i < equation.count; i++)
        fit_z(&equation, i);

    for (int64_t j = 0; j < n; j++) {
        const bool is_null = j == equation.count;
        const int64_t column = is_null || !(is_singular || sign < 0) ? j : equation.count - 1 - j;
        const long double base = is_null ? 0 : poles[poles[j].base].at;
        const long double value = is_singular ? base * base : base;
        view_set(&op->c, column, 0,
                 is_singular ? sqrtl(fabsl(value + poles[j].offset))
                             : sign * (value + poles[j].offset));
        for (int64_t side = 0; side <= is_singular; side++) {
            for (int64_t i = 0; i < n; i++)
                x[i] = is_null && i == last;
            if (!is_null)
                form_vector(&equation, j, side, x);
            if (is_singular && side == 0) {
                const long double at_head = x[head];
                x[head] = cosine * at_head - sine * x[last];
                x[last] = sine * at_head + cosine * x[last];
            }
            put_vector(op, old, side * n + column, x);
        }
    }
    free(poles);
    free(x);
    free(old);
}

/* ---- Searches */

static wide largest_part(const struct gpublas_view *a)
{
    long double largest = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        const wide x = view_get(a, i, 0);
        if (isnan(creall(x)) || isnan(cimagl(x)))
            return NAN;
        largest = fmaxl(largest, fmaxl(fabsl(creall(x)), fabsl(cimagl(x))));
    }
    return largest;
}

static wide leading_phase(const struct gpublas_view *a)
{
    long double greatest = 0;
    for (int64_t i = 0; i < a->rows; i++)
        greatest = fmaxl(greatest, cabsl(view_get(a, i, 0)));
    for (int64_t i = 0; i < a->rows && greatest > 0; i++)
        if (cabsl(view_get(a, i, 0)) >= 0.9L * greatest)
            return view_get(a, i, 0) / cabsl(view_get(a, i, 0));
    return 1;
}

void spectral_run(const struct gpublas_op *op)
{
    if (op->primitive == GPUBLAS_CHASE)
        run_chase(op);
    else if (op->primitive == GPUBLAS_ACCUMULATE)
        run_accumulate(op);
    else if (op->primitive == GPUBLAS_MERGE)
        run_merge(op);
    else
        view_set(&op->c, 0, 0,
                 (op->variant == GPUBLAS_REDUCE_PHASE ? leading_phase : largest_part)(&op->a));
}
