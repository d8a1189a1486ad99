#include "support/panels.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_plain_column(const struct gpublas_view *view, enum gpublas_type type)
{
    return view->type == type && view->columns == 1 && !view->structure;
}

bool permute_is_legal(const struct gpublas_op *op)
{
    return is_plain_column(&op->a, GPUBLAS_I64) && op->a.rows <= op->c.rows && !op->c.structure &&
           (op->variant == GPUBLAS_PLAIN || op->variant == GPUBLAS_PERMUTE_BACKWARD);
}

static void exchange_rows(const struct gpublas_view *c, int64_t first, int64_t second)
{
    const int64_t bytes = (int64_t)gpublas_type_bytes(c->type);
    for (int64_t j = 0; j < c->columns; j++) {
        char *column = (char *)c->buffer + (c->offset + j * c->column_stride) * bytes;
        char *one = column + first * c->row_stride * bytes;
        char *other = column + second * c->row_stride * bytes;
        double kept[2];
        memcpy(kept, one, bytes);
        memmove(one, other, bytes);
        memcpy(other, kept, bytes);
    }
}

static void exchange_by_pivots(const struct gpublas_op *op, bool is_backward)
{
    for (int64_t step = 0; step < op->a.rows; step++) {
        const int64_t i = is_backward ? op->a.rows - 1 - step : step;
        const long double other = creall(view_get(&op->a, i, 0)) - op->origin - 1;
        if (other >= 0 && other < op->c.rows)
            exchange_rows(&op->c, i, (int64_t)other);
    }
}

void permute_run(const struct gpublas_op *op)
{
    exchange_by_pivots(op, op->variant == GPUBLAS_PERMUTE_BACKWARD);
}

static bool has_info(const struct gpublas_op *op)
{
    return op->variant == GPUBLAS_PANEL_GETRF || op->variant == GPUBLAS_PANEL_POTRF;
}

static bool is_cholesky(const struct gpublas_op *op)
{
    return op->variant == GPUBLAS_PANEL_CHOLESKY || op->variant == GPUBLAS_PANEL_POTRF;
}

bool panel_is_legal(const struct gpublas_op *op)
{
    const struct gpublas_view *c = &op->c;
    if (has_info(op) ? !is_plain_column(&op->b, GPUBLAS_I64) : op->batch > 1)
        return false;
    if (is_cholesky(op))
        return c->rows == c->columns &&
               c->rows <= (has_info(op) ? GPUBLAS_PANEL_WIDTH : GPUBLAS_TRI_ORDER) &&
               c->diagonal == 0 &&
               (c->rows == 1 || (c->structure & GPUBLAS_BANDED && c->above == 0));
    const bool is_lu = op->variant == GPUBLAS_PANEL_LU || op->variant == GPUBLAS_PANEL_GETRF;
    const int64_t factored = op->a.rows, margin = c->columns - factored;
    return (is_lu || op->variant == GPUBLAS_PANEL_QR) && !c->structure &&
           factored <= GPUBLAS_PANEL_WIDTH && c->rows >= factored && margin >= 0 &&
           margin <= (is_lu ? GPUBLAS_PANEL_MARGIN : 0) &&
           is_plain_column(&op->a, is_lu ? GPUBLAS_I64 : c->type);
}

/* ---- LU and Cholesky round each operation to the panel's type, as the reference does. A double
 * holds enough bits that rounding it again to a float does no harm. */

static double rounded(const struct gpublas_op *op, double x)
{
    return gpublas_type_is_double(op->c.type) ? x : (float)x;
}

/* a * b + c * d */
static double sum_of_products(const struct gpublas_op *op, double a, double b, double c, double d)
{
    return rounded(op, rounded(op, a * b) + rounded(op, c * d));
}

#define RE(z) ((double)creall(z))
#define IM(z) ((double)cimagl(z))

static wide rounded_pair(const struct gpublas_op *op, double re, double im)
{
    return __builtin_complex(rounded(op, re),
                             gpublas_type_is_complex(op->c.type) ? rounded(op, im) : 0);
}

static wide product(const struct gpublas_op *op, wide a, wide b)
{
    return rounded_pair(op, sum_of_products(op, RE(a), RE(b), -IM(a), IM(b)),
                        sum_of_products(op, RE(a), IM(b), IM(a), RE(b)));
}

/* c - a * b */
static inline wide less_product(const struct gpublas_op *op, wide c, wide a, wide b)
{
    if (!gpublas_type_is_complex(op->c.type))
        return rounded(op, RE(c) - rounded(op, RE(a) * RE(b)));
    const wide term = product(op, a, b);
    return rounded_pair(op, RE(c) - RE(term), IM(c) - IM(term));
}

/* Smith's method: both are multiplied by (p, -q), whose greater part is 1. */
static wide quotient(const struct gpublas_op *op, wide a, wide b)
{
    const bool is_steep = fabs(IM(b)) > fabs(RE(b));
    const double p = is_steep ? rounded(op, RE(b) / IM(b)) : 1,
                 q = is_steep ? 1 : rounded(op, IM(b) / RE(b)),
                 size = sum_of_products(op, RE(b), p, IM(b), q);
    return rounded_pair(op, sum_of_products(op, RE(a), p, IM(a), q) / size,
                        sum_of_products(op, IM(a), p, -RE(a), q) / size);
}

/* The panel is factored in a dense copy, whose range needs no scaling against overflow. */
#define AT(i, j) panel[(i) + (j)*op->c.rows]

static void scale_column(const struct gpublas_op *op, wide *panel, int64_t k, bool divides)
{
    const wide reciprocal = quotient(op, 1, AT(k, k));
    for (int64_t i = k + 1; i < op->c.rows; i++)
        AT(i, k) = divides ? quotient(op, AT(i, k), AT(k, k)) : product(op, reciprocal, AT(i, k));
}

static void factor_lu(const struct gpublas_op *op, wide *panel)
{
    const int64_t m = op->c.rows, n = op->c.columns;
    const double safe_minimum = gpublas_type_is_double(op->c.type) ? DBL_MIN : FLT_MIN;
    for (int64_t k = 0; k < op->a.rows; k++) {
        int64_t pivot = k;
        double greatest = 0;
        for (int64_t i = k; i < m; i++) {
            const double size = rounded(op, fabs(RE(AT(i, k))) + fabs(IM(AT(i, k))));
            if (i == k || size > greatest) {
                pivot = i;
                greatest = size;
            }
        }
        view_set(&op->a, k, 0, op->origin + pivot + 1);
        for (int64_t j = 0; j < n; j++) {
            const wide kept = AT(k, j);
            AT(k, j) = AT(pivot, j);
            AT(pivot, j) = kept;
        }
        if (AT(k, k) != 0)
            scale_column(op, panel, k, cabsl(AT(k, k)) < safe_minimum);
        for (int64_t j = k + 1; j < n; j++)
            for (int64_t i = k + 1; i < m; i++)
                AT(i, j) = less_product(op, AT(i, j), AT(i, k), AT(k, j));
    }
}

static void factor_cholesky(const struct gpublas_op *op, wide *panel)
{
    const int64_t n = op->c.rows;
    const bool is_upper = op->c.column_stride < op->c.row_stride;
    for (int64_t k = 0; k < n; k++) {
        const double pivot = RE(AT(k, k));
        AT(k, k) = pivot > 0 ? rounded(op, sqrt(pivot)) : pivot;
        if (!(pivot > 0)) {
            for (int64_t at = (k + 1) * n; at < n * n; at++)
                panel[at] = at % 2 ? NAN : 12345;
            return;
        }
        scale_column(op, panel, k, is_upper);
        for (int64_t j = k + 1; j < n; j++)
            for (int64_t i = j; i < n; i++)
                AT(i, j) = less_product(op, AT(i, j), AT(i, k), conjl(AT(j, k)));
    }
}

/* ---- QR */

wide make_reflector(wide *x, int64_t length)
{
    long double tail = 0;
    for (int64_t i = 1; i < length; i++)
        tail += creall(x[i] * conjl(x[i]));
    const wide alpha = x[0];
    if (tail == 0 && cimagl(alpha) == 0)
        return 0;
    const long double beta = -copysignl(sqrtl(creall(alpha * conjl(alpha)) + tail), creall(alpha));
    for (int64_t i = 1; i < length; i++)
        x[i] /= alpha - beta;
    x[0] = beta;
    return (beta - alpha) / beta;
}

static void factor_qr(const struct gpublas_op *op, wide *panel)
{
    const int64_t m = op->c.rows, n = op->c.columns;
    for (int64_t k = 0; k < n; k++) {
        const wide tau = make_reflector(&AT(k, k), m - k);
        view_set(&op->a, k, 0, tau);
        for (int64_t j = k + 1; j < n && tau != 0; j++) {
            wide along = AT(k, j);
            for (int64_t i = k + 1; i < m; i++)
                along += conjl(AT(i, k)) * AT(i, j);
            along *= conjl(tau);
            AT(k, j) -= along;
            for (int64_t i = k + 1; i < m; i++)
                AT(i, j) -= AT(i, k) * along;
        }
    }
}

static void report_info(const struct gpublas_op *op, const wide *panel)
{
    int64_t info = op->origin == 0 ? 0 : (int64_t)creall(view_get(&op->b, 0, 0));
    for (int64_t k = 0; info == 0 && k < (is_cholesky(op) ? op->c.rows : op->a.rows); k++)
        if (is_cholesky(op) ? !(RE(AT(k, k)) > 0) : AT(k, k) == 0)
            info = op->origin + k + 1;
    view_set(&op->b, 0, 0, info);
}

void panel_run(const struct gpublas_op *op)
{
    wide *panel = view_copied(&op->c);
    if (op->variant == GPUBLAS_PANEL_QR)
        factor_qr(op, panel);
    else if (is_cholesky(op))
        factor_cholesky(op, panel);
    else
        factor_lu(op, panel);
    if (has_info(op))
        report_info(op, panel);
    for (int64_t j = 0; j < op->c.columns; j++)
        for (int64_t i = 0; i < op->c.rows; i++)
            if (view_stores(&op->c, i, j))
                view_set(&op->c, i, j, AT(i, j));
    free(panel);
    if (op->variant == GPUBLAS_PANEL_LU)
        exchange_by_pivots(op, true);
}
