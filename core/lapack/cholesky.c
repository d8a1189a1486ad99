/* Cholesky's factor: potrf, potrs, posv and potri; and lauum, which is half of that. */
#include "lapack/factor.h"
#include "lapack/inverse.h"
#include "lapack/solve.h"
#include "lapack/staged.h"

/* All work on the lower triangle. The transpose of a Hermitian matrix is its conjugate. */
static void describe(const struct call *call, struct problem *problem)
{
    problem->conjugates = call->uplo == 'U';
    problem->a = triangle_of(problem->conjugates ? view_transposed(problem->a) : problem->a, LOWER,
                             GPUBLAS_REAL_DIAGONAL);
}

/* ---- potrf. Factoring columns touches only their square on the diagonal; the rows below it are
 * solved for when later columns need them. */

/* Of posv too. */
static int64_t potrf_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, call->n + 6 * call->k) / 6;
}

static struct gpublas_op panel(const struct problem *problem, struct span columns)
{
    return factoring(GPUBLAS_PANEL_CHOLESKY, view_part(problem->a, columns, columns), problem->tau,
                     columns.start);
}

static struct gpublas_op trailing_update(struct gpublas_view a, struct span done,
                                         struct span columns)
{
    const struct gpublas_view below = view_part(a, columns, done);
    return product_of(-1, below, adjoint(below), 1, view_part(a, columns, columns));
}

static enum gpublas_status prepare(struct emitter *emitter, const struct problem *problem,
                                   struct span done, struct span columns, struct gpublas_op *update)
{
    *update = trailing_update(problem->a, done, columns);
    return emit(emitter, solving_from_right(update->a, adjoint(view_part(problem->a, done, done))));
}

static const struct factor_method cholesky = {GPUBLAS_TRI_ORDER,
                                              panel,
                                              NULL,
                                              prepare,
                                              .block_cost = 4,
                                              .arrivals = 2,
                                              .trailing_update = trailing_update};

static enum gpublas_status potrf(struct emitter *emitter, const struct problem *problem)
{
    TRY(factor(emitter, problem, &cholesky));
    return find_info(emitter, problem, GPUBLAS_REDUCE_FIRST_NOT_POSITIVE);
}

static enum gpublas_status potrf_batch(struct emitter *emitter, const struct problem *problem)
{
    struct factor_method method = cholesky;
    method.panel_width = GPUBLAS_PANEL_WIDTH;
    method.panel_with_info = GPUBLAS_PANEL_POTRF;
    return factor(emitter, problem, &method);
}

static int64_t potrf_by_halves(struct session *session, const struct problem *problem)
{
    const int64_t done = half_of(problem->a.columns);
    const int64_t info = factor_part(session, problem, span_of(done));
    if (info > 0)
        return info;
    update_later_columns(session, problem, &cholesky, done);
    return factor_later_columns(session, problem, &cholesky, done);
}

/* Committed columns already have the rows below their square, but committed rows do not. */
static int64_t resume_potrf(struct session *session, const struct problem *problem,
                            struct committed committed)
{
    struct problem leading = *problem;
    if (committed.info > 0)
        leading.a = view_part(leading.a, span_of(committed.info), span_of(committed.info));
    const int64_t done = committed.of_a;
    if (commits_rows(problem))
        update_later_columns(session, &leading, &cholesky, done);
    else
        emit_on_host(session, trailing_update(leading.a, span_of(done),
                                              span_between(done, leading.a.columns)));
    const int64_t info = factor_later_columns(session, &leading, &cholesky, done);
    return info > 0 ? info : committed.info;
}

static int64_t potrf_on_host(struct session *session, const struct problem *problem)
{
    return call_host_on(session, ROUTINE_spotrf, view_by_lines(problem->a),
                        (struct call){.uplo = view_is_column_major(&problem->a) ? 'L' : 'U'});
}

const struct driver potrf_driver = {FAMILY_POTRF,
                                    square_shapes,
                                    .describe = describe,
                                    .multiply_adds = potrf_multiply_adds,
                                    .device_cost = {0.6, 0},
                                    .host_cost = {1.7, 2},
                                    .panel = GPUBLAS_PANEL_CHOLESKY,
                                    .run = potrf,
                                    .run_batch = potrf_batch,
                                    .overlaps = true,
                                    .by_parts = potrf_by_halves,
                                    .can_split = can_split_factorization,
                                    .resume = resume_potrf,
                                    .may_commit_rows = true,
                                    .call_host = potrf_on_host};

/* ---- potrs */

static enum gpublas_status potrs(struct emitter *emitter, const struct problem *problem)
{
    const struct gpublas_view l = view_conjugated_if(problem->conjugates, problem->a);
    TRY(emit(emitter, solving(l, problem->b)));
    return emit(emitter, solving(adjoint(l), problem->b));
}

const struct driver potrs_driver = {FAMILY_POTRS,
                                    square_shapes,
                                    .describe = describe,
                                    .multiply_adds = solve_multiply_adds,
                                    .device_cost = {0.6, 0},
                                    .host_cost = {0.6, 0.6},
                                    .run = potrs,
                                    .by_parts = run_on_host_memory,
                                    .resume = resume_columns};

/* ---- posv */

static enum gpublas_status posv(struct emitter *emitter, const struct problem *problem)
{
    TRY(factor(emitter, problem, &cholesky));
    return unless_singular(emitter, problem, GPUBLAS_REDUCE_FIRST_NOT_POSITIVE, potrs);
}

static enum gpublas_status posv_batch(struct emitter *emitter, const struct problem *problem)
{
    TRY(potrf_batch(emitter, problem));
    return undoing_failures(emitter, problem, problem->b, potrs);
}

const struct driver posv_driver = {FAMILY_POSV,
                                   square_shapes,
                                   .describe = describe,
                                   .multiply_adds = potrf_multiply_adds,
                                   .device_cost = {1.1, 0},
                                   .host_cost = {1.7, 2.5},
                                   .panel = GPUBLAS_PANEL_CHOLESKY,
                                   .run = posv,
                                   .run_batch = posv_batch,
                                   .batch_saves_b = true,
                                   .overlaps = true,
                                   .by_parts = factor_then_use,
                                   .resume = resume_factor_then_use,
                                   .factors = &potrf_driver,
                                   .uses = &potrs_driver,
                                   .may_commit_rows = true};

/* ---- lauum */

static enum gpublas_status lauum(struct emitter *emitter, const struct problem *problem)
{
    return lauum_lower(emitter, problem->a);
}

/* No row or column of the product needs an earlier one of the factor. */
static int64_t resume_lauum(struct session *session, const struct problem *problem,
                            struct committed committed)
{
    const struct span left = span_between(committed.of_a, problem->a.rows);
    struct problem tail = *problem;
    tail.a = view_part(problem->a, left, left);
    if (commits_rows(problem))
        emit_on_host(session, multiplying(1, adjoint(tail.a),
                                          view_part(problem->a, left, span_of(left.start))));
    return solve_part(session, &tail);
}

const struct driver lauum_driver = {FAMILY_LAUUM,
                                    square_shapes,
                                    .describe = describe,
                                    .multiply_adds = potrf_multiply_adds,
                                    .device_cost = {0.4, 0},
                                    .host_cost = {1, 2},
                                    .run = lauum,
                                    .by_parts = run_on_host_memory,
                                    .resume = resume_lauum,
                                    .may_commit_rows = true};

/* ---- potri */

static int64_t potri_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, call->n) / 3;
}

static enum gpublas_status invert(struct emitter *emitter, const struct problem *problem)
{
    /* It is the caller's own triangle whose inverse has a small left residual. */
    TRY(invert_triangle(emitter, problem->conjugates ? view_transposed(problem->a) : problem->a));
    return lauum_lower(emitter, problem->a);
}

static enum gpublas_status potri(struct emitter *emitter, const struct problem *problem)
{
    return unless_singular(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO, invert);
}

const struct driver potri_driver = {FAMILY_POTRI,
                                    square_shapes,
                                    .describe = describe,
                                    .multiply_adds = potri_multiply_adds,
                                    .device_cost = {1.1, 0},
                                    .host_cost = {1.5, 5},
                                    .inverts = true,
                                    .run = potri,
                                    .by_parts = run_on_host_memory,
                                    .commits_whole = true};
