#include "lapack/job.h"

#include "base/caller_state.h"
#include "lapack/finish.h"
#include "lapack/halves.h"

/* A device that cannot find this much is of no use. */
#define LEAST_BUDGET ((int64_t)MIB)

void job_compute(struct job *job, struct gpublas_op op)
{
    if (view_is_empty(&op.c))
        return;
    op = op.a.structure ? op : operation_upright(&op);
    op.precision = job->precision;
    if (*job->status == GPUBLAS_OK)
        job->stage(job->context, &op);
    else
        on_host_run_op(job->on_host, op);
}

int64_t job_solve_on_host(const struct job *job, struct call call)
{
    union result result = {.as_INDEX = 0};
    call.result = &result;
    on_host_call(job->on_host, &call);
    return result.as_INDEX;
}

/* Returns false, with nothing done, if the solver does not fit but smaller ones might. */
static bool try_whole(struct job *job, const struct call *call, const struct solver *solver,
                      struct commitment *commitment)
{
    for (;;) {
        struct solver_plan plan;
        enum gpublas_status status = staged_solver_plan(job->device, solver, job->budget, &plan);
        if (status == GPUBLAS_OUT_OF_MEMORY)
            return false;
        if (status == GPUBLAS_OK)
            status =
                staged_solver_run(job->device, call, solver, &plan, commitment, &job->idle_seconds);
        if (status == GPUBLAS_OK)
            dry_run_add(job->dry_run, &plan.dry_run);
        if (status == GPUBLAS_OUT_OF_MEMORY && commitment->a_columns == 0) {
            job->budget = (plan.operand_bytes + plan.dry_run.scratch_bytes) / 4 * 3;
            if (job->budget >= LEAST_BUDGET)
                continue;
        }
        *job->status = status;
        return true;
    }
}

int64_t job_solve(struct job *job, struct call call)
{
    struct solver solver;
    if (!solver_describe(&call, &solver))
        return 0;
    if (*job->status != GPUBLAS_OK)
        return job_solve_on_host(job, call);
    solver.precision = job->precision;

    struct commitment commitment = {0};
    struct caller_state caller;
    caller_state_set_aside(&caller);
    const bool fits = try_whole(job, &call, &solver, &commitment);
    caller_state_restore(&caller);
    if (fits)
        return finish_solver(job, &call, &solver, commitment);
    if (halving_helps(&solver, job->budget))
        return solve_by_halves(job, &call, &solver);
    /* A part that is too tall for the whole budget is the host's by plan, and no failure. */
    if (halving_helps(&solver, job->device->memory_budget))
        *job->status = GPUBLAS_OUT_OF_MEMORY;
    return job_solve_on_host(job, call);
}
