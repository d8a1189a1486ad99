#include "lapack/overlap.h"

#include "cpu/elements.h"

_Static_assert((1 + WORKSPACE_MARKS) * sizeof(int64_t) <= BUFFER_ALIGNMENT,
               "each mark has a cell in the padding after the problem's info");

static struct mark *mark_at(struct overlap *overlap, int64_t count)
{
    return &overlap->marks[count % WORKSPACE_MARKS];
}

static struct gpublas_plugin_event **events_at(const struct overlap *overlap, int64_t count)
{
    return overlap->workspace->events[count % WORKSPACE_MARKS];
}

static bool has_sent_all(const struct overlap *overlap)
{
    return overlap->sent > overlap->host->a.columns;
}

/* ---- The link. Each of the next three moves one thing on, or reports that it is pending. */

static int64_t strip_end(const struct overlap *overlap)
{
    const int64_t columns = overlap->host->a.columns,
                  end = larger(overlap->sent, OVERLAP_LEAD) + DRIVER_BLOCK;
    return overlap->sent < columns ? smaller(end, columns) : columns + 1;
}

static void choose_upload(struct overlap *overlap)
{
    const struct problem *host = overlap->host, *device = overlap->device;
    const struct strips *down = &overlap->down;
    const struct gpublas_view from = host->driver->awaits_a ? down->host
                                                            : problem_input(host, OPERAND_A),
                              to = host->driver->awaits_a ? down->device : device->a;
    const struct span strip =
        span_in_order(span_between(overlap->sent, strip_end(overlap)), from.columns, down->order);
    const bool is_b = overlap->sent >= from.columns;
    const struct span rows = is_b ? span_of(0) : view_stored_rows(&from, strip);
    overlap->up = (struct strips){
        .host = view_by_lines(is_b ? problem_input(host, OPERAND_B) : view_part(from, rows, strip)),
        .device = view_by_lines(is_b ? device->b : view_part(to, rows, strip)),
        .direction = GPUBLAS_UPLOAD};
}

static enum gpublas_status upload(struct overlap *overlap)
{
    if (has_sent_all(overlap))
        return GPUBLAS_PENDING;
    TRY(link_move(overlap->workspace->link, &overlap->up, overlap->up.host.columns));
    overlap->sent = strip_end(overlap);
    choose_upload(overlap);
    return GPUBLAS_OK;
}

/* A GPU driver need not pass a failure on to the work that waits for it, so we ask each queue. */
static enum gpublas_status confirm(struct overlap *overlap)
{
    struct link *link = overlap->workspace->link;
    struct mark *mark = mark_at(overlap, overlap->confirmed);
    struct gpublas_plugin_event **events = events_at(overlap, overlap->confirmed);
    if (overlap->confirmed == overlap->marked || !has_sent_all(overlap) ||
        link->up.ended < link->up.begun)
        return GPUBLAS_PENDING;
    TRY(link->plugin->sync(events[0], false));
    if (overlap->workspace->stream->side_queue)
        TRY(link->plugin->sync(events[1], true));
    TRY(link_download(link, &mark->by_column));
    mark->fetched_at = link->down.begun;
    overlap->confirmed++;
    return GPUBLAS_OK;
}

/* Past a pivot that is not positive, Cholesky's columns mean nothing. */
static enum gpublas_status download(struct overlap *overlap)
{
    struct link *link = overlap->workspace->link;
    const struct mark *mark = mark_at(overlap, overlap->released);
    if (overlap->released == overlap->confirmed || link->down.ended < mark->fetched_at)
        return GPUBLAS_PENDING;
    overlap->info = mark->info;
    if (mark->info == 0) {
        overlap->final_columns = mark->columns;
        TRY(link_move(link, &overlap->down, mark->columns));
    }
    overlap->released++;
    return GPUBLAS_OK;
}

static int64_t progress(const struct overlap *overlap)
{
    return link_progress(overlap->workspace->link) + overlap->sent + overlap->confirmed +
           overlap->released;
}

static enum gpublas_status advance(struct overlap *overlap, bool *has_moved)
{
    const int64_t before = progress(overlap);
    TRY(unless_pending(upload(overlap)));
    TRY(link_advance(overlap->workspace->link));
    TRY(unless_pending(confirm(overlap)));
    TRY(unless_pending(download(overlap)));
    *has_moved = progress(overlap) > before;
    return GPUBLAS_OK;
}

/* ---- LU's exchanges */

/* Brings the committed columns up to the last pivot that has come. No copy may be under way. */
static void exchange_on_host(struct overlap *overlap)
{
    const int64_t committed = overlap->down.strip.committed, known = overlap->final_columns;
    for (int64_t start = 0, end; start < committed; start = end) {
        end = start < overlap->exchanged ? overlap->exchanged : start + DRIVER_BLOCK;
        if (end >= known)
            break;
        const struct gpublas_op permute = row_exchanges(
            overlap->host, span_between(end, known), span_between(start, smaller(end, committed)));
        laswp(&permute);
    }
    overlap->exchanged = known;
}

/* Each pass goes over all the rows that are left, so the CPU makes one only when they have halved,
 * and it has nothing else to do. The last is then short. */
static bool is_time_to_exchange(const struct overlap *overlap)
{
    const int64_t order = overlap->host->pivots.rows;
    return overlap->host->driver->panel == GPUBLAS_PANEL_LU &&
           overlap->final_columns > overlap->exchanged &&
           order - overlap->final_columns <= (order - overlap->exchanged) / 2;
}

/* ---- Waiting */

static enum gpublas_status turn(struct overlap *overlap)
{
    struct link *link = overlap->workspace->link;
    bool has_moved;
    TRY(advance(overlap, &has_moved));
    if (has_moved)
        return GPUBLAS_OK;
    if (!link_is_idle(link))
        return link_wait(link);
    if (!is_time_to_exchange(overlap))
        return link->plugin->sync(events_at(overlap, overlap->confirmed)[0], true);
    exchange_on_host(overlap);
    return GPUBLAS_OK;
}

static enum gpublas_status drain(struct overlap *overlap)
{
    while (!has_sent_all(overlap) || overlap->released < overlap->marked ||
           !link_is_idle(overlap->workspace->link))
        TRY(turn(overlap));
    return GPUBLAS_OK;
}

/* ---- For drivers */

static struct overlap *overlap_of(const struct emitter *emitter, const struct problem *problem)
{
    return emitter->stream ? problem->overlap : NULL;
}

enum gpublas_status overlap_await(struct emitter *emitter, const struct problem *problem,
                                  int64_t end)
{
    struct overlap *overlap = overlap_of(emitter, problem);
    if (!overlap)
        return GPUBLAS_OK;
    struct link *link = overlap->workspace->link;
    while (overlap->sent < end)
        TRY(turn(overlap));
    for (const int64_t chunks = link->up.begun; link->up.handed < chunks;)
        TRY(turn(overlap));
    return link_hold(link, emitter->stream->queue);
}

static struct transfer by_column(struct overlap *overlap, struct mark *mark,
                                 struct gpublas_view info)
{
    const enum gpublas_variant panel = overlap->host->driver->panel;
    if (panel == GPUBLAS_PANEL_CHOLESKY) {
        struct gpublas_view own = info;
        own.buffer = &mark->info;
        own.offset = 0;
        return (struct transfer){own, info, .members = 1};
    }
    const enum operand operand = panel == GPUBLAS_PANEL_LU ? OPERAND_PIVOTS : OPERAND_TAU;
    const struct span rows = span_between(overlap->marked_columns, mark->columns);
    return (struct transfer){rows_of(overlap->host->operands[operand], rows),
                             rows_of(overlap->device->operands[operand], rows),
                             .members = panel != 0};
}

enum gpublas_status overlap_mark(struct emitter *emitter, const struct problem *problem,
                                 int64_t columns)
{
    struct overlap *overlap = overlap_of(emitter, problem);
    if (!overlap)
        return GPUBLAS_OK;
    while (overlap->marked - overlap->released == WORKSPACE_MARKS)
        TRY(turn(overlap));
    struct problem leading = *problem;
    leading.a = view_part(problem->a, span_of(columns), span_of(columns));
    leading.info.offset += 1 + overlap->marked % WORKSPACE_MARKS;
    if (problem->driver->panel == GPUBLAS_PANEL_CHOLESKY)
        TRY(find_info(emitter, &leading, GPUBLAS_REDUCE_FIRST_NOT_POSITIVE));

    struct mark *mark = mark_at(overlap, overlap->marked);
    *mark = (struct mark){.columns = columns};
    mark->by_column = by_column(overlap, mark, leading.info);
    const struct stream *stream = emitter->stream;
    struct gpublas_plugin_event **events = events_at(overlap, overlap->marked);
    TRY(stream->device->plugin->record(stream->queue, &events[0]));
    if (stream->side_queue)
        TRY(stream->device->plugin->record(stream->side_queue, &events[1]));
    overlap->marked++;
    overlap->marked_columns = columns;
    return overlap_poll(emitter, problem);
}

enum gpublas_status overlap_poll(struct emitter *emitter, const struct problem *problem)
{
    struct overlap *overlap = overlap_of(emitter, problem);
    for (bool has_moved = overlap; has_moved;)
        TRY(advance(overlap, &has_moved));
    return GPUBLAS_OK;
}

enum gpublas_status overlap_drain(struct emitter *emitter, const struct problem *problem)
{
    struct overlap *overlap = overlap_of(emitter, problem);
    return overlap ? drain(overlap) : GPUBLAS_OK;
}

/* ---- The whole run */

bool overlap_suits(const struct problem *problem)
{
    const struct gpublas_view *a = &problem->a;
    const bool lacks_array = problem->sources && !a->buffer;
    return problem->driver->overlaps && !lacks_array && a->rows <= link_slot_elements(a->type) &&
           smaller(a->rows, a->columns) > 2 * (int64_t)DRIVER_BLOCK &&
           !needs_column_major_copy(problem);
}

void overlap_begin(struct overlap *overlap, const struct workspace *workspace,
                   const struct problem *host, const struct problem *device, struct gpublas_view to,
                   struct gpublas_view from, enum order order)
{
    *overlap = (struct overlap){workspace, host, device,
                                .down = {to, from, GPUBLAS_DOWNLOAD, .order = order},
                                .sent = overlap_uploads(host->driver) ? 0 : host->a.columns + 1};
    choose_upload(overlap);
}

/* A download commits LU's columns once they have met all of the pivots. Those that have not come
 * are set to exchange nothing. */
static void settle_lu(struct overlap *overlap, struct committed *committed)
{
    const struct problem *host = overlap->host;
    exchange_on_host(overlap);
    for (int64_t i = overlap->final_columns; i < host->pivots.rows; i++)
        *(int64_t *)view_element(&host->pivots, i, 0) = i + 1;
    const struct gpublas_view diagonal = rows_of(diagonal_of(host->a), span_of(committed->of_a));
    committed->info = elements_first_zero(&diagonal);
}

enum gpublas_status overlap_end(struct overlap *overlap, enum gpublas_status status,
                                struct committed *committed)
{
    if (status == GPUBLAS_OK && drain(overlap) != GPUBLAS_OK)
        status = GPUBLAS_DEVICE_FAULT;
    link_settle(overlap->workspace->link);
    *committed = (struct committed){overlap->info, .of_a = overlap->down.strip.committed};
    if (overlap->host->driver->panel == GPUBLAS_PANEL_LU)
        settle_lu(overlap, committed);
    return status;
}
