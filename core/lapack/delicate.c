#include "lapack/delicate.h"

#include "lapack/solve.h"

#include <complex.h>
#include <math.h>

static double magnitude_at(const struct gpublas_view *view, int64_t i, int64_t j)
{
    const double complex element = element_read(view->type, view->buffer, view_index(view, i, j));
    return fabs(creal(element)) + fabs(cimag(element));
}

/* ---- Graded matrices
 *
 * Divide and conquer drops all that is under ε times the norm. A few huge elements, such as the
 * penalties that fix a boundary, then swamp the other values. QR iteration, dqds and MRRR often
 * keep those. */

/* An estimate of the size of a's column j. */
typedef double column_size(const struct problem *problem, const struct gpublas_view *a, int64_t j);

/* Whether most columns would lose five digits, or in single precision half of them. Zeros have none
 * to lose. */
static bool has_graded_columns(const struct problem *problem, struct gpublas_view a,
                               column_size *size_of)
{
    double greatest = 0;
    for (int64_t j = 0; j < a.columns; j++)
        greatest = fmax(greatest, size_of(problem, &a, j));
    const double bound = greatest * (gpublas_type_is_double(a.type) ? 1e-5 : 2e-4);
    int64_t swamped = 0;
    for (int64_t j = 0; j < a.columns; j++) {
        const double size = size_of(problem, &a, j);
        swamped += size > 0 && size < bound;
    }
    return isfinite(greatest) && swamped > a.columns / 2;
}

/* Its diagonal element; or for a 0, as lattices have, the next one in the triangle. A generalized
 * problem counts as the standard one that a diagonal B would give. */
static double size_by_diagonal(const struct problem *problem, const struct gpublas_view *a,
                               int64_t j)
{
    double size = magnitude_at(a, j, j);
    if (size == 0 && j + 1 < a->columns)
        size = a->above > 0 ? magnitude_at(a, j, j + 1) : magnitude_at(a, j + 1, j);
    const double of_b = problem->itype ? magnitude_at(&problem->b, j, j) : 1;
    return problem->itype == 1 ? size / of_b : size * of_b;
}

/* A whole pass would take a good part of the device's time. Many a matrix decays away from its
 * diagonal, or from the line between its corners, so those count too. */
static double size_by_samples(const struct problem *problem, const struct gpublas_view *a,
                              int64_t j)
{
    enum { SAMPLES = 8 };
    (void)problem;
    double size = fmax(magnitude_at(a, j, j), magnitude_at(a, j * a->rows / a->columns, j));
    for (int i = 0; i < SAMPLES; i++)
        size = fmax(size, magnitude_at(a, (2 * i + 1) * a->rows / 2 / SAMPLES, j));
    return size;
}

static bool is_graded(const struct problem *problem)
{
    const struct gpublas_view a = problem_input(problem, OPERAND_A);
    if (a.structure)
        return has_graded_columns(problem, a, size_by_diagonal);
    return has_graded_columns(problem, a, size_by_samples) ||
           (a.rows == a.columns &&
            has_graded_columns(problem, view_transposed(a), size_by_samples));
}

static bool host_divides_and_conquers(const struct problem *problem)
{
    const enum family family = problem->driver->family;
    return (family == FAMILY_SYEVD || family == FAMILY_SYGVD || family == FAMILY_GESDD) &&
           (problem->result_in_a == A_GETS_Z || !view_is_empty(&problem->z));
}

/* ---- Singular values that stand for 0
 *
 * NumPy's pinv inverts all above its cut-off, so one that is only rounding ruins the result. Sums
 * of like terms, as in a matrix of small integers, can take ours past it. LAPACK's mostly stay
 * under it while its reduction is unblocked; beyond that they are no smaller than ours. */

#define PINV_CUTOFF 1e-15
#define MOST_ROUNDING 1e-13
#define LEAST_CLEAR_VALUE 1e-10
enum { MOST_UNBLOCKED_COLUMNS = 128 };

/* Whether the values fall at one step to the size of rounding, but not to under the cut-off. */
static bool is_rank_in_doubt(const struct gpublas_view *values)
{
    if (values->type != GPUBLAS_F64 || values->rows > MOST_UNBLOCKED_COLUMNS)
        return false;
    for (int64_t i = 1; i < values->rows; i++) {
        const double ratio = magnitude_at(values, i, 0) / magnitude_at(values, 0, 0);
        if (ratio < LEAST_CLEAR_VALUE)
            return ratio > PINV_CUTOFF && ratio < MOST_ROUNDING;
    }
    return false;
}

/* The host can start again only if no result has replaced an input. */
static bool is_repeatable_svd(const struct problem *problem)
{
    const enum family family = problem->driver->family;
    return (family == FAMILY_GESDD || family == FAMILY_GESVD) &&
           problem->result_in_a == A_DESTROYED;
}

/* ---- Either */

static int64_t leave_to_host(struct session *session, enum gpublas_status reason)
{
    session->status = reason;
    return NOT_STARTED;
}

int64_t solve_unless_delicate(struct session *session, const struct problem *problem)
{
    if (session->is_forced)
        return solve_staged(session, problem);
    if (!host_divides_and_conquers(problem) && is_graded(problem))
        return leave_to_host(session, GRADED);
    const int64_t info = solve_staged(session, problem);
    return info == 0 && is_repeatable_svd(problem) && is_rank_in_doubt(&problem->values)
               ? leave_to_host(session, RANK_IN_DOUBT)
               : info;
}
