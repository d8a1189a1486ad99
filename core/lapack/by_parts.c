#include "lapack/by_parts.h"

#include "lapack/host_emitter.h"
#include "lapack/solve.h"

/* Enough for a column, a reflector, and their scratch. */
enum { LEAST_COLUMNS = 8 };

int64_t half_of(int64_t count) { return count > CUT_ELEMENTS ? halved(count) : count / 2; }

bool has_room_for_columns(const struct problem *problem, int64_t budget)
{
    return problem->a.rows <= budget / LEAST_COLUMNS / (int64_t)gpublas_type_bytes(problem->a.type);
}

bool can_split_factorization(const struct problem *problem, int64_t budget)
{
    return problem->a.columns > (has_room_for_columns(problem, budget) ? 1 : GPUBLAS_PANEL_WIDTH);
}

/* These columns from the diagonal down, with their pivots or tau, which then count from there. */
static int64_t factor_part(struct session *session, const struct problem *problem,
                           struct span columns)
{
    const int64_t start = columns.start;
    if (start >= problem->a.rows)
        return 0;
    struct problem part = *problem;
    const struct span rows = problem->a.structure ? columns : span_between(start, problem->a.rows);
    part.a = view_part(problem->a, rows, columns);
    part.pivots = rows_of(part.pivots, span_overlap(columns, span_of(part.pivots.rows)));
    part.tau = rows_of(part.tau, span_overlap(columns, span_of(part.tau.rows)));
    const int64_t info = solve_part(session, &part);
    for (int64_t i = 0; i < part.pivots.rows; i++)
        *(int64_t *)view_element(&part.pivots, i, 0) += start;
    return info > 0 ? start + info : 0;
}

int64_t factor_first_columns(struct session *session, const struct problem *problem, int64_t done)
{
    return factor_part(session, problem, span_of(done));
}

void update_later_columns(struct session *session, const struct problem *problem,
                          const struct factor_method *method, int64_t done)
{
    struct host_emitter host = host_emitter_of(session);
    const struct span factored = span_of(smaller(done, problem->a.rows)),
                      later = span_between(done, problem->a.columns);
    struct gpublas_op update;
    if (method->exchange)
        emit(&host.emitter, method->exchange(problem, factored, later));
    method->prepare(&host.emitter, problem, factored, later, &update);
    emit(&host.emitter, update);
}

int64_t factor_later_columns(struct session *session, const struct problem *problem,
                             const struct factor_method *method, int64_t done)
{
    struct host_emitter host = host_emitter_of(session);
    const int64_t info = factor_part(session, problem, span_between(done, problem->a.columns));
    if (method->exchange)
        emit(&host.emitter,
             method->exchange(problem, span_between(done, problem->pivots.rows), span_of(done)));
    return info;
}

int64_t factor_then_use(struct session *session, const struct problem *problem,
                        const struct driver *factors, const struct driver *uses)
{
    const struct problem first = problem_for(factors, problem), second = problem_for(uses, problem);
    const int64_t info = solve_part(session, &first);
    return info == 0 ? solve_part(session, &second) : info;
}

int64_t resume_factor_then_use(struct session *session, const struct problem *problem,
                               struct committed committed, const struct driver *factors,
                               const struct driver *uses)
{
    const struct problem first = problem_for(factors, problem), second = problem_for(uses, problem);
    const int64_t info = factors->resume(session, &first, committed);
    return info == 0 ? resume_columns(session, &second, committed) : info;
}
