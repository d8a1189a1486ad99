#include "check/solvers/residual.h"

#include <math.h>
#include <stdlib.h>

static long double norm(operand a)
{
    long double sum = 0;
    for (int64_t j = 0; j < a.columns; j++)
        for (int64_t i = 0; i < a.rows; i++)
            sum += view_has(&a, i, j) ? abs_squared(view_get(&a, i, j)) : 0;
    return sqrtl(sum);
}

/* Frees both rows. */
static long double distance(struct projection x, struct projection y, long double scale)
{
    long double sum = 0;
    for (int64_t i = 0; i < x.length; i++)
        sum += abs_squared(x.at[i].value - y.at[i].value);
    free(x.at);
    free(y.at);
    return sum == 0 ? 0 : sqrtl(sum) / scale;
}

long double residual_of_factors(operand a, struct projection product)
{
    return distance(project(a), product, norm(a));
}

/* By the transposes, so that one right-hand side is checked element by element. */
long double residual_of_solution(operand a, operand x, operand b)
{
    return distance(project(transposed(b, 'T')),
                    times(project(transposed(x, 'T')), transposed(a, 'T')), norm(a) * norm(x));
}

long double residual_of_inverse(operand a, operand inverse)
{
    return distance(signs(a.rows), times(project(inverse), a), norm(a) * norm(inverse));
}

long double residual_of_reflectors(struct reflectors q)
{
    long double furthest = 0;
    for (int64_t j = 0; j < q.tau.rows; j++) {
        const wide tau = view_get(&q.tau, j, 0);
        long double sum = 1;
        for (int64_t i = j + 1; i < q.vectors.rows; i++)
            sum += abs_squared(view_get(&q.vectors, i, j));
        furthest = fmaxl(furthest, fabsl(abs_squared(tau) * sum - 2 * creall(tau)));
    }
    return furthest;
}

long double residual_of_columns(struct reflectors q, operand columns)
{
    return distance(project(transposed(columns, 'C')),
                    times_q(resized(signs(columns.columns), columns.rows), q, 'C'),
                    sqrtl(columns.columns));
}

long double residual_of_product(struct reflectors q, char side, char trans, operand c,
                                operand product)
{
    return distance(project(product),
                    side == 'L' ? times(times_q(signs(c.rows), q, trans), c)
                                : times_q(project(c), q, trans),
                    norm(c));
}
