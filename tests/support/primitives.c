#include "support/primitives.h"

#include "base/common.h"
#include "check/views.h"
#include "support/panels.h"
#include "support/spectral.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static wide value_of(struct gpublas_scalar scalar) { return scalar.real + scalar.imaginary * I; }

/* A real factor scales each part alone. */
static wide scaled(struct gpublas_scalar factor, wide value)
{
    return factor.imaginary == 0 ? factor.real * value : value_of(factor) * value;
}

/* The same, leaving the element unread if the factor is 0. */
static wide term(struct gpublas_scalar factor, const struct gpublas_view *view, int64_t i,
                 int64_t j)
{
    return gpublas_scalar_is_zero(factor) ? 0 : scaled(factor, view_get(view, i, j));
}

static bool has_product(const struct gpublas_op *op)
{
    return !gpublas_scalar_is_zero(op->alpha) && op->a.columns > 0;
}

static void put_in_planes(double *place, int64_t rows, wide value)
{
    place[0] = (double)creall(value);
    place[rows] = (double)cimagl(value);
}

/* A column of real parts, and then one of imaginary parts, for each of the view's columns. */
static double *planes_of(struct gpublas_view view)
{
    double *planes = calloc(2 * view.rows * view.columns + 1, sizeof *planes);
    if (!planes)
        abort();
    for (int64_t j = 0; j < view.columns; j++)
        for (int64_t i = 0; i < view.rows; i++)
            if (view_stores(&view, i, j))
                put_in_planes(planes + 2 * j * view.rows + i, view.rows, view_get(&view, i, j));
    return planes;
}

static void add_multiple(double *sums, const double *column, double factor, int64_t length)
{
    for (int64_t i = 0; i < length; i++)
        sums[i] += column[i] * factor;
}

/* In doubles, since tests of large products would wait too long for long ones. */
static void run_gemm(const struct gpublas_op *op)
{
    const int64_t m = op->c.rows, depth = op->a.columns;
    double *a = planes_of(op->a), *sums = planes_of(leading(op->a, m, 1));
    for (int64_t j = 0; j < op->c.columns; j++) {
        memset(sums, 0, 2 * m * sizeof *sums);
        for (int64_t k = 0; k < depth; k++) {
            const wide b = view_get(&op->b, k, j);
            const double *real = a + 2 * k * m, *imaginary = real + m;
            add_multiple(sums, real, (double)creall(b), m);
            if (!gpublas_type_is_complex(op->a.type))
                continue;
            add_multiple(sums, imaginary, -(double)cimagl(b), m);
            add_multiple(sums + m, real, (double)cimagl(b), m);
            add_multiple(sums + m, imaginary, (double)creall(b), m);
        }
        for (int64_t i = 0; i < m; i++)
            if (view_stores(&op->c, i, j))
                view_set(&op->c, i, j,
                         scaled(op->alpha, __builtin_complex(sums[i], sums[m + i])) +
                             term(op->beta, &op->c, i, j));
    }
    free(sums);
    free(a);
}

static wide product_at(const struct gpublas_op *op, int64_t i, int64_t j)
{
    if (!has_product(op))
        return 0;
    wide sum = 0;
    for (int64_t k = 0; k < op->a.columns; k++)
        if (view_has(&op->a, i, k))
            sum += view_get(&op->a, i, k) * view_get(&op->b, k, j);
    return scaled(op->alpha, sum);
}

static wide filled_at(const struct gpublas_op *op, int64_t i, int64_t j)
{
    if (!view_stores(&op->a, i, j))
        return 0;
    const wide value = term(op->alpha, &op->a, i, j);
    return op->b.rows > 0 && op->b.columns > 0 ? value * view_get(&op->b, 0, j) : value;
}

static wide output_at(const struct gpublas_op *op, int64_t i, int64_t j)
{
    if (op->variant == GPUBLAS_PACK_FILLED)
        return filled_at(op, i, j);
    if (op->primitive == GPUBLAS_PACK)
        return term(op->alpha, &op->a, i, j);
    const wide image = op->variant == GPUBLAS_PLUS_MIRROR ? product_at(op, j, i) : 0;
    return product_at(op, i, j) + conjl(image) + term(op->beta, &op->c, i, j);
}

static wide wrong_value(const struct gpublas_op *op, int64_t i, int64_t j)
{
    return 12345 + op->batch + i + j;
}

static void set_outputs(const struct gpublas_op *op,
                        wide (*output)(const struct gpublas_op *, int64_t, int64_t))
{
    for (int64_t j = 0; j < op->c.columns; j++)
        for (int64_t i = 0; i < op->c.rows; i++)
            if (view_stores(&op->c, i, j))
                view_set(&op->c, i, j, output(op, i, j));
}

/* Row i of the triangle times the column, less the diagonal's term. Both are planes. */
static wide others_in_row(const struct gpublas_view *a, int64_t i, const double *row,
                          const double *column)
{
    const int64_t order = a->rows, last = i + smaller(a->above, order - 1 - i);
    const bool is_complex = gpublas_type_is_complex(a->type);
    long double real = 0, imaginary = 0;
    for (int64_t k = i - smaller(a->below, i); k <= last; k++) {
        const long double p = row[k], q = row[order + k];
        if (k != i && is_complex) {
            real += p * column[k] - q * column[order + k];
            imaginary += p * column[order + k] + q * column[k];
        } else if (k != i) {
            real += p * column[k];
        }
    }
    return __builtin_complex(real, imaginary);
}

static void run_tri(const struct gpublas_op *op)
{
    const bool solves = op->variant == GPUBLAS_TRI_SOLVE;
    const int64_t order = op->a.rows;
    double *rows = planes_of(transposed(op->a, 'T')), *column = planes_of(leading(op->c, order, 1));
    for (int64_t j = 0; j < op->c.columns; j++) {
        for (int64_t i = 0; i < order; i++)
            put_in_planes(column + i, order, view_get(&op->c, i, j));
        for (int64_t step = 0; step < order; step++) {
            const int64_t i = solves == (op->a.above == 0) ? step : order - 1 - step;
            const double *row = rows + 2 * i * order;
            const struct gpublas_scalar pivot = {row[i], row[order + i]};
            const wide own = view_get(&op->c, i, j), others = others_in_row(&op->a, i, row, column);
            view_set(&op->c, i, j,
                     solves ? (scaled(op->alpha, own) - others) /
                                  __builtin_complex(row[i], row[order + i])
                            : scaled(op->alpha, scaled(pivot, own) + others));
            put_in_planes(column + i, order, view_get(&op->c, i, j));
        }
    }
    free(column);
    free(rows);
}

static void *address_of(const struct gpublas_view *view, int64_t i)
{
    return (char *)view->buffer +
           (view->offset + i * view->row_stride) * gpublas_type_bytes(view->type);
}

static void run_map(const struct gpublas_op *op, int64_t i)
{
    const size_t bytes = gpublas_type_bytes(op->c.type);
    if (op->variant == GPUBLAS_MAP_AXPBY) {
        view_set(&op->c, i, 0, term(op->alpha, &op->a, i, 0) + term(op->beta, &op->c, i, 0));
    } else if (op->variant == GPUBLAS_MAP_SCALE) {
        view_set(&op->c, i, 0, scaled(op->alpha, view_get(&op->c, i, 0)));
    } else if (op->variant == GPUBLAS_MAP_ROTATE) {
        const wide a = view_get(&op->a, i, 0), c = view_get(&op->c, i, 0);
        view_set(&op->a, i, 0, op->alpha.real * a + op->alpha.imaginary * c);
        view_set(&op->c, i, 0, op->beta.real * a + op->beta.imaginary * c);
    } else {
        double old[2];
        memcpy(old, address_of(&op->c, i), bytes);
        memmove(address_of(&op->c, i), address_of(&op->a, i), bytes);
        if (op->variant == GPUBLAS_MAP_SWAP)
            memcpy(address_of(&op->a, i), old, bytes);
    }
}

static wide first_place(const struct gpublas_op *op)
{
    for (int64_t i = 0; i < op->a.rows; i++) {
        wide a = view_get(&op->a, i, 0);
        a = op->precision == GPUBLAS_FTZ && size_of(a) < FLT_MIN ? 0 : a;
        if (op->variant == GPUBLAS_REDUCE_FIRST_ZERO ? a == 0 : !(creall(a) > 0))
            return i + 1;
    }
    return 0;
}

static wide reduction(const struct gpublas_op *op)
{
    if (op->variant == GPUBLAS_REDUCE_FIRST_ZERO ||
        op->variant == GPUBLAS_REDUCE_FIRST_NOT_POSITIVE)
        return first_place(op);
    wide sum = value_of(op->beta);
    long double greatest = 0;
    for (int64_t i = 0; i < op->a.rows; i++) {
        const wide a = view_get(&op->a, i, 0);
        const long double size = size_of(a);
        if (op->variant == GPUBLAS_REDUCE_NRM2) {
            sum += creall(a) * creall(a) + cimagl(a) * cimagl(a);
        } else if (op->variant == GPUBLAS_REDUCE_ASUM) {
            sum += size;
        } else if (op->variant != GPUBLAS_REDUCE_IAMAX) {
            sum += a * view_get(&op->b, i, 0);
        } else if (i == 0 || size > greatest) {
            greatest = size;
            sum = i + 1;
        }
    }
    return op->variant == GPUBLAS_REDUCE_NRM2 ? sqrtl(creall(sum)) : sum;
}

bool primitive_is_legal(const struct gpublas_op *op, bool has_trsv_and_symv)
{
    const bool is_level_2 = has_trsv_and_symv && op->c.columns == 1 && op->batch == 1;
    if (is_spectral(op))
        return spectral_is_legal(op);
    if (op->primitive == GPUBLAS_GEMM)
        return !op->a.structure && !op->b.structure && op->variant == GPUBLAS_PLAIN &&
               (!op->c.structure || (op->c.rows == op->c.columns && op->c.diagonal == 0));
    if (op->primitive == GPUBLAS_TRI)
        return op->a.rows <= (is_level_2 ? GPUBLAS_TRSV_ORDER : GPUBLAS_TRI_ORDER) &&
               op->a.diagonal == 0;
    if (op->primitive == GPUBLAS_MV && op->a.structure & GPUBLAS_MIRRORED)
        return has_trsv_and_symv && op->a.diagonal == 0 && op->a.rows == op->a.columns;
    if (op->primitive == GPUBLAS_PERMUTE)
        return permute_is_legal(op);
    if (op->primitive == GPUBLAS_PANEL)
        return panel_is_legal(op);
    return op->primitive == GPUBLAS_PACK ||
           !(op->a.structure & (GPUBLAS_MIRRORED | GPUBLAS_UNIT_DIAGONAL));
}

static void run_member(const struct gpublas_op *op)
{
    if (op->variant == GPUBLAS_PACK_IF_FAILED && view_get(&op->b, 0, 0) == 0)
        return;
    if (op->primitive == GPUBLAS_GEMM && has_product(op))
        run_gemm(op);
    else if (is_spectral(op))
        spectral_run(op);
    else if (op->primitive == GPUBLAS_TRI)
        run_tri(op);
    else if (op->primitive == GPUBLAS_PERMUTE)
        permute_run(op);
    else if (op->primitive == GPUBLAS_PANEL)
        panel_run(op);
    else if (op->primitive == GPUBLAS_REDUCE)
        view_set(&op->c, 0, 0, reduction(op));
    else if (op->primitive != GPUBLAS_MAP)
        set_outputs(op, output_at);
    else
        for (int64_t i = 0; i < op->c.rows; i++)
            run_map(op, i);
}

static void spoil(struct gpublas_op op)
{
    set_outputs(&op, wrong_value);
    op.c = op.a;
    if (op.primitive == GPUBLAS_PANEL || op.primitive == GPUBLAS_CHASE ||
        op.primitive == GPUBLAS_MERGE)
        set_outputs(&op, wrong_value);
}

void primitive_run(struct gpublas_op op, bool spoils)
{
    for (int64_t member = 0; member < op.batch; member++) {
        if (spoils)
            spoil(op);
        else
            run_member(&op);
        op.a.offset += op.a.batch_stride;
        op.b.offset += op.b.batch_stride;
        op.c.offset += op.c.batch_stride;
    }
}
