/* Parts of matrices. On the host, a view's buffer is the address of its memory. */
#ifndef GPUBLAS_EXEC_VIEW_H
#define GPUBLAS_EXEC_VIEW_H

#include "base/common.h"

#include <gpublas/plugin.h>

struct span {
    int64_t start, length;
};

struct window {
    struct span rows, columns;
};

static inline struct span span_of(int64_t length) { return (struct span){0, length}; }

static inline int64_t span_end(struct span span) { return span.start + span.length; }

static inline struct gpublas_view view_part(struct gpublas_view view, struct span rows,
                                            struct span columns)
{
    view.offset += rows.start * view.row_stride + columns.start * view.column_stride;
    view.rows = rows.length;
    view.columns = columns.length;
    return view;
}

static inline struct gpublas_view view_transposed(struct gpublas_view view)
{
    struct gpublas_view transposed = view;
    transposed.rows = view.columns;
    transposed.columns = view.rows;
    transposed.row_stride = view.column_stride;
    transposed.column_stride = view.row_stride;
    return transposed;
}

static inline bool view_is_column_major(const struct gpublas_view *view)
{
    return view->row_stride == 1;
}

/* May be null, for an operand that is never read. */
static inline char *view_address(const struct gpublas_view *view)
{
    return view->buffer ? (char *)view->buffer + view->offset * gpublas_type_bytes(view->type)
                        : NULL;
}

/* The part of a gemm that computes this window of its output, over this span of k. */
static inline struct gpublas_op gemm_part(const struct gpublas_op *gemm, struct window window,
                                          struct span depth)
{
    struct gpublas_op part = *gemm;
    part.a = view_part(gemm->a, window.rows, depth);
    part.b = view_part(gemm->b, depth, window.columns);
    part.c = view_part(gemm->c, window.rows, window.columns);
    return part;
}

#endif
