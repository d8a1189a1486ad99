/* The SVD and least squares, for a matrix that is too tall for the device.
 *
 * Each block of rows is factored by QR on its way through the device. The blocks' triangles, one
 * above the other, make a shorter problem with the same values and t. Each block's Q then turns its
 * part of that problem's z, or of a wide system's solution, into its own rows.
 *
 * The caller's inputs change only after the shorter problem has been solved, and all of the other
 * steps finish on the host if the device fails. */
#include "cpu/elements.h"
#include "lapack/gesdd.h"
#include "lapack/reflectors.h"
#include "lapack/solve.h"
#include "lapack/staged.h"
#include "lapack/unsolved.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct blocks {
    const struct problem *whole;
    int64_t count;
    bool keeps_factors; /* otherwise the blocks take turns at the room for one */
    struct gpublas_view factors, tau, b;
    struct problem shorter;
};

/* Room for a block with its reflectors in scratch, and as many rows of b or z. */
static int64_t block_count(const struct problem *problem, int64_t budget)
{
    const int64_t n = problem->a.columns,
                  columns = 2 * n + problem->b.columns + 4 * smaller(n, DRIVER_BLOCK),
                  height = budget / (int64_t)gpublas_type_bytes(problem->a.type) / columns * 3 / 4;
    return larger(divide_up(problem->a.rows, larger(height, 1)), 2);
}

static struct span rows_of_block(const struct blocks *blocks, int64_t block)
{
    const int64_t rows = blocks->whole->a.rows;
    return span_between(rows * block / blocks->count, rows * (block + 1) / blocks->count);
}

/* Column-major, and without memory so far. */
static struct gpublas_view dense(const struct problem *problem, int64_t rows, int64_t columns)
{
    return (struct gpublas_view){.rows = rows,
                                 .columns = columns,
                                 .row_stride = 1,
                                 .column_stride = rows,
                                 .type = problem->a.type};
}

/* Its a is the stack of triangles. */
static struct problem shorter_problem(const struct problem *whole, int64_t triangles)
{
    const int64_t n = whole->a.columns;
    struct problem shorter = *whole;
    shorter.a = dense(whole, triangles * n, n);
    shorter.b = dense(whole, triangles * n, whole->b.columns);
    shorter.z = dense(whole, triangles * n, whole->z.columns);
    return shorter;
}

/* Each round at least halves the rows, so it can go on until four triangles or fewer are left. */
bool can_split_rows(const struct problem *problem, int64_t budget)
{
    const int64_t n = problem->a.columns;
    const struct problem last = shorter_problem(problem, 4);
    return problem->z.columns <= n && problem->a.rows >= 2 * n * block_count(problem, budget) &&
           staged_surely_fits(&last, budget);
}

static struct problem geqrf_of(const struct blocks *blocks, int64_t block)
{
    const struct span rows = rows_of_block(blocks, block);
    struct problem geqrf = problem_for(&geqrf_driver, blocks->whole);
    geqrf.result_in_a = A_AS_IN_ROW;
    geqrf.a = rows_of(blocks->factors, blocks->keeps_factors ? rows : span_of(rows.length));
    geqrf.a.diagonal = 0;
    geqrf.tau = columns_of(blocks->tau, (struct span){block, 1});
    return geqrf;
}

static void multiply_block(struct session *session, const struct blocks *blocks, int64_t block,
                           bool transposes, bool conjugates, struct gpublas_view c)
{
    struct problem ormqr = geqrf_of(blocks, block);
    ormqr.driver = &ormqr_driver;
    ormqr.b = rows_of(c, rows_of_block(blocks, block));
    ormqr.transposes = transposes;
    ormqr.conjugates = conjugates;
    solve_part(session, &ormqr);
}

/* A block's rows in an operand of the shorter problem, and their place in one of the whole. */
static struct gpublas_view stacked(const struct blocks *blocks, int64_t block,
                                   struct gpublas_view view)
{
    return rows_of(view, (struct span){block * blocks->tau.rows, blocks->tau.rows});
}

static struct gpublas_view top_of(const struct blocks *blocks, int64_t block,
                                  struct gpublas_view view)
{
    return rows_of(view, (struct span){rows_of_block(blocks, block).start, blocks->tau.rows});
}

static void reduce_block(struct session *session, const struct blocks *blocks, int64_t block)
{
    const struct problem *whole = blocks->whole, geqrf = geqrf_of(blocks, block);
    view_copy_stored(rows_of(whole->a, rows_of_block(blocks, block)), geqrf.a);
    solve_part(session, &geqrf);
    view_copy_stored(triangle_of(rows_of(geqrf.a, span_of(geqrf.a.columns)), UPPER, 0),
                     stacked(blocks, block, blocks->shorter.a));
    if (!whole->transposes)
        multiply_block(session, blocks, block, true, true, blocks->b);
    view_copy_stored(top_of(blocks, block, blocks->b), stacked(blocks, block, blocks->shorter.b));
}

static void expand(struct session *session, const struct blocks *blocks, bool conjugates,
                   struct gpublas_view from, struct gpublas_view to)
{
    for (int64_t block = 0; block < blocks->count && !view_is_empty(&to); block++) {
        emit_on_host(session, filling_with_zeros(rows_of(to, rows_of_block(blocks, block))));
        view_copy_stored(stacked(blocks, block, from), top_of(blocks, block, to));
        multiply_block(session, blocks, block, false, conjugates, to);
    }
}

/* The blocks were not scaled. Whatever went wrong with them shows in their triangles. */
static bool is_in_range(struct gpublas_view matrix)
{
    const double size = elements_size(matrix), epsilon = epsilon_of(matrix.type),
                 least =
                     (gpublas_type_is_double(matrix.type) ? DBL_MIN : FLT_MIN) / epsilon / epsilon;
    return size == 0 || (size > least && size < 1 / least);
}

static int64_t solve_blocks(struct session *session, const struct blocks *blocks)
{
    const struct problem *whole = blocks->whole, *shorter = &blocks->shorter;
    const struct gpublas_view given =
        whole->transposes ? rows_of(whole->b, span_of(whole->a.columns)) : whole->b;
    view_copy_stored(given, blocks->b);
    for (int64_t block = 0; block < blocks->count && session->status == GPUBLAS_OK; block++)
        reduce_block(session, blocks, block);
    if (session->status == GPUBLAS_OK && !(is_in_range(shorter->a) && is_in_range(given)))
        session->status = isfinite(elements_size(whole->a)) && isfinite(elements_size(given))
                              ? NEEDS_SCALING
                              : NOT_FINITE;
    if (solve_staged(session, shorter) == NOT_STARTED)
        return NOT_STARTED;

    const struct gpublas_view in_a = problem_result(whole, OPERAND_A);
    if (whole->result_in_a == A_GETS_T)
        view_copy_stored(problem_result(shorter, OPERAND_A), in_a);
    if (whole->result_in_a == A_GETS_Z)
        expand(session, blocks, false, shorter->a, in_a);
    expand(session, blocks, false, shorter->z, whole->z);
    if (whole->transposes) {
        expand(session, blocks, true, shorter->b, whole->b);
        return 0;
    }
    for (int64_t block = 0; block < blocks->count; block++)
        view_copy_stored(stacked(blocks, block, shorter->b), top_of(blocks, block, blocks->b));
    view_copy_stored(blocks->b, whole->b);
    return 0;
}

int64_t solve_by_row_blocks(struct session *session, const struct problem *problem)
{
    const int64_t m = problem->a.rows, n = problem->a.columns,
                  count = block_count(problem, session->budget);
    const bool keeps_factors =
        wants_z(problem) || (problem->transposes && !view_is_empty(&problem->b));
    struct blocks blocks = {problem,
                            count,
                            keeps_factors,
                            dense(problem, keeps_factors ? m : divide_up(m, count), n),
                            dense(problem, n, count),
                            dense(problem, m, problem->b.columns),
                            shorter_problem(problem, count)};
    struct gpublas_view *views[] = {&blocks.factors,   &blocks.tau,       &blocks.b,
                                    &blocks.shorter.a, &blocks.shorter.b, &blocks.shorter.z};
    bool has_memory = true;
    for (int i = 0; i < COUNT_OF(views); i++) {
        /* OpenBLAS's complex gemv reads one element past the end of a row. */
        views[i]->buffer = calloc(views[i]->rows * (views[i]->columns + 1) + 1,
                                  gpublas_type_bytes(views[i]->type));
        has_memory &= views[i]->buffer != NULL;
    }
    const int64_t info = has_memory ? solve_blocks(session, &blocks) : NOT_STARTED;
    for (int i = 0; i < COUNT_OF(views); i++)
        free(views[i]->buffer);
    return info;
}
