#include "check/solvers/input.h"

#include "base/common.h"
#include "check/projection.h"

/* As near as LAPACK's own tests go. */
static void scale_to_content(const struct gpublas_view *view, enum content content)
{
    const struct format format = format_of(view->type);
    const long double small = format.smallest_normal / format.roundoff / 8;
    if (content == NEAR_OVERFLOW || content == NEAR_UNDERFLOW)
        matrix_scale(view, content == NEAR_UNDERFLOW ? small : 1 / small);
}

/* A run of ones in each column makes the matrix totally unimodular, so elimination is exact. It
 * stays so when rows are shuffled and negated. */
static void fill_with_ties(const struct gpublas_view *a, uint64_t *state)
{
    const int64_t stride = 7919; /* a prime */
    for (int64_t j = 0; j < a->columns; j++) {
        const int64_t first = j * stride % a->rows, last = random_between(state, first, a->rows);
        for (int64_t i = 0; i < a->rows; i++) {
            const int64_t rank = i * stride % a->rows;
            view_set(a, i, j, rank < first || rank > last ? 0 : i % 3 ? 1 : -1);
        }
    }
}

static void make_positive(const struct gpublas_view *a, long double factor)
{
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++)
            view_set(a, i, j, factor * (view_get(a, i, j) + 1 + I) / 2);
}

static void make_nearly_dependent(const struct gpublas_view *a)
{
    for (int64_t start = 1; start < a->columns; start *= 2)
        for (int64_t j = start + 1; j < smaller(2 * start, a->columns); j++) {
            const long double part = powl(0.1L, j - start - 1);
            for (int64_t i = 0; i < a->rows; i++)
                view_set(a, i, j, view_get(a, i, j - 1) + part * view_get(a, i, j));
        }
}

static void clear_column(const struct gpublas_view *a, int64_t first_row, int64_t j)
{
    for (int64_t i = first_row; i < a->rows && j < a->columns; i++)
        view_set(a, i, j, 0);
}

static void make_degenerate(const struct gpublas_view *a, enum solver solver, int64_t first)
{
    for (int64_t j = first; j < a->columns; j += 40)
        if (a->structure)
            view_set(a, j, j, 0);
        else
            clear_column(a, 0, j);
    for (int64_t j = 0; j < first && j < a->columns && uses_reflectors(solver); j++) {
        clear_column(a, j + 1, j);
        view_set(a, j, j, creall(view_get(a, j, j)));
    }
}

/* A triangle that is well conditioned, and is half of a definite matrix. The diagonal's imaginary
 * parts stay, since Cholesky is to ignore them. */
static void make_dominant(struct array *matrix, char uplo, char diag)
{
    const struct gpublas_view *a = &matrix->view;
    const long double weight = 2 * sqrtl(a->rows) + 1;
    matrix->view = triangle(matrix->view, uplo, diag == 'U' ? GPUBLAS_UNIT_DIAGONAL : 0);
    if (diag == 'U')
        matrix_scale(a, 1 / weight);
    for (int64_t i = 0; i < a->rows; i++)
        view_set(a, i, i, view_get(a, i, i) + weight);
    array_guard_all_but(matrix, *a);
}

/* The host would not finish the factors of a matrix that is not definite. */
static bool is_flawed_after_factoring(enum solver solver)
{
    return factoring_of(solver) == POTRF && takes_factors(solver);
}

static void give_content(const struct gpublas_view *a, const struct trial *trial, uint64_t *state)
{
    const enum solver solver = trial->arguments.solver;
    const int64_t at = trial->place - 1;
    if (trial->arguments.diag != 'U')
        scale_to_content(a, trial->content);
    if (trial->content == OVERFLOWING_SUMS)
        make_positive(a, format_of(a->type).largest / 2000);
    if (trial->content == NEARLY_DEPENDENT)
        make_nearly_dependent(a);
    if (trial->content == TIED)
        fill_with_ties(a, state);
    if (trial->content == DEGENERATE && !is_flawed_after_factoring(solver))
        make_degenerate(a, solver, at);
    if (trial->content == WITH_NAN || trial->content == WITH_INFINITY)
        view_set(a, at, at, trial->content == WITH_NAN ? NAN : -INFINITY);
    if (trial->content == SUBNORMAL) {
        const struct gpublas_view column = leading(*a, a->rows, 1);
        matrix_scale(&column, format_of(a->type).smallest_normal / 16);
    }
}

static void guard_all_but_reflectors(const struct call *call)
{
    const struct arguments *given = &call->arguments;
    const struct array *a = &call->arrays[A];
    const struct gpublas_view all = as_for_qr(given, a->view), *t = &call->arrays[T].view;
    struct gpublas_view vectors = triangle(leading(all, all.rows, given->k), 'L', 0);
    vectors.above = -1;
    array_guard_all_but(a, as_for_qr(given, vectors));
    for (int64_t j = 0; j < t->columns; j++)
        for (int64_t i = j % t->rows + 1; i < t->rows; i++)
            view_set(t, i, j, NAN);
}

static void factor_on_host(struct call *call, const struct trial *trial)
{
    const struct arguments *given = &trial->arguments;
    const struct gpublas_view *a = &call->arrays[A].view;
    struct call factoring = *call;
    factoring.arguments.solver = factoring_of(given->solver);
    factoring.arguments.m = a->rows;
    factoring.arguments.n = a->columns;
    if (takes_reflectors(given->solver))
        *(factoring_of(given->solver) == GELQF ? &factoring.arguments.m : &factoring.arguments.n) =
            given->k;
    call_host(&factoring);
    if (trial->content == DEGENERATE && is_flawed_after_factoring(given->solver))
        make_degenerate(a, given->solver, trial->place - 1);
}

/* The 1-norm, of a Hermitian matrix if the view is a triangle. */
static double largest_column_sum(struct gpublas_view a)
{
    long double largest = 0;
    a.structure |= a.structure ? GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL : 0;
    for (int64_t j = 0; j < a.columns; j++) {
        long double sum = 0;
        for (int64_t i = 0; i < a.rows; i++)
            sum += sqrtl(abs_squared(view_get(&a, i, j)));
        largest = fmaxl(largest, sum);
    }
    return (double)rounded_to(real_type_of(a.type), largest);
}

/* As LAPACK's documentation states it, or more for the condition numbers of some types. */
static int64_t least_work(const struct arguments *given)
{
    const enum solver solver = given->solver;
    const int64_t least = smaller(given->m, given->n);
    const bool is_by_rows =
        solver_has(solver, "side") ? given->side == 'R' : factoring_of(solver) == GELQF;
    if (solver == GELS)
        return least + larger(least, given->k);
    return solver_has(solver, "rcond") ? 4 * given->n
                                       : (is_by_rows ? given->m : given->n) * given->nb;
}

static enum scaling scaling_of(const struct trial *trial)
{
    const enum content content = trial->content;
    if (trial->arguments.solver == GELS)
        return content == RANDOM || content == DEGENERATE ? NEVER_SCALES : MUST_SCALE;
    if (!solver_has(trial->arguments.solver, "rcond") || content == RANDOM ||
        trial->arguments.diag == 'U')
        return NEVER_SCALES;
    return content == DEGENERATE || content == VANISHING_PIVOT ? MUST_SCALE : MAY_SCALE;
}

static struct array matrix_of(const struct trial *trial, uint64_t *state)
{
    const struct arguments *given = &trial->arguments;
    const enum solver solver = given->solver;
    struct gpublas_view shape = {.rows = solver_has(solver, "m") ? given->m : given->n,
                                 .columns = given->n};
    if (solver_has(solver, "side"))
        shape =
            as_for_qr(given, leading(shape, given->side == 'R' ? given->n : given->m, given->k));
    struct array matrix = array_new(given->type, shape.rows, shape.columns, trial->gap, state);
    if (solver_has(solver, "uplo"))
        make_dominant(&matrix, given->uplo, given->diag);
    const struct gpublas_view upright = as_for_qr(given, matrix.view);
    give_content(&upright, trial, state);
    return matrix;
}

/* All zeros for a routine that has none. */
static struct array right_hand_sides(const struct trial *trial, uint64_t *state)
{
    const struct arguments *given = &trial->arguments;
    const int64_t m = given->m, n = given->n, gap = 2 * trial->gap;
    const bool has_m = solver_has(given->solver, "m");
    struct array b = {0};
    if (solver_has(given->solver, "c"))
        b = array_new(given->type, m, n, gap, state);
    if (solver_has(given->solver, "b"))
        b = array_new(given->type, has_m ? larger(m, n) : n, given->k, gap, state);
    scale_to_content(&b.view, trial->content == WITH_HUGE_B ? NEAR_OVERFLOW : trial->content);
    if (given->solver == GELS && gap > 0)
        array_guard_all_but(&b, leading(b.view, given->trans == 'N' ? m : n, given->k));
    return b;
}

/* With a gap, what the routine may not read is NaN. Without, LAPACKE's check lets it pass. */
struct call input_new(const struct trial *trial, struct array *matrix)
{
    const struct arguments *given = &trial->arguments;
    const enum solver solver = given->solver;
    const int64_t gap = trial->gap;
    uint64_t state = trial->seed;
    struct call call = {*given, .min_lwork = gap % 2, .least_work = least_work(given),
                        .scaling = scaling_of(trial)};
    *matrix = matrix_of(trial, &state);
    const struct gpublas_view *a = &call.arrays[A].view;
    call.arrays[A] = array_clone(matrix);

    const int64_t steps = takes_reflectors(solver) ? given->k : smaller(a->rows, a->columns);
    if (factoring_of(solver) == GETRF)
        call.arrays[PIVOTS] = array_new(GPUBLAS_I64, steps, 1, gap, &state);
    if (solver_has(solver, "tau"))
        call.arrays[TAU] = array_new(given->type, steps, 1, gap, &state);
    if (solver_has(solver, "t"))
        call.arrays[T] = array_new(given->type, given->nb, steps, gap, &state);
    if (solver_has(solver, "anorm"))
        call.anorm = largest_column_sum(transposed(*a, given->norm == 'I' ? 'T' : 'N'));
    if (takes_factors(solver) && factoring_of(solver) != NO_FACTORING)
        factor_on_host(&call, trial);
    if (takes_reflectors(solver) && gap > 0)
        guard_all_but_reflectors(&call);
    if (trial->content == VANISHING_PIVOT)
        view_set(a, trial->place - 1, trial->place - 1, format_of(a->type).smallest_normal / 16);
    call.arrays[B] = right_hand_sides(trial, &state);
    return call;
}
