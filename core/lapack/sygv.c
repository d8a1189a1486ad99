/* The generalized Hermitian eigenproblem: sygst, sygv, sygvd and sygvx. With B = L * L^H, it is the
 * standard problem C y = lambda y:
 *
 *     itype   problem            C                x
 *     1       A x = lambda B x   L^-1 * A * L^-H  L^-H * y
 *     2       A B x = lambda x   L^H * A * L      L^-H * y
 *     3       B A x = lambda x   L^H * A * L      L * y */
#include "lapack/spectral/phases.h"
#include "lapack/spectral/workspace.h"
#include "lapack/syev.h"
#include "lapack/unsolved.h"

#include <math.h>

static bool is_lower(struct gpublas_view triangle) { return triangle.above == 0; }

static struct gpublas_view factor_of(const struct problem *problem)
{
    return is_lower(problem->b) ? problem->b : adjoint(problem->b);
}

/* It has further rows, which mean nothing, in place of gaps. */
static struct gpublas_view square_room(struct emitter *emitter, const struct gpublas_view *a)
{
    return scratch_matrix(emitter, a->type, round_up(a->rows, GPUBLAS_BAND_WIDTH), a->rows);
}

/* Replaces a's triangle by C's. With an ill-conditioned B, most of C's rounding error is
 * skew-Hermitian. One triangle alone would make that Hermitian, and it would then move the
 * eigenvalues, so C is averaged with its adjoint. */
static enum gpublas_status reduce_to_standard(struct emitter *emitter,
                                              const struct problem *problem)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view l = factor_of(problem), room = square_room(emitter, &problem->a),
                              c = rows_of(room, span_of(room.columns));
    struct gpublas_view a = problem->a;
    a.structure |= GPUBLAS_MIRRORED;
    TRY(emit(emitter, copying(a, c)));
    if (problem->itype == 1) {
        TRY(emit(emitter, solving(l, c)));
        TRY(emit(emitter, solving_from_right(c, adjoint(l))));
    } else {
        TRY(emit(emitter, multiplying(1, adjoint(l), c)));
        TRY(emit(emitter, multiplying(1, view_transposed(l), view_transposed(c))));
    }
    const struct gpublas_view mirror = square_room(emitter, &problem->a);
    TRY(emit(emitter, copying(adjoint(c), rows_of(mirror, span_of(c.rows)))));
    TRY(emit(emitter, adding(0.5, flattened(mirror), 0.5, flattened(room))));
    TRY(emit(emitter, copying(c, problem->a)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* ---- sygst */

static struct shapes sygst_shapes(const struct call *call)
{
    return (struct shapes){.a = {call->n, call->n},
                           .b = {call->n, call->n},
                           .bad_size = call->itype < 1 || call->itype > 3 ? "itype" : NULL};
}

static void describe_sygst(const struct call *call, struct problem *problem)
{
    describe_eigenproblem(call, problem);
    problem->result_in_a = A_AS_IN_ROW;
}

static int64_t sygst_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, call->n) / 2;
}

/* Working on all of C takes twice LAPACK's count, but only in large products. */
static struct spectral_cost sygst_cost(const struct call *call)
{
    return (struct spectral_cost){.device_multiply_adds = 2 * (double)sygst_multiply_adds(call)};
}

static double sygst_scratch(const struct problem *problem)
{
    return 2 * (double)round_up(problem->a.rows, GPUBLAS_BAND_WIDTH) * (double)problem->a.rows;
}

static enum gpublas_status require_finite_pair(struct emitter *emitter,
                                               const struct problem *problem)
{
    TRY(require_finite(emitter, problem, problem->a, &(double){0}));
    return require_finite(emitter, problem, problem->b, &(double){0});
}

static enum gpublas_status sygst(struct emitter *emitter, const struct problem *problem)
{
    TRY(require_finite_pair(emitter, problem));
    return reduce_to_standard(emitter, problem);
}

const struct driver sygst_driver = {FAMILY_SYGST,
                                    sygst_shapes,
                                    .describe = describe_sygst,
                                    .multiply_adds = sygst_multiply_adds,
                                    .device_cost = {2, 0},
                                    .host_cost = {2, 2},
                                    .scratch_elements = sygst_scratch,
                                    .spectral_cost = sygst_cost,
                                    .capability = GPUBLAS_CAN_DIAGONALIZE,
                                    .run = sygst,
                                    .commits_whole = true};

/* ---- sygv, sygvd and sygvx */

/* Of Cholesky's factor, of sygst, and of x from y. */
static int64_t further_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, 4 * bounded(call->n) + 3 * bounded(vectors_wanted(call))) / 6;
}

static int64_t multiply_adds(const struct call *call)
{
    return eigen_multiply_adds(call) + further_multiply_adds(call);
}

static struct spectral_cost cost(const struct call *call)
{
    struct spectral_cost cost = eigen_cost(call);
    cost.device_multiply_adds +=
        (double)further_multiply_adds(call) + (double)sygst_multiply_adds(call);
    return cost;
}

static double sygv_scratch(const struct problem *problem)
{
    return fmax(sygst_scratch(problem), eigenproblem_scratch(problem));
}

static enum gpublas_status factor_b(struct emitter *emitter, const struct problem *problem)
{
    struct problem potrf = problem_for(&potrf_driver, problem);
    potrf.a = is_lower(problem->b) ? problem->b : view_transposed(problem->b);
    int64_t info;
    TRY(potrf_driver.run(emitter, &potrf));
    TRY(emitter_fetch(emitter, problem->info, &info));
    return info == 0 ? GPUBLAS_OK
                     : leave_unsolved(emitter, problem, NOT_DEFINITE, problem->a.rows + info);
}

static enum gpublas_status sygv(struct emitter *emitter, const struct problem *problem)
{
    TRY(require_finite_pair(emitter, problem));
    TRY(factor_b(emitter, problem));
    TRY(reduce_to_standard(emitter, problem));
    TRY(syev(emitter, problem));

    const struct gpublas_view room = eigenvectors_of(problem), l = factor_of(problem),
                              x = columns_of(room, span_of(smaller(*problem->count, room.columns)));
    if (view_is_empty(&x))
        return GPUBLAS_OK;
    /* The dry run has found no scratch for speeding up this shape. */
    emitter->scratch_limit = x.columns < room.columns ? 0 : emitter->scratch_limit;
    TRY(emit(emitter, problem->itype == 3 ? multiplying(1, l, x) : solving(adjoint(l), x)));
    return apply_phase_rule(emitter, x, columns_of(x, span_of(0)));
}

#define AS_SYGV                                                                                    \
    AS_EIGENSOLVER, .multiply_adds = multiply_adds, .spectral_cost = cost,                         \
                    .scratch_elements = sygv_scratch, .run = sygv

const struct driver sygv_driver = {FAMILY_SYGV, syev_shapes, AS_SYGV};
const struct driver sygvd_driver = {FAMILY_SYGVD, syevd_shapes, AS_SYGV};
const struct driver sygvx_driver = {FAMILY_SYGVX, syevx_shapes, AS_SYGV};
