/* QR and LQ: geqrf, orgqr and ormqr; gelqf, orglq and ormlq. The LQ factors of a matrix are stored
 * exactly as the QR factors of its transpose, except that tau is conjugated. */
#include "lapack/factor.h"
#include "lapack/reflectors.h"
#include "lapack/solve.h"

static void describe_lq(const struct call *call, struct problem *problem)
{
    (void)call;
    problem->a = view_transposed(problem->a);
    problem->tau = view_conjugated_if(true, problem->tau);
}

/* The problem from reflector `done` on, below that many rows. */
static struct problem from_reflector(const struct problem *problem, int64_t done)
{
    struct problem rest = *problem;
    rest.a = view_part(rest.a, span_between(done, rest.a.rows), span_between(done, rest.a.columns));
    rest.b = rows_of(rest.b, span_between(done, rest.b.rows));
    rest.tau = rows_of(rest.tau, span_between(smaller(done, rest.tau.rows), rest.tau.rows));
    return rest;
}

/* The problem with only a's first `count` columns. */
static struct problem up_to_reflector(const struct problem *problem, int64_t count)
{
    struct problem first = *problem;
    first.a = columns_of(first.a, span_of(count));
    first.tau = rows_of(first.tau, span_of(smaller(count, first.tau.rows)));
    return first;
}

/* Multiplies a's columns from `done` on by the reflectors before them, or by their adjoint. */
static void reflect_later_columns(struct session *session, const struct problem *problem,
                                  int64_t done, bool is_adjoint)
{
    struct problem ormqr = up_to_reflector(problem, smaller(done, problem->tau.rows));
    ormqr.driver = &ormqr_driver;
    ormqr.b = columns_of(problem->a, span_between(done, problem->a.columns));
    ormqr.transposes = ormqr.conjugates = is_adjoint;
    solve_part(session, &ormqr);
}

/* ---- geqrf and gelqf */

static struct shapes geqrf_shapes(const struct call *call)
{
    const int64_t m = call->m, n = call->n;
    return (struct shapes){.a = {m, n}, .tau = smaller(m, n), .least_work = m > 0 ? n : 1};
}

static struct shapes gelqf_shapes(const struct call *call)
{
    const int64_t m = call->m, n = call->n;
    return (struct shapes){.a = {m, n}, .tau = smaller(m, n), .least_work = n > 0 ? m : 1};
}

static enum gpublas_status geqrf(struct emitter *emitter, const struct problem *problem)
{
    return factor(emitter, problem, &householder);
}

static int64_t resume_geqrf(struct session *session, const struct problem *problem,
                            struct committed committed)
{
    reflect_later_columns(session, problem, committed.of_a, true);
    return factor_later_columns(session, problem, &householder, committed.of_a);
}

static int64_t geqrf_by_halves(struct session *session, const struct problem *problem)
{
    const struct gpublas_view *a = &problem->a;
    const int64_t done = a->columns > a->rows ? a->rows : half_of(a->columns);
    factor_part(session, problem, span_of(done));
    return resume_geqrf(session, problem, (struct committed){.of_a = done});
}

/* Whichever of the two routines takes the matrix as it lies. */
static int64_t geqrf_on_host(struct session *session, const struct problem *problem)
{
    const bool is_lq = !view_is_column_major(&problem->a);
    struct gpublas_view tau = problem->tau;
    const int64_t info =
        call_host_on(session, is_lq ? ROUTINE_sgelqf : ROUTINE_sgeqrf, view_by_lines(problem->a),
                     (struct call){.tau = view_address(&tau)});
    emit_on_host(session, copying(view_conjugated_if(is_lq, tau), tau));
    return info;
}

#define AS_GEQRF                                                                                   \
    .multiply_adds = qr_multiply_adds, .device_cost = {2.1, 0}, .host_cost = {8, 10},              \
    .scratch_elements = reflector_scratch, .panel = GPUBLAS_PANEL_QR, .run = geqrf,                \
    .overlaps = true, .by_parts = geqrf_by_halves, .can_split = can_split_reflectors,              \
    .resume = resume_geqrf, .call_host = geqrf_on_host

const struct driver geqrf_driver = {FAMILY_GEQRF, geqrf_shapes, AS_GEQRF};
const struct driver gelqf_driver = {FAMILY_GELQF, gelqf_shapes, .describe = describe_lq, AS_GEQRF};

/* ---- orgqr and orglq. Q has no more reflectors than vectors, and no more of those than their
 * length. */

static struct shapes orgqr_shapes(const struct call *call)
{
    const int64_t m = call->m, n = call->n, k = call->k;
    return (struct shapes){.a = {m, n},
                           .tau = k,
                           .least_work = n,
                           .bad_size = n > m   ? "n"
                                       : k > n ? "k"
                                               : NULL};
}

static struct shapes orglq_shapes(const struct call *call)
{
    const int64_t m = call->m, n = call->n, k = call->k;
    return (struct shapes){.a = {m, n},
                           .tau = k,
                           .least_work = m,
                           .bad_size = n < m   ? "n"
                                       : k > m ? "k"
                                               : NULL};
}

static int64_t orgqr_multiply_adds(const struct call *call)
{
    const int64_t m = call->m, n = call->n, k = call->k;
    return capped_product(k, m * (n - k) + n * (m - k) + k * k / 3 * 2);
}

/* From the last block to the first, each meets only rows and columns from its own on. */
static enum gpublas_status orgqr(struct emitter *emitter, const struct problem *problem)
{
    const struct gpublas_view a = problem->a;
    const int64_t count = problem->tau.rows;
    const double scratch_used = emitter->scratch_used;
    TRY(emit(emitter, filling_with_identity(columns_of(a, span_between(count, a.columns)))));
    for (struct span block = last_block(count); block.length > 0; block = last_block(block.start)) {
        struct reflectors h;
        TRY(load_reflectors(emitter, problem, block, false, false, &h));
        TRY(emit(emitter, filling_with_identity(columns_of(a, block))));
        TRY(apply_reflectors(emitter, &h, from_reflector(problem, block.start).a));
        emitter->scratch_used = scratch_used;
    }
    return GPUBLAS_OK;
}

/* A column of Q needs no reflector after its own. */
static int64_t resume_orgqr(struct session *session, const struct problem *problem,
                            struct committed committed)
{
    const struct problem first = up_to_reflector(problem, problem->a.columns - committed.of_a);
    return solve_part(session, &first);
}

static int64_t orgqr_by_halves(struct session *session, const struct problem *problem)
{
    const int64_t half = half_of(problem->a.columns);
    const struct span later = span_between(half, problem->a.columns);
    const struct problem trailing = from_reflector(problem, half);
    solve_part(session, &trailing);
    emit_on_host(session, filling_with_zeros(view_part(problem->a, span_of(half), later)));
    reflect_later_columns(session, problem, half, false);
    return resume_orgqr(session, problem, (struct committed){.of_a = later.length});
}

#define AS_ORGQR                                                                                   \
    .multiply_adds = orgqr_multiply_adds, .device_cost = {0.4, 0}, .host_cost = {9, 10},           \
    .scratch_elements = reflector_scratch, .run = orgqr, .by_parts = orgqr_by_halves,              \
    .can_split = can_split_reflectors, .resume = resume_orgqr, .commit_order = FROM_LAST

const struct driver orgqr_driver = {FAMILY_ORGQR, orgqr_shapes, AS_ORGQR};
const struct driver orglq_driver = {FAMILY_ORGLQ, orglq_shapes, .describe = describe_lq, AS_ORGQR};

/* ---- ormqr and ormlq */

static struct shapes ormqr_shapes(const struct call *call)
{
    const bool is_left = call->side == 'L';
    const int64_t order = is_left ? call->m : call->n, k = call->k;
    return (struct shapes){.a = {order, k},
                           .b = {call->m, call->n},
                           .tau = k,
                           .least_work = is_left ? call->n : call->m,
                           .bad_size = k > order ? "k" : NULL};
}

static struct shapes ormlq_shapes(const struct call *call)
{
    struct shapes shapes = ormqr_shapes(call);
    shapes.a = (struct shape){shapes.a.columns, shapes.a.rows};
    return shapes;
}

static void describe_ormlq(const struct call *call, struct problem *problem)
{
    describe_side(call, problem);
    describe_lq(call, problem);
    problem->transposes = !problem->transposes;
}

/* Halves whichever takes more memory: b, or the reflectors with their two copies in scratch. */
static int64_t ormqr_by_halves(struct session *session, const struct problem *problem)
{
    const int64_t count = problem->tau.rows, columns = problem->b.columns;
    if (count == 1 || columns > count + 2 * smaller(count, DRIVER_BLOCK)) {
        solve_columns(session, problem, span_of(half_of(columns)));
        return solve_columns(session, problem, span_between(half_of(columns), columns));
    }
    const struct problem first = up_to_reflector(problem, half_of(count)),
                         second = from_reflector(problem, half_of(count));
    solve_part(session, problem->transposes ? &first : &second);
    return solve_part(session, problem->transposes ? &second : &first);
}

#define AS_ORMQR                                                                                   \
    .takes_only_adjoint = true, .multiply_adds = apply_q_multiply_adds, .device_cost = {0.7, 0},   \
    .host_cost = {8, 5}, .scratch_elements = reflector_scratch, .run = apply_q,                    \
    .by_parts = ormqr_by_halves, .can_split = can_split_reflectors, .resume = resume_columns

const struct driver ormqr_driver = {FAMILY_ORMQR, ormqr_shapes, .describe = describe_side,
                                    AS_ORMQR};
const struct driver ormlq_driver = {FAMILY_ORMLQ, ormlq_shapes, .describe = describe_ormlq,
                                    AS_ORMQR};
