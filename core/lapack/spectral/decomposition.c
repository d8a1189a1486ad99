#include "lapack/spectral/decomposition.h"

#include "lapack/reflectors.h"
#include "lapack/spectral/band.h"
#include "lapack/spectral/chase.h"
#include "lapack/spectral/scaling.h"
#include "lapack/spectral/workspace.h"

#include <math.h>

enum { WIDTH = GPUBLAS_BAND_WIDTH };

static struct gpublas_view corner_of(struct gpublas_view matrix, int64_t order)
{
    return view_part(matrix, span_of(order), span_of(order));
}

/* ---- The values */

/* Copies a whole into `work`, with zeros around it, and finds its size. */
static enum gpublas_status load(struct emitter *emitter, struct gpublas_view a,
                                struct gpublas_view work, double *size)
{
    const bool is_triangle = a.structure && !(a.structure & GPUBLAS_MIRRORED);
    TRY(emit(emitter, filling_with_zeros(work)));
    TRY(emit(emitter, (is_triangle ? filling : copying)(a, corner_of(work, a.rows))));
    return matrix_size(emitter, corner_of(work, a.rows), size);
}

/* The reflectors that `matrix` has below its `top` rows, less those of its padding. */
static struct reductions reductions_in(struct gpublas_view matrix, int64_t order, int64_t top,
                                       struct gpublas_view tau, struct gpublas_view chased)
{
    const struct span rows = span_between(top, order);
    struct gpublas_view band = view_part(matrix, rows, span_of(rows.length));
    band.diagonal = 0;
    return (struct reductions){chased, band, rows_of(tau, span_of(rows.length))};
}

/* The chase's reflectors take the place of the upper triangle. */
static enum gpublas_status tridiagonalize(struct emitter *emitter, struct gpublas_view work,
                                          int64_t order, struct decomposition *decomposition)
{
    const struct gpublas_view a = corner_of(work, round_up(order, WIDTH)),
                              tau = scratch_matrix(emitter, a.type, a.rows, 1),
                              chased = view_transposed(work);
    decomposition->reductions[RIGHT_VECTORS] = reductions_in(a, order, WIDTH, tau, chased);
    TRY(reduce_hermitian_to_band(emitter, a, tau));
    return chase(emitter, GPUBLAS_CHASE_HERMITIAN, work, chased, decomposition->conquest.diagonals);
}

/* The chase takes a lower band, so it gets the adjoint, whose sides are exchanged. */
static enum gpublas_status bidiagonalize(struct emitter *emitter, struct gpublas_view work,
                                         int64_t order, struct decomposition *decomposition)
{
    const struct gpublas_view a = corner_of(work, round_up(order, WIDTH)),
                              tau_q = scratch_matrix(emitter, a.type, a.rows, 1),
                              tau_p = scratch_matrix(emitter, a.type, a.rows, 1);
    const bool *wants = decomposition->conquest.wants;
    const bool has_vectors = wants[RIGHT_VECTORS] || wants[LEFT_VECTORS];
    const struct gpublas_view chased =
        has_vectors ? scratch_matrix(emitter, a.type, work.rows, work.columns) : work;
    decomposition->reductions[LEFT_VECTORS] =
        reductions_in(a, order, 0, tau_q, view_transposed(chased));
    decomposition->reductions[RIGHT_VECTORS] =
        reductions_in(adjoint(a), order, WIDTH, tau_p, chased);
    TRY(has_vectors ? emit(emitter, filling_with_zeros(chased)) : GPUBLAS_OK);
    TRY(reduce_general_to_band(emitter, a, tau_q, tau_p));
    return chase(emitter, GPUBLAS_CHASE_GENERAL, adjoint(work), chased,
                 decomposition->conquest.diagonals);
}

enum gpublas_status find_values(struct emitter *emitter, struct gpublas_view a,
                                struct decomposition *decomposition, enum outcome *outcome)
{
    const int64_t order = a.rows, padded = chase_padded_order(order);
    const bool is_hermitian = decomposition->is_hermitian;
    decomposition->scratch_before = emitter->scratch_used;

    const struct gpublas_view work = scratch_matrix(emitter, a.type, padded, padded);
    double size;
    TRY(load(emitter, a, work, &size));
    *outcome = isfinite(size) ? SOLVED : INPUT_NOT_FINITE;
    if (*outcome != SOLVED) {
        emitter->scratch_used = decomposition->scratch_before;
        return GPUBLAS_OK;
    }
    decomposition->scale = unit_scale(a.type, size);
    struct gpublas_op scale =
        operation_of(GPUBLAS_MAP, GPUBLAS_MAP_SCALE, flattened(work), flattened(work));
    scale.alpha = gpublas_real(decomposition->scale);
    TRY(emit(emitter, scale));
    TRY(probe_begin(emitter, work, order, &decomposition->probe));

    struct conquest *conquest = &decomposition->conquest;
    *conquest = conquest_of(emitter, is_hermitian ? GPUBLAS_MERGE_EIGEN : GPUBLAS_MERGE_SINGULAR,
                            a.type, order);
    for (enum vector_side side = 0; side < SIDE_COUNT; side++)
        conquest->wants[side] = !view_is_empty(&decomposition->vectors[side]);
    decomposition->values = view_part(conquest->values, span_of(order), span_of(1));
    TRY((is_hermitian ? tridiagonalize : bidiagonalize)(emitter, work, order, decomposition));
    decomposition->scratch_before_conquest = emitter->scratch_used;
    return divide_and_conquer(emitter, conquest);
}

/* ---- The vectors. The real ones wait in the output's memory. */

/* An output cannot be conjugated, so one that is gets the conjugate of each factor. */
static enum gpublas_status transform_back(struct emitter *emitter,
                                          const struct reductions *reductions,
                                          struct gpublas_view vectors)
{
    const bool conjugates = vectors.conjugate;
    const struct gpublas_view stored = view_conjugated_if(conjugates, vectors);
    TRY(apply_chase(emitter, reductions->chase, real_room_in(vectors), conjugates, stored));
    struct problem ormqr = {.conjugates = conjugates};
    ormqr.a = reductions->band;
    ormqr.tau = reductions->tau;
    ormqr.b = rows_of(stored, span_between(stored.rows - ormqr.a.rows, stored.rows));
    return apply_q(emitter, &ormqr);
}

static enum gpublas_status check(struct emitter *emitter, const struct decomposition *decomposition,
                                 struct gpublas_view values, bool *holds)
{
    const struct probe *probe = &decomposition->probe;
    const struct gpublas_view *vectors = decomposition->vectors, v = vectors[RIGHT_VECTORS],
                              u = decomposition->is_hermitian ? v : vectors[LEFT_VECTORS];
    TRY(probe_values(emitter, probe, decomposition->values, holds));
    for (enum vector_side side = 0; side < SIDE_COUNT; side++)
        if (!view_is_empty(&vectors[side]))
            TRY(probe_orthogonality(emitter, probe, vectors[side], holds));
    return view_is_empty(&u) || view_is_empty(&v)
               ? GPUBLAS_OK
               : probe_residual(emitter, probe, u, values, v, holds);
}

enum gpublas_status finish_decomposition(struct emitter *emitter,
                                         const struct decomposition *decomposition, int64_t first,
                                         struct gpublas_view values, enum outcome *outcome)
{
    const struct gpublas_view *vectors = decomposition->vectors,
                              scaled =
                                  rows_of(decomposition->values, (struct span){first, values.rows});
    for (enum vector_side side = 0; side < SIDE_COUNT; side++)
        if (!view_is_empty(&vectors[side]))
            TRY(expand_vectors(emitter, &decomposition->conquest, side, first,
                               real_room_in(vectors[side])));
    emitter->scratch_used = decomposition->scratch_before_conquest;
    for (enum vector_side side = 0; side < SIDE_COUNT; side++)
        if (!view_is_empty(&vectors[side]))
            TRY(transform_back(emitter, &decomposition->reductions[side], vectors[side]));
    TRY(emit(emitter, adding(1 / decomposition->scale, scaled, 0, values)));

    bool holds = true;
    TRY(check(emitter, decomposition, scaled, &holds));
    *outcome = holds ? SOLVED : FAILED_CHECK;
    emitter->scratch_used = decomposition->scratch_before;
    return GPUBLAS_OK;
}

/* The reflectors stay throughout, and each stage's own scratch takes the last one's place. A half
 * has at most 5/8 of the vectors, which are taken to be as wide as elements. */
double decomposition_scratch(bool is_hermitian, int64_t order, int64_t vectors)
{
    const double padded = (double)chase_padded_order(order), square = padded * padded,
                 sides = is_hermitian ? 1 : 2;
    if (vectors == 0)
        return square + band_scratch(order) + 64 * padded;
    const double conquest = (1.875 * sides) * square,
                 ormqr = DRIVER_BLOCK * (3 * padded + (double)vectors);
    return sides * square + 64 * padded +
           fmax(fmax(band_scratch(order), conquest), fmax(chase_scratch(order, vectors), ormqr));
}
