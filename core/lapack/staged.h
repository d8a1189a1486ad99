/* Runs a problem on host memory through a device. The operands go up whole and stay for all of the
 * work. Each result comes down only once the work on it has succeeded. */
#ifndef GPUBLAS_LAPACK_STAGED_H
#define GPUBLAS_LAPACK_STAGED_H

#include "lapack/driver.h"

struct staged_plan {
    int64_t operand_bytes;
    int64_t scratch_limit;
    bool overlaps;          /* its transfers with its work */
    struct dry_run dry_run; /* under that limit */
};

/* Gives GPUBLAS_OUT_OF_MEMORY unless the operands and their scratch keep to the budget. With a
 * buffer, which may be any of the device's, it also has the kernels built. */
enum gpublas_status staged_plan(struct device *device, const struct problem *problem,
                                int64_t budget, void *buffer, struct staged_plan *plan);

/* For estimates, which cannot afford a dry run. It errs towards false. */
bool staged_surely_fits(const struct problem *problem, int64_t budget);

/* Whether the device has the driver's panel, and its speed on a typical product. This asks about
 * only two primitives, since a whole dry run would take a small problem's time on the host. */
bool staged_sample(struct device *device, const struct problem *problem, struct dry_run *dry_run,
                   double *flops_per_second);

/* Returns false, with nothing done, if the problem does not fit the session's budget. Otherwise the
 * session's status says whether all has been committed. A fault retires the device. */
bool staged_run(struct session *session, const struct problem *problem,
                struct committed *committed);

/* Whether a's rows are committed, in place of its columns. */
static inline bool commits_rows(const struct problem *problem)
{
    return problem->driver->may_commit_rows && !view_is_column_major(&problem->a);
}

static inline enum order commit_order_of(const struct problem *problem)
{
    if (problem->driver->commits_shortest_first)
        return problem->a.above > 0 ? FROM_FIRST : FROM_LAST;
    return problem->driver->commit_order;
}

#endif
