/* Triangular matrices: trtrs and trtri. */
#include "blas/ops.h"
#include "cpu/elements.h"
#include "lapack/inverse.h"
#include "lapack/overlap.h"
#include "lapack/solve.h"
#include "lapack/staged.h"

/* ---- trtrs */

static void describe_trtrs(const struct call *call, struct problem *problem)
{
    problem->a = operand_through(call->trans_a, operand_triangle(call, problem->a, 0));
}

static int64_t trtrs_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, call->k) / 2;
}

static enum gpublas_status substitute(struct emitter *emitter, const struct problem *problem)
{
    return emit(emitter, solving(problem->a, problem->b));
}

static enum gpublas_status trtrs(struct emitter *emitter, const struct problem *problem)
{
    return unless_singular(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO, substitute);
}

/* On host memory it is one trsm, whose transfers overlap with its work. */
const struct driver trtrs_driver = {FAMILY_TRTRS,
                                    square_shapes,
                                    .describe = describe_trtrs,
                                    .multiply_adds = trtrs_multiply_adds,
                                    .device_cost = {0.2, 0},
                                    .host_cost = {0.5, 0.6},
                                    .run = trtrs,
                                    .on_host_memory = run_on_host_memory,
                                    .by_parts = run_on_host_memory};

/* ---- trtri */

/* Inverting the transpose instead would give the small residual to the other side. */
static void describe_trtri(const struct call *call, struct problem *problem)
{
    problem->a = operand_triangle(call, problem->a, 0);
}

static int64_t trtri_multiply_adds(const struct call *call)
{
    return volume(call->n, call->n, call->n) / 6;
}

static enum gpublas_status invert(struct emitter *emitter, const struct problem *problem)
{
    return invert_triangle(emitter, problem->a);
}

/* The rest goes by columns, as LAPACK does, from the shortest. With X11 the inverse of
 * the `done` ones, and T22 the square of the `next`, it is X12 = -X11 * T12 / T22 for either
 * triangle. This is the product. */
static struct gpublas_op corner_product(struct gpublas_view t, struct span done, struct span next)
{
    return multiplying(-1, view_part(t, done, done), view_part(t, done, next));
}

/* One division gives X12, and X22 from an identity. That overwrites the other triangle, which is
 * ours in a staged call. */
static enum gpublas_status invert_block(struct emitter *emitter, struct gpublas_view t,
                                        struct span done, struct span block, struct span both)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view square = view_part(t, block, block),
                              copy = emitter_scratch_like(emitter, &square);
    const struct gpublas_view divisor =
        triangle_of(copy, t.above > 0 ? UPPER : LOWER, t.structure & GPUBLAS_UNIT_DIAGONAL);
    TRY(emit(emitter, filling(square, copy)));
    TRY(emit(emitter, filling_with_identity(plain(square))));
    TRY(emit(emitter, corner_product(t, done, block)));
    TRY(emit(emitter, solving_from_right(view_part(plain(t), both, block), divisor)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* Each block of columns needs only the earlier ones, and is final at once. */
static enum gpublas_status invert_while_moving(struct emitter *emitter,
                                               const struct problem *problem)
{
    enum { BLOCKS_AT_LEAST = 8 };
    const struct gpublas_view t = problem->a;
    const enum order order = commit_order_of(problem);
    const int64_t n = t.rows, width = DRIVER_BLOCK * larger(n / DRIVER_BLOCK / BLOCKS_AT_LEAST, 1);
    /* The cuts are aligned, so the last columns are the ragged block. */
    int64_t end = order == FROM_LAST ? (n - 1) % width + 1 : width;
    for (int64_t start = 0; start < n; start = end, end = smaller(end + width, n)) {
        TRY(overlap_await(emitter, problem, end));
        TRY(invert_block(emitter, t, span_in_order(span_of(start), n, order),
                         span_in_order(span_between(start, end), n, order),
                         span_in_order(span_of(end), n, order)));
        TRY(overlap_mark(emitter, problem, end));
    }
    return GPUBLAS_OK;
}

/* With an overlap the host has seen the diagonal, so there is none to search. */
static enum gpublas_status trtri(struct emitter *emitter, const struct problem *problem)
{
    if (!problem->overlap)
        return unless_singular(emitter, problem, GPUBLAS_REDUCE_FIRST_ZERO, invert);
    struct problem empty = *problem;
    empty.a.rows = empty.a.columns = 0;
    TRY(find_info(emitter, &empty, GPUBLAS_REDUCE_FIRST_ZERO));
    return invert_while_moving(emitter, problem);
}

/* An overlap would invert the first columns before the last of the diagonal has arrived. */
static int64_t trtri_on_host_memory(struct session *session, const struct problem *problem)
{
    const struct gpublas_view diagonal = diagonal_of(problem->a);
    const bool must_look =
        overlap_suits(problem) && !(problem->a.structure & GPUBLAS_UNIT_DIAGONAL);
    const int64_t info = must_look ? elements_first_zero(&diagonal) : 0;
    return info > 0 ? info : solve_staged(session, problem);
}

static int64_t resume_trtri(struct session *session, const struct problem *problem,
                            struct committed committed)
{
    const struct gpublas_view t = problem->a;
    const enum order order = commit_order_of(problem);
    const struct span done = span_in_order(span_of(committed.of_a), t.rows, order),
                      left = span_in_order(span_between(committed.of_a, t.rows), t.rows, order);
    struct problem block = *problem;
    block.a = view_part(problem->a, left, left);
    emit_on_host(session, corner_product(t, done, left));
    emit_on_host(session, solving_from_right(view_part(t, done, left), view_part(t, left, left)));
    return solve_part(session, &block);
}

const struct driver trtri_driver = {FAMILY_TRTRI,
                                    square_shapes,
                                    .describe = describe_trtri,
                                    .multiply_adds = trtri_multiply_adds,
                                    .device_cost = {0.6, 0},
                                    .host_cost = {1, 4},
                                    .inverts = true,
                                    .run = trtri,
                                    .overlaps = true,
                                    .awaits_a = true,
                                    .on_host_memory = trtri_on_host_memory,
                                    .by_parts = run_on_host_memory,
                                    .resume = resume_trtri,
                                    .commits_shortest_first = true};
