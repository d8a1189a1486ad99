#include "dispatch/warm_up.h"

#include "blas/describe.h"
#include "dispatch/example_call.h"
#include "dispatch/runtime.h"
#include "lapack/calls.h"
#include "lapack/staged.h"
#include "staging/link.h"

enum gpublas_status warm_up_link(struct device *device)
{
    const int64_t bytes = smaller(LINK_SLOT_BYTES, device->memory_budget);
    struct workspace workspace;
    double seconds;
    TRY(staging_reserve(device, bytes, 0, &workspace));
    TRY(link_time_upload(workspace.link, workspace.buffer, bytes, &seconds));
    device->pinned_bytes_per_second = (double)bytes / seconds;
    return GPUBLAS_OK;
}

/* A plugin loads a kernel when it is asked about an operation that has a buffer. */
static enum gpublas_status dry_run_with_buffer(struct device *device, const struct call *call)
{
    const enum gpublas_precision precision = runtime_precision(call->routine.id);
    struct workspace workspace;
    TRY(staging_reserve(device, 1, 0, &workspace));
    if (is_driver(call->routine.family)) {
        struct problem problem = problem_of(call);
        problem.precision = precision;
        return staged_plan(device, &problem, device->memory_budget, workspace.buffer,
                           &(struct staged_plan){0});
    }
    struct gpublas_op op;
    describe(call, &op);
    op.precision = precision;
    struct plan plan = staging_plan(STAGE_IN_STEPS, &op, device->memory_budget);
    plan.block.a.buffer = plan.block.b.buffer = plan.block.c.buffer = workspace.buffer;
    return staging_dry_run(device, &plan, &(struct dry_run){0});
}

/* A spectral driver's dry run would keep the device from the program for too long. */
bool warm_up_serves(enum routine routine)
{
    const enum family family = routine_table[routine].family;
    return may_gain(family) && !is_spectral(family) && runtime_offload(routine) != OFFLOAD_NEVER;
}

enum gpublas_status warm_up_routine(struct device *device, enum routine routine)
{
    enum { ORDER = 2048, MEMBER_ORDER = 256 };
    const bool has_own_kernels = is_driver_batch(routine_table[routine].family);
    const int64_t order = has_own_kernels ? MEMBER_ORDER : ORDER;
    struct call call = example_call(&routine_table[member_routine(routine)], order, order, order);
    call.batch = has_own_kernels ? 2 : 0;
    return dry_run_with_buffer(device, &call);
}
