#include "check/solvers/factors.h"

/* Counts from 0. */
static int64_t pivot_row(operand *pivots, int64_t step)
{
    return (int64_t)view_get(pivots, step, 0) - 1;
}

bool pivots_are_in_range(operand pivots, int64_t rows)
{
    for (int64_t j = 0; j < pivots.rows; j++)
        if (pivot_row(&pivots, j) < j || pivot_row(&pivots, j) >= rows)
            return false;
    return true;
}

bool multipliers_are_bounded(operand factors)
{
    /* Complex pivots are chosen by the sum of their parts' sizes. */
    const double largest_square = (gpublas_type_is_complex(factors.type) ? 2 : 1) * (1 + 0x1p-20);
    bool bounded = true;
#pragma omp parallel for reduction(&& : bounded) schedule(dynamic, 16)
    for (int64_t j = 0; j < factors.columns; j++)
        for (int64_t i = j + 1; i < factors.rows; i++)
            bounded = bounded && abs_squared(view_get(&factors, i, j)) <= largest_square;
    return bounded;
}

struct projection project_lu(operand factors, operand pivots)
{
    operand l = triangle(leading(factors, factors.rows, pivots.rows), 'L', GPUBLAS_UNIT_DIAGONAL);
    operand u = triangle(leading(factors, pivots.rows, factors.columns), 'U', 0);
    const struct projection row = signs(factors.rows);
    for (int64_t i = 0; i < pivots.rows; i++) {
        const struct component displaced = row.at[i];
        row.at[i] = row.at[pivot_row(&pivots, i)];
        row.at[pivot_row(&pivots, i)] = displaced;
    }
    return times(times(row, l), u);
}

struct projection project_cholesky(operand factor, char uplo)
{
    operand l = transposed(triangle(factor, uplo, 0), uplo == 'L' ? 'N' : 'C');
    return times(project(l), transposed(l, 'C'));
}

/* Multiplies the row by I - tau v v^H, where v is column j of `vectors`. */
static void reflect(struct component *row, operand *vectors, int64_t j, wide tau)
{
    wide along = 0;
#pragma omp parallel if (vectors->rows - j > WORTH_THREADS)
    {
#pragma omp for reduction(+ : along)
        for (int64_t i = j; i < vectors->rows; i++)
            along += row[i].value * view_get(vectors, i, j);
#pragma omp for nowait
        for (int64_t i = j; i < vectors->rows; i++)
            row[i].value -= along * tau * conjl(view_get(vectors, i, j));
    }
}

struct projection times_q(struct projection row, struct reflectors q, char trans)
{
    operand vectors = triangle(q.vectors, 'L', GPUBLAS_UNIT_DIAGONAL);
    for (int64_t step = 0; step < q.tau.rows; step++) {
        const int64_t j = trans == 'N' ? step : q.tau.rows - 1 - step;
        const wide tau = view_get(&q.tau, j, 0);
        reflect(row.at, &vectors, j, trans == 'N' ? tau : conjl(tau));
    }
    return row;
}

struct projection project_qr(struct reflectors q)
{
    return times(times_q(signs(q.vectors.rows), q, 'N'), triangle(q.vectors, 'U', 0));
}
