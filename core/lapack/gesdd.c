/* The singular value decomposition: gesdd and gesvd. */
#include "lapack/gesdd.h"

#include "lapack/delicate.h"
#include "lapack/reflectors.h"
#include "lapack/spectral/phases.h"
#include "lapack/spectral/scaling.h"
#include "lapack/spectral/singular.h"
#include "lapack/spectral/workspace.h"
#include "lapack/unsolved.h"

#include <string.h>

/* ---- The call */

/* As gesvd has them: All, the Short number, those Overwriting a, or None. */
struct jobs {
    char u, vt;
};

static struct jobs jobs_of(const struct call *call)
{
    if (call->routine.family == FAMILY_GESVD)
        return (struct jobs){call->jobu, call->jobvt};
    return call->jobz != 'O'    ? (struct jobs){call->jobz, call->jobz}
           : call->m >= call->n ? (struct jobs){'O', 'S'}
                                : (struct jobs){'S', 'O'};
}

static char long_job(const struct call *call)
{
    return (char)(call->m >= call->n ? jobs_of(call).u : jobs_of(call).vt);
}

static bool is_job(char job) { return job && strchr("ASON", job); }

static struct shape vectors_shape(const struct call *call, char job, int64_t length)
{
    return job == 'A'   ? (struct shape){length, length}
           : job == 'S' ? (struct shape){length, smaller(call->m, call->n)}
                        : (struct shape){0, 0};
}

static struct shapes svd_shapes(const struct call *call)
{
    const struct shape v = vectors_shape(call, jobs_of(call).vt, call->n);
    return (struct shapes){.a = {call->m, call->n},
                           .z = vectors_shape(call, jobs_of(call).u, call->m),
                           .t = {v.columns, v.rows},
                           .values = smaller(call->m, call->n)};
}

/* The least workspaces are those that LAPACK's code accepts, which its manual rounds up. */
static int64_t real_gesdd_work(char job, int64_t m, int64_t n)
{
    const int64_t bdsdc = job == 'N' ? 7 * n : 3 * n * n + 4 * n;
    if (m < n * 11 / 6)
        return 3 * n + larger(m, bdsdc + (job == 'O' ? n * n : 0));
    return job == 'N'
               ? bdsdc + n
               : n * n + larger(3 * n + bdsdc + (job == 'O' ? n * n : 0), job == 'A' ? n + m : 0);
}

static int64_t complex_gesdd_work(char job, int64_t m, int64_t n)
{
    if (m < n * 17 / 9)
        return 2 * n + m + (job == 'O' ? n * n : 0);
    return (job == 'N'   ? 0
            : job == 'O' ? 2 * n * n
                         : n * n) +
           larger(3 * n, job == 'A' ? n + m : 0);
}

static struct shapes gesdd_shapes(const struct call *call)
{
    const int64_t m = bounded(larger(call->m, call->n)), n = bounded(smaller(call->m, call->n));
    const char job = call->jobz;
    struct shapes shapes = svd_shapes(call);
    shapes.bad_size = is_job(job) ? NULL : "jobz";
    shapes.least_iwork = 8 * n;
    if (n > 0 && gpublas_type_is_complex(call->routine.type)) {
        shapes.least_work = complex_gesdd_work(job, m, n);
        shapes.least_rwork =
            job == 'N' ? 7 * n : n * larger(5 * n + 7, m < 2 * n ? 2 * m + 2 * n + 1 : 0);
    } else if (n > 0) {
        shapes.least_work = real_gesdd_work(job, m, n);
    }
    return shapes;
}

bool is_far_from_square(const struct call *call)
{
    return larger(call->m, call->n) >= bounded(smaller(call->m, call->n)) * 8 / 5;
}

static struct shapes gesvd_shapes(const struct call *call)
{
    const int64_t n = bounded(smaller(call->m, call->n)),
                  m = n == 0 || (is_far_from_square(call) && long_job(call) == 'N')
                          ? n
                          : bounded(larger(call->m, call->n));
    const bool is_complex = gpublas_type_is_complex(call->routine.type);
    struct shapes shapes = svd_shapes(call);
    shapes.least_work = is_complex ? 2 * n + m : larger(3 * n + m, 5 * n);
    shapes.least_rwork = is_complex ? 5 * n : 0;
    shapes.bad_size = !is_job(call->jobu)                                                 ? "jobu"
                      : !is_job(call->jobvt) || (call->jobu == 'O' && call->jobvt == 'O') ? "jobvt"
                                                                                          : NULL;
    return shapes;
}

void describe_tall(const struct call *call, struct problem *problem)
{
    problem->transposes = call->m < call->n;
    problem->result_in_a = A_DESTROYED;
    if (problem->transposes) {
        const struct gpublas_view u = problem->z;
        problem->a = view_transposed(problem->a);
        problem->z = view_transposed(problem->t);
        problem->t = view_transposed(u);
    }
}

static void describe(const struct call *call, struct problem *problem)
{
    const struct jobs jobs = jobs_of(call);
    describe_tall(call, problem);
    if (jobs.u == 'O' || jobs.vt == 'O')
        problem->result_in_a = long_job(call) == 'O' ? A_GETS_Z : A_GETS_T;
}

/* ---- Costs */

static double of_q(const struct call *call, int64_t long_vectors)
{
    const double m = (double)larger(call->m, call->n), n = (double)smaller(call->m, call->n);
    return call->m == call->n
               ? 0
               : (double)qr_multiply_adds(call) + n * (2 * m - n) * (double)long_vectors;
}

/* In integers, since a small call must raise no floating-point flag. Near a square the host's
 * reduction is of the whole matrix, which takes about as long as QR would. */
int64_t svd_multiply_adds(const struct call *call, int sides, int64_t long_vectors)
{
    const int64_t m = bounded(larger(call->m, call->n)), n = bounded(smaller(call->m, call->n));
    return volume(n, n, (4 + 5 * sides) * n + 3 * (m - n)) / 3 + volume(n, m - n, long_vectors) / 2;
}

/* Each column of the host's reduction goes twice over the rest of the matrix. */
struct spectral_cost svd_cost(const struct call *call, int sides, int64_t long_vectors)
{
    const double n = (double)smaller(call->m, call->n),
                 reduced_rows = is_far_from_square(call) ? n : (double)larger(call->m, call->n);
    return (struct spectral_cost){n * n * n * (sides ? 28.0 / 3 : 2) + of_q(call, long_vectors),
                                  .streamed = n * n * (reduced_rows - n / 3)};
}

static int sides_of(const struct call *call)
{
    return (jobs_of(call).u != 'N') + (jobs_of(call).vt != 'N');
}

static int64_t long_vectors_of(const struct call *call)
{
    const char job = long_job(call);
    return job == 'N' ? 0 : job == 'A' ? larger(call->m, call->n) : smaller(call->m, call->n);
}

static int64_t multiply_adds(const struct call *call)
{
    return svd_multiply_adds(call, sides_of(call), long_vectors_of(call));
}

static struct spectral_cost cost(const struct call *call)
{
    const double n = (double)smaller(call->m, call->n);
    struct spectral_cost cost = svd_cost(call, sides_of(call), long_vectors_of(call));
    cost.rotations = call->routine.family == FAMILY_GESVD ? sides_of(call) * n * n * n : 0;
    return cost;
}

bool wants_z(const struct problem *problem)
{
    return problem->result_in_a == A_GETS_Z || !view_is_empty(&problem->z);
}

bool wants_t(const struct problem *problem)
{
    return problem->result_in_a == A_GETS_T || !view_is_empty(&problem->t);
}

/* Beside the factors lie R's vectors, and then in turn the SVD's work, and Q's with its output. */
double svd_driver_scratch(const struct problem *problem)
{
    const double m = (double)problem->a.rows, n = (double)problem->a.columns,
                 width = n < DRIVER_BLOCK ? n : DRIVER_BLOCK,
                 columns = n + (double)(problem->z.columns + problem->b.columns);
    const bool has_b = driver_parameter(problem->driver, OPERAND_B),
               has_vectors = has_b || wants_z(problem) || wants_t(problem);
    const double of_svd = svd_scratch(problem->a.columns, has_vectors),
                 of_q = width * (3 * m + columns + 2 * width) +
                        (problem->result_in_a == A_GETS_Z ? m * n : 0);
    if (m == n && !has_b)
        return of_svd + (wants_z(problem) != wants_t(problem) ? n * n : 0);
    return (view_is_column_major(&problem->a) ? 0 : m * n) + (has_vectors ? 2 * n * n : 0) +
           n * (double)problem->b.columns + (of_svd > of_q ? of_svd : of_q);
}

/* ---- QR first */

struct gpublas_op scaling_matrix(double factor, struct gpublas_view matrix)
{
    struct gpublas_op pack = scaling_columns(matrix, columns_of(matrix, span_of(0)), matrix);
    pack.alpha = gpublas_real(factor);
    return pack;
}

enum gpublas_status factor_scaled(struct emitter *emitter, const struct problem *problem,
                                  struct qr_factors *qr)
{
    const struct gpublas_view given = problem->a;
    double size;
    TRY(require_finite(emitter, problem, given, &size));
    qr->scale = unit_scale(given.type, size);
    qr->geqrf = problem_for(&geqrf_driver, problem);
    qr->geqrf.tau = scratch_matrix(emitter, problem->a.type, given.columns, 1);
    if (!view_is_column_major(&given)) {
        qr->geqrf.a = scratch_matrix(emitter, problem->a.type, given.rows, given.columns);
        TRY(emit(emitter, copying(given, qr->geqrf.a)));
    }
    qr->r = triangle_of(rows_of(qr->geqrf.a, span_of(given.columns)), UPPER, 0);
    TRY(emit(emitter, scaling_matrix(qr->scale, qr->geqrf.a)));
    return factor(emitter, &qr->geqrf, &householder);
}

enum gpublas_status multiply_by_q(struct emitter *emitter, const struct qr_factors *qr,
                                  bool transposes, bool conjugates, struct gpublas_view c)
{
    struct problem ormqr = qr->geqrf;
    ormqr.b = c;
    ormqr.transposes = transposes;
    ormqr.conjugates = conjugates;
    return apply_q(emitter, &ormqr);
}

enum gpublas_status svd_of_r(struct emitter *emitter, const struct problem *problem,
                             const struct qr_factors *qr, struct gpublas_view u,
                             struct gpublas_view v)
{
    enum outcome outcome;
    TRY(square_svd(emitter, &(struct singular_problem){qr->r, problem->values, u, v}, &outcome));
    return require_solved(emitter, problem, outcome);
}

/* z = Q * diag(u, I), as far as it has columns. */
static enum gpublas_status form_z(struct emitter *emitter, const struct qr_factors *qr,
                                  struct gpublas_view u, struct gpublas_view z)
{
    const struct gpublas_view rest = columns_of(z, span_between(u.columns, z.columns));
    TRY(emit(emitter, filling_with_identity(z)));
    TRY(emit(emitter, copying(u, view_part(z, span_of(u.rows), span_of(u.columns)))));
    TRY(multiply_by_q(emitter, qr, false, false, z));
    return apply_phase_rule(emitter, rest, columns_of(rest, span_of(0)));
}

enum gpublas_status store_vectors(struct emitter *emitter, const struct problem *problem,
                                  const struct qr_factors *qr, struct gpublas_view u,
                                  struct gpublas_view v)
{
    const struct gpublas_view a = problem->a, in_a = problem_result(problem, OPERAND_A);
    TRY(apply_phase_rule(emitter, v, u));
    if (problem->result_in_a == A_GETS_Z) {
        const struct gpublas_view z = scratch_matrix(emitter, problem->a.type, a.rows, a.columns);
        TRY(form_z(emitter, qr, u, z));
        TRY(emit(emitter, copying(z, in_a)));
    } else if (wants_z(problem)) {
        TRY(form_z(emitter, qr, u, problem->z));
    }
    return emit(emitter, copying(adjoint(v), problem->result_in_a == A_GETS_T ? in_a : problem->t));
}

static enum gpublas_status svd_of_tall(struct emitter *emitter, const struct problem *problem)
{
    const int64_t order = wants_z(problem) || wants_t(problem) ? problem->a.columns : 0;
    struct qr_factors qr;
    TRY(factor_scaled(emitter, problem, &qr));
    const struct gpublas_view u = scratch_matrix(emitter, problem->a.type, order,
                                                 wants_z(problem) ? order : 0),
                              v = scratch_matrix(emitter, problem->a.type, order, order);
    TRY(svd_of_r(emitter, problem, &qr, u, v));
    TRY(emit(emitter, scaling_column(1 / qr.scale, problem->values)));
    return order > 0 ? store_vectors(emitter, problem, &qr, u, v) : GPUBLAS_OK;
}

/* ---- Any shape */

/* Here it is U that keeps the phase rule, so V alone needs U too. */
static enum gpublas_status svd_of_square(struct emitter *emitter, const struct problem *problem)
{
    const struct gpublas_view a = problem->a,
                              u = problem->result_in_a == A_GETS_Z ? a
                                  : wants_t(problem) && !wants_z(problem)
                                      ? emitter_scratch_like(emitter, &a)
                                      : problem->z,
                              v = adjoint(problem->result_in_a == A_GETS_T ? a : problem->t);
    enum outcome outcome;
    TRY(square_svd(emitter, &(struct singular_problem){a, problem->values, u, v}, &outcome));
    TRY(require_solved(emitter, problem, outcome));
    return apply_phase_rule(emitter, u, v);
}

static enum gpublas_status svd(struct emitter *emitter, const struct problem *problem)
{
    TRY((problem->a.rows == problem->a.columns ? svd_of_square : svd_of_tall)(emitter, problem));
    return set_info(emitter, problem, 0);
}

#define AS_GESDD                                                                                   \
    AS_SVD, .describe = describe, .multiply_adds = multiply_adds, .spectral_cost = cost,           \
            .run = svd, .on_host_memory = solve_unless_delicate

const struct driver gesdd_driver = {FAMILY_GESDD, gesdd_shapes, AS_GESDD};
const struct driver gesvd_driver = {FAMILY_GESVD, gesvd_shapes, AS_GESDD};
