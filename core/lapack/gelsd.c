/* Least squares and least norm, for a matrix of any rank: gelsd and gelss.
 *
 * With a = Q * R, a tall system is R * x = the top of Q^H * b. A wide one, whose transpose a is, is
 * R^T * y = b, and then x = conj(Q) * y. Either is solved by R's pseudo-inverse. */
#include "lapack/delicate.h"
#include "lapack/gesdd.h"
#include "lapack/spectral/scaling.h"
#include "lapack/spectral/workspace.h"
#include "lapack/unsolved.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* ---- The call */

static struct shapes least_squares_shapes(const struct call *call)
{
    return (struct shapes){.a = {call->m, call->n},
                           .b = {larger(call->m, call->n), call->k},
                           .values = smaller(call->m, call->n)};
}

/* The rows of the matrix that LAPACK makes bidiagonal. */
static int64_t reduced_length(const struct call *call)
{
    return bounded(call->m >= call->n && is_far_from_square(call) ? call->n
                                                                  : larger(call->m, call->n));
}

/* LAPACK's divide and conquer has leaves of 25. */
static struct shapes gelsd_shapes(const struct call *call)
{
    const int64_t n = bounded(smaller(call->m, call->n)), nrhs = bounded(call->k), leaf = 25;
    int64_t levels = n > (leaf + 1) / 2;
    while ((leaf + 1) << levels <= n)
        levels++;
    const int64_t of_tree = 2 * n * leaf + 8 * n * levels, of_leaf = (leaf + 1) * (leaf + 1);
    struct shapes shapes = least_squares_shapes(call);
    shapes.least_iwork = 3 * n * levels + 11 * n;
    if (n > 0 && gpublas_type_is_complex(call->routine.type)) {
        shapes.least_work = 2 * n + larger(reduced_length(call), n * nrhs);
        shapes.least_rwork =
            10 * n + of_tree + 3 * leaf * nrhs + larger(of_leaf, n * (1 + nrhs) + 2 * nrhs);
    } else if (n > 0) {
        shapes.least_work = 12 * n + of_tree + n * nrhs + of_leaf;
    }
    return shapes;
}

static struct shapes gelss_shapes(const struct call *call)
{
    const int64_t n = bounded(smaller(call->m, call->n)), nrhs = bounded(call->k);
    struct shapes shapes = least_squares_shapes(call);
    if (n > 0 && gpublas_type_is_complex(call->routine.type)) {
        shapes.least_work = 2 * n + larger(bounded(larger(call->m, call->n)), nrhs);
        shapes.least_rwork = 5 * n;
    } else if (n > 0) {
        shapes.least_work = 3 * n + larger(larger(reduced_length(call), nrhs), 2 * n);
    }
    return shapes;
}

/* The two differ in the rcond that stands for the machine's precision, and in what that is. */
static void describe_gelsd(const struct call *call, struct problem *problem)
{
    describe_tall(call, problem);
    if (!(problem->cutoff > 0 && problem->cutoff < 1))
        problem->cutoff = epsilon_of(call->routine.type) / 2;
}

static void describe_gelss(const struct call *call, struct problem *problem)
{
    describe_tall(call, problem);
    problem->result_in_a = problem->transposes ? A_GETS_Z : A_GETS_T;
    if (problem->cutoff < 0)
        problem->cutoff = epsilon_of(call->routine.type);
}

static bool has_vectors(const struct call *call) { return call->routine.family == FAMILY_GELSS; }

static int64_t multiply_adds(const struct call *call)
{
    return svd_multiply_adds(call, has_vectors(call), 0) +
           volume(call->m, call->n, call->k) / 4 * 2;
}

/* gelsd's matrix is taken to have full rank. The host's applies singular vectors to b one by one,
 * and for each copies a complex b's parts apart. */
static struct spectral_cost cost(const struct call *call)
{
    const double n = (double)smaller(call->m, call->n);
    struct spectral_cost cost = svd_cost(call, has_vectors(call), call->k);
    const double passes = gpublas_type_is_complex(call->routine.type) ? 14 : 2;
    cost.rotations = n * n * (has_vectors(call) ? n : passes * (double)call->k);
    return cost;
}

/* ---- On a device */

struct system {
    const struct problem *problem;
    struct qr_factors qr;
    struct gpublas_view y; /* the top of b */
    void *values;          /* on the host, with room for as many elements of a's type */
};

static double value_at(const struct system *system, int64_t i)
{
    return (double)element_read(system->problem->values.type, system->values, i);
}

/* Of the scaled matrix, whose values have been found. */
static enum gpublas_status find_rank(struct emitter *emitter, const struct system *system)
{
    const struct problem *problem = system->problem;
    TRY(emitter_fetch(emitter, problem->values, system->values));
    const double least = gpublas_type_is_double(problem->a.type) ? DBL_MIN : FLT_MIN,
                 threshold = fmax(problem->cutoff * value_at(system, 0), least);
    int64_t rank = 0;
    while (rank < problem->values.rows && value_at(system, rank) > threshold)
        rank++;
    *problem->count = rank;
    return GPUBLAS_OK;
}

/* Substitution also needs a least value that is more than rounding's, and no zero to divide by. */
static enum gpublas_status solve_if_regular(struct emitter *emitter, const struct system *system,
                                            bool *is_regular)
{
    const struct problem *problem = system->problem;
    const int64_t n = problem->values.rows;
    const struct gpublas_view r = system->qr.r, none = columns_of(plain(r), span_of(0));
    int64_t first_zero;
    TRY(svd_of_r(emitter, problem, &system->qr, none, none));
    TRY(find_rank(emitter, system));
    TRY(find_info(emitter, &system->qr.geqrf, GPUBLAS_REDUCE_FIRST_ZERO));
    TRY(emitter_fetch(emitter, problem->info, &first_zero));
    const double rounding = sqrt((double)n) * epsilon_of(r.type) * value_at(system, 0);
    *is_regular = *problem->count == n && first_zero == 0 && value_at(system, n - 1) > 2 * rounding;
    /* A dry run goes both ways. */
    return *is_regular || !emitter->stream
               ? emit(emitter, solving(problem->transposes ? view_transposed(r) : r, system->y))
               : GPUBLAS_OK;
}

/* y = right * S^+ * left^H * y. The values under the cut-off have zeros for their reciprocals. */
static enum gpublas_status apply_pseudo_inverse(struct emitter *emitter,
                                                const struct system *system,
                                                struct gpublas_view left, struct gpublas_view right)
{
    const struct problem *problem = system->problem;
    const int64_t n = problem->values.rows;
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view reciprocals = scratch_matrix(emitter, problem->a.type, n, 1),
                              w = scratch_matrix(emitter, problem->a.type, n, system->y.columns);
    /* From the last, since a complex element takes the room of two values. */
    for (int64_t i = n - 1; i >= 0; i--)
        element_write(w.type, system->values, i, i < *problem->count ? 1 / value_at(system, i) : 0);
    TRY(emitter_store(emitter, system->values, reciprocals));
    TRY(emit(emitter, product_of(1, adjoint(left), system->y, 0, w)));
    TRY(emit(emitter, scaling_columns(view_transposed(w), reciprocals, view_transposed(w))));
    TRY(emit(emitter, product_of(1, right, w, 0, system->y)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* A power of 2 that keeps the solution from overflow and underflow. b's columns are problems of
 * their own, which may differ in size, so it is scaled down as little as possible. */
static double scale_for_b(enum gpublas_type type, double size)
{
    const double headroom = epsilon_of(type) * epsilon_of(type);
    return size < 1 ? unit_scale(type, size)
           : size > headroom * (gpublas_type_is_double(type) ? DBL_MAX : FLT_MAX) ? headroom
                                                                                  : 1;
}

/* In two steps, since the quotient itself may be out of range. */
static enum gpublas_status scale_by_quotient(struct emitter *emitter, double dividend,
                                             double divisor, struct gpublas_view matrix)
{
    const int exponent = ilogb(dividend) - ilogb(divisor);
    TRY(emit(emitter, scaling_matrix(ldexp(1, exponent / 2), matrix)));
    return emit(emitter, scaling_matrix(ldexp(1, exponent - exponent / 2), matrix));
}

static enum gpublas_status solve_system(struct emitter *emitter, struct system *system)
{
    const struct problem *problem = system->problem;
    const int64_t n = problem->a.columns;
    const bool is_wide = problem->transposes, wants_vectors = problem->result_in_a != A_DESTROYED;
    const struct gpublas_view b = problem->b, given = is_wide ? system->y : b,
                              rest = rows_of(b, span_between(n, b.rows));
    double b_size = 0;
    TRY(view_is_empty(&b) ? GPUBLAS_OK : require_finite(emitter, problem, given, &b_size));
    TRY(factor_scaled(emitter, problem, &system->qr));
    const double b_scale = scale_for_b(b.type, b_size);
    TRY(emit(emitter, scaling_matrix(b_scale, given)));
    TRY(is_wide ? emit(emitter, filling_with_zeros(rest))
                : multiply_by_q(emitter, &system->qr, true, true, b));

    bool is_solved = false;
    TRY(wants_vectors ? GPUBLAS_OK : solve_if_regular(emitter, system, &is_solved));
    const struct gpublas_view u = scratch_matrix(emitter, problem->a.type, n, n),
                              v = scratch_matrix(emitter, problem->a.type, n, n);
    if (!is_solved) {
        TRY(svd_of_r(emitter, problem, &system->qr, u, v));
        TRY(find_rank(emitter, system));
        TRY(apply_pseudo_inverse(emitter, system, view_conjugated_if(is_wide, is_wide ? v : u),
                                 view_conjugated_if(is_wide, is_wide ? u : v)));
    }

    TRY(is_wide ? multiply_by_q(emitter, &system->qr, false, true, b)
                : emit(emitter, scaling_matrix(1 / b_scale, rest)));
    TRY(scale_by_quotient(emitter, system->qr.scale, b_scale, is_wide ? b : system->y));
    TRY(emit(emitter, scaling_column(1 / system->qr.scale, problem->values)));
    TRY(wants_vectors ? store_vectors(emitter, problem, &system->qr, u, v) : GPUBLAS_OK);
    return set_info(emitter, problem, 0);
}

static enum gpublas_status least_squares(struct emitter *emitter, const struct problem *problem)
{
    const int64_t n = problem->a.columns;
    struct system system = {problem, .y = rows_of(problem->b, span_of(n)),
                            .values = malloc(n * gpublas_type_bytes(problem->a.type))};
    const enum gpublas_status status = system.values
                                           ? solve_system(emitter, &system)
                                           : emitter_give_up(emitter, GPUBLAS_OUT_OF_MEMORY);
    free(system.values);
    return status;
}

#define AS_GELSD AS_SVD, .multiply_adds = multiply_adds, .spectral_cost = cost, .run = least_squares

const struct driver gelsd_driver = {FAMILY_GELSD, gelsd_shapes, .describe = describe_gelsd,
                                    AS_GELSD};
const struct driver gelss_driver = {FAMILY_GELSS, gelss_shapes, .describe = describe_gelss,
                                    .on_host_memory = solve_unless_delicate, AS_GELSD};
