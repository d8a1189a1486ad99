#include "bench/spectrum.h"

#include "check/solvers/residual.h"

#include <stdio.h>

static double value(const struct problem *p, int64_t i)
{
    return (double)element_get(p->aside.type, p->aside.data, i);
}

static long double two_norm(const struct problem *p)
{
    return fmax(fabs(value(p, 0)), fabs(value(p, p->aside.rows - 1)));
}

/* Infinite if they are out of order or not numbers. */
static long double error_of_values(const struct problem *p)
{
    const int direction = p->is.routine->family == SYEVD ? 1 : -1;
    long double squares = 0, squares_of_matrix = 0, furthest = 0;
    for (int64_t i = 0; i < p->aside.rows; i++) {
        if (!(direction * (value(p, i) - value(p, larger(i - 1, 0))) >= 0))
            return INFINITY;
        squares += (long double)value(p, i) * value(p, i);
        squares_of_matrix += p->expected->at[i].squares;
        if (!isnan(p->first_values[0]))
            furthest = fmaxl(furthest, fabs(value(p, i) - p->first_values[i]));
    }
    return fmaxl(furthest, fabsl(sqrtl(squares) - sqrtl(squares_of_matrix))) / two_norm(p);
}

static long double loss_of_orthogonality(operand vectors)
{
    return distance(times(project(transposed(vectors, 'C')), vectors), signs(vectors.columns), 1);
}

static long double error_of_vectors(const struct problem *p)
{
    const bool is_svd = p->is.routine->family == GESDD;
    operand u = operand_view(is_svd ? &p->u : &p->c, 0),
            vt = is_svd ? operand_view(&p->vt, 0) : transposed(u, 'C');
    const struct projection row = project(u);
    for (int64_t i = 0; i < row.length; i++)
        row.at[i].value *= value(p, i);
    return distance(times(row, vt), project(operand_view(&p->start, 0)), two_norm(p)) +
           loss_of_orthogonality(u) + (is_svd ? loss_of_orthogonality(vt) : 0);
}

bool spectrum_is_right(const struct problem *p, const char *contender)
{
    const double limit = 10 * (p->is.m + 3) * problem_roundoff(p);
    const long double error =
        error_of_values(p) + (p->is.routine->omits_vectors ? 0 : error_of_vectors(p));
    if (!(error <= limit)) {
        fprintf(stderr, "%s is wrong in %s, or unlike the first contender: by %.2Lg, over %.2g\n",
                contender, p->is.name, error, limit);
        return false;
    }
    if (isnan(p->first_values[0]))
        for (int64_t i = 0; i < p->aside.rows; i++)
            p->first_values[i] = value(p, i);
    return true;
}
