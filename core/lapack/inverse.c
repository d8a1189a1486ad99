#include "lapack/inverse.h"

/* ---- The inverse of a triangle
 *
 * By halves, X12 = -(X11 * T12) / T22, where 1 is the first half of an upper triangle and the
 * second of a lower one. That has the small residual of LAPACK's method. Dividing first would not:
 * on a smooth kernel's factor it loses every digit. */

enum {
    SMALL = GPUBLAS_TRI_ORDER,
    /* Past this, one square's operations fill a device. */
    MOST_COPIED_ORDER = 4096,
};

/* Another view of t's shape, as the same triangle. */
static struct gpublas_view triangle_like(struct gpublas_view view, const struct gpublas_view *t)
{
    return triangle_of(view, t->above > 0 ? UPPER : LOWER, t->structure & GPUBLAS_UNIT_DIAGONAL);
}

/* Halves 1 and 2. */
struct halves {
    struct span done, next;
};

static struct halves halves_of(const struct gpublas_view *t, int64_t cut)
{
    const struct span first = span_of(cut), second = span_between(cut, t->rows);
    return t->above > 0 ? (struct halves){first, second} : (struct halves){second, first};
}

/* The squares of this size on the diagonal, from `start` on, as a batch. */
static struct gpublas_view squares_from(struct gpublas_view t, int64_t start, int64_t size)
{
    const struct span span = span_from(start, size, t.rows);
    t.batch_stride = size * (t.row_stride + t.column_stride);
    return view_part(t, span, span);
}

/* For a batch of squares whose half 1 is inverted. Half 2 of `given` is as it was. */
static enum gpublas_status invert_corners(struct emitter *emitter, struct gpublas_view square,
                                          struct gpublas_view given, int64_t half, int64_t count)
{
    const struct halves halves = halves_of(&square, half);
    const struct gpublas_view corner = view_part(square, halves.done, halves.next);
    struct gpublas_op product =
                          multiplying(-1, view_part(square, halves.done, halves.done), corner),
                      division =
                          solving_from_right(corner, view_part(given, halves.next, halves.next));
    product.batch = division.batch = count;
    TRY(emit(emitter, product));
    return emit(emitter, division);
}

/* Each of a batch of small triangles divides an identity in scratch. */
static enum gpublas_status invert_small(struct emitter *emitter, struct gpublas_view t,
                                        int64_t count)
{
    const double scratch_used = emitter->scratch_used;
    struct gpublas_view inverse = emitter_scratch_like(emitter, &t);
    for (int64_t i = 1; i < count; i++)
        inverse.batch_stride = (emitter_scratch_like(emitter, &t).offset - inverse.offset) / i;
    const struct gpublas_view stored = view_without_unit_diagonal(triangle_like(t, &t));
    struct gpublas_op division = solving_from_right(inverse, t);
    division.batch = count;
    for (int64_t i = 0; i < count; i++)
        TRY(emit(emitter, filling_with_identity(view_of_member(inverse, i))));
    TRY(emit(emitter, division));
    for (int64_t i = 0; i < count; i++)
        TRY(emit(emitter, copying(view_of_member(inverse, i), view_of_member(stored, i))));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

static enum gpublas_status invert_diagonal_blocks(struct emitter *emitter, struct gpublas_view t)
{
    const int64_t room =
        (int64_t)(emitter_allowance(emitter) / gpublas_type_bytes(t.type)) / SMALL / SMALL / 2;
    for (int64_t start = 0, count; start < t.rows; start += count * SMALL) {
        count = larger(smaller((t.rows - start) / SMALL, room), 1);
        TRY(invert_small(emitter, squares_from(t, start, SMALL), count));
    }
    return GPUBLAS_OK;
}

/* With a copy to divide by, each level of the recursion is one batch, and a ragged last square. */
static enum gpublas_status invert_by_levels(struct emitter *emitter, struct gpublas_view t)
{
    const double scratch_used = emitter->scratch_used;
    const struct gpublas_view copy = emitter_scratch_like(emitter, &t),
                              given = triangle_like(copy, &t);
    TRY(emit(emitter, filling(t, copy)));
    TRY(invert_diagonal_blocks(emitter, t));
    for (int64_t half = SMALL; half < t.rows; half *= 2) {
        const int64_t size = 2 * half, whole = t.rows / size, rest = whole * size;
        if (whole > 0)
            TRY(invert_corners(emitter, squares_from(t, 0, size), squares_from(given, 0, size),
                               half, whole));
        if (t.rows - rest > half)
            TRY(invert_corners(emitter, squares_from(t, rest, size),
                               squares_from(given, rest, size), half, 1));
    }
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

enum gpublas_status invert_triangle(struct emitter *emitter, struct gpublas_view t)
{
    const int64_t order = t.rows;
    if (order <= SMALL)
        return invert_diagonal_blocks(emitter, t);
    if (order <= MOST_COPIED_ORDER &&
        order * order * gpublas_type_bytes(t.type) <= emitter_allowance(emitter) / 2)
        return invert_by_levels(emitter, t);
    int64_t half = SMALL;
    while (2 * half < order)
        half *= 2;
    const struct halves halves = halves_of(&t, half);
    TRY(invert_triangle(emitter, view_part(t, halves.done, halves.done)));
    TRY(invert_corners(emitter, t, t, half, 1));
    return invert_triangle(emitter, view_part(t, halves.next, halves.next));
}

/* ---- A triangle times its adjoint */

/* Whether a product of its copy, zeros and all, is sooner done than the launches of its halves. */
static bool is_one_product(const struct emitter *emitter, const struct gpublas_view *l)
{
    enum { MOST_ORDER = 512 };
    return l->rows <= GPUBLAS_TRI_ORDER ||
           (l->rows <= MOST_ORDER && !emitter->run_op && emitter_has_room_like(emitter, l));
}

enum gpublas_status lauum_lower(struct emitter *emitter, struct gpublas_view l)
{
    if (is_one_product(emitter, &l)) {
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
