#include "op/view.h"

#include <math.h>
#include <string.h>

static bool is_all_stored(const struct gpublas_view *view)
{
    return view->diagonal - view->below <= 1 - view->rows &&
           view->columns - 1 <= view->diagonal + view->above;
}

static struct gpublas_view cut(struct gpublas_view view, struct span rows, struct span columns)
{
    view.offset = view_index(&view, rows.start, columns.start);
    view.row_stride += view.row_growth * rows.start;
    view.column_stride += view.column_growth * columns.start;
    view.diagonal += rows.start - columns.start;
    view.rows = rows.length;
    view.columns = columns.length;
    return view;
}

struct gpublas_view view_part(struct gpublas_view view, struct span rows, struct span columns)
{
    struct gpublas_view part = cut(view, rows, columns);
    if (!part.structure || (-part.rows < part.diagonal && part.diagonal < part.columns))
        return part;
    if (part.structure & GPUBLAS_MIRRORED && !is_all_stored(&part)) {
        part = view_transposed(cut(part, (struct span){-part.diagonal, part.columns},
                                   (struct span){part.diagonal, part.rows}));
        part.conjugate ^= (part.structure & GPUBLAS_REAL_DIAGONAL) != 0;
    }
    part.structure = is_all_stored(&part) ? 0 : part.structure;
    return part;
}

struct gpublas_view view_transposed(struct gpublas_view view)
{
    struct gpublas_view transposed = view;
    transposed.rows = view.columns;
    transposed.columns = view.rows;
    transposed.row_stride = view.column_stride;
    transposed.column_stride = view.row_stride;
    transposed.row_growth = view.column_growth;
    transposed.column_growth = view.row_growth;
    transposed.diagonal = -view.diagonal;
    transposed.below = view.above;
    transposed.above = view.below;
    if (view_is_staircase(&view))
        transposed.structure ^= BLOCK_DIAGONAL;
    return transposed;
}

struct gpublas_view view_by_lines(struct gpublas_view view)
{
    return view_is_column_major(&view) ? view : view_transposed(view);
}

struct gpublas_view view_conjugated_if(bool wanted, struct gpublas_view view)
{
    view.conjugate ^= wanted && gpublas_type_is_complex(view.type);
    return view;
}

struct gpublas_view view_without_unit_diagonal(struct gpublas_view view)
{
    if (view.structure & GPUBLAS_UNIT_DIAGONAL) {
        view.structure &= ~GPUBLAS_UNIT_DIAGONAL;
        view.below = view.below > 0 ? view.below : -1;
        view.above = view.above > 0 ? view.above : -1;
    }
    return view;
}

struct gpublas_view view_from_member(struct gpublas_view view, int64_t member)
{
    if (view.batch_stride != BATCH_BY_LIST)
        view.offset += member * view.batch_stride;
    else if (view.buffer)
        view.buffer = (void **)view.buffer + member;
    return view;
}

struct gpublas_view view_of_member(struct gpublas_view view, int64_t member)
{
    view = view_from_member(view, member);
    if (view.batch_stride == BATCH_BY_LIST && view.buffer)
        view.buffer = *(void **)view.buffer;
    view.batch_stride = 0;
    return view;
}

struct span view_stored_rows(const struct gpublas_view *view, struct span columns)
{
    const struct span all = span_of(view->rows);
    if (!(view->structure & GPUBLAS_BANDED))
        return all;
    return span_overlap(all, span_between(columns.start - view->diagonal - view->above,
                                          span_end(columns) - view->diagonal + view->below));
}

static __int128 reach(int64_t last, int64_t stride, int32_t growth)
{
    return (__int128)last * (stride > 0 ? stride : 0) + (__int128)growth * last * (last + 1) / 2;
}

int64_t view_extent(const struct gpublas_view *view, int64_t batch)
{
    if (view_is_empty(view))
        return 0;
    int64_t i = view->rows - 1, j = view->columns - 1;
    if (view->structure & GPUBLAS_BANDED) {
        j = smaller(j, i + view->above);
        i = smaller(i, j + view->below);
    }
    const __int128 extent = 1 + reach(i, view->row_stride, view->row_growth) +
                            reach(j, view->column_stride, view->column_growth) +
                            reach(batch - 1, view->batch_stride, 0) + view->offset;
    return extent < INT64_MAX ? (int64_t)extent : INT64_MAX;
}

/* Every line starts on a 16-byte boundary, as the fastest kernels need, and long ones on a cache
 * line. */
struct gpublas_view view_laid_out(const struct gpublas_view *model, int64_t rows, int64_t columns,
                                  int64_t batch, double *bytes)
{
    const int64_t element = (int64_t)gpublas_type_bytes(model->type);
    const bool column_major = view_is_column_major(model);
    const int64_t length = larger(column_major ? rows : columns, 1);
    const int64_t stride = round_up(length, (length * element >= 1024 ? 128 : 16) / element);
    const double member = (double)stride * (double)(column_major ? columns : rows);

    struct gpublas_view view = *model;
    view.buffer = NULL;
    view.offset = *bytes < 0x1p62 ? (int64_t)*bytes / element : 0;
    view.rows = rows;
    view.columns = columns;
    view.row_stride = column_major ? 1 : stride;
    view.column_stride = column_major ? stride : 1;
    view.batch_stride = model->batch_stride && batch > 1 ? (int64_t)fmin(member, 0x1p62) : 0;
    const double size = member * (double)element * (double)(view.batch_stride ? batch : 1);
    *bytes += ceil(size / BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
    return view;
}

void view_copy_stored(struct gpublas_view from, struct gpublas_view to)
{
    if (view_is_row_major(&from)) {
        from = view_transposed(from);
        to = view_transposed(to);
    }
    const size_t bytes = gpublas_type_bytes(from.type);
    const bool has_runs =
        view_is_column_major(&from) && view_is_column_major(&to) && !from.row_growth;
    for (int64_t j = 0; j < from.columns; j++) {
        const struct span rows = view_stored_rows(&from, (struct span){j, 1});
        const int64_t run = has_runs ? rows.length : 1;
        for (int64_t i = rows.start; i < span_end(rows); i += run)
            memcpy((char *)to.buffer + view_index(&to, i, j) * bytes,
                   (char *)from.buffer + view_index(&from, i, j) * bytes, run * bytes);
    }
}

void view_make_diagonal_real(struct gpublas_view view, int64_t diagonal)
{
    if (!gpublas_type_is_complex(view.type))
        return;
    const size_t part = gpublas_type_bytes(view.type) / 2;
    const struct span rows =
        span_overlap(span_of(view.rows), (struct span){-diagonal, view.columns});
    for (int64_t i = rows.start; i < span_end(rows); i++)
        memset(view_element(&view, i, i + diagonal) + part, 0, part);
}
