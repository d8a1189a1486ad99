#include "cpu/laswp.h"

#include "base/cpus.h"
#include "base/threads.h"

#include <stdatomic.h>
#include <string.h>

enum { THREAD_LIMIT = 16, PAGE_BYTES = 4096 };

/* Less than this is over before a thread has started. */
#define THREAD_BYTES ((int64_t)(4 * MIB))

/* Threads take strips of columns: a page's worth if rows are contiguous, and otherwise one. */
struct strips {
    struct gpublas_view matrix;
    const struct call *call;
    struct span rows;
    enum order order;
    int64_t width;
    _Atomic int64_t taken;
};

static void swap_bytes(char *one, char *other, size_t count)
{
    char held[PAGE_BYTES];
    memcpy(held, one, count);
    memcpy(one, other, count);
    memcpy(other, held, count);
}

static void exchange_in_strip(const struct strips *strips, struct span columns)
{
    const struct gpublas_view *matrix = &strips->matrix;
    const int64_t bytes = (int64_t)gpublas_type_bytes(matrix->type);
    for (int64_t turn = 0; turn < strips->rows.length; turn++) {
        const int64_t row = strips->order == FROM_FIRST ? strips->rows.start + turn
                                                        : span_end(strips->rows) - 1 - turn;
        const int64_t pivot = pivot_at(strips->call, row);
        if (pivot > 0 && pivot <= matrix->rows && pivot != row + 1)
            swap_bytes(view_element(matrix, row, columns.start),
                       view_element(matrix, pivot - 1, columns.start), columns.length * bytes);
    }
}

static void *take_strips(void *context)
{
    struct strips *strips = context;
    for (int64_t left; (left = strips->width * strips->taken++) < strips->matrix.columns;)
        exchange_in_strip(strips, span_from(left, strips->width, strips->matrix.columns));
    return NULL;
}

void laswp(struct gpublas_view matrix, const struct call *call, struct span rows, enum order order)
{
    const int64_t bytes = (int64_t)gpublas_type_bytes(matrix.type);
    struct strips strips = {matrix, call, rows, order,
                            .width = matrix.column_stride == 1 ? PAGE_BYTES / bytes : 1};
    const int64_t worthwhile =
        smaller(rows.length * matrix.columns * bytes / THREAD_BYTES, THREAD_LIMIT);
    threads_share(worthwhile > 1 ? (int)smaller(worthwhile, cpus_granted()) : 1, take_strips,
                  &strips);
}
