/* Least squares and minimum norm, for a matrix of full rank: gels.
 *
 * A wide matrix is described by its transpose, so a is tall and has QR factors. Where b meets a's
 * transpose, the system is underdetermined. */
#include "lapack/reflectors.h"
#include "lapack/solve.h"

#include <float.h>
#include <math.h>

static struct shapes shapes(const struct call *call)
{
    const int64_t least = smaller(call->m, call->n);
    return (struct shapes){.a = {call->m, call->n},
                           .b = {larger(call->m, call->n), call->k},
                           .tau = least,
                           .least_work = least + larger(least, call->k)};
}

/* Without right-hand sides, LAPACK does not factor. Without a matrix it clears b, which is the
 * solution of an underdetermined system with no equations. */
static void describe(const struct call *call, struct problem *problem)
{
    if (call->m < call->n) {
        problem->a = view_transposed(problem->a);
        problem->transposes = !problem->transposes;
    }
    if (call->k == 0)
        problem->a.columns = 0;
    problem->transposes |= problem->a.columns == 0;
}

static int64_t multiply_adds(const struct call *call)
{
    const int64_t least = smaller(call->m, call->n), most = larger(call->m, call->n);
    return qr_multiply_adds(call) + volume(least, 4 * most - least, call->k) / 2;
}

/* The rows of b that hold the right-hand sides, or else the solution. */
static struct gpublas_view short_b(const struct problem *problem)
{
    return rows_of(problem->b, span_of(problem->a.columns));
}

static struct gpublas_view right_hand_sides(const struct problem *problem)
{
    return problem->transposes ? short_b(problem) : problem->b;
}

/* ---- LAPACK's guard. It scales a matrix whose largest element is near overflow or underflow, and
 * its factors stay scaled. The Frobenius norm bounds that element from both sides. */

static bool is_in_range(const struct gpublas_view *matrix, double norm)
{
    const double least =
        gpublas_type_is_double(matrix->type) ? DBL_MIN / DBL_EPSILON : FLT_MIN / FLT_EPSILON;
    return norm < 1 / least && norm > least * sqrt((double)matrix->rows * (double)matrix->columns);
}

static bool needs_scaling(const struct problem *problem, double a_norm, double b_norm)
{
    const struct gpublas_view b = right_hand_sides(problem);
    return !is_in_range(&problem->a, a_norm) || (b_norm != 0 && !is_in_range(&b, b_norm));
}

/* nrm2 takes a vector, so strips are packed without gaps first. */
static enum gpublas_status frobenius_norm(struct emitter *emitter, struct gpublas_view matrix,
                                          double *norm)
{
    const struct gpublas_view lines = view_by_lines(matrix);
    const int64_t width = divide_up(lines.columns, 16);
    const double scratch_used = emitter->scratch_used;
    struct gpublas_view model = {
        .rows = lines.rows * width, .columns = 1, .row_stride = 1, .type = lines.type};
    struct gpublas_view vector = emitter_scratch_like(emitter, &model);
    model.rows = divide_up(lines.columns, width);
    model.type = real_type_of(lines.type);
    const struct gpublas_view norms = emitter_scratch_like(emitter, &model);
    model.rows = 1;
    const struct gpublas_view total = emitter_scratch_like(emitter, &model);
    for (int64_t i = 0; i < norms.rows; i++) {
        const struct gpublas_view strip =
            columns_of(lines, span_from(i * width, width, lines.columns));
        struct gpublas_view packed = vector;
        packed.rows = packed.column_stride = strip.rows;
        packed.columns = strip.columns;
        vector.rows = strip.rows * strip.columns;
        TRY(emit(emitter, copying(strip, packed)));
        TRY(emit(emitter, operation_of(GPUBLAS_REDUCE, GPUBLAS_REDUCE_NRM2, vector,
                                       rows_of(norms, (struct span){i, 1}))));
    }
    union result value;
    TRY(emit(emitter, operation_of(GPUBLAS_REDUCE, GPUBLAS_REDUCE_NRM2, norms, total)));
    TRY(emitter_fetch(emitter, total, &value));
    *norm = scalar_read(total.type, &value).real;
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

static double frobenius_norm_on_host(struct session *session, struct gpublas_view matrix)
{
    const struct gpublas_view lines = view_by_lines(matrix);
    double norm = 0;
    for (int64_t j = 0; j < lines.columns; j++) {
        union result value;
        on_host_call(session->host,
                     &(struct call){routine_table[ROUTINE_snrm2 + lines.type], .n = lines.rows,
                                    .x = view_element(&lines, 0, j), .incx = 1, .result = &value});
        norm = hypot(norm, scalar_read(real_type_of(lines.type), &value).real);
    }
    return norm;
}

/* ---- The two steps that use the factors */

/* Q's adjoint goes before R's solve, or else Q after it. */
static struct problem q_step(const struct problem *problem)
{
    struct problem ormqr = problem_for(&ormqr_driver, problem);
    ormqr.transposes = !problem->transposes;
    ormqr.conjugates = !problem->conjugates;
    return ormqr;
}

static struct problem r_step(const struct problem *problem)
{
    const struct gpublas_view r =
        view_conjugated_if(problem->conjugates,
                           triangle_of(rows_of(problem->a, span_of(problem->a.columns)), UPPER, 0));
    struct problem trtrs = problem_for(&trtrs_driver, problem);
    trtrs.a = problem->transposes ? view_transposed(r) : r;
    trtrs.b = short_b(problem);
    return trtrs;
}

static struct gpublas_op clearing_rest(const struct problem *problem)
{
    return filling_with_zeros(
        rows_of(problem->b, span_between(problem->a.columns, problem->b.rows)));
}

/* ---- On a device */

static enum gpublas_status use_factors(struct emitter *emitter, const struct problem *problem)
{
    const struct problem q = q_step(problem), r = r_step(problem);
    if (!problem->transposes)
        TRY(apply_q(emitter, &q));
    TRY(emit(emitter, solving(r.a, r.b)));
    if (!problem->transposes)
        return GPUBLAS_OK;
    TRY(emit(emitter, clearing_rest(problem)));
    return apply_q(emitter, &q);
}

/* A dry run's norms are 0. */
static enum gpublas_status gels(struct emitter *emitter, const struct problem *problem)
{
    if (view_is_empty(&problem->a)) {
        TRY(emit(emitter, clearing_rest(problem)));
        return find_info(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO);
    }
    double a_norm, b_norm;
    TRY(frobenius_norm(emitter, problem->a, &a_norm));
    TRY(frobenius_norm(emitter, right_hand_sides(problem), &b_norm));
    if (emitter->stream && needs_scaling(problem, a_norm, b_norm))
        return emitter_give_up(emitter, NEEDS_SCALING);
    TRY(factor(emitter, problem, &householder));
    return unless_singular(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO, use_factors);
}

/* ---- By parts */

static int64_t use_factors_by_parts(struct session *session, const struct problem *problem)
{
    const struct problem q = q_step(problem), r = r_step(problem);
    if (!problem->transposes)
        solve_part(session, &q);
    const int64_t info = solve_part(session, &r);
    if (info > 0 || !problem->transposes)
        return info;
    emit_on_host(session, clearing_rest(problem));
    return solve_part(session, &q);
}

static double scratch_elements(const struct problem *problem)
{
    const double longest = (double)larger(problem->a.columns, problem->b.columns);
    return reflector_scratch(problem) + (double)problem->a.rows * longest / 16;
}

static int64_t gels_by_parts(struct session *session, const struct problem *problem)
{
    const struct problem geqrf = problem_for(&geqrf_driver, problem);
    if (needs_scaling(problem, frobenius_norm_on_host(session, problem->a),
                      frobenius_norm_on_host(session, right_hand_sides(problem)))) {
        session->status = NEEDS_SCALING;
        return NOT_STARTED;
    }
    solve_part(session, &geqrf);
    return use_factors_by_parts(session, problem);
}

static int64_t resume_gels(struct session *session, const struct problem *problem,
                           struct committed committed)
{
    const struct problem geqrf = problem_for(&geqrf_driver, problem);
    struct problem rest = *problem;
    rest.b = columns_of(rest.b, span_between(committed.of_b, rest.b.columns));
    if (committed.of_a > 0)
        geqrf_driver.resume(session, &geqrf, committed);
    return use_factors_by_parts(session, &rest);
}

const struct driver gels_driver = {FAMILY_GELS,
                                   shapes,
                                   .takes_only_adjoint = true,
                                   .describe = describe,
                                   .has_work_if_empty = true,
                                   .multiply_adds = multiply_adds,
                                   .device_cost = {3, 0},
                                   .host_cost = {16, 14},
                                   .scratch_elements = scratch_elements,
                                   .panel = GPUBLAS_PANEL_QR,
                                   .run = gels,
                                   .by_parts = gels_by_parts,
                                   .can_split = can_split_reflectors,
                                   .resume = resume_gels};
