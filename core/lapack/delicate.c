#include "lapack/delicate.h"

#include "lapack/solve.h"
#include "lapack/unsolved.h"

#include <complex.h>
#include <math.h>

static double magnitude_at(const struct gpublas_view *view, int64_t i, int64_t j)
{
    return fabs(creal(element_read(view->type, view->buffer, view_index(view, i, j))));
}

static int64_t leave_to_host(struct session *session, enum gpublas_status reason)
{
    session->status = reason;
    return NOT_STARTED;
}

/* ---- Graded matrices
 *
 * Divide and conquer drops all that is under ε times the norm. A few huge diagonal elements, such
 * as the penalties that fix a boundary, then swamp the other eigenvalues. QR iteration and MRRR
 * often keep those. */

/* Of a generalized problem, that of the standard one if B were diagonal. */
static double diagonal_at(const struct problem *problem, const struct gpublas_view *a, int64_t i)
{
    const double of_a = magnitude_at(a, i, i),
                 of_b = problem->itype ? magnitude_at(&problem->b, i, i) : 1;
    return problem->itype == 1 ? of_a / of_b : of_a * of_b;
}

/* Whether most of the diagonal would lose a third of its digits. Zeros have none to lose. */
static bool is_graded(const struct problem *problem)
{
    const struct gpublas_view a = problem_input(problem, OPERAND_A);
    double greatest = 0;
    for (int64_t i = 0; i < a.rows; i++)
        greatest = fmax(greatest, diagonal_at(problem, &a, i));
    const double bound = greatest * cbrt(epsilon_of(a.type));
    int64_t swamped = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        const double element = diagonal_at(problem, &a, i);
        swamped += element > 0 && element < bound;
    }
    return isfinite(greatest) && swamped > a.rows / 2;
}

static bool host_divides_and_conquers(const struct problem *problem)
{
    const enum family family = problem->driver->family;
    return (family == FAMILY_SYEVD || family == FAMILY_SYGVD) && problem->result_in_a == A_GETS_Z;
}

int64_t solve_unless_graded(struct session *session, const struct problem *problem)
{
    return !session->is_forced && !host_divides_and_conquers(problem) && is_graded(problem)
               ? leave_to_host(session, GRADED)
               : solve_staged(session, problem);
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

/* The host can start again only if no vectors have gone over a. */
int64_t solve_unless_rank_is_in_doubt(struct session *session, const struct problem *problem)
{
    const int64_t info = solve_staged(session, problem);
    return info == 0 && !session->is_forced && problem->result_in_a == A_DESTROYED &&
                   is_rank_in_doubt(&problem->values)
               ? leave_to_host(session, RANK_IN_DOUBT)
               : info;
}
