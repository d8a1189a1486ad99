#include "check/spectral/checks.h"

#include "check/progress.h"
#include "check/solvers/residual.h"

#include <stdlib.h>

struct spectral_errors worst_spectral_errors;

enum { ROUNDOFFS_ALLOWED = 10 };

long double spectral_tolerance(const struct spectral_case *c)
{
    return ROUNDOFFS_ALLOWED * (larger(c->m, c->n) + 3) * format_of(c->type).roundoff;
}

/* The host's relatively robust representations and inverse iteration get LAPACK's own limit. */
static void require_small(const struct spectral_call *call, long double error, double *worst,
                          const char *what)
{
    const long double ratio = error / spectral_tolerance(&call->given) * ROUNDOFFS_ALLOWED;
    const int limit = call->is_ours ? ROUNDOFFS_ALLOWED : 100;
    if (!(ratio <= limit))
        fail_test("%s is %.3Lg roundoffs for each unit of order, over %d", what, ratio, limit);
    if (call->is_ours)
        *worst = fmax(*worst, (double)ratio);
}

static void require_residual(const struct spectral_call *call, long double error, const char *what)
{
    require_small(call, error, &worst_spectral_errors.residual, what);
}

/* ---- Values and vectors */

static long double value(const struct spectral_call *call, int64_t i)
{
    return creall(view_get(&call->w.view, i, 0));
}

/* The 2-norm, from all of the values. */
static long double norm_of(const struct spectral_call *whole)
{
    const int64_t count = whole->w.view.rows;
    return count ? fmaxl(fabsl(value(whole, 0)), fabsl(value(whole, count - 1))) : 0;
}

/* They are the whole's from `first` on. Ascending ones have the direction 1, and descending -1. */
static void check_values(const struct spectral_call *call, const struct spectral_call *whole,
                         int64_t first, int64_t count, int direction)
{
    for (int64_t i = 0; i < count; i++) {
        if (i > 0 && !(direction * (value(call, i) - value(call, i - 1)) >= 0))
            fail_test("value %d is out of order", (int)i + 1);
        const long double error = fabsl(value(call, i) - value(whole, first + i));
        require_small(call, error == 0 ? 0 : error / norm_of(whole), &worst_spectral_errors.values,
                      "the error of a value");
    }
}

static struct projection times_values(struct projection row, const struct spectral_call *call)
{
    for (int64_t i = 0; i < row.length; i++)
        row.at[i].value *= value(call, i);
    return row;
}

static struct gpublas_view adjoint(operand matrix) { return transposed(matrix, 'C'); }

static struct gpublas_view first_columns(operand matrix, int64_t count)
{
    return leading(matrix, matrix.rows, count);
}

/* The row stands for the adjoint of the vectors, times the matrix of any other inner product. */
static void check_orthonormal(const struct spectral_call *call, struct projection row,
                              operand vectors)
{
    require_small(call, distance(times(row, vectors), signs(vectors.columns), 1),
                  &worst_spectral_errors.orthogonality, "the loss of orthogonality");
}

/* A vector's first element of at least 0.9 times the greatest magnitude is real and positive. One
 * that rounding could put on either side of that may be taken either way. */
static void check_phase(struct projection vector, long double slack)
{
    long double greatest = 0;
    for (int64_t i = 0; i < vector.length; i++)
        greatest = fmaxl(greatest, abs_squared(vector.at[i].value));
    for (int64_t i = 0; i < vector.length; i++) {
        const wide element = vector.at[i].value;
        const long double excess = abs_squared(element) / greatest - 0.81L;
        if (excess > -slack && fabsl(cimagl(element)) < slack * creall(element))
            break;
        if (excess > slack)
            fail_test("a vector breaks the rule for signs and phases");
    }
    free(vector.at);
}

static struct projection adjoint_of_column(operand matrix, int64_t j)
{
    return project(adjoint(first_columns(trailing(matrix, 0, j), 1)));
}

static void check_phases(const struct spectral_call *call, operand vectors)
{
    for (int64_t j = 0; j < vectors.columns && call->is_ours; j++)
        check_phase(adjoint_of_column(vectors, j), 32 * format_of(vectors.type).roundoff);
}

/* ---- Eigenproblems */

static struct gpublas_view hermitian(struct gpublas_view triangle)
{
    triangle.structure |= GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL;
    return triangle;
}

/* L, where B = L L^H. */
static struct gpublas_view lower_factor(const struct spectral_call *call)
{
    return transposed(call->b.view, call->given.uplo == 'L' ? 'N' : 'C');
}

/* The row times the inverse of a triangle. */
static struct projection divided_by(struct projection row, operand triangle, char uplo)
{
    for (int64_t step = 0; step < row.length; step++) {
        const int64_t j = uplo == 'U' ? step : row.length - 1 - step;
        for (int64_t i = 0; i < row.length; i++)
            if (i != j && view_has(&triangle, i, j))
                row.at[j].value -= row.at[i].value * view_get(&triangle, i, j);
        row.at[j].value /= view_get(&triangle, j, j);
    }
    return row;
}

static void check_reduction(const struct spectral_call *before, const struct spectral_call *after)
{
    operand a = hermitian(before->a.view), c = hermitian(after->a.view), l = lower_factor(before);
    require_residual(after,
                     after->given.itype == 1
                         ? residual_of_factors(a, times(times(project(l), c), adjoint(l)))
                         : residual_of_factors(c, times(times(project(adjoint(l)), a), l)),
                     "the residual");
}

/* By the adjoints of A Z = B Z W, A B Z = Z W and B A Z = Z W, for the three types. */
static void check_eigenvectors(const struct spectral_call *before,
                               const struct spectral_call *after, operand z, long double norm)
{
    const int itype = before->b.view.buffer ? after->given.itype : 0;
    operand a = hermitian(before->a.view), b = hermitian(before->b.view), l = lower_factor(after);
    struct projection left = project(adjoint(z)),
                      right = times(times_values(signs(z.columns), after), adjoint(z)),
                      inner = project(adjoint(z));
    left = times(itype == 2 ? times(left, b) : left, a);
    left = itype == 3 ? times(left, b) : left;
    right = itype == 1 ? times(right, b) : right;
    require_residual(after, distance(left, right, norm), "the residual");

    if (itype > 0)
        inner =
            itype < 3 ? times(inner, b) : divided_by(divided_by(inner, adjoint(l), 'U'), l, 'L');
    check_orthonormal(after, inner, z);
    check_phases(after, z);
}

/* LAPACK's own isuppz is that of the tridiagonal matrix's vectors, and it sets no ifail for
 * order 1. */
static void check_indices(const struct spectral_call *call, operand z)
{
    const struct spectral_driver *driver = call->given.driver;
    for (int64_t j = 0; j < z.columns && spectral_has(driver, "ifail"); j++)
        EXPECT(call->indices[j] == 0);
    if (!spectral_has(driver, "isuppz") || call->given.range != 'A')
        return;
    for (int64_t j = 0; j < z.columns; j++) {
        const int32_t first = call->indices[2 * j], last = call->indices[2 * j + 1];
        EXPECT(1 <= first && first <= last && last <= z.rows);
        for (int64_t row = 1; row <= z.rows; row++)
            EXPECT((first <= row && row <= last) || view_get(&z, row - 1, j) == 0);
    }
}

static void check_eigenproblem(const struct spectral_call *before,
                               const struct spectral_call *after, const struct spectral_call *whole)
{
    const struct spectral_case *c = &after->given;
    const bool has_z = spectral_has(c->driver, "z");
    const int64_t count = c->iu - c->il + 1;
    if (has_z && after->found != count)
        fail_test("m is %d, and should be %d", after->found, (int)count);
    if (before->b.view.buffer)
        require_residual(after,
                         residual_of_factors(hermitian(before->b.view),
                                             project_cholesky(after->b.view, c->uplo)),
                         "the residual of B's factor");
    check_values(after, whole, c->il - 1, count, 1);
    if (c->jobz == 'N')
        return;
    operand z = leading(has_z ? after->z.view : after->a.view, c->n, count);
    check_eigenvectors(before, after, z, norm_of(whole));
    if (after->is_ours)
        check_indices(after, z);
}

/* ---- The SVD */

static struct gpublas_view u_of(const struct spectral_call *call)
{
    const struct spectral_case *c = &call->given;
    return c->jobu == 'O' ? leading(call->a.view, c->m, call->w.view.rows) : call->z.view;
}

static struct gpublas_view v_of(const struct spectral_call *call)
{
    const struct spectral_case *c = &call->given;
    return adjoint(c->jobvt == 'O' ? leading(call->a.view, call->w.view.rows, c->n)
                                   : call->vt.view);
}

/* Without their partners, left vectors obey A A^H = U S^2 U^H. */
static void check_left_vectors(const struct spectral_call *call, operand a, operand all_of_u,
                               long double norm)
{
    operand u = first_columns(all_of_u, call->w.view.rows);
    check_orthonormal(call, project(adjoint(all_of_u)), all_of_u);
    if (!is_whole_decomposition(&call->given))
        require_residual(
            call,
            distance(times(project(a), adjoint(a)),
                     times(times_values(times_values(project(u), call), call), adjoint(u)),
                     2 * norm * norm),
            "the residual of one side's vectors");
}

static void check_svd(const struct spectral_call *before, const struct spectral_call *after,
                      const struct spectral_call *whole)
{
    const struct spectral_case *c = &after->given;
    const int64_t count = after->w.view.rows;
    operand a = before->a.view, u = u_of(after), v = v_of(after);
    check_values(after, whole, 0, count, -1);
    EXPECT(count == 0 || value(after, count - 1) >= 0);
    if (c->jobu != 'N' && count > 0)
        check_left_vectors(after, a, u, norm_of(whole));
    if (c->jobvt != 'N' && count > 0)
        check_left_vectors(after, adjoint(a), v, norm_of(whole));
    if (is_whole_decomposition(c) && count > 0)
        require_residual(after,
                         distance(project(a),
                                  times(times_values(project(first_columns(u, count)), after),
                                        adjoint(first_columns(v, count))),
                                  norm_of(whole)),
                         "the residual");
    /* The shorter side keeps the rule even if it is not wanted, as A times the other shows. */
    const bool is_tall = c->m > c->n;
    if ((is_tall ? c->jobvt : c->jobu) != 'N')
        check_phases(after, first_columns(is_tall ? v : u, count));
    else if ((is_tall ? c->jobu : c->jobvt) != 'N' && after->is_ours && norm_of(whole) > 0)
        check_phase(times(adjoint_of_column(is_tall ? u : v, 0), is_tall ? a : adjoint(a)),
                    10 * spectral_tolerance(c));
}

/* ---- Least squares */

static int64_t rank_of(const struct spectral_call *call)
{
    const struct spectral_case *c = &call->given;
    const long double rcond = c->rcond < 0 ? format_of(c->type).roundoff : c->rcond;
    int64_t rank = 0;
    while (rank < call->w.view.rows && value(call, rank) > rcond * value(call, 0))
        rank++;
    return rank;
}

/* The right vectors that count, v, are known only as well as their values are apart from the rest.
 * Within their span the normal equations hold, and x has no part outside it. */
static void check_solution(const struct spectral_call *before, const struct spectral_call *after,
                           const struct spectral_call *whole)
{
    const struct spectral_case *c = &after->given;
    const int64_t rank = after->rank;
    operand a = before->a.view, b = leading(before->b.view, c->m, c->nrhs),
            x = leading(after->b.view, c->n, c->nrhs), v = first_columns(v_of(whole), rank);
    if (rank == 0) {
        EXPECT(frobenius_norm(x) == 0);
        return;
    }
    const long double norm = norm_of(whole), least = value(whole, rank - 1),
                      gap = least - (rank < whole->w.view.rows ? value(whole, rank) : 0);
    require_residual(after,
                     length_of(times(times(project_misfit(a, x, b), a), v)) * gap / least / norm /
                         (norm * frobenius_norm(x) + frobenius_norm(b)),
                     "the residual of the normal equations");
    require_residual(after,
                     distance(project(adjoint(x)), times(times(project(adjoint(x)), v), adjoint(v)),
                              frobenius_norm(x) * norm / gap),
                     "the solution's part in the null space");
    /* LAPACK leaves the rest of B scaled. */
    if (rank == c->n && c->m > c->n && c->exponent == 0)
        require_residual(after, residual_of_rest(a, x, b, trailing(after->b.view, c->n, 0)),
                         "the error of the rows that hold the residual");
}

/* LAPACK's gelss does not keep its promise of V^H in A for every wide matrix. */
static void check_least_squares(const struct spectral_call *before,
                                const struct spectral_call *after,
                                const struct spectral_call *whole)
{
    const struct spectral_case *c = &after->given;
    check_values(after, whole, 0, after->w.view.rows, -1);
    if (after->rank != rank_of(after))
        fail_test("the rank is %d, and should be %d", after->rank, (int)rank_of(after));
    check_solution(before, after, whole);
    if (c->jobvt == 'O' && after->is_ours)
        check_left_vectors(after, adjoint(before->a.view), v_of(after), norm_of(whole));
}

/* ---- Every driver */

bool is_whole_decomposition(const struct spectral_case *c)
{
    if (c->driver->problem == SINGULAR_VALUES)
        return c->jobu != 'N' && c->jobvt != 'N';
    return c->driver->problem != LEAST_SQUARES && c->jobz == 'V' && c->range == 'A';
}

/* A's view is a triangle if the other one is to be left alone. */
static void check_untouched(const struct spectral_call *before, const struct spectral_call *after)
{
    const struct spectral_case *c = &after->given;
    const bool has_z =
        c->driver->problem == SINGULAR_VALUES ? c->jobu == 'A' || c->jobu == 'S' : c->jobz == 'V';
    const bool is_output[] = {true, c->driver->problem != REDUCTION_TO_STANDARD, has_z,
                              c->jobvt == 'A' || c->jobvt == 'S', true};
    const char *const names[] = {"a", "b", "z or u", "vt", "w or s"};
    for (int i = 0; i < SPECTRAL_ARRAY_COUNT; i++)
        if (!array_is_intact(&after->arrays[i], &before->arrays[i], is_output[i]))
            fail_test("%s changed where it should not", names[i]);
}

void check_spectral_results(const struct spectral_call *before, const struct spectral_call *after,
                            const struct spectral_call *whole)
{
    const struct spectral_case *c = &after->given;
    check_untouched(before, after);
    if (c->flaw == NAN_IN_A || c->flaw == INFINITY_IN_A)
        return;
    if (after->info != (c->flaw == INDEFINITE_B ? c->n + c->n / 2 + 1 : 0))
        fail_test("info is %d", after->info);
    if (after->info != 0)
        return;
    switch (c->driver->problem) {
    case STANDARD_EIGENPROBLEM:
    case GENERALIZED_EIGENPROBLEM:
        check_eigenproblem(before, after, whole);
        break;
    case REDUCTION_TO_STANDARD:
        check_reduction(before, after);
        break;
    case SINGULAR_VALUES:
        check_svd(before, after, whole);
        break;
    case LEAST_SQUARES:
        check_least_squares(before, after, whole);
    }
}
