#include "lapack/inverse.h"

/* ---- The inverse of a triangle
 *
 * By halves, X12 = -(X11 * U12) / U22, which has the small residual of LAPACK's method. Dividing
 * first would not: on a smooth kernel's factor it loses every digit. */

enum {
    SMALL = GPUBLAS_TRI_ORDER,
    /* Past this, one square's operations fill a device. */
    MOST_COPIED_ORDER = 4096,
};

/* The squares of this size on the diagonal, from `start` on, as a batch. */
static struct gpublas_view squares_from(struct gpublas_view upper, int64_t start, int64_t size)
{
    const struct span span = span_from(start, size, upper.rows);
    upper.batch_stride = size * (upper.row_stride + upper.column_stride);
    return view_part(upper, span, span);
}

/* For a batch of squares whose first `half` is inverted. The rest of `given` is as it was. */
static enum gpublas_status invert_corners(struct emitter *emitter, struct gpublas_view square,
                                          struct gpublas_view given, int64_t half, int64_t count)
{
    const struct span first = span_of(half), second = span_between(half, square.rows);
    const struct gpublas_view corner = view_part(square, first, second);
    struct gpublas_op product = multiplying(-1, view_part(square, first, first), corner),
                      division = solving_from_right(corner, view_part(given, second, second));
    product.batch = division.batch = count;
    TRY(emit(emitter, product));
    return emit(emitter, division);
}

/* Each of a batch of small triangles divides an identity in scratch. */
static enum gpublas_status invert_small(struct emitter *emitter, struct gpublas_view upper,
                                        int64_t count)
{
    const double scratch_used = emitter->scratch_used;
    struct gpublas_view inverse = emitter_scratch_like(emitter, &upper);
    for (int64_t i = 1; i < count; i++)
        inverse.batch_stride = (emitter_scratch_like(emitter, &upper).offset - inverse.offset) / i;
    struct gpublas_view stored = triangle_of(upper, UPPER, 0);
    stored.below = upper.structure & GPUBLAS_UNIT_DIAGONAL ? -1 : 0;
    struct gpublas_op division = solving_from_right(inverse, upper);
    division.batch = count;
    for (int64_t i = 0; i < count; i++)
        TRY(emit(emitter, filling_with_identity(view_of_member(inverse, i))));
    TRY(emit(emitter, division));
    for (int64_t i = 0; i < count; i++)
        TRY(emit(emitter, copying(view_of_member(inverse, i), view_of_member(stored, i))));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

static enum gpublas_status invert_diagonal_blocks(struct emitter *emitter,
                                                  struct gpublas_view upper)
{
    const int64_t room =
        (int64_t)(emitter_allowance(emitter) / gpublas_type_bytes(upper.type)) / SMALL / SMALL / 2;
    for (int64_t start = 0, count; start < upper.rows; start += count * SMALL) {
        count = larger(smaller((upper.rows - start) / SMALL, room), 1);
        TRY(invert_small(emitter, squares_from(upper, start, SMALL), count));
    }
    return GPUBLAS_OK;
}

/* With a copy to divide by, each level of the recursion is one batch, and a ragged last square. */
static enum gpublas_status invert_by_levels(struct emitter *emitter, struct gpublas_view upper)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view copy = emitter_scratch_like(emitter, &upper),
                              given =
                                  triangle_of(copy, UPPER, upper.structure & GPUBLAS_UNIT_DIAGONAL);
    TRY(emit(emitter, filling(upper, copy)));
    TRY(invert_diagonal_blocks(emitter, upper));
    for (int64_t half = SMALL; half < upper.rows; half *= 2) {
        const int64_t size = 2 * half, whole = upper.rows / size, rest = whole * size;
        if (whole > 0)
            TRY(invert_corners(emitter, squares_from(upper, 0, size), squares_from(given, 0, size),
                               half, whole));
        if (upper.rows - rest > half)
            TRY(invert_corners(emitter, squares_from(upper, rest, size),
                               squares_from(given, rest, size), half, 1));
    }
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

enum gpublas_status invert_upper(struct emitter *emitter, struct gpublas_view upper)
{
    const int64_t order = upper.rows;
    if (order <= SMALL)
        return invert_diagonal_blocks(emitter, upper);
    if (order <= MOST_COPIED_ORDER &&
        order * order * gpublas_type_bytes(upper.type) <= emitter_allowance(emitter) / 2)
        return invert_by_levels(emitter, upper);
    int64_t half = SMALL;
    while (2 * half < order)
        half *= 2;
    const struct span second = span_between(half, order);
    TRY(invert_upper(emitter, view_part(upper, span_of(half), span_of(half))));
    TRY(invert_corners(emitter, upper, upper, half, 1));
    return invert_upper(emitter, view_part(upper, second, second));
}

/* ---- A triangle times its adjoint */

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
