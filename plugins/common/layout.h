/* Views and scalars, as kernels take them. */
#ifndef GPUBLAS_PLUGINS_LAYOUT_H
#define GPUBLAS_PLUGINS_LAYOUT_H

#include "portable/shape.h"

#include <gpublas/plugin.h>

struct matrix_layout layout_of(const struct gpublas_view *view);

struct matrix_layout layout_transposed(struct matrix_layout layout);

/* The same mirrored matrix, as its other triangle. */
struct matrix_layout layout_mirrored(struct matrix_layout layout);

/* The layout whose row i is this one's `last` - i. */
struct matrix_layout layout_with_rows_reversed(struct matrix_layout layout, int64_t last);

/* The same for both the rows and the columns of a square. */
struct matrix_layout layout_reversed(struct matrix_layout layout, int64_t last);

/* The two parts of a scalar, in the width of the arithmetic. */
union scalar_parts {
    float narrow[2];
    double wide[2];
};

union scalar_parts scalar_parts_of(struct gpublas_scalar scalar, int real_bits);

#endif
