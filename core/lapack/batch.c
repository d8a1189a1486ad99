#include "lapack/batch.h"

#include "base/caller_state.h"
#include "lapack/calls.h"
#include "lapack/solve.h"

#include <stdlib.h>

/* So many runs have room on the device at once: one for each stream, and one on its way up. */
enum { PLACES = PIPELINE_STREAMS + 1, RUNS_WANTED = 16, LARGEST_RUN_BYTES = 32 << 20 };

/* A run's outputs are committed in this order, each in a step of its own. The first two go to our
 * own copies, so a member has either nothing, or a with its pivots and info, or everything. */
enum output { OUTPUT_INFO, OUTPUT_PIVOTS, OUTPUT_A, OUTPUT_B, OUTPUTS };

/* ---- Member by member */

static bool solve_on_device(struct session *session, const struct call *member)
{
    struct problem problem = problem_of(member);
    problem.precision = session->precision;
    return solve_call(session, member, &problem);
}

/* With a session, each goes to its device if it can. */
static void solve_members(struct host_runner host, struct session *session, const struct call *call,
                          struct span members)
{
    for (int64_t i = members.start; i < span_end(members); i++) {
        struct call member = call_of_member(call, i);
        member.result = &(union result){.as_INDEX = 0};
        if (!session || !solve_on_device(session, &member))
            on_host_call(host, &member);
        info_set(call, i, member.result->as_INDEX);
    }
}

void batch_run_on_host(struct host_runner host, const struct call *call, struct span members)
{
    if (is_workspace_query(call)) {
        const struct call query = call_of_member(call, 0);
        on_host_call(host, &query);
    } else {
        solve_members(host, NULL, call, members);
    }
}

/* ---- Through the pipeline */

struct runs {
    const struct problem *host;
    int64_t length, count; /* the members of each but the last, and how many there are */
    struct problem places[PLACES];
    int64_t final_a, final_b; /* how many of the first members have that operand committed */
};

/* Lays out a run at *bytes, with no gaps, so that it crosses PCIe in one piece. */
static struct problem laid_out(struct problem run, void *buffer, int64_t *bytes)
{
    for (int i = 0; i <= OPERAND_COUNT; i++) {
        struct gpublas_view *view = i < OPERAND_COUNT ? &run.operands[i] : &run.info;
        const int64_t element = (int64_t)gpublas_type_bytes(view->type),
                      size = view->rows * view->columns;
        if (view_is_column_major(view))
            view->column_stride = view->rows;
        else
            view->row_stride = view->columns;
        view->buffer = buffer;
        view->offset = *bytes / element;
        view->batch_stride = view->batch_stride ? size : 0;
        *bytes += round_up(size * element * (view->batch_stride ? run.batch : 1), BUFFER_ALIGNMENT);
    }
    return run;
}

static int64_t run_bytes(const struct problem *problem, int64_t length)
{
    int64_t bytes = 0;
    laid_out(problem_of_members(problem, span_of(length)), NULL, &bytes);
    return bytes;
}

/* 0 if members are too large to go in runs. */
static int64_t run_length(const struct problem *problem, int64_t budget)
{
    const int64_t rows = problem->a.rows, columns = larger(problem->a.columns, problem->b.columns);
    if (capped_product(larger(rows, 2), larger(columns, 2)) > link_slot_elements(problem->a.type))
        return 0;
    const int64_t wanted = run_bytes(problem, divide_up(problem->batch, RUNS_WANTED)),
                  limit =
                      smaller(smaller(larger(wanted, PLAN_LEAST_PANEL_BYTES), LARGEST_RUN_BYTES),
                              budget / PLACES);
    int64_t length = problem->batch;
    while (length > 0 && run_bytes(problem, length) > limit)
        length -= divide_up(length, 8);
    return length == 0 && run_bytes(problem, 1) <= budget / PLACES ? 1 : length;
}

bool batch_goes_in_runs(const struct problem *problem, int64_t budget)
{
    return run_length(problem, budget) > 0;
}

static struct transfer transfer_if(bool wanted, struct gpublas_view host,
                                   struct gpublas_view device, int64_t members)
{
    const int64_t distinct = device.batch_stride ? members : 1;
    return (struct transfer){view_by_lines(host), view_by_lines(device),
                             .members = wanted ? distinct : 0};
}

static enum gpublas_status add_run(struct pipeline *pipeline, struct runs *runs, int64_t serial)
{
    /* The run that had this place must have been queued, since the place describes it. */
    TRY(pipeline_make_room(pipeline, PIPELINE_STEPS - (PLACES - 1) * OUTPUTS));
    const struct problem host = problem_of_members(
        runs->host, span_from(serial * runs->length, runs->length, runs->host->batch));
    struct problem *device = &runs->places[serial % PLACES];
    const struct driver *driver = host.driver;
    const int64_t members = device->batch = host.batch;

    static const enum operand arrays[] = {OPERAND_PIVOTS, OPERAND_A, OPERAND_B};
    struct pipeline_step *first = pipeline_add(pipeline);
    first->emit = emit_problem;
    first->subject = device;
    first->download =
        transfer_if(yield_of(driver->family) == YIELDS_INFO, host.info, device->info, members);
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        const struct gpublas_view input = problem_input(&host, arrays[i]),
                                  output = host.operands[arrays[i]],
                                  placed = device->operands[arrays[i]];
        first->uploads[i] =
            transfer_if(driver_reads(driver, arrays[i]) && input.buffer, input, placed, members);
        pipeline_add(pipeline)->download =
            transfer_if(driver_writes(driver, arrays[i]) && output.buffer, output, placed, members);
    }
    return GPUBLAS_OK;
}

/* Chunks have whole members, and are committed in order. */
static int64_t members_committed(struct pipeline *pipeline, const struct runs *runs,
                                 enum output output)
{
    const int64_t unfinished = divide_up(larger(pipeline->finished - output, 0), OUTPUTS);
    int64_t count = smaller(unfinished * runs->length, runs->host->batch);
    for (int64_t step = unfinished * OUTPUTS + output; step < pipeline->added; step += OUTPUTS) {
        const struct transfer *download = &pipeline_step(pipeline, step)->download;
        count += download->committed / larger(download->host.rows * download->host.columns, 1);
    }
    return count;
}

static enum gpublas_status run_all(struct session *session, struct runs *runs, double start)
{
    struct workspace workspace;
    TRY(staging_reserve(session->device, PLACES * run_bytes(runs->host, runs->length), 0,
                        &workspace));
    struct pipeline *pipeline = workspace.pipeline;
    int64_t bytes = 0;
    for (int i = 0; i < PLACES; i++)
        runs->places[i] = laid_out(problem_of_members(runs->host, span_of(runs->length)),
                                   workspace.buffer, &bytes);
    for (int i = 0; i < PIPELINE_STREAMS; i++)
        pipeline->streams[i].scratch_limit = 0;
    TRY(emitter_dry_run(session->device, emit_problem, runs->places, 0, &(struct dry_run){0}));
    session->idle_seconds += seconds_now() - start;

    enum gpublas_status status = GPUBLAS_OK;
    pipeline_begin(pipeline);
    for (int64_t serial = 0; serial < runs->count && status == GPUBLAS_OK; serial++)
        status = add_run(pipeline, runs, serial);
    status = status == GPUBLAS_OK ? pipeline_finish(pipeline) : status;
    dry_run_add(&session->dry_run, &pipeline->dry_run);
    const struct driver *driver = runs->host->driver;
    runs->final_a =
        members_committed(pipeline, runs, driver_writes(driver, OPERAND_A) ? OUTPUT_A : OUTPUT_B);
    runs->final_b =
        members_committed(pipeline, runs, driver_writes(driver, OPERAND_B) ? OUTPUT_B : OUTPUT_A);
    return status;
}

static void stage(struct session *session, struct runs *runs)
{
    struct caller_state caller;
    caller_state_set_aside(&caller);
    const double start = seconds_now();
    session->status = staging_enter(session->device);
    if (session->status == GPUBLAS_OK) {
        session->status = run_all(session, runs, start);
        staging_leave(session->device, session->status);
    }
    caller_state_restore(&caller);
}

/* ---- The whole call */

/* For a member whose factors the device has committed, but not its solution. */
static void use_factors(struct host_runner host, const struct driver *uses, struct call member)
{
    member.routine = routine_table[(uses == &getrs_driver ? ROUTINE_sgetrs : ROUTINE_spotrs) +
                                   member.routine.type];
    member.trans_a = 'N';
    on_host_call(host, &member);
}

/* Pivots and infos are our own copies, since the caller's may be narrower. Returns false if the
 * call works out of place, and the device has failed. */
static bool solve_in_runs(struct session *session, const struct call *call, struct problem own,
                          int64_t length, int64_t *infos)
{
    const int64_t count = own.pivots.rows;
    int64_t *pivots = own.pivots.buffer = infos + own.batch;
    own.info.buffer = infos;
    const bool reads_pivots = driver_reads(own.driver, OPERAND_PIVOTS);
    for (int64_t member = 0; reads_pivots && member < own.batch; member++)
        for (int64_t i = 0; i < count; i++)
            pivots[member * count + i] = pivot_at(call, member * call->stride_pivots + i);

    struct runs runs = {&own, length, .count = divide_up(own.batch, length)};
    stage(session, &runs);
    if (own.sources && session->status != GPUBLAS_OK)
        return false;
    for (int64_t member = 0; member < runs.final_a; member++) {
        info_set(call, member, infos[member]);
        for (int64_t i = 0; !reads_pivots && i < count; i++)
            pivot_set(call, member * call->stride_pivots + i, pivots[member * count + i]);
        if (member >= runs.final_b && infos[member] == 0)
            use_factors(session->host, own.driver->uses, call_of_member(call, member));
    }
    batch_run_on_host(session->host, call, span_between(runs.final_a, own.batch));
    return true;
}

bool batch_solve_call(struct session *session, const struct call *call,
                      const struct problem *problem)
{
    struct problem own = *problem;
    own.pivots.batch_stride = own.pivots.rows;
    const int64_t length = run_length(&own, session->budget);
    if (length == 0 && !own.sources) {
        solve_members(session->host, session, call, span_of(call->batch));
        return true;
    }
    int64_t *integers =
        length > 0 ? calloc(own.batch, (1 + own.pivots.rows) * sizeof *integers) : NULL;
    if (!integers) {
        session->status = GPUBLAS_OUT_OF_MEMORY;
        return false;
    }
    const bool is_done = solve_in_runs(session, call, own, length, integers);
    free(integers);
    return is_done;
}
