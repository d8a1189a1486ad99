#include "lapack/inverse.h"

#include "lapack/host_emitter.h"
#include "lapack/solve.h"

#include <stdlib.h>

static enum gpublas_status invert_small(struct emitter *emitter, struct gpublas_view upper)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view inverse = emitter_scratch_like(emitter, &upper);
    struct gpublas_view stored = triangle_of(upper, UPPER, 0);
    stored.below = upper.structure & GPUBLAS_UNIT_DIAGONAL ? -1 : 0;
    TRY(emit(emitter, filling_with_identity(inverse)));
    TRY(emit(emitter, solving_from_right(inverse, upper)));
    TRY(emit(emitter, copying(GPUBLAS_PACK, inverse, stored)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

enum gpublas_status invert_upper(struct emitter *emitter, struct gpublas_view upper)
{
    if (upper.rows <= GPUBLAS_TRI_ORDER)
        return invert_small(emitter, upper);
    const struct span first = span_of(halved(upper.rows)),
                      second = span_between(first.length, upper.rows);
    const struct gpublas_view head = view_part(upper, first, first),
                              corner = view_part(upper, first, second),
                              tail = view_part(upper, second, second);
    TRY(invert_upper(emitter, head));
    TRY(emit(emitter, multiplying(-1, head, corner)));
    TRY(emit(emitter, solving_from_right(corner, tail)));
    return invert_upper(emitter, tail);
}

enum gpublas_status lauum_lower(struct emitter *emitter, struct gpublas_view l)
{
    if (l.rows <= GPUBLAS_TRI_ORDER) {
        const double scratch_used = emitter->scratch_used;
        const struct gpublas_view copy = emitter_scratch_like(emitter, &l);
        TRY(emit(emitter, filling(l, copy)));
        TRY(emit(emitter, product_of(1, adjoint(copy), copy, 0, l)));
        emitter->scratch_used = scratch_used;
        return GPUBLAS_OK;
    }
    const struct span first = span_of(halved(l.rows)), second = span_between(first.length, l.rows);
    const struct gpublas_view head = view_part(l, first, first),
                              corner = view_part(l, second, first),
                              tail = view_part(l, second, second);
    TRY(lauum_lower(emitter, head));
    TRY(emit(emitter, product_of(1, adjoint(corner), corner, 1, head)));
    TRY(emit(emitter, multiplying(1, adjoint(tail), corner)));
    return lauum_lower(emitter, tail);
}

/* The last columns are the inverse's, X, and the first are still the factors'. With W = L21 / L11,
 *
 *     X21 = -X22 * W,    X11 = (the inverse of the first part alone) - X12 * W.
 */
int64_t resume_inverse(struct session *session, const struct problem *problem,
                       struct committed committed)
{
    enum { STRIP_COLUMNS = 64 };
    struct host_emitter host = host_emitter_of(session);
    struct emitter *emitter = &host.emitter;
    const struct gpublas_view a = problem->a;
    const bool is_hermitian = a.structure;
    const struct span first = span_of(a.columns - committed.of_a),
                      second = span_between(first.length, a.columns);
    const struct gpublas_view w = view_part(a, second, first);
    struct gpublas_view tail = view_part(a, second, second);
    tail.structure |= is_hermitian ? GPUBLAS_MIRRORED : 0;
    struct problem head = *problem;
    head.a = view_part(a, first, first);

    emit(emitter, solving_from_right(
                      w, triangle_of(head.a, LOWER, is_hermitian ? 0 : GPUBLAS_UNIT_DIAGONAL)));
    solve_part(session, &head);
    if (!is_hermitian)
        emit(emitter, product_of(-1, view_part(a, first, second), w, 1, head.a));

    double bytes = 0;
    struct gpublas_view room = view_laid_out(&w, w.rows, STRIP_COLUMNS, 1, &bytes);
    room.buffer = must_allocate((size_t)bytes);
    for (int64_t left = 0; left < w.columns; left += STRIP_COLUMNS) {
        const struct span strip = span_from(left, STRIP_COLUMNS, w.columns),
                          onward = span_between(left, w.columns);
        const struct gpublas_view x = columns_of(room, span_of(strip.length));
        emit(emitter, product_of(-1, tail, columns_of(w, strip), 0, x));
        /* Here X12 * W is W^H * X21, whose lower triangle needs no earlier column of W. */
        if (is_hermitian)
            emit(emitter, product_of(-1, adjoint(columns_of(w, onward)), x, 1,
                                     view_part(head.a, onward, strip)));
        view_copy_stored(x, columns_of(w, strip));
    }
    free(room.buffer);
    return 0;
}
