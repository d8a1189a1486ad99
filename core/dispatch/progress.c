#include "dispatch/progress.h"

#include "base/caller_state.h"
#include "blas/sequence.h"
#include "blas/split.h"
#include "staging/crew.h"

struct host_work {
    const struct progress *progress;
    const struct gpublas_op *part;
};

static void do_host_work(const void *argument)
{
    const struct host_work *work = argument;
    const struct progress *progress = work->progress;
    if (progress->route->is_solver)
        on_host_run_op(progress->on_host, *work->part);
    else if (progress->route->method == STAGE_AS_IMAGE)
        on_host_call(progress->on_host, progress->call);
    else
        on_host_run_part(progress->on_host, progress->call, work->part);
}

/* Only the program's own thread calls the host, which may keep settings for each thread, or not be
 * safe for two. */
void progress_run_on_host(const struct progress *progress, const struct gpublas_op *part)
{
    const struct host_work work = {progress, part};
    if (progress->is_drafting)
        return;
    if (progress->crew)
        crew_call_back(progress->crew, do_host_work, &work);
    else
        do_host_work(&work);
}

static void run_parts(struct progress *progress, struct parts *parts)
{
    parts_make_upright(parts);
    for (int i = 0; i < parts->count; i++)
        progress_run(progress, &parts->ops[i]);
}

/* Out of line, to keep its parts off the stack of calls that go well. */
__attribute__((noinline)) static void run_again(struct progress *progress,
                                                const struct gpublas_op *rest)
{
    struct parts parts;
    split_triangle_window(rest, &parts);
    run_parts(progress, &parts);
}

/* Returns false, with nothing done, if smaller parts might fit where this one does not. */
__attribute__((noinline)) static bool try_whole(struct progress *progress,
                                                const struct gpublas_op *op, bool can_split)
{
    const struct route *route = progress->route;
    struct staging_outcome outcome;
    struct caller_state caller;
    caller_state_set_aside(&caller);
    const enum gpublas_status status = staging_run(progress->device, route->method, op, &outcome);
    progress->seconds += outcome.seconds;
    caller_state_restore(&caller);
    if (status == GPUBLAS_OUT_OF_MEMORY && !outcome.has_begun && can_split)
        return false;
    progress->status = outcome.may_retry ? GPUBLAS_OK : status;
    if (progress->status == GPUBLAS_OK)
        dry_run_add(&progress->dry_run, &outcome.dry_run);
    for (int i = 0; i < outcome.remainder.count; i++) {
        const struct gpublas_op rest = route->method == STAGE_AS_IMAGE
                                           ? *op
                                           : operation_piece(op, outcome.remainder.pieces[i]);
        if (outcome.may_retry)
            run_again(progress, &rest);
        else
            progress_run_on_host(progress, &rest);
    }
    return true;
}

void progress_run(struct progress *progress, const struct gpublas_op *op)
{
    if (progress->status != GPUBLAS_OK) {
        progress_run_on_host(progress, op);
        return;
    }
    struct parts parts;
    parts.count = 0;
    if (progress->route->method == STAGE_IN_STEPS)
        split_for_memory(op, &parts);
    if (!try_whole(progress, op, parts.count > 0))
        run_parts(progress, &parts);
}
