#include "cpu/elements.h"

#include "base/pool.h"
#include "base/threads.h"

#include <complex.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

static double _Complex value_at(const struct gpublas_view *view, int64_t i, int64_t j)
{
    const double _Complex value = element_read(view->type, view->buffer, view_index(view, i, j));
    return view->conjugate ? conj(value) : value;
}

/* ---- Copies */

static void copy_run(const struct gpublas_op *op, struct span rows, int64_t j)
{
    const struct gpublas_view *a = &op->a, *c = &op->c;
    if (view_is_empty(&op->b) && !a->conjugate && a->row_stride == 1 && c->row_stride == 1) {
        memmove(view_element(c, rows.start, j), view_element(a, rows.start, j),
                rows.length * gpublas_type_bytes(c->type));
        return;
    }
    for (int64_t i = rows.start; i < span_end(rows); i++)
        element_write(c->type, c->buffer, view_index(c, i, j),
                      view_is_empty(&op->b) ? value_at(a, i, j)
                                            : value_at(a, i, j) * value_at(&op->b, 0, j));
}

static void clear_run(const struct gpublas_view *c, struct span rows, int64_t j)
{
    for (int64_t i = rows.start; i < span_end(rows); i++)
        element_write(c->type, c->buffer, view_index(c, i, j), 0);
}

void elements_copy(const struct gpublas_op *op)
{
    struct gpublas_op copy = *op;
    if (view_is_row_major(&op->c) && view_is_empty(&op->b)) {
        copy.a = view_transposed(op->a);
        copy.c = view_transposed(op->c);
    }
    const struct gpublas_view *a = &copy.a, *c = &copy.c;
    for (int64_t j = 0; j < c->columns; j++) {
        const struct span column = {j, 1}, all = view_stored_rows(c, column),
                          kept = span_overlap(all, view_stored_rows(a, column));
        copy_run(&copy, kept, j);
        clear_run(c, span_overlap(all, span_of(kept.length > 0 ? kept.start : c->rows)), j);
        clear_run(c, span_between(kept.length > 0 ? span_end(kept) : c->rows, span_end(all)), j);
        const int64_t i = j - a->diagonal;
        if (a->structure & GPUBLAS_UNIT_DIAGONAL && i >= all.start && i < span_end(all))
            element_write(c->type, c->buffer, view_index(c, i, j),
                          view_is_empty(&copy.b) ? 1 : value_at(&copy.b, 0, j));
    }
}

/* ---- Sums */

enum { TILE = 32 };

/* A factor of 0 leaves the element unread, and a real one scales each part alone. */
ALWAYS_INLINE double _Complex scaled_element(struct gpublas_scalar factor,
                                             const struct gpublas_view *view, int64_t index)
{
    if (gpublas_scalar_is_zero(factor))
        return 0;
    double _Complex value = element_read(view->type, view->buffer, index);
    value = view->conjugate ? conj(value) : value;
    return factor.imaginary == 0 ? factor.real * value
                                 : (factor.real + factor.imaginary * I) * value;
}

static void combine_column(const struct gpublas_op *op, struct span rows, int64_t j)
{
    int64_t from = view_index(&op->a, rows.start, j), to = view_index(&op->c, rows.start, j);
    for (int64_t i = rows.start; i < span_end(rows);
         i++, from += op->a.row_stride, to += op->c.row_stride) {
        double _Complex sum = scaled_element(op->alpha, &op->a, from);
        if (!gpublas_scalar_is_zero(op->beta))
            sum += scaled_element(op->beta, &op->c, to);
        const bool is_real = op->c.structure & GPUBLAS_REAL_DIAGONAL && j - i == op->c.diagonal;
        element_write(op->c.type, op->c.buffer, to, is_real ? creal(sum) : sum);
    }
}

/* Tile by tile, so that a transpose stays in the cache. */
void elements_combine(const struct gpublas_op *op)
{
    const struct gpublas_view *c = &op->c;
    for (int64_t left = 0; left < c->columns; left += TILE)
        for (int64_t top = 0; top < c->rows; top += TILE)
            for (int64_t j = left; j < smaller(left + TILE, c->columns); j++)
                combine_column(op,
                               span_overlap(view_stored_rows(c, (struct span){j, 1}),
                                            (struct span){top, TILE}),
                               j);
}

/* ---- Row exchanges */

enum { PAGE_BYTES = 4096, CACHE_LINE = 64, LEAST_PART_SWAPS = 16384 };

struct exchanges {
    struct job job;
    const struct gpublas_op *permute;
};

/* Of pieces of rows that start in this column. */
ALWAYS_INLINE void swap_rows(const struct gpublas_op *permute, int64_t column, size_t bytes)
{
    const int64_t *pivots = (const int64_t *)view_address(&permute->a);
    const int64_t count = permute->a.rows, pivot_stride = permute->a.row_stride,
                  first = permute->origin + 1, rows = permute->c.rows,
                  step = permute->c.row_stride * (int64_t)gpublas_type_bytes(permute->c.type),
                  direction = permute->variant == GPUBLAS_PERMUTE_BACKWARD ? -1 : 1;
    char *top = view_element(&permute->c, 0, column), held[PAGE_BYTES];
    /* Memory is quicker in order, so many exchanges prefetch the whole of the next column. */
    const char *next = view_element(&permute->c, 0, smaller(column + 1, permute->c.columns - 1));
    const int64_t pace =
        step < CACHE_LINE && count * CACHE_LINE > rows * step ? rows * step / count : 0;
    for (int64_t i = direction > 0 ? 0 : count - 1; i >= 0 && i < count; i += direction) {
        __builtin_prefetch(next + i * pace, 0, 2);
        const int64_t other = pivots[i * pivot_stride] - first;
        if (other < 0 || other >= rows || other == i)
            continue;
        memcpy(held, top + i * step, bytes);
        memcpy(top + i * step, top + other * step, bytes);
        memcpy(top + other * step, held, bytes);
    }
}

/* Goes a page at a time if rows are contiguous, and otherwise a column. */
static void exchange_part(const struct job *job, int part)
{
    const struct gpublas_op *permute = ((const struct exchanges *)job)->permute;
    const int64_t bytes = (int64_t)gpublas_type_bytes(permute->c.type),
                  width = permute->c.column_stride == 1 ? PAGE_BYTES / bytes : 1,
                  end = permute->c.columns * (part + 1) / job->parts;
    for (int64_t j = permute->c.columns * part / job->parts; j < end; j += width)
        if (width > 1)
            swap_rows(permute, j, smaller(width, end - j) * bytes);
        else if (bytes == 4)
            swap_rows(permute, j, 4);
        else if (bytes == 8)
            swap_rows(permute, j, 8);
        else
            swap_rows(permute, j, 16);
}

void laswp(const struct gpublas_op *permute)
{
    const int64_t columns = permute->c.columns,
                  most = smaller(columns,
                                 view_is_row_major(&permute->c) ? POOL_THREADS : 4 * POOL_THREADS);
    struct exchanges exchanges = {
        {exchange_part,
         .parts = (int)smaller(divide_up(permute->a.rows * columns, LEAST_PART_SWAPS), most)},
        permute};
    pool_post(&exchanges.job, POOL_COPYING);
    pool_finish(&exchanges.job, POOL_COPYING);
}

/* ---- Searches */

int64_t elements_first_zero(const struct gpublas_view *column)
{
    for (int64_t i = 0; i < column->rows; i++)
        if (value_at(column, i, 0) == 0)
            return i + 1;
    return 0;
}

double elements_size(struct gpublas_view view)
{
    const struct gpublas_view lines = view_by_lines(view);
    double size = 0;
    for (int64_t j = 0; j < lines.columns; j++) {
        const struct span rows = view_stored_rows(&lines, (struct span){j, 1});
        for (int64_t i = rows.start; i < span_end(rows); i++) {
            const double _Complex value = value_at(&lines, i, j);
            const bool is_real = lines.structure & GPUBLAS_REAL_DIAGONAL && j - i == lines.diagonal;
            const double real = fabs(creal(value)), imaginary = is_real ? 0 : fabs(cimag(value));
            if (isunordered(real, imaginary))
                return NAN;
            size = fmax(size, fmax(real, imaginary));
        }
    }
    return size;
}

struct nan_search {
    struct gpublas_view lines;
    _Atomic int64_t taken;
    atomic_bool is_found;
};

static bool has_nan(const void *reals, int64_t count, bool is_double)
{
    bool is_found = false;
    for (int64_t i = 0; is_double && i < count; i++)
        is_found |= isnan(((const double *)reals)[i]);
    for (int64_t i = 0; !is_double && i < count; i++)
        is_found |= isnan(((const float *)reals)[i]);
    return is_found;
}

static void *search_lines(void *context)
{
    struct nan_search *search = context;
    const struct gpublas_view *lines = &search->lines;
    for (int64_t j; !search->is_found && (j = search->taken++) < lines->columns;) {
        const struct span rows = view_stored_rows(lines, (struct span){j, 1});
        if (has_nan(view_element(lines, rows.start, j),
                    rows.length * (1 + gpublas_type_is_complex(lines->type)),
                    gpublas_type_is_double(lines->type)))
            search->is_found = true;
    }
    return NULL;
}

bool elements_have_nan(struct gpublas_view view)
{
    struct nan_search search = {.lines = view_by_lines(view_without_unit_diagonal(view))};
    threads_share(
        threads_for_bytes(view.rows * view.columns * (int64_t)gpublas_type_bytes(view.type)),
        search_lines, &search);
    return search.is_found;
}
