#include "check/solvers/input.h"

static void scale(const struct gpublas_view *view, long double factor)
{
    for (int64_t j = 0; j < view->columns; j++)
        for (int64_t i = 0; i < view->rows; i++)
            if (view_stores(view, i, j))
                view_set(view, i, j, factor * view_get(view, i, j));
}

/* As near as LAPACK's own tests go. */
static void scale_to_content(const struct gpublas_view *view, enum content content)
{
    const struct format format = format_of(view->type);
    const long double small = format.smallest_normal / format.roundoff / 8;
    if (content == NEAR_OVERFLOW || content == NEAR_UNDERFLOW)
        scale(view, content == NEAR_UNDERFLOW ? small : 1 / small);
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

static void clear_column(const struct gpublas_view *a, int64_t first_row, int64_t j)
{
    for (int64_t i = first_row; i < a->rows && j < a->columns; i++)
        view_set(a, i, j, 0);
}

static void make_degenerate(const struct gpublas_view *a, enum solver factoring, int64_t first)
{
    for (int64_t j = first; j < a->columns; j += 40)
        if (factoring == POTRF)
            view_set(a, j, j, 0);
        else
            clear_column(a, 0, j);
    for (int64_t j = 0; j < first && j < a->columns && factoring == GEQRF; j++) {
        clear_column(a, j + 1, j);
        view_set(a, j, j, creall(view_get(a, j, j)));
    }
}

/* The diagonal's imaginary parts stay, since they are to be ignored. */
static void make_definite(struct array *matrix, char uplo)
{
    const struct gpublas_view *a = &matrix->view;
    matrix->view = triangle(matrix->view, uplo, 0);
    array_guard_all_but(matrix, *a);
    for (int64_t i = 0; i < a->rows; i++)
        view_set(a, i, i, view_get(a, i, i) + 2 * sqrtl(a->rows) + 1);
}

static void give_content(const struct gpublas_view *a, const struct trial *trial, uint64_t *state)
{
    const enum solver solver = trial->arguments.solver;
    const int64_t at = trial->place - 1;
    scale_to_content(a, trial->content);
    if (trial->content == OVERFLOWING_SUMS)
        make_positive(a, format_of(a->type).largest / 2000);
    if (trial->content == TIED)
        fill_with_ties(a, state);
    if (trial->content == DEGENERATE && solver != POTRI)
        make_degenerate(a, factoring_of(solver), at);
    if (trial->content == WITH_NAN || trial->content == WITH_INFINITY)
        view_set(a, at, at, trial->content == WITH_NAN ? NAN : -INFINITY);
    if (trial->content == SUBNORMAL) {
        const struct gpublas_view column = leading(*a, a->rows, 1);
        scale(&column, format_of(a->type).smallest_normal / 16);
    }
}

/* Leaves in A only what the routine may read. */
static void factor_on_host(struct call *call, const struct trial *trial)
{
    const struct arguments *given = &trial->arguments;
    const struct array *a = &call->arrays[A];
    struct call factoring = *call;
    factoring.arguments.solver = factoring_of(given->solver);
    factoring.arguments.m = a->view.rows;
    factoring.arguments.n = given->solver > GEQRF ? given->k : given->n;
    call_host(&factoring);
    if (given->solver == POTRI && trial->content == DEGENERATE)
        make_degenerate(&a->view, POTRF, trial->place - 1);
    if (given->solver > GEQRF) {
        struct gpublas_view vectors = triangle(leading(a->view, a->view.rows, given->k), 'L', 0);
        vectors.above = -1;
        array_guard_all_but(a, vectors);
    }
}

struct call input_new(const struct trial *trial, struct array *matrix)
{
    const struct arguments *given = &trial->arguments;
    const enum solver solver = given->solver, factoring = factoring_of(solver);
    const int64_t m = given->m, n = given->n, k = given->k, gap = trial->gap;
    const int64_t rows = solver == GETRF || (factoring == GEQRF && given->side != 'R') ? m : n;
    const int64_t steps = solver > GEQRF ? k : rows < n ? rows : n;
    uint64_t state = trial->seed;
    struct call call = {*given, .min_lwork = gap % 2};

    *matrix = array_new(given->type, rows, solver == ORMQR ? k : n, gap, &state);
    if (factoring == POTRF)
        make_definite(matrix, given->uplo);
    give_content(&matrix->view, trial, &state);
    call.arrays[A] = array_clone(matrix);
    if (factoring == GETRF)
        call.arrays[PIVOTS] = array_new(GPUBLAS_I64, steps, 1, gap, &state);
    if (factoring == GEQRF)
        call.arrays[TAU] = array_new(given->type, steps, 1, gap, &state);
    if (takes_factors(solver))
        factor_on_host(&call, trial);

    if (solver == ORMQR)
        call.arrays[B] = array_new(given->type, m, n, 2 * gap, &state);
    if (solver == GETRS || solver == GESV || solver == POTRS || solver == POSV)
        call.arrays[B] = array_new(given->type, n, k, 2 * gap, &state);
    scale_to_content(&call.arrays[B].view, trial->content);
    return call;
}

struct call call_clone(const struct call *call)
{
    struct call clone = *call;
    for (int role = 0; role < ROLE_COUNT; role++)
        clone.arrays[role] = array_clone(&call->arrays[role]);
    return clone;
}

void call_free(const struct call *call)
{
    for (int role = 0; role < ROLE_COUNT; role++)
        array_free(&call->arrays[role]);
}
