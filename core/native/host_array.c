#include "native/host_array.h"

#include "op/view.h"

#include <stdlib.h>
#include <string.h>

static bool is_integer(enum gpublas_type type) { return type == GPUBLAS_I8 || type == GPUBLAS_I32; }

struct host_array host_array_of(const struct gpublas_view *view, int64_t batch, bool is_output)
{
    return (struct host_array){view, view->buffer, view_extent(view, batch),
                               .is_output = is_output};
}

static uint16_t narrow(enum gpublas_type type, float value)
{
    return type == GPUBLAS_F16 ? gpublas_f16_from_float(value) : gpublas_bf16_from_float(value);
}

static void widen_element(const struct host_array *operand, int64_t i)
{
    const enum gpublas_type type = operand->array->type;
    if (is_integer(type))
        ((double *)operand->widened)[i] =
            type == GPUBLAS_I8 ? ((const int8_t *)operand->stored)[i] : 0;
    else
        ((float *)operand->widened)[i] =
            (type == GPUBLAS_F16 ? gpublas_f16_to_float
                                 : gpublas_bf16_to_float)(((const uint16_t *)operand->stored)[i]);
}

/* For integers the host has computed only the exact sum, since the scalars wrap around. */
static void narrow_element(const struct host_array *operand, const struct gpublas_op *op, int64_t i)
{
    if (!is_integer(operand->array->type)) {
        ((uint16_t *)operand->stored)[i] =
            narrow(operand->array->type, ((const float *)operand->widened)[i]);
        return;
    }
    uint32_t *output = (uint32_t *)operand->stored + i;
    const uint32_t sum = (int64_t)((const double *)operand->widened)[i];
    *output = (int32_t)op->alpha.real * sum + (int32_t)op->beta.real * *output;
}

enum gpublas_status host_array_fetch(struct gpublas_queue *queue, struct host_array *operand)
{
    const struct gpublas_array *array = operand->array;
    const size_t element = gpublas_type_bytes(array->type);
    if (queue->context->is_host) {
        operand->stored = (char *)array->buffer->memory.buffer + array->offset * element;
    } else {
        /* OpenBLAS's complex gemv reads one element past the end of a row or a vector. */
        const struct gpublas_view *view = operand->view;
        const int64_t step = larger(view->rows > 1 ? llabs(view->row_stride) : 0,
                                    view->columns > 1 ? llabs(view->column_stride) : 0);
        if (!(operand->stored = malloc((operand->extent + step + 1) * element)))
            return OUT_OF_HOST_MEMORY();
        operand->is_copy = true;
        TRY(array_copy(queue, GPUBLAS_DOWNLOAD, operand->stored, *array, operand->extent, 1));
        TRY(gpublas_queue_finish(queue));
    }
    if (!gpublas_type_is_half(array->type) && !is_integer(array->type))
        return GPUBLAS_OK;
    if (!(operand->widened =
              malloc(operand->extent * (is_integer(array->type) ? sizeof(double) : sizeof(float)))))
        return OUT_OF_HOST_MEMORY();
    for (int64_t i = 0; i < operand->extent; i++)
        widen_element(operand, i);
    return GPUBLAS_OK;
}

static enum gpublas_status return_run(struct gpublas_queue *queue, const struct host_array *operand,
                                      const struct gpublas_op *op, int64_t first, int64_t count,
                                      int64_t stride)
{
    const enum gpublas_type type = operand->array->type;
    for (int64_t i = 0; operand->widened && i < count; i++)
        narrow_element(operand, op, first + i * stride);
    if (!operand->is_copy)
        return GPUBLAS_OK;
    return array_copy(queue, GPUBLAS_UPLOAD, operand->stored + first * gpublas_type_bytes(type),
                      gpublas_at(*operand->array, first), count, stride);
}

enum gpublas_status host_array_give_back(struct gpublas_queue *queue,
                                         const struct host_array *operand,
                                         const struct gpublas_op *op)
{
    struct gpublas_view view = view_without_unit_diagonal(*operand->view);
    if (view_is_row_major(&view))
        view = view_transposed(view);
    for (int64_t member = 0; member < op->batch && (operand->is_copy || operand->widened); member++)
        for (int64_t j = 0; j < view.columns; j++) {
            const struct span rows = view_stored_rows(&view, (struct span){j, 1});
            const int64_t lowest =
                view_index(&view, view.row_stride < 0 ? span_end(rows) - 1 : rows.start, j);
            TRY(return_run(queue, operand, op, lowest + member * view.batch_stride,
                           view.row_stride ? rows.length : 1, larger(llabs(view.row_stride), 1)));
        }
    return GPUBLAS_OK;
}

enum gpublas_status result_deliver(struct gpublas_queue *queue, const struct gpublas_result *result,
                                   union result *value)
{
    const enum gpublas_type type = result->array.type;
    if (gpublas_type_is_half(type))
        memcpy(value, &(uint16_t){narrow(type, value->as_FLOAT)}, sizeof(uint16_t));
    if (!result->host)
        return array_copy(queue, GPUBLAS_UPLOAD, value, result->array, 1, 1);
    memcpy(result->host, value, gpublas_type_bytes(type));
    return GPUBLAS_OK;
}

void host_arrays_free(const struct host_array *operands, int count)
{
    for (int i = 0; i < count; i++) {
        free(operands[i].is_copy ? operands[i].stored : NULL);
        free(operands[i].widened);
    }
}

struct call call_on_host_arrays(struct call call, const struct host_array *operands, int count)
{
    for (int i = 0; i < ARRAY_FIELDS; i++) {
        void **field = array_field(&call, i);
        const void *array = *field;
        *field = NULL;
        for (const struct host_array *operand = operands; operand < operands + count; operand++)
            if (operand->array == array)
                *field = operand->widened ? operand->widened : operand->stored;
    }
    return call;
}
