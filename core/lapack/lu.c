/* LU with partial pivoting: getrf, getrs, gesv and getri. */
#include "lapack/factor.h"
#include "lapack/inverse.h"
#include "lapack/overlap.h"
#include "lapack/solve.h"

static struct gpublas_view unit_lower(struct gpublas_view a)
{
    return triangle_of(a, LOWER, GPUBLAS_UNIT_DIAGONAL);
}

/* Of all but getrf. */
static struct shapes pivoted_shapes(const struct call *call)
{
    const int64_t n = call->n;
    return (struct shapes){.a = {n, n}, .b = {n, call->k}, .pivots = n, .least_work = n};
}

/* ---- getrf */

static struct shapes getrf_shapes(const struct call *call)
{
    return (struct shapes){.a = {call->m, call->n}, .pivots = smaller(call->m, call->n)};
}

static int64_t getrf_multiply_adds(const struct call *call)
{
    const int64_t least = smaller(call->m, call->n), most = larger(call->m, call->n);
    return volume(least, least, 3 * most - least) / 6;
}

static struct gpublas_op panel(const struct problem *problem, struct span columns)
{
    const struct span rows = span_between(columns.start, problem->a.rows);
    return factoring(GPUBLAS_PANEL_LU, view_part(problem->a, rows, columns),
                     rows_of(problem->pivots, columns), rows.start);
}

static enum gpublas_status prepare(struct emitter *emitter, const struct problem *problem,
                                   struct span done, struct span columns, struct gpublas_op *update)
{
    const struct gpublas_view a = problem->a, u = view_part(a, done, columns);
    const struct span below = span_between(span_end(done), a.rows);
    *update = product_of(-1, view_part(a, below, done), u, 1, view_part(a, below, columns));
    return emit(emitter, solving(unit_lower(view_part(a, done, done)), u));
}

static const struct factor_method lu = {GPUBLAS_PANEL_WIDTH, panel,        row_exchanges, prepare,
                                        .block_cost = 2.5,   .arrivals = 3};

/* A panel that outgrows the device's registers is read and written once for each of its columns. */
static bool outgrows_registers(struct emitter *emitter, const struct problem *problem)
{
    enum { LEAST_ROWS = 1 << 15 };
    if (problem->a.rows < LEAST_ROWS || problem->batch)
        return false;
    struct gpublas_op first = panel(problem, span_from(0, GPUBLAS_PANEL_WIDTH, problem->a.columns));
    first.precision = precision_besides_gemm(emitter->precision);
    struct gpublas_offer offer;
    return device_offer(emitter->device, &first, &offer) && offer.share == 1;
}

/* Only panels round as the reference does. With a margin, they alone meet a small singular block on
 * the diagonal, even one that lies across two of them. */
static enum gpublas_status factor_lu(struct emitter *emitter, const struct problem *problem)
{
    struct factor_method method = lu;
    if (emitter->device->info.capabilities & GPUBLAS_CAN_PANEL_MARGIN)
        method.margin = GPUBLAS_PANEL_MARGIN;
    if (outgrows_registers(emitter, problem))
        method.panel_width = GPUBLAS_PANEL_MARGIN;
    if (problem->batch) {
        method.panel_with_info = GPUBLAS_PANEL_GETRF;
        method.panel_exchanges = true;
    }
    return factor(emitter, problem, &method);
}

static enum gpublas_status getrf(struct emitter *emitter, const struct problem *problem)
{
    TRY(factor_lu(emitter, problem));
    return find_info(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO);
}

/* Whether no block that fits a margin lies across this cut. */
static bool is_between_blocks(const struct gpublas_view *a, int64_t cut)
{
    for (int64_t j = larger(cut - GPUBLAS_PANEL_MARGIN, 0); j < cut; j++)
        for (int64_t i = cut; i < smaller(j + GPUBLAS_PANEL_MARGIN + 1, a->rows); i++)
            if (element_read(a->type, a->buffer, view_index(a, i, j)) != 0)
                return false;
    return true;
}

/* At `wanted`, or a little before if that keeps a small block on the diagonal whole. */
static int64_t cut_near(const struct gpublas_view *a, int64_t wanted)
{
    for (int64_t cut = wanted; cut > 0 && cut >= wanted - GPUBLAS_PANEL_MARGIN; cut--)
        if (is_between_blocks(a, cut))
            return cut;
    return wanted;
}

/* LU goes on past a zero pivot. */
static int64_t go_on_from(struct session *session, const struct problem *problem, int64_t done,
                          int64_t info)
{
    update_later_columns(session, problem, &lu, done);
    const int64_t later_info = factor_later_columns(session, problem, &lu, done);
    return info > 0 && info <= done ? info : later_info;
}

static int64_t getrf_by_halves(struct session *session, const struct problem *problem)
{
    const struct gpublas_view *a = &problem->a;
    const int64_t done = a->columns > a->rows ? a->rows : cut_near(a, half_of(a->columns));
    return go_on_from(session, problem, done, factor_part(session, problem, span_of(done)));
}

/* The committed columns have met the later pivots too, which the host may choose otherwise. */
static int64_t resume_getrf(struct session *session, const struct problem *problem,
                            struct committed committed)
{
    const int64_t done = committed.of_a;
    struct gpublas_op undo =
        row_exchanges(problem, span_between(done, problem->pivots.rows), span_of(done));
    undo.variant = GPUBLAS_PERMUTE_BACKWARD;
    emit_on_host(session, undo);
    return go_on_from(session, problem, done, committed.info);
}

static int64_t getrf_on_host(struct session *session, const struct problem *problem)
{
    return call_host_on(session, ROUTINE_sgetrf, problem->a,
                        (struct call){.pivots = view_address(&problem->pivots)});
}

const struct driver getrf_driver = {FAMILY_GETRF,
                                    getrf_shapes,
                                    .multiply_adds = getrf_multiply_adds,
                                    .device_cost = {2.4, 0},
                                    .host_cost = {5, 3},
                                    .scratch_elements = factor_copy_elements,
                                    .panel = GPUBLAS_PANEL_LU,
                                    .run = getrf,
                                    .run_batch = factor_lu,
                                    .overlaps = true,
                                    .by_parts = getrf_by_halves,
                                    .can_split = can_split_factorization,
                                    .resume = resume_getrf,
                                    .call_host = getrf_on_host};

/* ---- getrs */

static enum gpublas_status getrs(struct emitter *emitter, const struct problem *problem)
{
    const struct gpublas_view a = view_conjugated_if(problem->conjugates, problem->a);
    const struct gpublas_view l = unit_lower(a), u = triangle_of(a, UPPER, 0), b = problem->b;
    if (problem->transposes) {
        TRY(emit(emitter, solving(view_transposed(u), b)));
        TRY(emit(emitter, solving(view_transposed(l), b)));
        return emit(emitter,
                    operation_of(GPUBLAS_PERMUTE, GPUBLAS_PERMUTE_BACKWARD, problem->pivots, b));
    }
    TRY(emit(emitter, operation_of(GPUBLAS_PERMUTE, GPUBLAS_PLAIN, problem->pivots, b)));
    TRY(emit(emitter, solving(l, b)));
    return emit(emitter, solving(u, b));
}

const struct driver getrs_driver = {FAMILY_GETRS,
                                    pivoted_shapes,
                                    .multiply_adds = solve_multiply_adds,
                                    .device_cost = {0.6, 0},
                                    .host_cost = {0.6, 0.6},
                                    .run = getrs,
                                    .by_parts = run_on_host_memory,
                                    .resume = resume_columns};

/* ---- gesv */

static int64_t gesv_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, call->n + 3 * call->k) / 3;
}

static enum gpublas_status gesv(struct emitter *emitter, const struct problem *problem)
{
    TRY(factor_lu(emitter, problem));
    return unless_singular(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO, getrs);
}

static enum gpublas_status gesv_batch(struct emitter *emitter, const struct problem *problem)
{
    TRY(factor_lu(emitter, problem));
    return undoing_failures(emitter, problem, problem->b, getrs);
}

const struct driver gesv_driver = {FAMILY_GESV,
                                   pivoted_shapes,
                                   .multiply_adds = gesv_multiply_adds,
                                   .device_cost = {2.9, 0},
                                   .host_cost = {4, 6},
                                   .scratch_elements = factor_copy_elements,
                                   .panel = GPUBLAS_PANEL_LU,
                                   .run = gesv,
                                   .run_batch = gesv_batch,
                                   .batch_saves_b = true,
                                   .overlaps = true,
                                   .by_parts = factor_then_use,
                                   .resume = resume_factor_then_use,
                                   .factors = &getrf_driver,
                                   .uses = &getrs_driver};

/* ---- getri */

static int64_t getri_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, 2 * call->n) / 3;
}

/* A block of L. */
static double getri_scratch(const struct problem *problem)
{
    return (double)problem->a.rows * (double)smaller(problem->a.rows, DRIVER_BLOCK);
}

/* Solves X * L = U^-1 for these columns of X, given the later ones. Their part of L moves to
 * scratch, to make way. */
static enum gpublas_status solve_for_block(struct emitter *emitter, struct gpublas_view a,
                                           struct span block)
{
    const double scratch_used = emitter->scratch_used;
    const struct span later = span_between(span_end(block), a.rows), top = span_of(block.length);
    const struct gpublas_view x = columns_of(a, block),
                              foot = rows_of(x, span_between(block.start, a.rows)),
                              l = emitter_scratch_like(emitter, &foot);
    TRY(emit(emitter, filling(unit_lower(foot), l)));
    TRY(emit(emitter, filling(triangle_of(foot, UPPER, 0), foot)));
    if (later.length > 0)
        TRY(emit(emitter, product_of(-1, columns_of(a, later),
                                     rows_of(l, span_between(top.length, l.rows)), 1, x)));
    TRY(emit(emitter, solving_from_right(x, unit_lower(rows_of(l, top)))));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

static enum gpublas_status invert(struct emitter *emitter, const struct problem *problem)
{
    const struct gpublas_view a = problem->a;
    TRY(invert_triangle(emitter, triangle_of(a, UPPER, 0)));
    for (struct span block = last_block(a.rows); block.length > 0; block = last_block(block.start))
        TRY(solve_for_block(emitter, a, block));
    return emit(emitter, operation_of(GPUBLAS_PERMUTE, GPUBLAS_PERMUTE_BACKWARD, problem->pivots,
                                      view_transposed(a)));
}

static enum gpublas_status getri(struct emitter *emitter, const struct problem *problem)
{
    return unless_singular(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO, invert);
}

/* Solves X * A = I, with the factors in t. That has the small residual of LAPACK's method. */
static enum gpublas_status invert_from_copy(struct emitter *emitter, const struct problem *problem)
{
    const struct problem system = {.a = problem->t,
                                   .b = view_transposed(problem->a),
                                   .pivots = problem->pivots,
                                   .transposes = true};
    TRY(emit(emitter, filling_with_identity(problem->a)));
    return getrs(emitter, &system);
}

static enum gpublas_status getri_batch(struct emitter *emitter, const struct problem *problem)
{
    if (emitter->device->info.capabilities & GPUBLAS_CAN_INVERT_BATCHES &&
        problem->a.rows <= GPUBLAS_TINY_ORDER && view_is_column_major(&problem->a)) {
        struct gpublas_op inversion =
            factoring(GPUBLAS_PANEL_GETRI, problem->a, problem->pivots, 0);
        inversion.b = problem->info;
        return emit(emitter, inversion);
    }
    TRY(find_info(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO));
    return undoing_failures(emitter, problem, problem->a, invert_from_copy);
}

const struct driver getri_driver = {FAMILY_GETRI,
                                    pivoted_shapes,
                                    .multiply_adds = getri_multiply_adds,
                                    .device_cost = {1.5, 0},
                                    .host_cost = {1.5, 11},
                                    .inverts = true,
                                    .scratch_elements = getri_scratch,
                                    .run = getri,
                                    .run_batch = getri_batch,
                                    .batch_saves_a = true,
                                    .by_parts = run_on_host_memory,
                                    .commits_whole = true};
