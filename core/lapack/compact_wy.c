/* QR in the compact WY form: geqrt and gemqrt. Each block of nb reflectors is I - V * T * V^H, and
 * the triangles T stand side by side in t. Their diagonals are tau, which is all that we need of
 * them: the rest follows from that and V. */
#include "lapack/reflectors.h"
#include "lapack/solve.h"

static const char *bad_block_size(int64_t nb, int64_t count)
{
    return nb < 1 || (nb > count && count > 0) ? "nb" : NULL;
}

static struct gpublas_view triangle_for(const struct problem *problem, struct span block)
{
    struct gpublas_view t = view_part(problem->t, span_of(block.length), block);
    t.diagonal = 0;
    return triangle_of(t, UPPER, 0);
}

/* ---- geqrt */

static struct shapes geqrt_shapes(const struct call *call)
{
    const int64_t count = smaller(call->m, call->n);
    return (struct shapes){.a = {call->m, call->n},
                           .t = {call->nb, count},
                           .tau = count,
                           .least_work = capped_product(call->nb, call->n),
                           .bad_size = bad_block_size(call->nb, count)};
}

/* T solves the reflectors' triangular system for diag(tau). Several blocks go together, since the T
 * of them all has theirs on its diagonal. */
static enum gpublas_status form_t(struct emitter *emitter, const struct problem *problem)
{
    const int64_t nb = problem->t.rows, count = problem->tau.rows;
    const int64_t width = larger(DRIVER_BLOCK / nb, 1) * nb;
    const double scratch_used = emitter->scratch_used;
    for (int64_t start = 0; start < count; start += width) {
        const struct span blocks = span_from(start, width, count);
        struct reflectors h;
        TRY(load_reflectors(emitter, problem, blocks, false, false, &h));
        const struct gpublas_view t = emitter_scratch_like(emitter, &h.triangle);
        struct gpublas_op diagonal = filling_with_identity(t);
        diagonal.b = view_transposed(rows_of(problem->tau, blocks));
        TRY(emit(emitter, diagonal));
        TRY(emit(emitter, solving(h.triangle, t)));
        for (int64_t i = 0; i < blocks.length; i += nb) {
            const struct span own = span_from(i, nb, blocks.length);
            TRY(emit(emitter,
                     copying(view_part(t, own, own),
                             triangle_for(problem, (struct span){start + i, own.length}))));
        }
        emitter->scratch_used = scratch_used;
    }
    return GPUBLAS_OK;
}

/* A block of nb reflectors may be wider than ours. */
static double geqrt_scratch(const struct problem *problem)
{
    const double nb = (double)problem->t.rows;
    return reflector_scratch(problem) + 2 * nb * ((double)problem->a.rows + nb);
}

static enum gpublas_status geqrt(struct emitter *emitter, const struct problem *problem)
{
    TRY(factor(emitter, problem, &householder));
    return form_t(emitter, problem);
}

static int64_t geqrt_by_parts(struct session *session, const struct problem *problem)
{
    const struct problem geqrf = problem_for(&geqrf_driver, problem);
    solve_part(session, &geqrf);
    return must_have_started(emit_on_host_memory(session, problem, form_t));
}

static int64_t resume_geqrt(struct session *session, const struct problem *problem,
                            struct committed committed)
{
    const struct problem geqrf = problem_for(&geqrf_driver, problem);
    geqrf_driver.resume(session, &geqrf, committed);
    return must_have_started(emit_on_host_memory(session, problem, form_t));
}

const struct driver geqrt_driver = {FAMILY_GEQRT,
                                    geqrt_shapes,
                                    .multiply_adds = qr_multiply_adds,
                                    .device_cost = {2.6, 0},
                                    .host_cost = {8, 10},
                                    .scratch_elements = geqrt_scratch,
                                    .panel = GPUBLAS_PANEL_QR,
                                    .run = geqrt,
                                    .by_parts = geqrt_by_parts,
                                    .can_split = can_split_reflectors,
                                    .resume = resume_geqrt};

/* ---- gemqrt */

static struct shapes gemqrt_shapes(const struct call *call)
{
    struct shapes shapes = ormqr_driver.shapes(call);
    shapes.t = (struct shape){call->nb, call->k};
    shapes.least_work = capped_product(shapes.least_work, call->nb);
    shapes.bad_size = shapes.bad_size ? shapes.bad_size : bad_block_size(call->nb, call->k);
    return shapes;
}

static enum gpublas_status gather_tau(struct emitter *emitter, const struct problem *problem)
{
    const int64_t nb = problem->t.rows, count = problem->tau.rows;
    for (int64_t start = 0; start < count; start += nb) {
        const struct span block = span_from(start, nb, count);
        TRY(emit(emitter, operation_of(GPUBLAS_MAP, GPUBLAS_MAP_COPY,
                                       diagonal_of(triangle_for(problem, block)),
                                       rows_of(problem->tau, block))));
    }
    return GPUBLAS_OK;
}

static enum gpublas_status gemqrt(struct emitter *emitter, const struct problem *problem)
{
    TRY(gather_tau(emitter, problem));
    return apply_q(emitter, problem);
}

/* On host memory it is an ormqr, and t need not go up. */
static int64_t gemqrt_on_host_memory(struct session *session, const struct problem *problem)
{
    struct emitter host = host_emitter(session);
    const struct problem ormqr = problem_for(&ormqr_driver, problem);
    gather_tau(&host, problem);
    return solve_staged(session, &ormqr);
}

const struct driver gemqrt_driver = {FAMILY_GEMQRT,
                                     gemqrt_shapes,
                                     .takes_only_adjoint = true,
                                     .describe = describe_side,
                                     .multiply_adds = apply_q_multiply_adds,
                                     .device_cost = {0.7, 0},
                                     .host_cost = {8, 5},
                                     .scratch_elements = reflector_scratch,
                                     .run = gemqrt,
                                     .on_host_memory = gemqrt_on_host_memory,
                                     .by_parts = gemqrt_on_host_memory,
                                     .can_split = can_split_reflectors};
