#include "verify/projection.h"

static double _Complex stored_at(const struct gpublas_view *view, int64_t i, int64_t j)
{
    const int64_t index = view->offset + i * view->row_stride + j * view->column_stride;
    const double _Complex value = element_read(view->type, view->buffer, index);
    return view->conjugate ? conj(value) : value;
}

double _Complex projected_element(const struct gpublas_view *view, int64_t i, int64_t j)
{
    if (!view->structure)
        return stored_at(view, i, j);
    const int64_t distance = j - i - view->diagonal;
    const bool is_hermitian = view->structure & GPUBLAS_REAL_DIAGONAL;
    if (-view->below <= distance && distance <= view->above) {
        const double _Complex value = stored_at(view, i, j);
        return is_hermitian && distance == 0 ? creal(value) : value;
    }
    if (!(view->structure & GPUBLAS_MIRRORED))
        return 0;
    const double _Complex image = stored_at(view, j - view->diagonal, i + view->diagonal);
    return is_hermitian ? conj(image) : image;
}

static void add_terms(struct sum *sum, const struct gpublas_view *matrix, int64_t i,
                      struct span columns, const struct sum *weights)
{
    long double real = 0, imaginary = 0, magnitude = 0;
    for (int64_t j = columns.start; j < span_end(columns); j++) {
        const double _Complex element = projected_element(matrix, i, j);
        const long double _Complex weight = weights[j].value;
        real += creal(element) * creall(weight);
        if (gpublas_type_is_complex(matrix->type)) {
            real -= cimag(element) * cimagl(weight);
            imaginary += creal(element) * cimagl(weight) + cimag(element) * creall(weight);
        }
        magnitude += (size_of(element) + least_normal(matrix->type)) * weights[j].magnitude;
    }
    sum->value += real + imaginary * I;
    sum->magnitude += magnitude;
    if (size_of(sum->value) > sum->peak)
        sum->peak = size_of(sum->value);
}

void project_in_long_double(const struct projection *projection, struct span rows)
{
    const struct gpublas_view *matrix = &projection->matrix;
    for (int64_t left = 0; left < matrix->columns; left += PEAK_INTERVAL)
        for (int64_t i = rows.start; i < span_end(rows); i++)
            for (int64_t v = 0; v < projection->count; v++)
                add_terms(&projection->sums[v * matrix->rows + i], matrix, i,
                          span_from(left, PEAK_INTERVAL, matrix->columns),
                          projection->weights + v * matrix->columns);
}
