#include "check/solvers/array.h"

#include "check/subject.h"

#include <string.h>

enum { ILLEGAL_PIVOT = -7 };

static char *address_of(const struct gpublas_view *view, int64_t i, int64_t j)
{
    return (char *)view->buffer + element_index(view, i, j) * gpublas_type_bytes(view->type);
}

static bool holds(const struct gpublas_view *view, int64_t i, int64_t j)
{
    return i < view->rows && j < view->columns && view_stores(view, i, j) &&
           !(i == j && view->structure & GPUBLAS_UNIT_DIAGONAL);
}

void array_guard_all_but(const struct array *array, struct gpublas_view kept)
{
    for (int64_t j = 0; j < array->whole.columns; j++)
        for (int64_t i = 0; i < array->whole.rows; i++)
            if (!holds(&kept, i, j))
                poison(kept.type, address_of(&array->whole, i, j), 1);
}

struct array array_new(enum gpublas_type type, int64_t rows, int64_t columns, int64_t gap,
                       uint64_t *state)
{
    const struct gpublas_view whole =
        matrix_new(type, 'N', rows + gap, columns + (gap > 0), 0, gap, state);
    const struct array array = {leading(whole, rows, columns), whole};
    if (type == GPUBLAS_I64)
        matrix_fill(&whole, ILLEGAL_PIVOT);
    else
        array_guard_all_but(&array, array.view);
    return array;
}

struct array array_clone(const struct array *array)
{
    struct array clone = *array;
    if (!array->whole.buffer)
        return clone;
    clone.view.buffer = clone.whole.buffer = guarded_new(view_bytes(&array->whole));
    memcpy(clone.whole.buffer, array->whole.buffer, view_bytes(&array->whole));
    return clone;
}

struct array array_row_major(const struct array *array)
{
    struct array copy = array_clone(array);
    copy.view.row_stride = copy.whole.row_stride = larger(array->whole.columns, 1);
    copy.view.column_stride = copy.whole.column_stride = 1;
    array_copy(array, &copy);
    return copy;
}

void array_copy(const struct array *from, const struct array *to)
{
    const size_t bytes = gpublas_type_bytes(from->whole.type);
    if (array_count(from) == 0)
        return;
    memcpy(to->whole.buffer, from->whole.buffer, from->whole.offset * bytes);
    for (int64_t j = 0; j < from->whole.columns; j++)
        for (int64_t i = 0; i < from->whole.rows; i++)
            memcpy(address_of(&to->whole, i, j), address_of(&from->whole, i, j), bytes);
}

int64_t array_count(const struct array *array)
{
    return (int64_t)(view_bytes(&array->whole) / gpublas_type_bytes(array->whole.type));
}

void array_free(const struct array *array)
{
    if (array->whole.buffer)
        matrix_free(&array->whole);
}

void *array_start(const struct array *array)
{
    return array->view.buffer ? address_of(&array->view, 0, 0) : NULL;
}

/* One of the two strides is 1. */
int32_t array_stride(const struct array *array)
{
    return (int32_t)(array->view.row_stride * array->view.column_stride);
}

struct gpublas_array array_upload(struct gpublas_context *context, struct gpublas_queue *queue,
                                  const struct array *array)
{
    struct gpublas_array whole;
    assert_ok(gpublas_buffer_new(context, array->whole.type, array_count(array), &whole));
    assert_ok(gpublas_upload(queue, array_count(array), array->whole.buffer, whole));
    return gpublas_at(whole, array->whole.offset);
}

void array_download(struct gpublas_queue *queue, struct gpublas_array from, const struct array *to)
{
    assert_ok(gpublas_download(queue, array_count(to), gpublas_at(from, -to->whole.offset),
                               to->whole.buffer));
}

bool array_is_intact(const struct array *array, const struct array *before, bool is_output)
{
    const struct gpublas_view *now = &array->whole, *then = &before->whole;
    const size_t bytes = gpublas_type_bytes(now->type);
    if (array_count(array) == 0)
        return true;
    if (!is_output)
        return memcmp(now->buffer, then->buffer, view_bytes(now)) == 0;
    for (int64_t j = 0; j < now->columns; j++)
        for (int64_t i = 0; i < now->rows; i++)
            if (!holds(&array->view, i, j) &&
                memcmp(address_of(now, i, j), address_of(then, i, j), bytes) != 0)
                return false;
    return memcmp(now->buffer, then->buffer, now->offset * bytes) == 0;
}

bool is_all_finite(struct gpublas_view view)
{
    for (int64_t j = 0; j < view.columns; j++)
        for (int64_t i = 0; i < view.rows; i++)
            if (view_stores(&view, i, j) && !is_finite(view_get(&view, i, j)))
                return false;
    return true;
}

uint64_t array_digest(const struct array *array, uint64_t digest)
{
    const uint32_t *words = array->whole.buffer;
    const size_t count = view_bytes(&array->whole) / sizeof *words;
    for (size_t i = 0; i < count; i++)
        digest = (digest ^ words[i]) * UINT64_C(0x100000001b3);
    return digest;
}
