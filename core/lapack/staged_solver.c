#include "lapack/staged_solver.h"

#include "blas/ops.h"
#include "blas/sequence.h"
#include "op/status.h"
#include "staging/staging.h"

#include <stdlib.h>

/* The solver as it lies in one device buffer, of *bytes. */
static struct solver laid_out(const struct solver *host, void *buffer, double *bytes)
{
    struct solver placed = *host;
    if (host->family == FAMILY_GETRI)
        placed.pivots.rows = 0;
    struct gpublas_view *views[] = {&placed.a, &placed.b, &placed.pivots, &placed.tau,
                                    &placed.info};
    *bytes = 0;
    for (int i = 0; i < COUNT_OF(views); i++) {
        *views[i] = view_laid_out(views[i], views[i]->rows, views[i]->columns, 1, bytes);
        views[i]->buffer = buffer;
    }
    return placed;
}

enum gpublas_status staged_solver_plan(struct device *device, const struct solver *solver,
                                       int64_t budget, struct solver_plan *plan)
{
    double bytes;
    const struct solver placed = laid_out(solver, NULL, &bytes);
    if (bytes > (double)budget)
        return GPUBLAS_OUT_OF_MEMORY;
    plan->operand_bytes = (int64_t)bytes;
    const int64_t room = budget - plan->operand_bytes;
    plan->scratch_limit = solver->precision == GPUBLAS_REPRODUCIBLE ? 0 : room;
    for (;;) {
        TRY(solver_dry_run(device, &placed, plan->scratch_limit, &plan->dry_run));
        if (plan->dry_run.scratch_bytes <= room)
            return GPUBLAS_OK;
        if (plan->scratch_limit == 0)
            return GPUBLAS_OUT_OF_MEMORY;
        /* Scratch that is needed may lie above what was taken to buy speed. */
        plan->scratch_limit = plan->scratch_limit > room / 4 ? plan->scratch_limit / 2 : 0;
    }
}

bool staged_solver_surely_fits(const struct solver *solver, int64_t budget)
{
    const struct gpublas_view *a = &solver->a;
    const double rows = (double)a->rows,
                 width = (double)smaller(smaller(a->rows, a->columns), SOLVER_BLOCK),
                 columns = (double)larger(a->columns, solver->b.columns);
    /* Two copies of a block of reflectors, and of half of the next; or one of a block of L. */
    const double scratch = !view_is_empty(&solver->tau) ? width * (3 * rows + columns + 2 * width)
                           : solver->family == FAMILY_GETRI ? width * rows
                                                            : 0;
    double bytes;
    laid_out(solver, NULL, &bytes);
    return bytes + scratch * (double)gpublas_type_bytes(a->type) <= 0.98 * (double)budget;
}

bool staged_solver_sample(struct device *device, const struct solver *solver,
                          struct dry_run *dry_run, double *flops_per_second)
{
    enum { ORDER = 4 * SOLVER_BLOCK };
    const struct gpublas_view model = {.row_stride = 1, .type = solver->a.type},
                              c = view_laid_out(&model, ORDER, ORDER, 1, &(double){0});
    const struct span block = span_of(SOLVER_BLOCK);

    const struct gpublas_op panel =
        factoring(GPUBLAS_PANEL_LU, columns_of(c, span_of(1)), solver->info, 0);
    struct gpublas_op update = product_of(-1, columns_of(c, block), rows_of(c, block), 1, c);
    update.precision = solver->precision;
    struct gpublas_offer offer;
    if (!device_offer(device, &panel, &offer) ||
        sequence_dry_run(device, &update, device->memory_budget, dry_run) != GPUBLAS_OK)
        return false;
    *flops_per_second = operation_flops(&update) / dry_run->seconds;
    return true;
}

struct errand {
    const struct call *call;
    struct link *link;
    /* On the host, pivots and info are our own copies, since the caller's may be narrower. */
    struct solver host, device;
    struct commitment *commitment;
};

static enum gpublas_status send_inputs(const struct errand *errand)
{
    const struct solver *host = &errand->host, *device = &errand->device;
    TRY(link_send(errand->link, view_by_lines(host->a), view_by_lines(device->a)));
    TRY(link_send(errand->link, view_by_lines(host->b), view_by_lines(device->b)));
    if (solver_factors(host->family))
        return GPUBLAS_OK;
    TRY(link_send(errand->link, host->tau, device->tau));
    if (view_is_empty(&device->pivots))
        return GPUBLAS_OK;
    int64_t *pivots = host->pivots.buffer;
    for (int64_t i = 0; i < host->pivots.rows; i++)
        pivots[i] = pivot_at(errand->call, i);
    return link_send(errand->link, host->pivots, device->pivots);
}

/* ---- Results */

/* Downloads a matrix of any height into memory of our own, whose orientation is the same. */
static enum gpublas_status fetch_by_slots(struct link *link, struct gpublas_view host,
                                          struct gpublas_view device, int64_t slot_rows)
{
    if (!view_is_column_major(&host)) {
        host = view_transposed(host);
        device = view_transposed(device);
    }
    for (int64_t top = 0, ignored; top < host.rows; top += slot_rows) {
        const struct span rows = span_from(top, slot_rows, host.rows);
        TRY(link_fetch(link, rows_of(host, rows), rows_of(device, rows), FROM_FIRST, &ignored));
    }
    return GPUBLAS_OK;
}

/* As link_fetch. A column that is longer than a slot is put together aside, to be committed whole.
 * Where columns lie across the lines of memory, several go together. */
static enum gpublas_status fetch(struct link *link, struct gpublas_view host,
                                 struct gpublas_view device, enum order order, int64_t *committed)
{
    const int64_t slot_rows = link_slot_elements(host.type);
    if (host.rows <= slot_rows || host.columns == 0)
        return link_fetch(link, host, device, order, committed);
    const int64_t width = view_is_column_major(&host) ? 1 : 16;
    double bytes = 0;
    struct gpublas_view room = view_laid_out(&host, host.rows, width, 1, &bytes);
    room.buffer = malloc((size_t)bytes);
    enum gpublas_status status = room.buffer ? GPUBLAS_OK : GPUBLAS_OUT_OF_MEMORY;
    for (*committed = 0; status == GPUBLAS_OK && *committed < host.columns;) {
        const struct span strip =
            span_in_order(span_from(*committed, width, host.columns), host.columns, order);
        const struct gpublas_view aside = columns_of(room, span_of(strip.length));
        status = fetch_by_slots(link, aside, columns_of(device, strip), slot_rows);
        if (status == GPUBLAS_OK) {
            view_copy_stored(aside, columns_of(host, strip));
            *committed += strip.length;
        }
    }
    free(room.buffer);
    return status;
}

static enum gpublas_status fetch_factors(const struct errand *errand)
{
    const struct solver *host = &errand->host, *device = &errand->device;
    struct commitment *commitment = errand->commitment;
    int64_t ignored;
    TRY(fetch(errand->link, host->tau, device->tau, FROM_FIRST, &ignored));
    TRY(fetch(errand->link, host->pivots, device->pivots, FROM_FIRST, &ignored));
    const int64_t *pivots = host->pivots.buffer;
    for (int64_t i = 0; i < host->pivots.rows; i++)
        pivot_set(errand->call, i, pivots[i]);

    /* Past a pivot that is not positive, Cholesky's columns mean nothing. */
    struct gpublas_view to = view_by_lines(host->a), from = view_by_lines(device->a);
    if (solver_is_hermitian(host) && commitment->info > 0)
        to.rows = to.columns = from.rows = from.columns = commitment->info;
    return fetch(errand->link, to, from, FROM_FIRST, &commitment->a_columns);
}

static enum gpublas_status fetch_results(const struct errand *errand)
{
    const struct solver *host = &errand->host, *device = &errand->device;
    struct commitment *commitment = errand->commitment;
    if (solver_factors(host->family))
        TRY(fetch_factors(errand));
    else if (solver_writes_a(host->family) && commitment->info == 0)
        TRY(fetch(errand->link, host->a, device->a, FROM_LAST, &commitment->a_columns));
    return commitment->info == 0
               ? fetch(errand->link, host->b, device->b, FROM_FIRST, &commitment->b_columns)
               : GPUBLAS_OK;
}

/* ---- The whole errand */

static enum gpublas_status run_errand(const struct errand *errand, struct stream *stream,
                                      struct solver_plan *plan)
{
    TRY(send_inputs(errand));
    TRY(solver_queue(stream, &errand->device, plan->scratch_limit, &plan->dry_run));
    TRY(stream_fetch(stream, &errand->device.info, &errand->commitment->info));
    stream_take_verdicts(stream, &plan->dry_run);
    return fetch_results(errand);
}

enum gpublas_status staged_solver_run(struct device *device, const struct call *call,
                                      const struct solver *solver, struct solver_plan *plan,
                                      struct commitment *commitment, double *idle_seconds)
{
    *commitment = (struct commitment){0};
    struct errand errand = {call, .host = *solver, .commitment = commitment};
    errand.host.pivots.buffer = malloc(larger(solver->pivots.rows, 1) * sizeof(int64_t));
    if (!errand.host.pivots.buffer)
        return GPUBLAS_OUT_OF_MEMORY;

    struct workspace workspace;
    const double start = seconds_now();
    enum gpublas_status status =
        staging_enter(device, plan->operand_bytes, plan->dry_run.scratch_bytes, &workspace);
    *idle_seconds += seconds_now() - start;
    if (status == GPUBLAS_OK) {
        errand.link = workspace.link;
        errand.device = laid_out(solver, workspace.buffer, &(double){0});
        status = run_errand(&errand, workspace.stream, plan);
    }
    staging_leave(device, status);
    free(errand.host.pivots.buffer);
    return status;
}
