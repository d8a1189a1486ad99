#include "check/elements.h"

#include <complex.h>
#include <math.h>

static int fraction_bits(enum gpublas_type half) { return half == GPUBLAS_F16 ? 10 : 7; }

static int least_exponent(enum gpublas_type half) { return half == GPUBLAS_F16 ? -14 : -126; }

static long double widen_half(enum gpublas_type type, uint16_t bits)
{
    const int one = 1 << fraction_bits(type), size = bits & 0x7fff, infinity = 0x8000 - one;
    const int scale = size < one ? 0 : size / one - 1;
    const long double value =
        size > infinity ? NAN
        : size == infinity
            ? INFINITY
            : ldexpl(size - scale * one, scale + least_exponent(type) - fraction_bits(type));
    return bits & 0x8000 ? -value : value;
}

static uint16_t narrow_half(enum gpublas_type type, long double value)
{
    const int one = 1 << fraction_bits(type), infinity = 0x8000 - one;
    if (isnan(value))
        return 0x7fff;
    const long double exponent = fmaxl(logbl(value), least_exponent(type));
    const long double size = (exponent - least_exponent(type)) * one +
                             rintl(fabsl(value) * exp2l(fraction_bits(type) - exponent));
    return (signbit(value) ? 0x8000 : 0) | (int)fminl(size, infinity);
}

wide element_get(enum gpublas_type type, const void *array, int64_t index)
{
    switch (type) {
    case GPUBLAS_F16:
    case GPUBLAS_BF16:
        return widen_half(type, ((const uint16_t *)array)[index]);
    case GPUBLAS_I8:
        return ((const int8_t *)array)[index];
    case GPUBLAS_I32:
        return ((const int32_t *)array)[index];
    case GPUBLAS_I64:
        return ((const int64_t *)array)[index];
    case GPUBLAS_F32:
        return ((const float *)array)[index];
    case GPUBLAS_F64:
        return ((const double *)array)[index];
    case GPUBLAS_C32:
        return ((const float _Complex *)array)[index];
    default:
        return ((const double _Complex *)array)[index];
    }
}

void element_set(enum gpublas_type type, void *array, int64_t index, wide value)
{
    switch (type) {
    case GPUBLAS_F16:
    case GPUBLAS_BF16:
        ((uint16_t *)array)[index] = narrow_half(type, creall(value));
        break;
    case GPUBLAS_I64:
        ((int64_t *)array)[index] = (int64_t)value;
        break;
    case GPUBLAS_F32:
        ((float *)array)[index] = (float)value;
        break;
    case GPUBLAS_F64:
        ((double *)array)[index] = (double)value;
        break;
    case GPUBLAS_C32:
        ((float _Complex *)array)[index] = (float _Complex)value;
        break;
    default:
        ((double _Complex *)array)[index] = (double _Complex)value;
    }
}

int64_t element_index(const struct gpublas_view *view, int64_t row, int64_t column)
{
    return view->offset + row * view->row_stride + column * view->column_stride +
           view->row_growth * row * (row + 1) / 2 + view->column_growth * column * (column + 1) / 2;
}

bool view_stores(const struct gpublas_view *view, int64_t row, int64_t column)
{
    const int64_t distance = column - row - view->diagonal;
    return !(view->structure & GPUBLAS_BANDED) ||
           (-view->below <= distance && distance <= view->above);
}

bool view_has(const struct gpublas_view *view, int64_t row, int64_t column)
{
    return view_stores(view, row, column) ||
           (view->structure & GPUBLAS_MIRRORED &&
            view_stores(view, column - view->diagonal, row + view->diagonal));
}

static bool is_on_diagonal(const struct gpublas_view *view, unsigned kind, int64_t row,
                           int64_t column)
{
    return view->structure & kind && column - row == view->diagonal;
}

wide view_get(const struct gpublas_view *view, int64_t row, int64_t column)
{
    if (is_on_diagonal(view, GPUBLAS_UNIT_DIAGONAL, row, column))
        return 1;
    if (view->structure & GPUBLAS_MIRRORED && !view_stores(view, row, column)) {
        const wide image = view_get(view, column - view->diagonal, row + view->diagonal);
        return view->structure & GPUBLAS_REAL_DIAGONAL ? conjl(image) : image;
    }
    const wide value = element_get(view->type, view->buffer, element_index(view, row, column));
    if (is_on_diagonal(view, GPUBLAS_REAL_DIAGONAL, row, column))
        return creall(value);
    return view->conjugate ? conjl(value) : value;
}

void view_set(const struct gpublas_view *view, int64_t row, int64_t column, wide value)
{
    element_set(view->type, view->buffer, element_index(view, row, column),
                is_on_diagonal(view, GPUBLAS_REAL_DIAGONAL, row, column) ? creall(value) : value);
}

size_t view_bytes(const struct gpublas_view *view)
{
    if (view->rows == 0 || view->columns == 0)
        return 0;
    return gpublas_type_bytes(view->type) *
           (element_index(view, view->rows - 1, view->columns - 1) + 1);
}

struct gpublas_view matrix_new(enum gpublas_type type, char trans, int64_t rows, int64_t columns,
                               int64_t gap, int64_t offset, uint64_t *state)
{
    const int64_t length = (trans == 'N' ? rows : columns) + gap;
    const int64_t leading = length > 0 ? length : 1;
    struct gpublas_view matrix = {.offset = offset,
                                  .rows = rows,
                                  .columns = columns,
                                  .row_stride = trans == 'N' ? 1 : leading,
                                  .column_stride = trans == 'N' ? leading : 1,
                                  .type = type,
                                  .conjugate = trans == 'C' && gpublas_type_is_complex(type)};
    matrix.buffer = guarded_new(view_bytes(&matrix));
    for (int64_t column = 0; column < columns; column++)
        for (int64_t row = 0; row < rows; row++) {
            const double real = random_signed(state);
            view_set(&matrix, row, column, real + random_signed(state) * I);
        }
    return matrix;
}

void matrix_fill(const struct gpublas_view *matrix, wide value)
{
    for (int64_t column = 0; column < matrix->columns; column++)
        for (int64_t row = 0; row < matrix->rows; row++)
            view_set(matrix, row, column, value);
}

void matrix_scale(const struct gpublas_view *matrix, long double factor)
{
    for (int64_t j = 0; j < matrix->columns; j++)
        for (int64_t i = 0; i < matrix->rows; i++)
            if (view_stores(matrix, i, j))
                view_set(matrix, i, j, factor * view_get(matrix, i, j));
}

void matrix_free(const struct gpublas_view *matrix)
{
    guarded_free(matrix->buffer, view_bytes(matrix));
}

long double size_of(wide value) { return fabsl(creall(value)) + fabsl(cimagl(value)); }
