#include "lapack/staged.h"

#include "base/caller_state.h"
#include "base/pages.h"
#include "lapack/overlap.h"

#include <stdlib.h>

/* A device that cannot find this much is of no use. */
#define LEAST_BUDGET ((int64_t)MIB)

/* ---- Memory */

/* The problem as it lies in one device buffer, of *bytes. */
static struct problem laid_out(const struct problem *host, void *buffer, double *bytes)
{
    struct problem placed = *host;
    *bytes = 0;
    for (int i = 0; i <= OPERAND_COUNT; i++) {
        struct gpublas_view *view = i < OPERAND_COUNT ? &placed.operands[i] : &placed.info;
        *view = view_laid_out(view, view->rows, view->columns, 1, bytes);
        view->buffer = buffer;
    }
    return placed;
}

static double operand_bytes(const struct problem *problem)
{
    double bytes;
    laid_out(problem, NULL, &bytes);
    return bytes;
}

static enum gpublas_status plan_scratch(struct device *device, const struct problem *placed,
                                        int64_t room, struct staged_plan *plan)
{
    plan->overlaps = placed->overlap;
    plan->scratch_limit = placed->precision == GPUBLAS_REPRODUCIBLE ? 0 : room;
    for (;;) {
        TRY(emitter_dry_run(device, emit_problem, placed, plan->scratch_limit, &plan->dry_run));
        if (plan->dry_run.scratch_bytes <= room)
            return GPUBLAS_OK;
        if (plan->scratch_limit == 0)
            return GPUBLAS_OUT_OF_MEMORY;
        /* Scratch that is needed may lie above what was taken to buy speed. */
        plan->scratch_limit = plan->scratch_limit > room / 4 ? plan->scratch_limit / 2 : 0;
    }
}

enum gpublas_status staged_plan(struct device *device, const struct problem *problem,
                                int64_t budget, void *buffer, struct staged_plan *plan)
{
    static struct overlap stand_in; /* which a dry run does not touch */
    double bytes;
    struct problem placed = laid_out(problem, buffer, &bytes);
    placed.count = &(int64_t){0};
    if (bytes > (double)budget)
        return GPUBLAS_OUT_OF_MEMORY;
    plan->operand_bytes = (int64_t)bytes;
    /* Overlapping takes more scratch. */
    placed.overlap = &stand_in;
    if (overlap_suits(problem) &&
        plan_scratch(device, &placed, budget - plan->operand_bytes, plan) == GPUBLAS_OK)
        return GPUBLAS_OK;
    placed.overlap = NULL;
    return plan_scratch(device, &placed, budget - plan->operand_bytes, plan);
}

bool staged_surely_fits(const struct problem *problem, int64_t budget)
{
    const struct driver *driver = problem->driver;
    const double scratch = driver->scratch_elements ? driver->scratch_elements(problem) : 0;
    return operand_bytes(problem) + scratch * (double)gpublas_type_bytes(problem->a.type) <=
           0.98 * (double)budget;
}

bool staged_sample(struct device *device, const struct problem *problem, struct dry_run *dry_run,
                   double *flops_per_second)
{
    enum { ORDER = 4 * DRIVER_BLOCK };
    const uint64_t needed =
        problem->batch ? GPUBLAS_CAN_SOLVE_BATCHES : problem->driver->capability;
    if (needed & ~device->info.capabilities)
        return false;
    const struct gpublas_view model = {.row_stride = 1, .type = problem->a.type},
                              c = view_laid_out(&model, ORDER, ORDER, 1, &(double){0}),
                              corner = view_part(c, span_of(1), span_of(1));
    const enum gpublas_variant variant = problem->driver->panel;
    struct gpublas_op panel =
        variant == GPUBLAS_PANEL_CHOLESKY
            ? factoring(variant, triangle_of(corner, LOWER, GPUBLAS_REAL_DIAGONAL), model, 0)
            : factoring(variant, columns_of(c, span_of(1)),
                        variant == GPUBLAS_PANEL_LU ? problem->info : corner, 0);
    const struct span block = span_of(DRIVER_BLOCK);
    struct gpublas_op update = product_of(-1, columns_of(c, block), rows_of(c, block), 1, c);
    update.precision = problem->precision;
    panel.precision = precision_besides_gemm(problem->precision);
    struct gpublas_offer offer;
    if ((variant && !device_offer(device, &panel, &offer)) ||
        emitter_dry_run(device, emit_operation, &update, device->memory_budget, dry_run) !=
            GPUBLAS_OK)
        return false;
    *flops_per_second = operation_flops(&update) / dry_run->seconds;
    return true;
}

/* ---- Transfers */

/* geqrt leaves parts of its t alone, so that goes up too. */
static enum gpublas_status upload(struct link *link, const struct problem *host,
                                  const struct problem *device)
{
    /* An overlap may send a and b itself. */
    for (enum operand i = device->overlap && overlap_uploads(host->driver) ? OPERAND_T : 0;
         i < OPERAND_COUNT; i++) {
        const struct gpublas_view input = problem_input(host, i);
        const bool is_read = driver_reads(host->driver, i) ||
                             (i == OPERAND_T && host->driver->family == FAMILY_GEQRT);
        if (is_read && !view_is_empty(&input))
            TRY(link_send(link, view_by_lines(input), view_by_lines(device->operands[i])));
    }
    return GPUBLAS_OK;
}

/* Downloads a matrix of any height in any order, so a failure leaves it meaningless. */
static enum gpublas_status download_unordered(struct link *link, struct gpublas_view host,
                                              struct gpublas_view device)
{
    if (!view_is_column_major(&host)) {
        host = view_transposed(host);
        device = view_transposed(device);
    }
    const int64_t slot_rows = link_slot_elements(host.type);
    for (int64_t top = 0; top < host.rows; top += slot_rows) {
        const struct span rows = span_from(top, slot_rows, host.rows);
        TRY(link_fetch(link, rows_of(host, rows), rows_of(device, rows), FROM_FIRST,
                       &(int64_t){0}));
    }
    return GPUBLAS_OK;
}

/* Commits `width` columns at a time, each time from a copy that is put together aside. */
static enum gpublas_status download_through_copy(struct link *link, struct gpublas_view host,
                                                 struct gpublas_view device, int64_t width,
                                                 enum order order, int64_t *committed)
{
    double bytes = 0;
    struct gpublas_view room = view_laid_out(&host, host.rows, width, 1, &bytes);
    room.buffer = malloc((size_t)bytes);
    enum gpublas_status status = room.buffer ? GPUBLAS_OK : GPUBLAS_OUT_OF_MEMORY;
    while (status == GPUBLAS_OK && *committed < host.columns) {
        const struct span strip =
            span_in_order(span_from(*committed, width, host.columns), host.columns, order);
        struct gpublas_view copy = columns_of(host, strip);
        copy.buffer = room.buffer;
        copy.offset = 0;
        copy.row_stride = room.row_stride;
        copy.column_stride = room.column_stride;
        status = download_unordered(link, copy, columns_of(device, strip));
        if (status == GPUBLAS_OK) {
            view_copy_stored(copy, columns_of(host, strip));
            *committed += strip.length;
        }
    }
    free(room.buffer);
    return status;
}

/* A column that is longer than a slot must be committed whole too. Where columns lie across the
 * lines of memory, several go together. */
static enum gpublas_status commit(struct link *link, const struct driver *driver,
                                  struct gpublas_view host, struct gpublas_view device,
                                  enum order order, int64_t *committed)
{
    if (view_is_empty(&host))
        return GPUBLAS_OK;
    if (driver->resume && host.rows <= link_slot_elements(host.type))
        return link_fetch(link, host, device, order, committed);
    const int64_t width = !driver->resume ? host.columns : view_is_column_major(&host) ? 1 : 16;
    return download_through_copy(link, host, device, width, order, committed);
}

static struct gpublas_view as_committed(const struct problem *problem, int64_t info)
{
    struct gpublas_view a = commits_rows(problem) ? view_transposed(problem->a) : problem->a;
    /* Past a pivot that is not positive, Cholesky's columns mean nothing. */
    if (problem->driver->panel == GPUBLAS_PANEL_CHOLESKY && info > 0)
        a.rows = a.columns = info;
    return view_without_unit_diagonal(a);
}

/* Factors are a result whatever info is. `resume` needs tau even where it is workspace. An
 * overlap that has committed any columns has brought all of that. */
static enum gpublas_status download(struct link *link, const struct problem *host,
                                    const struct problem *device, struct committed *committed)
{
    const struct driver *driver = host->driver;
    for (enum operand i = OPERAND_T; i < OPERAND_COUNT && committed->of_a == 0; i++)
        if (!driver_reads(driver, i))
            TRY(download_unordered(link, host->operands[i], device->operands[i]));
    if (driver_writes(driver, OPERAND_A) && (driver->panel || committed->info == 0))
        TRY(commit(link, driver, as_committed(host, committed->info),
                   as_committed(device, committed->info), commit_order_of(host), &committed->of_a));
    return driver_writes(driver, OPERAND_B) && committed->info == 0
               ? commit(link, driver, host->b, device->b, FROM_FIRST, &committed->of_b)
               : GPUBLAS_OK;
}

/* Only as many eigenvalues and vectors as were found. */
static struct gpublas_view found_result(const struct problem *problem, enum operand operand)
{
    const struct gpublas_view view = problem_result(problem, operand);
    if (problem->wanted.places.length == 0 || view_is_empty(&view))
        return view;
    return operand == OPERAND_VALUES ? rows_of(view, span_of(*problem->count))
           : operand == OPERAND_Z    ? columns_of(view, span_of(*problem->count))
                                     : view;
}

/* Into memory that may never have been touched. */
static enum gpublas_status download_fresh(struct link *link, struct gpublas_view host,
                                          struct gpublas_view device)
{
    const struct gpublas_view lines = view_by_lines(host);
    const bool is_dense = !lines.structure && lines.column_stride < 2 * lines.rows;
    const int64_t bytes =
        is_dense ? (view_extent(&lines, 1) - lines.offset) * (int64_t)gpublas_type_bytes(lines.type)
                 : 0;
    struct pages pages = {0};
    pages_begin(&pages, view_address(&lines), bytes, bytes);
    pages_finish(&pages);
    return download_unordered(link, host, device);
}

/* Into a dense copy, which the caller frees. */
static enum gpublas_status download_aside(struct link *link, struct gpublas_view host,
                                          struct gpublas_view device, struct line_copy *commit)
{
    const bool is_by_rows = !view_is_column_major(&host);
    struct gpublas_view copy = view_by_lines(host);
    *commit = (struct line_copy){.host = copy, .members = 1, .direction = GPUBLAS_DOWNLOAD};
    copy.buffer = commit->slot = malloc(copy.rows * copy.columns * gpublas_type_bytes(copy.type));
    copy.offset = 0;
    copy.column_stride = copy.rows;
    return copy.buffer ? download_fresh(link, copy, is_by_rows ? view_transposed(device) : device)
                       : GPUBLAS_OUT_OF_MEMORY;
}

/* Results that replace an input do so only once all have come down. */
static enum gpublas_status download_together(struct link *link, const struct problem *host,
                                             const struct problem *device)
{
    struct line_copy commits[OPERAND_B + 1] = {0};
    enum gpublas_status status = GPUBLAS_OK;
    for (enum operand i = 0; i < OPERAND_COUNT && status == GPUBLAS_OK; i++) {
        const struct gpublas_view to = found_result(host, i), from = found_result(device, i);
        if (!view_is_empty(&to) && to.buffer)
            status = i <= OPERAND_B && !host->sources ? download_aside(link, to, from, &commits[i])
                                                      : download_fresh(link, to, from);
    }
    for (struct line_copy *commit = commits; commit < commits + COUNT_OF(commits); commit++) {
        if (commit->slot && status == GPUBLAS_OK) {
            line_copy_post(commit);
            pool_finish(&commit->job, POOL_COPYING);
        }
        free(commit->slot);
    }
    return status;
}

/* ---- The whole run */

static enum gpublas_status run_in(const struct workspace *workspace, const struct problem *host,
                                  struct staged_plan *plan, struct committed *committed)
{
    struct stream *stream = workspace->stream;
    struct problem device = laid_out(host, workspace->buffer, &(double){0});
    struct overlap overlap;
    if (plan->overlaps) {
        device.overlap = &overlap;
        overlap_begin(&overlap, workspace, host, &device, as_committed(host, 0),
                      as_committed(&device, 0), commit_order_of(host));
    }
    TRY(upload(workspace->link, host, &device));
    const enum gpublas_status status =
        emitter_queue(stream, emit_problem, &device, plan->scratch_limit, &plan->dry_run);
    TRY(plan->overlaps ? overlap_end(&overlap, status, committed) : status);
    /* What the device made of a pivot counts, since it may have flushed one that we would not. */
    if (yield_of(host->driver->family) == YIELDS_INFO)
        TRY(stream_fetch(stream, device.info, &committed->info));
    else if (stream_finish(stream) != GPUBLAS_OK)
        return GPUBLAS_DEVICE_FAULT;
    stream_take_verdicts(stream, &plan->dry_run);
    return host->driver->commits_whole || (host->sources && !plan->overlaps)
               ? download_together(workspace->link, host, &device)
               : download(workspace->link, host, &device, committed);
}

/* The dry run comes between the two allocations. With a buffer to show, it finds any kernel that
 * does not build before anything has been uploaded. Clears *fits if the budget is too small. */
static enum gpublas_status prepare(struct session *session, const struct problem *problem,
                                   struct staged_plan *plan, struct workspace *workspace,
                                   bool *fits)
{
    struct device *device = session->device;
    TRY(staging_reserve(device, plan->operand_bytes, 0, workspace));
    const enum gpublas_status status =
        staged_plan(device, problem, session->budget, workspace->buffer, plan);
    *fits = status != GPUBLAS_OUT_OF_MEMORY;
    TRY(status);
    return staging_reserve(device, plan->operand_bytes, plan->dry_run.scratch_bytes, workspace);
}

static enum gpublas_status attempt(struct session *session, const struct problem *problem,
                                   struct staged_plan *plan, struct committed *committed,
                                   bool *fits)
{
    const double start = seconds_now();
    struct workspace workspace;
    TRY(staging_enter(session->device));
    enum gpublas_status status = prepare(session, problem, plan, &workspace, fits);
    session->idle_seconds += seconds_now() - start;
    if (status == GPUBLAS_OK)
        status = run_in(&workspace, problem, plan, committed);
    staging_leave(session->device, status);
    return status;
}

/* So that a device that is full leaves the host a whole call, and not its parts. */
static bool has_least_budget(struct device *device)
{
    if (staging_enter(device) != GPUBLAS_OK)
        return false;
    const enum gpublas_status status =
        staging_reserve(device, LEAST_BUDGET, 0, &(struct workspace){0});
    staging_leave(device, status);
    return status == GPUBLAS_OK;
}

/* When the device has less memory than the budget, the budget shrinks. */
static bool run_within_budget(struct session *session, const struct problem *problem,
                              struct committed *committed)
{
    const double bytes = operand_bytes(problem);
    for (bool fits = true; bytes <= (double)session->budget;) {
        struct staged_plan plan = {.operand_bytes = (int64_t)bytes};
        const enum gpublas_status status = attempt(session, problem, &plan, committed, &fits);
        if (!fits)
            break;
        if (status == GPUBLAS_OK)
            dry_run_add(&session->dry_run, &plan.dry_run);
        if (status == GPUBLAS_OUT_OF_MEMORY && committed->of_a == 0 && committed->of_b == 0) {
            session->budget = (plan.operand_bytes + plan.dry_run.scratch_bytes) / 4 * 3;
            if (session->budget >= LEAST_BUDGET && has_least_budget(session->device))
                continue;
        }
        session->status = status;
        return true;
    }
    return false;
}

bool staged_run(struct session *session, const struct problem *problem, struct committed *committed)
{
    struct caller_state caller;
    caller_state_set_aside(&caller);
    *committed = (struct committed){0};
    const bool fits = run_within_budget(session, problem, committed);
    caller_state_restore(&caller);
    return fits;
}
