/* Condition numbers from triangular factors: gecon, pocon and trcon.
 *
 * Each estimates the 1-norm of an inverse by Higham's method, as lacn2 does, from a few products of
 * that inverse or its adjoint with a vector. The device solves, and the CPU chooses the vectors.
 * LAPACK's solves scale against overflow, so any that comes near it leaves the call to LAPACK. */
#include "blas/ops.h"
#include "lapack/driver.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { ITERATION_LIMIT = 5 };

/* b has the vectors. */
static struct shapes shapes(const struct call *call)
{
    return (struct shapes){.a = {call->n, call->n}, .b = {call->n, 2}, .least_work = 4 * call->n};
}

/* Of a typical five products. */
static int64_t multiply_adds(const struct call *call) { return volume(call->n, call->n, 5); }

/* ---- The estimate */

/* The matrix is first * second. `second` may be empty. */
struct factors {
    struct gpublas_view first, second;
};

struct estimator {
    struct emitter *emitter;
    struct factors factors;
    struct gpublas_view on_device;
    void *x, *signs; /* on the host; x may have a second vector after it */
    double norms[2]; /* of those two, after a product */
    int64_t largest; /* the place of its first largest element */
};

static enum gpublas_status solve(struct emitter *emitter, struct factors factors, bool by_adjoint,
                                 struct gpublas_view x)
{
    const struct gpublas_view in_turn[] = {by_adjoint ? adjoint(factors.second) : factors.first,
                                           by_adjoint ? adjoint(factors.first) : factors.second};
    for (int i = 0; i < COUNT_OF(in_turn); i++)
        if (!view_is_empty(&in_turn[i]))
            TRY(emit(emitter, solving(in_turn[i], x)));
    return GPUBLAS_OK;
}

static double safe_minimum(enum gpublas_type type)
{
    return gpublas_type_is_double(type) ? DBL_MIN : FLT_MIN;
}

static double _Complex x_at(const struct estimator *e, int64_t i)
{
    return element_read(e->on_device.type, e->x, i);
}

static void set_x(const struct estimator *e, int64_t i, double _Complex value)
{
    element_write(e->on_device.type, e->x, i, value);
}

/* Multiplies one vector or both by the inverse, or by its adjoint. */
static enum gpublas_status multiply(struct estimator *e, int count, bool by_adjoint)
{
    const struct gpublas_view vectors = columns_of(e->on_device, span_of(count));
    const int64_t n = vectors.rows;
    TRY(emitter_store(e->emitter, e->x, vectors));
    TRY(solve(e->emitter, e->factors, by_adjoint, vectors));
    TRY(emitter_fetch(e->emitter, vectors, e->x));
    double largest = -1;
    for (int j = 0; j < count; j++) {
        e->norms[j] = 0;
        for (int64_t i = 0; i < n; i++) {
            const double modulus = cabs(x_at(e, j * n + i));
            e->norms[j] += modulus;
            if (j == 0 && modulus > largest) {
                largest = modulus;
                e->largest = i;
            }
        }
        if (!(e->norms[j] * safe_minimum(vectors.type) * 4 * (double)n < 1))
            return emitter_give_up(e->emitter, NEEDS_SCALING);
    }
    return GPUBLAS_OK;
}

/* Replaces x by its signs. Returns whether they are new, as complex ones always are. */
static bool take_signs(struct estimator *e)
{
    const enum gpublas_type type = e->on_device.type;
    bool is_new = gpublas_type_is_complex(type);
    for (int64_t i = 0; i < e->on_device.rows; i++) {
        const double _Complex x = x_at(e, i);
        const double _Complex sign = !gpublas_type_is_complex(type) ? (creal(x) >= 0 ? 1 : -1)
                                     : cabs(x) > safe_minimum(type) ? x / cabs(x)
                                                                    : 1;
        is_new |= sign != element_read(type, e->signs, i);
        element_write(type, e->signs, i, sign);
        set_x(e, i, sign);
    }
    return is_new;
}

/* LAPACK ends with a vector that catches the matrices which mislead the iteration. It depends on
 * nothing, so here it shares the first product. */
static enum gpublas_status estimate(struct estimator *e, double *norm)
{
    const int64_t n = e->on_device.rows;
    for (int64_t i = 0; i < n; i++) {
        set_x(e, i, 1 / (double)n);
        set_x(e, n + i, (i % 2 ? -1 : 1) * (1 + (double)i / (double)larger(n - 1, 1)));
    }
    TRY(multiply(e, 2, false));
    *norm = e->norms[0];
    if (n == 1)
        return GPUBLAS_OK;
    take_signs(e);
    TRY(multiply(e, 1, true));

    for (int iteration = 2; iteration <= ITERATION_LIMIT; iteration++) {
        const int64_t column = e->largest;
        const double earlier = *norm;
        for (int64_t i = 0; i < n; i++)
            set_x(e, i, i == column);
        TRY(multiply(e, 1, false));
        *norm = e->norms[0];
        if (!take_signs(e) || *norm <= earlier)
            break;
        TRY(multiply(e, 1, true));
        const double _Complex again = x_at(e, column);
        if ((gpublas_type_is_complex(e->on_device.type) ? cabs(again) : creal(again)) ==
            cabs(x_at(e, e->largest)))
            break;
    }
    *norm = fmax(*norm, 2 * e->norms[1] / (3 * (double)n));
    return GPUBLAS_OK;
}

/* The infinity norm of a matrix is the 1-norm of its adjoint, which `transposes` asks for. */
static enum gpublas_status find_rcond(struct emitter *emitter, const struct problem *problem,
                                      struct factors factors, double anorm)
{
    const int64_t n = problem->a.rows;
    *problem->rcond = n == 0;
    if (n == 0 || anorm == 0)
        return GPUBLAS_OK;
    if (problem->transposes)
        factors = (struct factors){adjoint(factors.second), adjoint(factors.first)};
    if (!isfinite(anorm))
        return emitter_give_up(emitter, NEEDS_SCALING);
    char *memory = calloc(3 * n, gpublas_type_bytes(problem->a.type));
    if (!memory)
        return emitter_give_up(emitter, GPUBLAS_OUT_OF_MEMORY);
    struct estimator estimator = {emitter, factors, problem->b, memory,
                                  .signs = memory + 2 * n * gpublas_type_bytes(problem->a.type)};
    double inverse_norm = 0;
    const enum gpublas_status status = estimate(&estimator, &inverse_norm);
    free(memory);
    *problem->rcond = inverse_norm != 0 ? 1 / inverse_norm / anorm : 0;
    return status;
}

static struct factors factors_of(const struct problem *problem)
{
    const struct gpublas_view a = problem->a;
    switch (problem->driver->family) {
    case FAMILY_GECON:
        return (struct factors){triangle_of(a, LOWER, GPUBLAS_UNIT_DIAGONAL),
                                triangle_of(a, UPPER, 0)};
    case FAMILY_POCON:
        return a.above == 0 ? (struct factors){a, adjoint(a)} : (struct factors){adjoint(a), a};
    default:
        return (struct factors){.first = a};
    }
}

static enum gpublas_status outline(struct emitter *emitter, const struct problem *problem)
{
    const struct gpublas_view x = columns_of(problem->b, span_of(1));
    TRY(solve(emitter, factors_of(problem), false, problem->b));
    TRY(solve(emitter, factors_of(problem), false, x));
    TRY(solve(emitter, factors_of(problem), true, x));
    return emitter_store(emitter, NULL, problem->b);
}

static void describe(const struct call *call, struct problem *problem)
{
    problem->a = call->uplo ? operand_triangle(call, problem->a, 0) : problem->a;
    problem->transposes = call->norm == 'I';
}

/* ---- gecon and pocon */

static enum gpublas_status with_given_norm(struct emitter *emitter, const struct problem *problem)
{
    return find_rcond(emitter, problem, factors_of(problem), problem->anorm);
}

#define AS_ESTIMATE(device_passes)                                                                 \
    shapes, .describe = describe, .has_work_if_empty = true, .multiply_adds = multiply_adds,       \
            .device_cost = {1.3, device_passes}, .host_cost = {0.3, 7}, .outline = outline

const struct driver gecon_driver = {FAMILY_GECON, AS_ESTIMATE(0), .run = with_given_norm};
const struct driver pocon_driver = {FAMILY_POCON, AS_ESTIMATE(0), .run = with_given_norm};

/* ---- trcon */

/* cabs takes ten times as long, to guard against squares that are out of range. */
static double modulus(double _Complex value)
{
    const double square = creal(value) * creal(value) + cimag(value) * cimag(value);
    return isnormal(square) ? sqrt(square) : cabs(value);
}

/* Adds the moduli of contiguous elements to `sums`, one to each; or without `sums` returns their
 * total. */
ALWAYS_INLINE double add_run(enum gpublas_type type, const void *run, int64_t length, double *sums)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int64_t i = 0; i < length; i++) {
        const double _Complex value = element_read(type, run, i);
        const double size = gpublas_type_is_complex(type) ? modulus(value) : fabs(creal(value));
        if (sums)
            sums[i] += size;
        else
            total += size;
    }
    return total;
}

/* Adds the moduli in a strip of a triangle's lines to the sum of their line, or of their place in
 * it. Constant types let the loops be vectorised. */
static void add_moduli(const struct gpublas_view *lines, struct span rows, struct span columns,
                       const void *strip, bool by_line, double *sums)
{
    const enum gpublas_type type = lines->type;
    const struct gpublas_view read = view_without_unit_diagonal(*lines);
    for (int64_t j = columns.start; j < span_end(columns); j++) {
        const struct span stored = view_stored_rows(&read, (struct span){j, 1});
        const int64_t first = (j - columns.start) * rows.length + stored.start - rows.start;
        const char *run = (const char *)strip + first * (int64_t)gpublas_type_bytes(type);
        double *by_place = by_line ? NULL : sums + stored.start;
        const double total =
            type == GPUBLAS_F32   ? add_run(GPUBLAS_F32, run, stored.length, by_place)
            : type == GPUBLAS_F64 ? add_run(GPUBLAS_F64, run, stored.length, by_place)
                                  : add_run(type, run, stored.length, by_place);
        sums[j] += total + (lines->structure & GPUBLAS_UNIT_DIAGONAL ? 1 : 0);
    }
}

/* As lantr, on the CPU: no primitive sums moduli along a matrix. NaN gives NaN. */
static enum gpublas_status triangle_norm(struct emitter *emitter, const struct problem *problem,
                                         double *norm)
{
    const struct gpublas_view lines = view_by_lines(problem->a);
    const int64_t n = lines.rows, bytes = (int64_t)gpublas_type_bytes(lines.type);
    const int64_t width = smaller(STREAM_TRANSFER_BYTES / bytes / larger(n, 1), n);
    double *sums = calloc(n * (sizeof *sums + width * bytes) + 1, 1);
    enum gpublas_status status =
        sums ? GPUBLAS_OK : emitter_give_up(emitter, GPUBLAS_OUT_OF_MEMORY);
    for (int64_t left = 0; status == GPUBLAS_OK && left < n; left += width) {
        const struct span columns = span_from(left, width, n),
                          rows = view_stored_rows(&lines, columns);
        status = emitter_fetch(emitter, view_part(plain(lines), rows, columns), sums + n);
        add_moduli(&lines, rows, columns, sums + n,
                   view_is_column_major(&problem->a) != problem->transposes, sums);
    }
    *norm = 0;
    for (int64_t i = 0; status == GPUBLAS_OK && i < n; i++)
        *norm = sums[i] > *norm || isnan(sums[i]) ? sums[i] : *norm;
    free(sums);
    return status;
}

static enum gpublas_status trcon(struct emitter *emitter, const struct problem *problem)
{
    double anorm;
    TRY(triangle_norm(emitter, problem, &anorm));
    return find_rcond(emitter, problem, factors_of(problem), anorm);
}

const struct driver trcon_driver = {FAMILY_TRCON, AS_ESTIMATE(4), .run = trcon};
