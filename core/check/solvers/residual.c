#include "check/solvers/residual.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

long double frobenius_norm(operand a)
{
    long double sum = 0;
    for (int64_t j = 0; j < a.columns; j++)
        for (int64_t i = 0; i < a.rows; i++)
            sum += view_has(&a, i, j) ? abs_squared(view_get(&a, i, j)) : 0;
    return sqrtl(sum);
}

long double distance(struct projection x, struct projection y, long double scale)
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
    return distance(project(a), product, frobenius_norm(a));
}

/* By the transposes, so that one right-hand side is checked element by element. */
long double residual_of_solution(operand a, operand x, operand b)
{
    return distance(project(transposed(b, 'T')),
                    times(project(transposed(x, 'T')), transposed(a, 'T')),
                    frobenius_norm(a) * frobenius_norm(x));
}

long double residual_of_inverse(operand a, operand inverse)
{
    return distance(signs(a.rows), times(project(inverse), a),
                    frobenius_norm(a) * frobenius_norm(inverse));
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
                    frobenius_norm(c));
}

/* Multiplies the row by I - V T V^H for each block. */
static struct projection times_blocks(struct projection row, operand vectors, operand t)
{
    for (int64_t start = 0; start < t.columns; start += t.rows) {
        const int64_t width = smaller(t.rows, t.columns - start), height = vectors.rows - start;
        operand v = triangle(leading(trailing(vectors, start, start), height, width), 'L',
                             GPUBLAS_UNIT_DIAGONAL);
        const struct projection part = signs(height);
        memcpy(part.at, row.at + start, height * sizeof *part.at);
        const struct projection change = times(
            times(times(part, v), triangle(leading(trailing(t, 0, start), width, width), 'U', 0)),
            transposed(v, 'C'));
        for (int64_t i = 0; i < height; i++)
            row.at[start + i].value -= change.at[i].value;
        free(change.at);
    }
    return row;
}

long double residual_of_triangles(struct reflectors q, operand t)
{
    const int64_t order = q.vectors.rows;
    return distance(times_blocks(signs(order), q.vectors, t), times_q(signs(order), q, 'N'),
                    sqrtl(order));
}

long double residual_of_r(operand a, operand r)
{
    return distance(times(project(transposed(a, 'C')), a), times(project(transposed(r, 'C')), r),
                    frobenius_norm(a) * frobenius_norm(a));
}

struct projection project_misfit(operand a, operand x, operand b)
{
    const struct projection fit = times(project(transposed(x, 'C')), transposed(a, 'C'));
    for (int64_t i = 0; i < fit.length; i++)
        fit.at[i].value = -fit.at[i].value;
    return plus(project(transposed(b, 'C')), fit);
}

long double length_of(struct projection row)
{
    return distance(row, resized(signs(0), row.length), 1);
}

long double residual_of_least_squares(operand a, operand x, operand b)
{
    return length_of(times(project_misfit(a, x, b), a)) / frobenius_norm(a) /
           (frobenius_norm(a) * frobenius_norm(x) + frobenius_norm(b));
}

long double residual_of_rest(operand a, operand x, operand b, operand rest)
{
    return fabsl(length_of(project_misfit(a, x, b)) - length_of(project(transposed(rest, 'C')))) /
           (frobenius_norm(a) * frobenius_norm(x) + frobenius_norm(b));
}
