/* The Hermitian eigenproblem: syev, syevd, syevr and syevx. One algorithm serves them all, so they
 * differ only in their arguments, and in what they cost on the host. */
#include "lapack/syev.h"

#include "lapack/spectral/eigen.h"
#include "lapack/unsolved.h"

#include <math.h>

/* ---- The call */

static const char *bad_range(const struct call *call)
{
    const int64_t n = call->n;
    if (call->range == 'V')
        return n > 0 && !isgreater(call_real(call, call->vu), call_real(call, call->vl)) ? "vu"
                                                                                         : NULL;
    if (call->range != 'I')
        return call->range == 'A' ? NULL : "range";
    return call->il < 1 || call->il > larger(n, 1)           ? "il"
           : call->iu < smaller(n, call->il) || call->iu > n ? "iu"
                                                             : NULL;
}

static struct span places_wanted(const struct call *call)
{
    return call->range == 'I' && !bad_range(call) ? span_between(call->il - 1, call->iu)
                                                  : span_of(call->n);
}

int64_t vectors_wanted(const struct call *call)
{
    return call->jobz == 'V' ? places_wanted(call).length : 0;
}

static struct shapes eigen_shapes(const struct call *call, bool has_range)
{
    const int64_t n = call->n, of_b = call->itype ? n : 0,
                  of_z = has_range && call->jobz == 'V' ? n : 0;
    const bool is_generalized = call->routine.family > FAMILY_SYGST;
    return (struct shapes){.a = {n, n},
                           .b = {of_b, of_b},
                           .z = {of_z, of_z ? vectors_wanted(call) : 0},
                           .values = places_wanted(call).length,
                           .bad_size = is_generalized && (call->itype < 1 || call->itype > 3)
                                           ? "itype"
                                       : call->jobz != 'N' && call->jobz != 'V' ? "jobz"
                                       : has_range                              ? bad_range(call)
                                                                                : NULL};
}

/* Each gives LAPACK's least workspaces: for real types work and iwork, and for complex ones work,
 * rwork and iwork. */
static struct shapes with_workspaces(struct shapes shapes, const struct call *call,
                                     int64_t real_work, int64_t complex_work, int64_t rwork,
                                     int64_t iwork)
{
    const bool is_complex = gpublas_type_is_complex(call->routine.type);
    shapes.least_work = is_complex ? complex_work : real_work;
    shapes.least_rwork = is_complex ? rwork : 0;
    shapes.least_iwork = iwork;
    return shapes;
}

struct shapes syev_shapes(const struct call *call)
{
    const int64_t n = bounded(call->n);
    return with_workspaces(eigen_shapes(call, false), call, 3 * n - 1, 2 * n - 1, 3 * n - 2, 0);
}

struct shapes syevd_shapes(const struct call *call)
{
    const int64_t n = bounded(call->n);
    const struct shapes shapes = eigen_shapes(call, false);
    if (n <= 1)
        return shapes;
    return call->jobz == 'V' ? with_workspaces(shapes, call, 1 + 6 * n + 2 * n * n, 2 * n + n * n,
                                               1 + 5 * n + 2 * n * n, 3 + 5 * n)
                             : with_workspaces(shapes, call, 2 * n + 1, n + 1, n, 1);
}

static struct shapes syevr_shapes(const struct call *call)
{
    const int64_t n = bounded(call->n);
    return with_workspaces(eigen_shapes(call, true), call, 26 * n, 2 * n, 24 * n, 10 * n);
}

struct shapes syevx_shapes(const struct call *call)
{
    const int64_t n = bounded(call->n), for_work = n > 1 || call->itype ? n : 0;
    return with_workspaces(eigen_shapes(call, true), call, 8 * for_work, 2 * for_work, 7 * n,
                           5 * n);
}

void describe_eigenproblem(const struct call *call, struct problem *problem)
{
    const bool by_value = call->range == 'V';
    problem->a = operand_triangle(call, problem->a, GPUBLAS_REAL_DIAGONAL);
    problem->b = operand_triangle(call, problem->b, GPUBLAS_REAL_DIAGONAL);
    problem->result_in_a = call->jobz == 'V' && !call->range ? A_GETS_Z : A_DESTROYED;
    problem->itype = call->itype;
    problem->wanted =
        (struct selection){places_wanted(call), by_value ? call_real(call, call->vl) : -INFINITY,
                           by_value ? call_real(call, call->vu) : INFINITY};
}

/* ---- Costs. A selection by value is taken to be small on the host, and large on a device. */

static int64_t vectors_on_host(const struct call *call)
{
    return call->range == 'V' ? 0 : vectors_wanted(call);
}

/* The reduction, and then transforming the vectors back. Divide and conquer has products too. */
int64_t eigen_multiply_adds(const struct call *call)
{
    const enum family family = call->routine.family;
    const int64_t n = call->n, vectors = bounded(vectors_on_host(call)),
                  of_merges = family == FAMILY_SYEVD || family == FAMILY_SYGVD ? 2 : 0;
    return volume(n, n, 2 * bounded(n) + (3 + of_merges) * vectors) / 3;
}

struct spectral_cost eigen_cost(const struct call *call)
{
    const enum family family = call->routine.family;
    const double n = (double)call->n, vectors = (double)vectors_wanted(call);
    const bool iterates = vectors_on_host(call) == call->n && !parameter_named(family, "liwork");
    return (struct spectral_cost){n * n * (n + (vectors > 0 ? 2 * n / 3 + 3 * vectors : 0)),
                                  .streamed = n * n * n / 6, .rotations = iterates ? n * n * n : 0};
}

double eigenproblem_scratch(const struct problem *problem)
{
    return eigen_scratch(problem->a.rows, eigenvectors_of(problem).columns);
}

/* ---- On a device */

struct gpublas_view eigenvectors_of(const struct problem *problem)
{
    return problem->result_in_a == A_GETS_Z ? plain(problem->a) : problem->z;
}

/* The order times the largest element bounds the norm. */
enum gpublas_status syev(struct emitter *emitter, const struct problem *problem)
{
    if (problem->abstol > 0) {
        double size;
        TRY(require_finite(emitter, problem, problem->a, &size));
        if (problem->abstol < epsilon_of(problem->a.type) * (double)problem->a.rows * size)
            return emitter_give_up(emitter, NEEDS_ACCURACY);
    }
    enum outcome outcome;
    TRY(hermitian_eigen(emitter,
                        &(struct eigenproblem){problem->a, problem->wanted, problem->values,
                                               eigenvectors_of(problem)},
                        problem->count, &outcome));
    TRY(require_solved(emitter, problem, outcome));
    return set_info(emitter, problem, 0);
}

#define AS_SYEV                                                                                    \
    AS_EIGENSOLVER, .multiply_adds = eigen_multiply_adds, .spectral_cost = eigen_cost,             \
                    .scratch_elements = eigenproblem_scratch, .run = syev

const struct driver syev_driver = {FAMILY_SYEV, syev_shapes, AS_SYEV};
const struct driver syevd_driver = {FAMILY_SYEVD, syevd_shapes, AS_SYEV};
const struct driver syevr_driver = {FAMILY_SYEVR, syevr_shapes, AS_SYEV};
const struct driver syevx_driver = {FAMILY_SYEVX, syevx_shapes, AS_SYEV};
