/* The routines of levels 2 and 3, as sums of products of matrices. */
#include "check/oracle.h"

#include "check/progress.h"
#include "check/views.h"

/* Larger problems are checked on a sample of diagonals, which crosses every row and column, and at
 * the last corner, where two edges' code meets. */
enum { TERMS_CHECKED = 50000, TERMS_THAT_AN_ELEMENT_COSTS = 6 };

/* BLAS's op(X), for a flag that may also be absent. */
static struct gpublas_view op(struct gpublas_view view, char trans)
{
    return transposes(trans) ? transposed(view, trans) : view;
}

static void add_on_its_side(struct sum *sum, const struct problem *p, wide alpha,
                            struct gpublas_view a, struct gpublas_view other, struct position at)
{
    a = op(a, p->trans_a);
    other = op(other, p->trans_b);
    const bool on_left = p->side == 'L';
    sum_add_product(sum, alpha, on_left ? &a : &other, on_left ? &other : &a, at.row, at.column);
}

static void add_times_transpose(struct sum *sum, const struct problem *p, wide alpha,
                                struct gpublas_view left, struct gpublas_view right,
                                struct position at)
{
    left = op(left, p->trans_a);
    right = transposed(op(right, p->trans_a), p->routine->traits & CONJUGATES ? 'C' : 'T');
    sum_add_product(sum, alpha, &left, &right, at.row, at.column);
}

static struct estimate multiplied(const struct problem *p, struct position at)
{
    const bool updates_rank = p->routine->form == FORM_RANK;
    const struct operand *second = p->b.storage ? &p->b : updates_rank ? &p->a : &p->c;
    const struct gpublas_view a = operand_view(&p->a, at.matrix);
    const struct gpublas_view b = operand_view(second, at.matrix);
    struct sum sum = {0};
    if (p->beta != 0)
        sum_add(&sum, p->beta, operand_value(&p->c, at));
    (updates_rank ? add_times_transpose : add_on_its_side)(&sum, p, p->alpha, a, b, at);
    if (updates_rank && p->b.storage)
        add_times_transpose(&sum, p, p->c.hermitian ? conjl(p->alpha) : p->alpha, b, a, at);
    return estimate_of(p, sum);
}

/* What one equation gives for its unknown, if the call's other unknowns are taken as right. The
 * bound is thus on the componentwise residual, whatever the matrix's condition. */
static struct estimate solved(const struct problem *p, struct position at)
{
    if (p->alpha == 0)
        return (struct estimate){0, 0};
    const struct gpublas_view a = operand_view(&p->a, at.matrix), op_a = op(a, p->trans_a);
    struct gpublas_view off_diagonal = a, solution = operand_view(&p->c, at.matrix);
    *(p->uplo == 'U' ? &off_diagonal.below : &off_diagonal.above) = -1;
    solution.buffer = p->c.after;
    const int64_t unknown = p->side == 'L' ? at.row : at.column;
    const wide diagonal = view_get(&op_a, unknown, unknown);
    struct sum sum = {0};
    sum_add(&sum, p->alpha, operand_value(&p->c, at));
    add_on_its_side(&sum, p, -1, off_diagonal, solution, at);
    sum.value /= diagonal;
    sum.size = sum.size / cabsl(diagonal) + size_of(sum.value);
    return estimate_of(p, sum);
}

void oracle_check_product(const struct problem *p)
{
    const int64_t wanted =
        p->batch * p->m * p->n * (p->k + TERMS_THAT_AN_ELEMENT_COSTS) / TERMS_CHECKED;
    /* An odd period falls on every place in a tile. */
    const int64_t period = smaller(wanted, smaller(p->m, p->n) - 1) | 1;
    const bool all_finite = p->values != VALUES_ONE_INFINITY && p->values != VALUES_ONE_NAN;
    EACH_STORED(&p->c, at)
    {
        const wide result = operand_result(&p->c, at);
        const bool is_last = at.row == p->m - 1 && at.column == p->n - 1;
        if ((at.row - at.column) % period == 0 || is_last || (all_finite && !is_finite(result)))
            oracle_expect(p, &p->c, at,
                          p->routine->traits & SOLVES ? solved(p, at) : multiplied(p, at));
        if (p->c.hermitian && at.row == at.column && cimagl(result) != 0)
            fail_test("c's diagonal is not real in row %d", (int)at.row);
    }
}
