#include "check/operand.h"

#include "check/views.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNED_ELEMENTS = 8 };

size_t operand_bytes(const struct operand *operand)
{
    return operand->length * gpublas_type_bytes(operand->type);
}

/* Sets the strides, and returns how many elements BLAS asks of one matrix's array. */
static int64_t lay_out(struct operand *operand)
{
    const struct spacing *spacing = &operand->spacing;
    if (operand->storage == STORAGE_PACKED)
        return operand->rows * (operand->rows + 1) / 2;
    if (operand->storage == STORAGE_VECTOR) {
        operand->step = spacing->increment;
        return (operand->rows - 1) * llabs(operand->step) + 1;
    }
    const int64_t lines = operand->row_major ? operand->rows : operand->columns;
    const int64_t line = operand->storage == STORAGE_BAND ? operand->below + operand->above + 1
                         : operand->row_major             ? operand->columns
                                                          : operand->rows;
    operand->step = larger(1, line + spacing->gap);
    if (spacing->aligned)
        operand->step += -operand->step & (ALIGNED_ELEMENTS - 1);
    operand->batch_stride = spacing->shared ? 0 : lines * operand->step + spacing->gap;
    return (lines - 1) * operand->step + line;
}

void operand_allocate(struct operand *operand)
{
    const int64_t one_matrix = lay_out(operand);
    operand->length = operand->spacing.offset + operand->spacing.tail;
    if (operand->batch > 0 && operand->rows > 0 && operand->columns > 0)
        operand->length += (operand->batch - 1) * operand->batch_stride + one_matrix;

    operand->before = malloc(operand_bytes(operand) + 1);
    if (!operand->before)
        abort();
    operand->after = guarded_new(operand_bytes(operand));
    poison(operand->type, operand->before, operand->length);
}

void operand_free(struct operand *operand)
{
    guarded_free(operand->after, operand_bytes(operand));
    free(operand->before);
}

/* Row-major storage is the column-major storage of the transpose. */
struct gpublas_view operand_view(const struct operand *operand, int64_t matrix)
{
    const bool is_vector = operand->storage == STORAGE_VECTOR;
    const char trans = operand->row_major && !is_vector ? 'T' : 'N';
    struct gpublas_view view = {.buffer = operand->before,
                                .offset = operand->spacing.offset + matrix * operand->batch_stride,
                                .rows = operand->rows,
                                .columns = operand->columns,
                                .type = operand->type,
                                .structure = GPUBLAS_BANDED |
                                             (operand->symmetric ? GPUBLAS_MIRRORED : 0) |
                                             (operand->hermitian ? GPUBLAS_REAL_DIAGONAL : 0) |
                                             (operand->unit_diagonal ? GPUBLAS_UNIT_DIAGONAL : 0),
                                .below = operand->below,
                                .above = operand->above};
    view = transposed(view, trans);
    view.row_stride = is_vector ? operand->step : 1;
    view.column_stride = operand->step;
    if (is_vector && operand->step < 0) {
        view.offset -= (view.rows - 1) * operand->step;
    } else if (operand->storage == STORAGE_BAND) {
        view.offset += view.above;
        view.column_stride--;
    } else if (operand->storage == STORAGE_PACKED) {
        /* Element (0, j) is at j(j + 1)/2 in an upper triangle, and jn less that in a lower one. */
        view.column_stride = view.above ? 0 : view.rows;
        view.column_growth = view.above ? 1 : -1;
    }
    return transposed(view, trans);
}

static int64_t operand_index(const struct operand *operand, struct position at)
{
    const struct gpublas_view view = operand_view(operand, at.matrix);
    return element_index(&view, at.row, at.column);
}

void operand_set(const struct operand *operand, struct position at, wide value)
{
    const int64_t index = operand_index(operand, at);
    if (at.row == at.column && operand->hermitian)
        element_set(real_type_of(operand->type), operand->before, 2 * index, value);
    else if (at.row != at.column || !operand->unit_diagonal)
        element_set(operand->type, operand->before, index, value);
}

wide operand_result(const struct operand *operand, struct position at)
{
    return element_get(operand->type, operand->after, operand_index(operand, at));
}

wide operand_value(const struct operand *operand, struct position at)
{
    const struct gpublas_view view = operand_view(operand, at.matrix);
    return view_get(&view, at.row, at.column);
}

void *operand_pointer(const struct operand *operand, int64_t matrix)
{
    const int64_t first = operand->spacing.offset + matrix * operand->batch_stride;
    return (char *)operand->after + first * gpublas_type_bytes(operand->type);
}

int64_t operand_stray_write(const struct operand *operand)
{
    const size_t bytes = operand_bytes(operand), element = gpublas_type_bytes(operand->type);
    const char *before = operand->before, *after = operand->after;
    if (memcmp(before, after, bytes) == 0)
        return -1;
    bool *writable = calloc(operand->length, sizeof *writable);
    EACH_STORED(operand, at) writable[operand_index(operand, at)] = operand->is_output;
    int64_t stray = operand->length - 1;
    while (stray >= 0 &&
           (writable[stray] || !memcmp(before + stray * element, after + stray * element, element)))
        stray--;
    free(writable);
    return stray;
}
