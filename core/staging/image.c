#include "staging/image.h"

#include <stdlib.h>

/* The link moves the image as a column of these. */
#define WORD_TYPE GPUBLAS_C64
enum { WORD_BYTES = 16 };

static struct gpublas_view compact_by_columns(struct gpublas_view view)
{
    const bool is_narrow = view.structure & GPUBLAS_BANDED && view.below + view.above < view.rows;
    view.offset = 0;
    if (view.row_growth == 0 && view.column_growth == 0) {
        view.row_stride = view.row_stride != 0 || view.columns > 1;
        view.column_stride = is_narrow ? view.below + view.above : view.rows;
    }
    return view;
}

/* Places the operand at *bytes, which it advances. */
static struct gpublas_view compact(struct gpublas_view view, int64_t *bytes)
{
    const bool by_rows = view.columns > 1 && !view_is_column_major(&view);
    view = by_rows ? view_transposed(compact_by_columns(view_transposed(view)))
                   : compact_by_columns(view);
    const int64_t element = (int64_t)gpublas_type_bytes(view.type),
                  elements = view_extent(&view, 1);
    view.buffer = NULL;
    view.offset = *bytes / element;
    *bytes += round_up(smaller(elements, INT64_C(1) << 56) * element, WORD_BYTES);
    return view;
}

/* The outputs come last. */
struct plan image_plan(const struct gpublas_op *op)
{
    struct plan plan = {*op, .blocks_m = 1, .blocks_n = 1, .blocks_k = 1};
    plan.block.b = compact(op->b, &plan.bytes);
    plan.block.a = compact(op->a, &plan.bytes);
    plan.block.c = compact(op->c, &plan.bytes);
    return plan;
}

static struct gpublas_view in_buffer(struct gpublas_view view, void *buffer)
{
    view.buffer = buffer;
    return view;
}

/* The image from the first element of `first` on. */
static struct transfer transfer_from(const struct gpublas_view *first, const struct plan *plan,
                                     void *image)
{
    const int64_t start = first->offset * (int64_t)gpublas_type_bytes(first->type) / WORD_BYTES;
    const struct gpublas_view words = {.offset = start,
                                       .rows = plan->bytes / WORD_BYTES - start,
                                       .columns = 1,
                                       .row_stride = 1,
                                       .type = WORD_TYPE};
    return (struct transfer){in_buffer(words, image), in_buffer(words, first->buffer),
                             .members = 1};
}

enum gpublas_status image_run(struct pipeline *pipeline, const struct gpublas_op *op,
                              const struct plan *plan)
{
    const struct gpublas_op *block = &plan->block;
    void *image = calloc(plan->bytes, 1);
    if (!image)
        return GPUBLAS_OUT_OF_MEMORY;
    view_copy_stored(op->a, in_buffer(block->a, image));
    view_copy_stored(op->b, in_buffer(block->b, image));
    view_copy_stored(op->c, in_buffer(block->c, image));

    struct pipeline_step *step = pipeline_add(pipeline);
    step->uploads[0] = transfer_from(&block->b, plan, image);
    step->op = *block;
    step->download = transfer_from(operation_writes_a(op) ? &block->a : &block->c, plan, image);
    const enum gpublas_status status = pipeline_finish(pipeline);
    if (status == GPUBLAS_OK && operation_writes_a(op))
        view_copy_stored(in_buffer(block->a, image), op->a);
    if (status == GPUBLAS_OK)
        view_copy_stored(in_buffer(block->c, image), op->c);
    free(image);
    return status;
}
