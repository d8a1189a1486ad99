#include "cpu/laswp.h"

#include "base/threads.h"

#include <stdatomic.h>
#include <string.h>

enum { PAGE_BYTES = 4096 };

/* Threads take strips of columns: a page's worth if rows are contiguous, and otherwise one. */
struct strips {
    const struct gpublas_op *permute;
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

static void exchange_in_strip(const struct gpublas_op *permute, struct span columns)
{
    const struct gpublas_view *pivots = &permute->a, *c = &permute->c;
    const int64_t bytes = (int64_t)gpublas_type_bytes(c->type);
    for (int64_t turn = 0; turn < pivots->rows; turn++) {
        const int64_t row =
            permute->variant == GPUBLAS_PERMUTE_BACKWARD ? pivots->rows - 1 - turn : turn;
        const int64_t other = *(const int64_t *)view_element(pivots, row, 0) - permute->origin - 1;
        if (other >= 0 && other < c->rows && other != row)
            swap_bytes(view_element(c, row, columns.start), view_element(c, other, columns.start),
                       columns.length * bytes);
    }
}

static void *take_strips(void *context)
{
    struct strips *strips = context;
    const int64_t columns = strips->permute->c.columns;
    for (int64_t left; (left = strips->width * strips->taken++) < columns;)
        exchange_in_strip(strips->permute, span_from(left, strips->width, columns));
    return NULL;
}

void laswp(const struct gpublas_op *permute)
{
    const int64_t bytes = (int64_t)gpublas_type_bytes(permute->c.type);
    struct strips strips = {permute,
                            .width = permute->c.column_stride == 1 ? PAGE_BYTES / bytes : 1};
    threads_share(threads_for_bytes(permute->a.rows * permute->c.columns * bytes), take_strips,
                  &strips);
}
