/* Runs a native call through the host BLAS or LAPACK. */
#include "cpu/elements.h"
#include "cpu/on_host.h"
#include "dispatch/hosts.h"
#include "lapack/adapt.h"
#include "lapack/calls.h"
#include "native/request.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Arrays. Those that are on a device, or of a type that BLAS lacks, go through a copy. */

struct host_array {
    struct gpublas_array array; /* from the first of the members at hand */
    struct gpublas_view view;   /* whose offset counts from there */
    char *stored;               /* the array's elements, or else `copy` */
    void *copy;
    void *widened; /* the same again, in f32 for halves and in f64 for i8 and i32 */
};

static bool is_integer(enum gpublas_type type) { return type == GPUBLAS_I8 || type == GPUBLAS_I32; }

static uint16_t narrow(enum gpublas_type type, float value)
{
    return type == GPUBLAS_F16 ? gpublas_f16_from_float(value) : gpublas_bf16_from_float(value);
}

static void widen_element(const struct host_array *operand, int64_t i)
{
    const enum gpublas_type type = operand->array.type;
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
    if (!is_integer(operand->array.type)) {
        ((uint16_t *)operand->stored)[i] =
            narrow(operand->array.type, ((const float *)operand->widened)[i]);
        return;
    }
    uint32_t *output = (uint32_t *)operand->stored + i;
    const uint32_t sum = (int64_t)((const double *)operand->widened)[i];
    *output = (int32_t)op->alpha.real * sum + (int32_t)op->beta.real * *output;
}

static enum gpublas_status fetch(struct gpublas_queue *queue, const struct used_array *used,
                                 struct span members, struct host_array *operand)
{
    const struct gpublas_array array =
        gpublas_at(*used->array, members.start * used->view->batch_stride);
    *operand = (struct host_array){array, .view = *used->view};
    struct gpublas_view *view = &operand->view;
    view->offset -= used->array->offset;
    const int64_t extent = view_extent(view, members.length);
    const size_t element = gpublas_type_bytes(array.type);
    const struct gpublas_memory memory = array.buffer->memory;
    if (queue->context->is_host || memory.host) {
        operand->stored =
            (char *)(memory.host ? memory.host : memory.buffer) + array.offset * element;
    } else {
        /* OpenBLAS's complex gemv reads one element past the end of a row or a vector. */
        const int64_t step = larger(view->rows > 1 ? llabs(view->row_stride) : 0,
                                    view->columns > 1 ? llabs(view->column_stride) : 0);
        if (!(operand->stored = operand->copy = malloc((extent + step + 1) * element)))
            return OUT_OF_HOST_MEMORY();
        TRY(array_copy(queue, GPUBLAS_DOWNLOAD, operand->stored, array, extent, 1));
        TRY(gpublas_queue_finish(queue));
    }
    if (!gpublas_type_is_half(array.type) && !is_integer(array.type))
        return GPUBLAS_OK;
    if (!(operand->widened =
              malloc(extent * (is_integer(array.type) ? sizeof(double) : sizeof(float)))))
        return OUT_OF_HOST_MEMORY();
    for (int64_t i = 0; i < extent; i++)
        widen_element(operand, i);
    return GPUBLAS_OK;
}

/* This only queues its copies. Just the view's own elements go back, since other queues may be at
 * work between them. `op` has the scalars of an i8 product. */
static enum gpublas_status give_back(struct gpublas_queue *queue, const struct host_array *operand,
                                     const struct gpublas_op *op, int64_t member)
{
    struct gpublas_view view = view_of_member(view_without_unit_diagonal(operand->view), member);
    if (view_is_row_major(&view))
        view = view_transposed(view);
    const int64_t stride = larger(llabs(view.row_stride), 1);
    for (int64_t j = 0; j < view.columns && (operand->copy || operand->widened); j++) {
        const struct span rows = view_stored_rows(&view, (struct span){j, 1});
        const int64_t count = view.row_stride ? rows.length : 1;
        const int64_t first =
            view_index(&view, view.row_stride < 0 ? span_end(rows) - 1 : rows.start, j);
        for (int64_t i = 0; operand->widened && i < count; i++)
            narrow_element(operand, op, first + i * stride);
        if (operand->copy)
            TRY(array_copy(queue, GPUBLAS_UPLOAD,
                           operand->stored + first * gpublas_type_bytes(view.type),
                           gpublas_at(operand->array, first), count, stride));
    }
    return GPUBLAS_OK;
}

enum gpublas_status result_deliver(struct gpublas_queue *queue, const struct gpublas_result *result,
                                   int64_t index, union result *value)
{
    const enum gpublas_type type = result->array.type;
    if (gpublas_type_is_half(type))
        memcpy(value, &(uint16_t){narrow(type, value->as_FLOAT)}, sizeof(uint16_t));
    if (!result->host)
        return array_copy(queue, GPUBLAS_UPLOAD, value, gpublas_at(result->array, index), 1, 1);
    memcpy((char *)result->host + index * gpublas_type_bytes(type), value,
           gpublas_type_bytes(type));
    return GPUBLAS_OK;
}

enum gpublas_status count_deliver(struct gpublas_queue *queue, const struct request *request,
                                  int64_t count)
{
    if (!request->call.count)
        return GPUBLAS_OK;
    union result value = {.as_INDEX = count};
    const enum gpublas_status status = result_deliver(queue, request->call.count, 0, &value);
    return first_failure(status, gpublas_queue_finish(queue));
}

/* ---- Calls */

/* Some hosts read the inputs of such a call all the same, and these have not been fetched. */
static bool only_scales(const struct gpublas_op *op)
{
    return gpublas_scalar_is_zero(op->alpha) && op->variant != GPUBLAS_MAP_SCALE &&
           op->variant != GPUBLAS_MAP_ROTATE;
}

static void call_blas(const struct request *request, struct call call)
{
    static const double one = 1, zero = 0;
    call.a = request->rotation ? (void *)request->converted_rotation : call.a;
    /* Some hosts give 0 for a norm unless its increment is positive. */
    if (call.routine.family == FAMILY_NRM2) {
        call.n = call.incx ? call.n : 1;
        call.incx = larger(llabs(call.incx), 1);
    }
    if (request->type == GPUBLAS_I8 && !only_scales(&request->op)) {
        call.alpha = &one;
        call.beta = &zero;
    }
    if (request->result && view_is_empty(&request->op.a))
        scalar_write(real_type_of(call.routine.type), request->op.beta, call.result);
    else if (only_scales(&request->op) &&
             !on_host_is_chained(call.routine.family, request->precision))
        extension_run(hosts_runner(NULL), &call);
    else
        on_host_run(hosts_runner(NULL), &call, request->precision);

    if (call.routine.family == FAMILY_NRM2 && call.n < request->call.n) {
        const double of_one = scalar_read(request->op.c.type, call.result).real;
        scalar_write(request->op.c.type, gpublas_real(of_one * sqrt((double)request->call.n)),
                     call.result);
    }
}

/* Given NaN or Inf, a LAPACK may report a bad argument, or never return. */
static enum gpublas_status call_spectral(struct call call)
{
    const struct problem problem = problem_of(&call);
    const struct gpublas_view b =
        call.m < call.n && call.k ? rows_of(problem.b, span_of(call.m)) : problem.b;
    if (isfinite(elements_size(problem.a)) && isfinite(elements_size(b))) {
        /* gelsd needs a right-hand side. */
        void *zeros = NULL;
        if (call.routine.family == FAMILY_GELSD && call.k == 0) {
            if (!(call.b = zeros = calloc(2 * call.ldb + 1, gpublas_type_bytes(call.routine.type))))
                return OUT_OF_HOST_MEMORY();
            call.k = 1;
        }
        hosts_run(NULL, &call);
        free(zeros);
        /* LAPACK does not notice if a generalized problem's reduction overflows. */
        if (call.itype && call.result->as_INDEX == 0 && !isfinite(elements_size(problem.values)))
            call.result->as_INDEX = 1;
    } else {
        call.result->as_INDEX = 1;
    }
    for (int64_t i = 0; call.result->as_INDEX > 0 && i < problem.values.rows; i++)
        element_write(problem.values.type, call.w, i, NAN);
    return call.result->as_INDEX == NO_MEMORY_FOR_WORK ? OUT_OF_HOST_MEMORY() : GPUBLAS_OK;
}

static enum gpublas_status call_lapack(const struct request *request, struct call call)
{
    if (is_spectral(call.routine.family) && request->result)
        return call_spectral(call);
    /* LAPACK would follow a bad pivot out of the matrix. */
    for (int64_t i = 0; driver_reads(request->problem.driver, OPERAND_PIVOTS) && i < call.n; i++)
        if (pivot_at(&call, i) < 1 || pivot_at(&call, i) > call.n)
            return REFUSE("%s: pivots[%" PRId64 "] is %" PRId64 ", which is not a row of a",
                          request->function, i, pivot_at(&call, i));
    /* Some hosts' gesv does not factor unless it has a right-hand side. */
    if (call.routine.family == FAMILY_GESV && call.k == 0) {
        call.routine = routine_table[ROUTINE_sgetrf + call.routine.type];
        call.m = call.n;
    }
    union result info = {.as_INDEX = 0};
    if (yield_of(call.routine.family) == YIELDS_RCOND) {
        call.rcond = call.result;
        call.result = &info;
    }
    hosts_run(NULL, &call);
    return call.result->as_INDEX == NO_MEMORY_FOR_WORK ? OUT_OF_HOST_MEMORY() : GPUBLAS_OK;
}

/* The arrays that are not in use become NULL. */
static void point_to_operands(struct call *call, const struct request *request,
                              const struct host_array *operands)
{
    for (int field = 0; field < ARRAY_FIELDS; field++) {
        void *memory = NULL;
        for (int i = 0; i < request->array_count; i++)
            if (request->arrays[i].array == *array_field(call, field))
                memory = operands[i].widened ? operands[i].widened : operands[i].stored;
        *array_field(call, field) = memory;
    }
}

static enum gpublas_status run_on(struct gpublas_queue *queue, const struct request *request,
                                  struct span members, struct host_array *operands)
{
    union result value = {.as_COMPLEX_DOUBLE = 0};
    struct call call = request->call;
    int64_t count = 0;
    call.result = &value;
    call.count = call.count ? &count : NULL;
    if (is_driver_batch(call.routine.family))
        call = call_of_member(&call, 0);
    if (members.length < call.batch) {
        call.batch = 1;
        call.stride_a = call.stride_b = call.stride_c = 0;
    }
    if (!call_is_within(&call, INT32_MAX))
        return FAIL(GPUBLAS_UNSUPPORTED, "%s: the host takes sizes and strides up to 2^31 - 1",
                    request->function);
    for (int i = 0; i < request->array_count; i++)
        TRY(fetch(queue, &request->arrays[i], members, &operands[i]));
    point_to_operands(&call, request, operands);
    if (is_of_driver(request))
        TRY(call_lapack(request, call));
    else
        call_blas(request, call);
    TRY(count_deliver(queue, request, count));
    if (is_of_driver(request) && request->problem.result_in_a == A_GETS_Z)
        operands[OPERAND_A].view = plain(operands[OPERAND_A].view);
    enum gpublas_status status = request->result
                                     ? result_deliver(queue, request->result, members.start, &value)
                                     : GPUBLAS_OK;
    for (int i = 0; i < request->array_count; i++)
        for (int64_t member = 0; member < members.length && status == GPUBLAS_OK; member++)
            if (request->arrays[i].is_output)
                status = give_back(queue, &operands[i], &request->op, member);
    return first_failure(status, gpublas_queue_finish(queue));
}

/* Copying such a batch whole would mostly copy the gaps. */
static bool is_scattered(const struct request *request)
{
    for (int i = 0; i < request->array_count; i++) {
        struct gpublas_view view = *request->arrays[i].view;
        view.offset = 0;
        if (view.batch_stride > INT32_MAX || view.batch_stride / 4 > view_extent(&view, 1))
            return true;
    }
    return false;
}

enum gpublas_status request_run_by_host(struct gpublas_queue *queue, const struct request *request)
{
    const struct call *call = &request->call;
    if (!hosts_own(NAMING_PLAIN, is_of_driver(request) ? call->routine.id : ROUTINE_dgemm))
        return FAIL(GPUBLAS_UNAVAILABLE,
                    is_of_driver(request) ? NO_LAPACK_MESSAGE : NO_HOST_MESSAGE);
    const int64_t count = larger(call->batch, 1),
                  at_once = is_of_driver(request) || is_scattered(request) ? 1 : count;
    for (int64_t first = 0; first < count; first += at_once) {
        struct host_array operands[OPERAND_COUNT] = {0};
        const enum gpublas_status status =
            run_on(queue, request, (struct span){first, at_once}, operands);
        for (int i = 0; i < request->array_count; i++) {
            free(operands[i].copy);
            free(operands[i].widened);
        }
        TRY(context_outcome_of_part(queue->context, first, status));
    }
    return GPUBLAS_OK;
}
