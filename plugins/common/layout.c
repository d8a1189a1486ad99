#include "common/layout.h"

#include <stdbool.h>
#include <stdlib.h>

/* Past any diagonal, and small enough to add indices to. */
#define UNBOUNDED (INT64_C(1) << 60)

/* With growth, a stride says little. But it is always the columns of packed storage that grow. */
static bool is_row_major(const struct gpublas_view *view)
{
    if (view->row_growth || view->column_growth)
        return view->row_growth;
    return view->rows == 1 ||
           (view->columns > 1 && llabs(view->column_stride) < llabs(view->row_stride));
}

struct matrix_layout layout_of(const struct gpublas_view *view)
{
    const bool is_banded = view->structure & GPUBLAS_BANDED;
    return (struct matrix_layout){
        .offset = view->offset,
        .row_stride = view->row_stride,
        .column_stride = view->column_stride,
        .batch_stride = view->batch_stride,
        .row_growth = view->row_growth,
        .column_growth = view->column_growth,
        .diagonal = view->diagonal,
        .lowest = is_banded ? view->diagonal - view->below : -UNBOUNDED,
        .highest = is_banded ? view->diagonal + view->above : UNBOUNDED,
        .flags = (view->conjugate ? LAYOUT_CONJUGATE : 0) |
                 (view->structure & GPUBLAS_UNIT_DIAGONAL ? LAYOUT_UNIT_DIAGONAL : 0) |
                 (view->structure & GPUBLAS_REAL_DIAGONAL ? LAYOUT_REAL_DIAGONAL : 0) |
                 (view->structure & GPUBLAS_LOWER_BLOCKS ? LAYOUT_LOWER_BLOCKS : 0) |
                 (view->structure & GPUBLAS_UPPER_BLOCKS ? LAYOUT_UPPER_BLOCKS : 0) |
                 (is_row_major(view) ? LAYOUT_ROW_MAJOR : 0),
    };
}

struct matrix_layout layout_transposed(struct matrix_layout layout)
{
    return (struct matrix_layout){.offset = layout.offset,
                                  .row_stride = layout.column_stride,
                                  .column_stride = layout.row_stride,
                                  .batch_stride = layout.batch_stride,
                                  .row_growth = layout.column_growth,
                                  .column_growth = layout.row_growth,
                                  .diagonal = -layout.diagonal,
                                  .lowest = -layout.highest,
                                  .highest = -layout.lowest,
                                  .flags = layout.flags ^ LAYOUT_ROW_MAJOR};
}

struct matrix_layout layout_mirrored(struct matrix_layout layout)
{
    layout.flags ^= layout.flags & LAYOUT_REAL_DIAGONAL ? LAYOUT_CONJUGATE : 0;
    return layout_transposed(layout);
}

/* Substitutes last - i for i in stride * i + growth * i * (i + 1) / 2. */
static void reverse(long *offset, long *stride, long growth, int64_t last)
{
    *offset += *stride * last + growth * last * (last + 1) / 2;
    *stride = -*stride - growth * (last + 1);
}

struct matrix_layout layout_with_rows_reversed(struct matrix_layout layout, int64_t last)
{
    reverse(&layout.offset, &layout.row_stride, layout.row_growth, last);
    return layout;
}

struct matrix_layout layout_reversed(struct matrix_layout layout, int64_t last)
{
    struct matrix_layout reversed = layout_with_rows_reversed(layout, last);
    reverse(&reversed.offset, &reversed.column_stride, layout.column_growth, last);
    reversed.lowest = -layout.highest;
    reversed.highest = -layout.lowest;
    return reversed;
}

union scalar_parts scalar_parts_of(struct gpublas_scalar scalar, int real_bits)
{
    if (real_bits == 64)
        return (union scalar_parts){.wide = {scalar.real, scalar.imaginary}};
    return (union scalar_parts){.narrow = {(float)scalar.real, (float)scalar.imaginary}};
}
