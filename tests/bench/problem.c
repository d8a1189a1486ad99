/* For each family: the shapes of its operands, its work, and an identity that its result obeys. */
#include "bench/problem.h"

#include "bench/spectrum.h"
#include "check/numbers.h"
#include "check/solvers/factors.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static struct operand matrix(int64_t rows, int64_t columns, enum form form)
{
    return (struct operand){.rows = rows, .columns = columns, .form = form};
}

/* A long vector is checked as a matrix, which keeps its projection short. */
static struct operand folded_vector(int length)
{
    const int64_t rows = smaller(length & -length, 4096);
    return matrix(rows, length / rows, GENERAL);
}

/* The multiply-adds of factoring an m x n matrix into L and U. */
static double elimination(double m, double n)
{
    const double steps = fmin(m, n);
    return steps * steps * (fmax(m, n) - steps / 3) / 2;
}

/* Returns the number of multiply-adds, or 0 where memory sets the pace or methods differ. */
static double lay_out(struct problem *p)
{
    const int m = p->is.m, n = p->is.n, k = p->is.k;
    const enum family family = p->is.routine->family;
    const enum form form_a = p->is.transposes_a ? TRANSPOSED : GENERAL;
    switch (family) {
    case GEMM:
    case GEMM_BATCH:
        p->a = matrix(m, k, form_a);
        p->b = matrix(k, n, p->is.transposes_b ? TRANSPOSED : GENERAL);
        p->c = matrix(m, n, GENERAL);
        p->depth = k;
        return (double)m * n * k * p->is.batch;
    case SYRK:
        p->a = matrix(m, k, GENERAL);
        p->c = matrix(m, m, SYMMETRIC);
        p->depth = k;
        return (double)m * m * k / 2;
    case SYMM:
        p->a = matrix(m, m, SYMMETRIC);
        p->b = p->c = matrix(m, n, GENERAL);
        p->depth = m;
        return (double)m * m * n;
    case TRMM:
    case TRSM:
    case TRTRS:
        p->a = matrix(m, m, TRIANGULAR);
        p->start = p->c = matrix(m, n, GENERAL);
        p->depth = m;
        return (double)m * m * n / 2;
    case AXPY:
        p->a = p->start = p->c = folded_vector(n);
        p->depth = 1;
        return 0;
    case DOT:
    case NRM2:
        p->a = matrix(n, 1, GENERAL);
        p->b = matrix(family == DOT ? n : 0, 1, GENERAL);
        p->c = matrix(1, 1, GENERAL);
        p->depth = n;
        return 0;
    case GEMV:
        /* As rows, the vectors are checked element by element. */
        p->a = form_a == GENERAL ? matrix(m, n, GENERAL) : matrix(n, m, TRANSPOSED);
        p->b = matrix(1, p->a.columns, GENERAL);
        p->c = matrix(1, p->a.rows, GENERAL);
        p->depth = (int)p->a.columns;
        return 0;
    case GER:
        p->a = matrix(m, 1, GENERAL);
        p->b = matrix(1, n, GENERAL);
        p->start = p->c = matrix(m, n, GENERAL);
        p->depth = 1;
        return 0;
    case GETRF:
    case GEQRF:
        p->start = p->c = matrix(m, n, GENERAL);
        p->depth = (int)smaller(m, n);
        p->aside = matrix(p->depth, 1, GENERAL);
        return elimination(m, n) * (family == GEQRF ? 2 : 1);
    case GESV:
        p->start = p->c = matrix(m, (int64_t)m + n, GENERAL);
        p->depth = m;
        p->aside = matrix(m, 1, GENERAL);
        return elimination(m, m) + (double)m * m * n;
    case POTRF:
        p->start = p->c = matrix(m, m, HERMITIAN);
        p->start.upper = p->c.upper = p->is.routine->upper;
        p->depth = m;
        return elimination(m, m) / 2;
    case TRTRI:
        p->start = p->c = matrix(m, m, TRIANGULAR);
        p->depth = m;
        return elimination(m, m) / 2;
    case GELS:
        if (m < n)
            give_up("%s has fewer rows than columns", p->is.name);
        p->start = p->c = matrix(m, (int64_t)n + 1, GENERAL);
        p->depth = m;
        return 2 * elimination(m, n);
    case GECON:
        p->a = matrix(m, m, GENERAL);
        p->c = matrix(1, 1, GENERAL);
        p->depth = m;
        return 0;
    case SYEVD:
        p->start = matrix(m, m, HERMITIAN);
        p->c = matrix(m, m, GENERAL);
        p->aside = matrix(m, 1, GENERAL);
        return 0;
    case GESDD:
        if (m < n)
            give_up("%s has fewer rows than columns", p->is.name);
        p->start = p->c = p->u = matrix(m, n, GENERAL);
        p->vt = matrix(n, n, GENERAL);
        p->aside = matrix(n, 1, GENERAL);
        return 0;
    }
    abort();
}

/* One component, from two real columns that are too long to be held as projections. */
static struct projection inner_product(operand x, operand y)
{
    long double total = 0, squares = 0;
#pragma omp parallel for reduction(+ : total, squares)
    for (int64_t i = 0; i < x.rows; i++) {
        const long double term = creall(view_get(&x, i, 0)) * creall(view_get(&y, i, 0));
        total += term;
        squares += term * term;
    }
    const struct projection product = signs(1);
    *product.at = (struct component){total, squares};
    return product;
}

static struct projection square_root(struct projection square)
{
    *square.at = (struct component){sqrtl(creall(square.at->value)), creall(square.at->value)};
    return square;
}

/* Turns random numbers into LU factors whose product is well conditioned, but for a small last
 * pivot. So the last column of the inverse has the largest sum, and an estimator must find it. */
static void make_factors(const struct operand *a)
{
    const int64_t n = a->rows;
    const double root = 2 * sqrt((double)n);
#pragma omp parallel for
    for (int64_t j = 0; j < n; j++)
        for (int64_t at = j * n + j; at < (j + 1) * n; at++)
            element_set(a->type, a->data, at,
                        at > j * n + j ? element_get(a->type, a->data, at) / root
                        : j < n - 1    ? root
                                       : 1e-3);
}

/* The reciprocal of that sum, by back substitution. */
static struct projection reciprocal_condition(operand factors)
{
    const int64_t n = factors.rows;
    const struct projection x = resized(signs(0), n), rcond = signs(1);
    long double sum = 0;
    x.at[n - 1].value = 1;
    for (int64_t j = n - 1; j >= 0; j--) {
        const wide known = x.at[j].value / view_get(&factors, j, j);
        sum += cabsl(known);
        for (int64_t i = 0; i < j; i++)
            x.at[i].value -= view_get(&factors, i, j) * known;
    }
    free(x.at);
    *rcond.at = (struct component){1 / sum, 1 / (sum * sum)};
    return rcond;
}

/* The first elements of the last column, as a row. */
static struct projection last_column(struct gpublas_view matrix, int64_t length)
{
    matrix.offset += (matrix.columns - 1) * matrix.column_stride;
    return project(transposed(leading(matrix, length, 1), 'T'));
}

/* The side of the identity that has only inputs. */
static struct projection project_inputs(const struct problem *p, int member)
{
    operand a = operand_view(&p->a, member), b = operand_view(&p->b, member);
    operand start = operand_view(&p->start, member);
    switch (p->is.routine->family) {
    case GEMM:
    case GEMM_BATCH:
    case SYMM:
        return times(project(a), b);
    case SYRK:
        return times(project(a), transposed(a, 'T'));
    case TRMM:
        return times(project(a), start);
    case TRTRI:
        return signs(start.rows);
    case GELS: /* the normal equations */
        return times(last_column(start, p->is.m), leading(start, p->is.m, p->is.n));
    case GECON:
        return reciprocal_condition(a);
    case TRSM:
    case TRTRS:
    case GETRF:
    case GESV:
    case POTRF:
    case GEQRF:
    case SYEVD:
    case GESDD:
        return project(start);
    case AXPY:
        return plus(project(a), project(start));
    case DOT:
        return inner_product(a, b);
    case NRM2:
        return square_root(inner_product(a, a));
    case GEMV:
        return times(project(b), transposed(a, 'T'));
    case GER:
        return plus(times(project(a), b), project(start));
    }
    abort();
}

/* For a square matrix's factors with a solution after them, stands for the matrix with its
 * right-hand sides after it. */
static struct projection project_lu_and_solution(operand both, operand pivots)
{
    const int64_t order = both.rows;
    const struct projection row =
        resized(project_lu(leading(both, order, order), pivots), both.columns);
    /* A residual scales with the factors, which are larger than their product. */
    for (int64_t j = order; j < both.columns; j++)
        for (int64_t i = 0; i < order; i++) {
            const wide x = view_get(&both, i, j);
            row.at[j].value += row.at[i].value * x;
            row.at[j].squares += row.at[i].squares * abs_squared(x);
        }
    return row;
}

/* Errors scale with the terms of a * x, which are larger than their sums. */
static struct projection project_normal_equations(operand a, struct projection x)
{
    const struct projection fit = times(x, transposed(a, 'T'));
    long double terms = 0, sums = 0;
    for (int64_t i = 0; i < fit.length; i++) {
        terms += fit.at[i].squares;
        sums += abs_squared(fit.at[i].value);
    }
    const struct projection row = times(fit, a);
    for (int64_t j = 0; j < row.length; j++)
        row.at[j].squares *= terms / sums;
    return row;
}

static struct projection project_output(const struct problem *p, int member)
{
    operand c = operand_view(&p->c, member), aside = operand_view(&p->aside, member);
    switch (p->is.routine->family) {
    case TRSM:
    case TRTRS:
        return times(project(operand_view(&p->a, member)), c);
    case TRTRI:
        return times(project(operand_view(&p->start, member)), c);
    case GELS:
        return project_normal_equations(leading(operand_view(&p->start, member), p->is.m, p->is.n),
                                        last_column(c, p->is.n));
    case GETRF:
        return project_lu(c, aside);
    case GESV:
        return project_lu_and_solution(c, aside);
    case POTRF:
        return project_cholesky(c, p->c.upper ? 'U' : 'L');
    case GEQRF:
        return project_qr((struct reflectors){c, aside});
    default:
        return project(c);
    }
}

struct problem problem_new(const char *text)
{
    struct problem p = {.is = parse_case(text)};
    const enum family family = p.is.routine->family;
    const double multiply_adds = lay_out(&p);
    p.a.type = p.b.type = p.is.routine->input;
    p.c.type = p.start.type = p.u.type = p.vt.type = p.is.routine->output;
    p.a.batch = p.b.batch = p.c.batch = p.start.batch = p.is.batch;
    p.aside.type = family == GEQRF       ? p.c.type
                   : is_spectral(family) ? real_type_of(p.c.type)
                                         : GPUBLAS_I64;
    struct operand *const outputs[] = {&p.aside, &p.u, &p.vt};
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        outputs[i]->batch = p.is.batch;
        if (operand_count(outputs[i]) > 0)
            outputs[i]->data = must_allocate(operand_bytes(outputs[i]));
    }
    if (is_spectral(family)) {
        p.first_values = must_allocate(p.aside.rows * sizeof *p.first_values);
        p.first_values[0] = NAN;
    }

    size_t bytes = operand_bytes(&p.c);
    p.c.data = must_allocate(bytes);
    struct operand *const inputs[] = {&p.a, &p.b, &p.start};
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        if (operand_count(inputs[i]) > 0)
            operand_randomize(inputs[i], i + 1);
        bytes += operand_bytes(inputs[i]);
    }
    if (family == GECON)
        make_factors(&p.a);
    p.work.flops = multiply_adds * (gpublas_type_is_complex(p.a.type) ? 8 : 2);
    p.work.bytes = multiply_adds > 0 || is_spectral(family) ? 0 : (double)bytes;
    p.expected = must_allocate(p.is.batch * sizeof *p.expected);
    for (int member = 0; member < p.is.batch; member++)
        p.expected[member] = project_inputs(&p, member);
    return p;
}

void problem_free(struct problem *problem)
{
    free(problem->a.data);
    free(problem->b.data);
    free(problem->c.data);
    free(problem->start.data);
    free(problem->aside.data);
    free(problem->u.data);
    free(problem->vt.data);
    free(problem->first_values);
    for (int member = 0; member < problem->is.batch; member++)
        free(problem->expected[member].at);
    free(problem->expected);
}

void problem_reset(const struct problem *problem)
{
    operand_overwrite(&problem->c, &problem->start);
    operand_overwrite(&problem->aside, &(struct operand){0});
    operand_overwrite(&problem->u, &(struct operand){0});
    operand_overwrite(&problem->vt, &(struct operand){0});
}

/* Relative to the root of a component's squares. Rounding errors add as a random walk, and this is
 * some 40 deviations of a chain's, or 14 of one narrow rounding. TF32 in place of f32 is over it,
 * and so is a lost tile in any type. A longer sum than LONGEST_CHAIN is made in parallel parts, and
 * is no worse. Integers and their projections are exact. */
static double tolerance(const struct problem *problem)
{
    enum { LONGEST_CHAIN = 1 << 16 };
    if (problem->c.type == GPUBLAS_I32)
        return 0;
    return 12 * problem_roundoff(problem) *
               sqrt((double)smaller(problem->depth, LONGEST_CHAIN) + 4) +
           6 * problem->is.routine->rounding;
}

static bool has_right_pivots(const struct problem *problem)
{
    const enum family family = problem->is.routine->family;
    operand factors = operand_view(&problem->c, 0);
    return (family != GETRF && family != GESV) ||
           (pivots_are_in_range(operand_view(&problem->aside, 0), factors.rows) &&
            multipliers_are_bounded(factors));
}

bool problem_solved(const struct problem *problem, const char *contender)
{
    if (is_spectral(problem->is.routine->family))
        return spectrum_is_right(problem, contender);
    if (!has_right_pivots(problem)) {
        fprintf(stderr, "%s chooses wrong pivots in %s\n", contender, problem->is.name);
        return false;
    }
    const double limit = tolerance(problem);
    long long wrong = 0, column = 0;
    for (int member = 0; member < problem->is.batch; member++) {
        const struct projection found = project_output(problem, member);
        for (int64_t i = 0; i < found.length; i++, column++) {
            const struct component is = found.at[i], should_be = problem->expected[member].at[i];
            const long double size = sqrtl(fmaxl(fmaxl(is.squares, should_be.squares), LDBL_MIN));
            const long double error = cabsl(is.value - should_be.value) / size;
            if (!(error <= limit && isfinite(is.squares)) && wrong++ == 0)
                fprintf(stderr, "%s is wrong in %s: column %lld has an error of %.2Lg, over %.2g",
                        contender, problem->is.name, column, error, limit);
        }
        free(found.at);
    }
    if (wrong > 0)
        fprintf(stderr, ", and %lld of %lld are wrong\n", wrong, column);
    return wrong == 0;
}
