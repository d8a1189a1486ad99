/* Parts of matrices. On the host, a view's buffer is the address of its memory. */
#ifndef GPUBLAS_OP_VIEW_H
#define GPUBLAS_OP_VIEW_H

#include "base/common.h"

#include <gpublas/plugin.h>

/* As a batch stride on the host: the buffer is a list of the members' addresses. */
#define BATCH_BY_LIST INT64_MIN

/* In bytes: where a device buffer starts, and so each part that is laid out in one. */
enum { BUFFER_ALIGNMENT = 256 };

enum { BLOCK_DIAGONAL = GPUBLAS_LOWER_BLOCKS | GPUBLAS_UPPER_BLOCKS };

struct span {
    int64_t start, length;
};

enum order { FROM_FIRST, FROM_LAST };

struct window {
    struct span rows, columns;
};

/* Any type but the four of BLAS. */
static inline bool type_is_narrow(enum gpublas_type type) { return type > GPUBLAS_C64; }

static inline struct span span_of(int64_t length) { return (struct span){0, length}; }

static inline int64_t span_end(struct span span) { return span.start + span.length; }

/* Empty if `end` comes first. */
static inline struct span span_between(int64_t start, int64_t end)
{
    return (struct span){start, larger(end - start, 0)};
}

/* Cut short if it would pass `end`. */
static inline struct span span_from(int64_t start, int64_t length, int64_t end)
{
    return span_between(start, smaller(start + length, end));
}

static inline struct span span_overlap(struct span a, struct span b)
{
    return span_between(larger(a.start, b.start), smaller(span_end(a), span_end(b)));
}

/* The span itself, or with FROM_LAST its mirror image within `extent`. */
static inline struct span span_in_order(struct span span, int64_t extent, enum order order)
{
    return order == FROM_LAST ? (struct span){extent - span_end(span), span.length} : span;
}

/* The shortest multiple of `grain` that covers `extent` in no more cuts than `side` does. */
static inline int64_t evened(int64_t side, int64_t extent, int64_t grain)
{
    return smaller(round_up(divide_up(extent, divide_up(extent, side)), grain), extent);
}

/* Of any of BLAS's four types. */
ALWAYS_INLINE double _Complex element_read(enum gpublas_type type, const void *array, int64_t index)
{
    return type == GPUBLAS_F32   ? ((const float *)array)[index]
           : type == GPUBLAS_F64 ? ((const double *)array)[index]
           : type == GPUBLAS_C32 ? ((const float _Complex *)array)[index]
                                 : ((const double _Complex *)array)[index];
}

ALWAYS_INLINE void element_write(enum gpublas_type type, void *array, int64_t index,
                                 double _Complex value)
{
    if (type == GPUBLAS_F32)
        ((float *)array)[index] = (float)value;
    else if (type == GPUBLAS_F64)
        ((double *)array)[index] = (double)value;
    else if (type == GPUBLAS_C32)
        ((float _Complex *)array)[index] = (float _Complex)value;
    else
        ((double _Complex *)array)[index] = value;
}

static inline bool view_is_empty(const struct gpublas_view *view)
{
    return view->rows == 0 || view->columns == 0;
}

static inline bool view_is_column_major(const struct gpublas_view *view)
{
    return view->row_stride == 1;
}

/* And not column-major too, as a single element is. */
static inline bool view_is_row_major(const struct gpublas_view *view)
{
    return view->column_stride == 1 && view->row_stride != 1;
}

/* Block triangular. Such a view cannot be cut. */
static inline bool view_is_staircase(const struct gpublas_view *view)
{
    return view->structure == GPUBLAS_LOWER_BLOCKS || view->structure == GPUBLAS_UPPER_BLOCKS;
}

static inline int64_t view_index(const struct gpublas_view *view, int64_t i, int64_t j)
{
    return view->offset + i * view->row_stride + j * view->column_stride +
           view->row_growth * i * (i + 1) / 2 + view->column_growth * j * (j + 1) / 2;
}

/* May be null, for an operand that is never read. */
static inline char *view_address(const struct gpublas_view *view)
{
    return view->buffer ? (char *)view->buffer + view->offset * gpublas_type_bytes(view->type)
                        : NULL;
}

/* On the host. */
static inline char *view_element(const struct gpublas_view *view, int64_t i, int64_t j)
{
    return (char *)view->buffer + view_index(view, i, j) * (int64_t)gpublas_type_bytes(view->type);
}

/* The spans may reach outside the view, to the rest of its matrix. A part that lies to one side of
 * the main diagonal, and is all stored or all mirrored, has no structure. */
struct gpublas_view view_part(struct gpublas_view view, struct span rows, struct span columns);

struct gpublas_view view_transposed(struct gpublas_view view);

/* The view or its transpose, whichever has the lines of memory for its columns. */
struct gpublas_view view_by_lines(struct gpublas_view view);

struct gpublas_view view_conjugated_if(bool wanted, struct gpublas_view view);

/* A triangle without its unit diagonal, whose memory may be another matrix's; any other view as
 * it is. */
struct gpublas_view view_without_unit_diagonal(struct gpublas_view view);

/* The view of a batch from this member on. */
struct gpublas_view view_from_member(struct gpublas_view view, int64_t member);

/* One member of a batch, as a matrix of its own. */
struct gpublas_view view_of_member(struct gpublas_view view, int64_t member);

/* The rows in which these columns have stored elements. */
struct span view_stored_rows(const struct gpublas_view *view, struct span columns);

/* How many elements a buffer needs for `batch` members of a whole operand; at most INT64_MAX. */
int64_t view_extent(const struct gpublas_view *view, int64_t batch);

/* A matrix like `model` but rows x columns, at *bytes in a device buffer, which this advances past
 * `batch` of them. In floating point, since the whole of a huge operand overflows. */
struct gpublas_view view_laid_out(const struct gpublas_view *model, int64_t rows, int64_t columns,
                                  int64_t batch, double *bytes);

/* On the host: copies the stored elements, bit for bit, between views of one shape. */
void view_copy_stored(struct gpublas_view from, struct gpublas_view to);

/* On the host: clears any imaginary parts of the elements (i, i + diagonal). */
void view_make_diagonal_real(struct gpublas_view view, int64_t diagonal);

#endif
