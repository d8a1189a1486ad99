#include "lapack/factor.h"

#include "lapack/overlap.h"
#include "lapack/solve.h"

#include <math.h>

/* Even beside a small panel, the products between panels need this much of the device. */
#define LEAST_SPARE 0.06
#define MOST_SPARE 0.5

/* A block's whole step, with its row exchanges and block row, takes about this many times its gemm.
 */
#define STEP_OVER_GEMM 2

/* About what cutting a product in two loses, in a half-empty wave of tiles. */
#define CUT_SECONDS 60e-6

/* Where a panel's update takes less than so many times the panel, a block is one panel, which has
 * the fewest steps that wait for each other. Below the second, a fork would hide less than it
 * costs. */
#define NARROW_UPDATE 1.5
#define UNHIDDEN_UPDATE 0.5

struct factorization {
    struct emitter *emitter;
    const struct problem *problem;
    const struct factor_method *method;
    /* While the matrix is being uploaded: the columns that join in at this step. Later ones wait.
     */
    struct span arriving;
};

/* The end of the columns that are updated in factoring these. */
static int64_t margin_end(struct factorization f, struct span columns)
{
    return smaller(span_end(columns) + f.method->margin, f.problem->a.columns);
}

static struct span with_margin(struct factorization f, struct span columns)
{
    return span_between(columns.start, margin_end(f, columns));
}

static struct gpublas_op panel_of(struct factorization f, struct span columns)
{
    struct gpublas_op panel = f.method->panel(f.problem, columns);
    panel.c.columns = with_margin(f, columns).length;
    if (f.method->panel_with_info) {
        panel.variant = f.method->panel_with_info;
        panel.b = f.problem->info;
    }
    return panel;
}

static enum gpublas_status exchange_sparing(struct factorization f, struct span done,
                                            struct span columns, double spare)
{
    if (!f.method->exchange)
        return GPUBLAS_OK;
    struct gpublas_op permute = f.method->exchange(f.problem, done, columns);
    permute.spare = spare;
    return emit(f.emitter, permute);
}

static enum gpublas_status exchange(struct factorization f, struct span done, struct span columns)
{
    return exchange_sparing(f, done, columns, 0);
}

/* Factors some of a block's columns by halves, so that most of the work is in products. If panels
 * exchange their own rows, each half repeats its exchanges only in the other, as getrf2 does. */
static enum gpublas_status factor_columns(struct factorization f, struct span block,
                                          struct span columns)
{
    const int64_t width = f.method->panel_width;
    if (columns.length <= width) {
        TRY(overlap_poll(f.emitter, f.problem));
        TRY(emit(f.emitter, panel_of(f, columns)));
        return f.method->panel_exchanges ? GPUBLAS_OK : exchange(f, columns, with_margin(f, block));
    }
    const struct span left = {columns.start, round_up(divide_up(columns.length, 2), width)};
    const struct span right = span_between(span_end(left), span_end(columns));
    TRY(factor_columns(f, block, left));

    const double scratch_used = f.emitter->scratch_used;
    struct gpublas_op update;
    const struct span owed = span_between(margin_end(f, left), margin_end(f, right));
    TRY(f.method->panel_exchanges ? exchange(f, left, owed) : GPUBLAS_OK);
    TRY(f.method->prepare(f.emitter, f.problem, left, owed, &update));
    TRY(emit(f.emitter, update));
    f.emitter->scratch_used = scratch_used;
    TRY(factor_columns(f, block, right));
    return f.method->panel_exchanges ? exchange(f, right, left) : GPUBLAS_OK;
}

static struct gpublas_op in_columns(const struct gpublas_op *update, int64_t start, int64_t end)
{
    return operation_window(update, span_of(update->c.rows), span_between(start, end));
}

/* The earlier columns must meet a block's exchanges too, unless they are on their way down. */
static struct span earlier_columns(struct factorization f, struct span block)
{
    return span_of(f.problem->overlap ? 0 : block.start);
}

/* Takes the arriving columns through the steps of all the blocks before `end`. */
static enum gpublas_status catch_up(struct factorization f, int64_t end, double spare)
{
    if (f.arriving.length == 0)
        return GPUBLAS_OK;
    const struct gpublas_view a = f.problem->a;
    const double scratch_used = f.emitter->scratch_used;
    TRY(overlap_await(f.emitter, f.problem, span_end(f.arriving)));
    for (struct span done = span_of(0); span_end(done) < end;) {
        struct gpublas_op update;
        if (f.method->trailing_update) {
            done = span_of(end);
            update = f.method->trailing_update(a, done, span_between(f.arriving.start, a.columns));
            update = in_columns(&update, 0, f.arriving.length);
        } else {
            done = span_from(span_end(done), DRIVER_BLOCK, end);
            TRY(exchange_sparing(f, done, f.arriving, spare));
            TRY(f.method->prepare(f.emitter, f.problem, done, f.arriving, &update));
        }
        update.spare = spare;
        TRY(emit(f.emitter, update));
        TRY(overlap_poll(f.emitter, f.problem));
        f.emitter->scratch_used = scratch_used;
    }
    return GPUBLAS_OK;
}

/* ---- The width of a block */

/* The time of the update after the panel at `start`, over the panel's. Inf unless blocks may
 * narrow. */
static double update_over_panel(struct factorization f, int64_t start)
{
    const struct gpublas_view a = f.problem->a;
    const struct span columns = span_from(start, f.method->panel_width, a.columns);
    if (!f.method->trailing_update || f.problem->batch || span_end(columns) >= a.columns)
        return INFINITY;
    struct gpublas_op panel = panel_of(f, columns);
    struct gpublas_op update =
        f.method->trailing_update(a, columns, span_between(span_end(columns), a.columns));
    update = operation_upright(&update);
    /* The width changes the bits, and only reproducible work has estimates that no timing sways. */
    panel.precision = update.precision = precision_besides_gemm(f.emitter->precision);
    struct gpublas_offer of_panel, of_update;
    return device_offer(f.emitter->device, &panel, &of_panel) &&
                   device_offer(f.emitter->device, &update, &of_update)
               ? of_update.seconds / of_panel.seconds
               : INFINITY;
}

/* Columns that have yet to arrive do so by whole blocks. */
static struct span block_from(struct factorization f, int64_t start, bool has_all_columns)
{
    const bool is_narrow = has_all_columns && update_over_panel(f, start) < NARROW_UPDATE;
    return span_from(start, is_narrow ? f.method->panel_width : DRIVER_BLOCK,
                     smaller(f.problem->a.rows, f.problem->a.columns));
}

/* ---- Look-ahead */

/* Estimates for the work of the two queues, each with the whole device. */
struct race {
    double block_seconds;  /* to factor the next block */
    double column_seconds; /* for the gemm that updates one later column */
    double least_spare;    /* what the next block needs of the device */
};

static bool estimate_race(struct factorization f, struct span next, struct gpublas_op strip,
                          struct race *race)
{
    const int64_t width = f.method->panel_width;
    struct gpublas_op panel = panel_of(f, span_from(next.start, width, span_end(next)));
    strip.c.structure = 0;
    strip = operation_upright(&strip);
    panel.precision = strip.precision = precision_besides_gemm(f.emitter->precision);
    struct gpublas_offer of_panel, of_strip;
    if (!device_offer(f.emitter->device, &panel, &of_panel) ||
        !device_offer(f.emitter->device, &strip, &of_strip))
        return false;
    *race = (struct race){f.method->block_cost * of_panel.seconds *
                              (double)divide_up(next.length, width),
                          of_strip.seconds / (double)next.length,
                          fmin(fmax(of_panel.share, LEAST_SPARE), MOST_SPARE)};
    return true;
}

/* Sets the part of the device that `update` spares for the next block, and returns the column at
 * which that block should be done, so that the rest may have the whole device. */
static int64_t share_device(struct factorization f, struct span next, struct gpublas_op *update)
{
    const int64_t columns = update->c.columns;
    struct race race;
    if (!estimate_race(f, next, in_columns(update, 0, next.length), &race))
        return columns;
    update->spare = race.least_spare;
    const double end =
        (double)next.length + race.block_seconds * (1 - update->spare) / race.column_seconds;
    const double gain = ((double)columns - end) * race.column_seconds * update->spare;
    return gain > CUT_SECONDS ? smaller(round_up((int64_t)end, CUT_ELEMENTS), columns) : columns;
}

/* Factors `next` in the other queue of a fork, while this one does what is left of the step. */
static enum gpublas_status factor_aside(struct factorization f, struct span block, struct span next,
                                        double spare)
{
    TRY(exchange_sparing(f, block, earlier_columns(f, block), spare));
    emitter_turn(f.emitter);
    TRY(factor_columns(f, next, next));
    emitter_turn(f.emitter);
    TRY(catch_up(f, span_end(block), spare));
    return emitter_join(f.emitter);
}

/* A block's panels are slow and need little of the device. So the next block's columns are updated
 * first, and are then factored aside while the later ones are updated. */
static enum gpublas_status update_looking_ahead(struct factorization f, struct span block,
                                                struct span next, struct gpublas_op update)
{
    const struct gpublas_op whole = update;
    const int64_t cut = share_device(f, next, &update);
    TRY(emit(f.emitter, in_columns(&whole, 0, next.length)));
    TRY(emitter_fork(f.emitter));
    TRY(emit(f.emitter, in_columns(&update, next.length, cut)));
    TRY(factor_aside(f, block, next, update.spare));
    return emit(f.emitter, in_columns(&whole, cut, whole.c.columns));
}

/* Where the next block takes longer than the gemm beside it, the part of the device that it may
 * have. Otherwise 0. */
static double spare_behind_panels(struct factorization f, struct span block, struct span next,
                                  struct span rest)
{
    const struct gpublas_view a = f.problem->a,
                              below = rows_of(a, span_between(next.start, a.rows));
    const struct span strip = {rest.start, next.length};
    struct race race;
    if (f.method->trailing_update ||
        !estimate_race(f, next,
                       product_of(-1, columns_of(below, block), view_part(a, block, strip), 1,
                                  columns_of(below, strip)),
                       &race))
        return 0;
    const double load =
        race.column_seconds * (double)(rest.length - next.length) / race.block_seconds;
    return load < 1 - race.least_spare
               ? fmin(fmax(1 - STEP_OVER_GEMM * load, race.least_spare), MOST_SPARE)
               : 0;
}

/* Takes some later columns through all of a block's step. */
static enum gpublas_status update_columns(struct factorization f, struct span block,
                                          struct span columns, double spare)
{
    const double scratch_used = f.emitter->scratch_used;
    struct gpublas_op update;
    f.emitter->spare = spare;
    TRY(exchange_sparing(f, block, columns, spare));
    TRY(f.method->prepare(f.emitter, f.problem, block, columns, &update));
    TRY(emit(f.emitter, update));
    f.emitter->spare = 0;
    f.emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* Where panels set the pace, they wait for nothing but their own columns. The later ones' row
 * exchanges and block row are also left to run beside them. */
static enum gpublas_status update_behind_panels(struct factorization f, struct span block,
                                                struct span next, struct span rest, double spare)
{
    const struct span strip = {rest.start, next.length};
    TRY(update_columns(f, block, strip, 0));
    TRY(emitter_fork(f.emitter));
    TRY(update_columns(f, block, span_between(span_end(strip), span_end(rest)), spare));
    return factor_aside(f, block, next, spare);
}

/* `block` is factored. Afterwards `next` is too, and may be empty. */
static enum gpublas_status advance(struct factorization f, struct span block, struct span next)
{
    const int64_t start = margin_end(f, block);
    const struct span rest = span_between(start, f.arriving.start),
                      all = span_between(start, f.problem->a.columns);
    const bool looks_ahead = next.length > 0 && next.length < rest.length;
    const double spare = looks_ahead ? spare_behind_panels(f, block, next, rest) : 0;
    if (spare > 0)
        return update_behind_panels(f, block, next, rest, spare);

    struct gpublas_op update = {.batch = 1};
    TRY(exchange(f, block, rest));
    if (rest.length > 0) {
        TRY(f.method->prepare(f.emitter, f.problem, block, f.method->trailing_update ? all : rest,
                              &update));
        update = in_columns(&update, 0, rest.length);
    }
    const bool is_brief = block.length <= f.method->panel_width &&
                          update_over_panel(f, block.start) < UNHIDDEN_UPDATE;
    if (looks_ahead && !is_brief)
        return update_looking_ahead(f, block, next, update);
    TRY(emit(f.emitter, update));
    TRY(exchange(f, block, earlier_columns(f, block)));
    TRY(catch_up(f, span_end(block), 0));
    return next.length > 0 ? factor_columns(f, next, next) : GPUBLAS_OK;
}

/* For a driver that goes on to use the factors. */
static enum gpublas_status complete_factors(struct factorization f, int64_t order)
{
    TRY(overlap_drain(f.emitter, f.problem));
    for (int64_t start = DRIVER_BLOCK; start < order; start += DRIVER_BLOCK)
        TRY(exchange(f, span_from(start, DRIVER_BLOCK, order), span_of(start)));
    return GPUBLAS_OK;
}

static enum gpublas_status factor_in_place(struct emitter *emitter, const struct problem *problem,
                                           const struct factor_method *method)
{
    struct factorization f = {emitter, problem, .method = method};
    const int64_t columns = problem->a.columns, order = smaller(problem->a.rows, columns);
    const double scratch_used = emitter->scratch_used;
    struct span block = block_from(f, 0, !problem->overlap);
    TRY(overlap_await(emitter, problem, margin_end(f, block)));
    TRY(factor_columns(f, block, block));
    int64_t present =
        problem->overlap ? smaller(2 * DRIVER_BLOCK + OVERLAP_LEAD, columns) : columns;
    TRY(overlap_await(emitter, problem, present));
    while (block.length > 0) {
        const struct span next = block_from(f, span_end(block), present == columns);
        f.arriving = span_from(present, next.length > 0 ? method->arrivals * DRIVER_BLOCK : columns,
                               columns);
        TRY(advance(f, block, next));
        emitter->scratch_used = scratch_used;
        /* The rows below Cholesky's block are solved for only in the next step. */
        TRY(overlap_mark(emitter, problem, span_end(method->trailing_update ? block : next)));
        present = span_end(f.arriving);
        block = next;
    }
    return problem->overlap && problem->driver->uses ? complete_factors(f, order) : GPUBLAS_OK;
}

double factor_copy_elements(const struct problem *problem)
{
    return needs_column_major_copy(problem) ? (double)problem->a.rows * (double)problem->a.columns
                                            : 0;
}

/* The conjugate of a matrix has the conjugate tau. */
enum gpublas_status factor(struct emitter *emitter, const struct problem *problem,
                           const struct factor_method *method)
{
    if (factor_copy_elements(problem) == 0)
        return factor_in_place(emitter, problem, method);
    const double scratch_used = emitter->scratch_used;
    const bool conjugates = problem->tau.conjugate;
    struct problem copy = *problem;
    copy.a.row_stride = 1;
    copy.a = emitter_scratch_like(emitter, &copy.a);
    copy.tau.conjugate = false;
    TRY(emit(emitter, copying(view_conjugated_if(conjugates, problem->a), copy.a)));
    TRY(factor_in_place(emitter, &copy, method));
    TRY(emit(emitter, copying(view_conjugated_if(conjugates, copy.a), problem->a)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* ---- By parts */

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

/* The part's pivots count from its own first row. */
int64_t factor_part(struct session *session, const struct problem *problem, struct span columns)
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

void update_later_columns(struct session *session, const struct problem *problem,
                          const struct factor_method *method, int64_t done)
{
    struct emitter host = host_emitter(session);
    const struct span factored = span_of(smaller(done, problem->a.rows)),
                      later = span_between(done, problem->a.columns);
    struct gpublas_op update;
    if (method->exchange)
        emit_on_host(session, method->exchange(problem, factored, later));
    method->prepare(&host, problem, factored, later, &update);
    emit_on_host(session, update);
}

int64_t factor_later_columns(struct session *session, const struct problem *problem,
                             const struct factor_method *method, int64_t done)
{
    const int64_t info = factor_part(session, problem, span_between(done, problem->a.columns));
    if (method->exchange)
        emit_on_host(session, method->exchange(problem, span_between(done, problem->pivots.rows),
                                               span_of(done)));
    return info;
}

int64_t factor_then_use(struct session *session, const struct problem *problem)
{
    const struct problem first = problem_for(problem->driver->factors, problem),
                         second = problem_for(problem->driver->uses, problem);
    const int64_t info = solve_part(session, &first);
    return info == 0 ? solve_part(session, &second) : info;
}

int64_t resume_factor_then_use(struct session *session, const struct problem *problem,
                               struct committed committed)
{
    const struct problem first = problem_for(problem->driver->factors, problem),
                         second = problem_for(problem->driver->uses, problem);
    const int64_t info = first.driver->resume(session, &first, committed);
    return info == 0 ? resume_columns(session, &second, committed) : info;
}
