#include "check/reference.h"

#include "base/common.h"
#include "check/views.h"

struct span {
    int64_t first, last;
};

/* The columns of a row's elements that are not zero by structure. */
static struct span span_of(struct gpublas_view view, int64_t row)
{
    if (!(view.structure & GPUBLAS_BANDED))
        return (struct span){0, view.columns - 1};
    if (view.structure & GPUBLAS_MIRRORED)
        view.below = view.above = larger(view.below, view.above);
    const int64_t middle = row + view.diagonal;
    return (struct span){middle - smaller(view.below, middle),
                         middle + smaller(view.above, view.columns - 1 - middle)};
}

void sum_add_product(struct sum *sum, wide alpha, const struct gpublas_view *a,
                     const struct gpublas_view *b, int64_t i, int64_t j)
{
    const struct span row = span_of(*a, i), column = span_of(transposed(*b, 'T'), j);
    const int64_t first = larger(row.first, column.first), last = smaller(row.last, column.last);
    if (alpha == 0 || first > last)
        return;
    struct sum dot = {0};
    for (int64_t k = first; k <= last; k++)
        sum_add(&dot, view_get(a, i, k), view_get(b, k, j));
    sum->value += alpha * dot.value;
    sum->size += size_of(alpha) * dot.size;
    sum->count += dot.count;
}
