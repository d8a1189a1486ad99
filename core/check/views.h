/* Parts and transposes of a matrix, as views of the same memory. */
#ifndef GPUBLAS_CHECK_VIEWS_H
#define GPUBLAS_CHECK_VIEWS_H

#include <gpublas/plugin.h>

static inline struct gpublas_view leading(struct gpublas_view view, int64_t rows, int64_t columns)
{
    view.rows = rows;
    view.columns = columns;
    return view;
}

/* What is left without so many of the first rows and columns, for a view without structure. */
static inline struct gpublas_view trailing(struct gpublas_view view, int64_t rows, int64_t columns)
{
    view.offset += rows * view.row_stride + columns * view.column_stride;
    return leading(view, view.rows - rows, view.columns - columns);
}

/* The part on and below the diagonal for 'L', and above for 'U', with any further structure. */
static inline struct gpublas_view triangle(struct gpublas_view view, char uplo, unsigned structure)
{
    view.structure = GPUBLAS_BANDED | structure;
    view.below = uplo == 'L' ? view.rows : 0;
    view.above = uplo == 'U' ? view.columns : 0;
    return view;
}

/* By BLAS's flag. */
static inline struct gpublas_view transposed(struct gpublas_view view, char trans)
{
    if (trans == 'N')
        return view;
    struct gpublas_view image = leading(view, view.columns, view.rows);
    image.row_stride = view.column_stride;
    image.column_stride = view.row_stride;
    image.row_growth = view.column_growth;
    image.column_growth = view.row_growth;
    image.diagonal = -view.diagonal;
    image.below = view.above;
    image.above = view.below;
    image.conjugate ^= trans == 'C';
    return image;
}

#endif
