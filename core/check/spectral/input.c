#include "check/spectral/input.h"

#include "check/progress.h"

#include <stdlib.h>

static bool is_hermitian(const struct spectral_case *c) { return spectral_has(c->driver, "uplo"); }

/* ---- Matrices with given values */

static long double value_of(const struct spectral_case *c, int64_t k, int64_t count)
{
    const long double roundoff = format_of(c->type).roundoff, place = (long double)k / count;
    switch (c->kind) {
    case CLUSTERED_VALUES:
        return (k % 3 - 0.75L) * (1 + 2 * roundoff * k);
    case GRADED_VALUES:
        return powl(roundoff, place) * (k % 2 ? -1 : 1);
    case REPEATED_VALUES:
        return k % 3 ? 1 : -1;
    default:
        return k % 2 ? 0 : 1 + place;
    }
}

/* The Hartley transform H is orthogonal, and element (i, j) of H diag(values) H is the real part
 * of sums[i - j] plus the imaginary part of sums[i + j], modulo the order. The caller frees them.
 */
static wide *hartley_sums(const struct spectral_case *c, int64_t order)
{
    wide *sums = calloc(2 * order + 1, sizeof *sums), *roots = sums + order;
    EXPECT(sums);
    for (int64_t k = 0; k < order; k++)
        roots[k] = cexpl(2 * acosl(-1) * I * k / order);
    for (int64_t k = 0; k < order; k++) {
        const long double value = value_of(c, k, order) / order;
        for (int64_t i = 0; i < order; i++)
            sums[i] += value * roots[i * k % order];
    }
    return sums;
}

/* A longer side repeats the square, with weights that keep its singular values. */
static long double with_given_values(const wide *sums, int64_t m, int64_t n, int64_t i, int64_t j)
{
    const int64_t order = smaller(m, n),
                  copies = divide_up(larger(m, n) - (m > n ? i : j) % order, order);
    return (creall(sums[(i + order - j % order) % order]) + cimagl(sums[(i + j) % order])) /
           sqrtl(copies);
}

/* ---- A */

static wide element_of(const struct spectral_case *c, const wide *sums, int64_t i, int64_t j,
                       wide random)
{
    const int64_t distance = llabs(i - j);
    switch (c->kind) {
    case RANDOM_MATRIX:
        return random;
    case ZERO_MATRIX:
        return 0;
    case DIAGONAL_MATRIX:
        return i == j ? random : 0;
    case IDENTITY_PLUS_ONES:
        return 1 + (i == j);
    case SPARSE_RANK_ONE:
        return i % 17 || j % 17 ? 0 : (i % 5 + 1) * (j % 5 + 1);
    case SECOND_DIFFERENCE:
        return i == j ? 2 : -(distance == 1);
    case GLUED_WILKINSON:
        return i == j ? llabs(i % 21 - 10) : (distance == 1) * (larger(i, j) % 21 ? 1 : 1e-10L);
    case GRADED_ELEMENTS:
        return random *
               pow((double)format_of(c->type).roundoff, (double)i / c->m + (double)j / c->n);
    default:
        return with_given_values(sums, c->m, c->n, i, j);
    }
}

/* Multiplying a row by it, and a column by its conjugate, changes no value. */
static wide phase_of(const struct spectral_case *c, uint64_t index)
{
    const wide turn = gpublas_type_is_complex(c->type) ? __builtin_complex(0.6L, 0.8L) : 1;
    return (const wide[]){1, -1, turn, -turn * turn}[random_next(&index) % 4];
}

static void fill_a(const struct spectral_case *c, const struct gpublas_view *a)
{
    wide *sums = c->kind >= CLUSTERED_VALUES ? hartley_sums(c, smaller(c->m, c->n)) : NULL;
    const long double scale = exp2l(c->exponent);
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            wide element = element_of(c, sums, i, j, view_get(a, i, j));
            if (sums)
                element *= phase_of(c, i) * conjl(phase_of(c, is_hermitian(c) ? j : ~j));
            if (i == j && is_hermitian(c))
                element = __builtin_complex(creall(element), 0.5L);
            view_set(a, i, j, scale * element);
        }
    free(sums);
    const int64_t middle = smaller(c->m, c->n) / 2;
    if (c->flaw == NAN_IN_A || c->flaw == INFINITY_IN_A)
        view_set(a, middle, middle, c->flaw == NAN_IN_A ? NAN : INFINITY);
}

/* ---- The rest */

/* Its eigenvalues are near 1, so that errors need no other scale than A's. For sygst it stands for
 * the Cholesky factor. */
static void make_definite(const struct spectral_case *c, const struct gpublas_view *b)
{
    matrix_scale(b, 1 / (4 * sqrtl(c->n)));
    for (int64_t i = 0; i < c->n; i++)
        view_set(b, i, i, 1 + creall(view_get(b, i, i)));
    if (c->flaw == INDEFINITE_B)
        view_set(b, c->n / 2, c->n / 2, -1);
}

static void keep_triangle(struct array *array, char uplo)
{
    array->view = triangle(array->view, uplo, 0);
    array_guard_all_but(array, array->view);
}

struct spectral_call spectral_input_new(const struct spectral_case *c)
{
    const int64_t m = c->m, n = c->n, count = smaller(m, n), gap = c->gap;
    uint64_t state = c->seed;
    struct spectral_call call = {*c, .found = -1, .rank = -1, .info = INT32_MIN};
    call.a = array_new(c->type, m, n, gap, &state);
    fill_a(c, &call.a.view);
    if (is_hermitian(c))
        keep_triangle(&call.a, c->uplo);
    if (spectral_has(c->driver, "itype")) {
        call.b = array_new(c->type, n, n, gap, &state);
        make_definite(c, &call.b.view);
        keep_triangle(&call.b, c->uplo);
    }
    if (c->driver->problem == LEAST_SQUARES) {
        call.b = array_new(c->type, larger(m, n), c->nrhs, gap, &state);
        matrix_scale(&call.b.view, exp2l(c->exponent));
    }
    if (spectral_has(c->driver, "range"))
        call.z = array_new(c->type, n, c->range == 'I' ? c->iu - c->il + 1 : n, gap, &state);
    /* LAPACKE wants a row of VT even where it is not referred to. */
    if (c->driver->problem == SINGULAR_VALUES) {
        const bool has_u = c->jobu == 'A' || c->jobu == 'S';
        call.z = array_new(c->type, has_u ? m : 1,
                           c->jobu == 'A' ? m
                           : has_u        ? count
                                          : 1,
                           gap, &state);
        call.vt = array_new(c->type,
                            c->jobvt == 'A'   ? n
                            : c->jobvt == 'S' ? count
                                              : 1,
                            n, gap, &state);
    }
    call.w = array_new(real_type_of(c->type), count, 1, gap, &state);
    return call;
}
