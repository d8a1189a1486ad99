#include "native/request.h"

#include "blas/describe.h"
#include "dispatch/runtime.h"
#include "lapack/calls.h"

#include <string.h>

/* Past any buffer, and small enough that sums of sizes cannot overflow. */
#define INTEGER_LIMIT_BITS 48

void **array_field(struct call *call, int index)
{
    void **fields[ARRAY_FIELDS] = {&call->a, &call->b,      &call->c,   &call->x,
                                   &call->y, &call->pivots, &call->tau, &call->t};
    return fields[index];
}

enum gpublas_type type_of_field(const struct call *call, void *const *field, enum gpublas_type type)
{
    return field == &call->pivots                                   ? GPUBLAS_I64
           : field == &call->w && is_spectral(call->routine.family) ? real_type_of(type)
                                                                    : type;
}

static const char *name_of(struct request *request, const void *array)
{
    for (const struct parameter *each = parameters_of(request->call.routine.family); each->name;
         each++)
        if (each->kind >= PARAMETER_ARRAY && PARAMETER_FIELD(void *, &request->call, each) == array)
            return each->name;
    return yields_rcond(request) ? "rcond" : is_of_driver(request) ? "info" : "the result";
}

static const struct gpublas_array *first_array(struct call *call)
{
    int index = 0;
    while (!*array_field(call, index))
        index++;
    return *array_field(call, index);
}

static enum gpublas_status choose_routine(struct request *request)
{
    const enum gpublas_type type = request->type;
    enum routine routine = type_is_narrow(type) ? NO_ROUTINE : request->routines[type];
    if (gpublas_type_is_half(type) && request->takes_halves)
        routine = request->routines[GPUBLAS_F32];
    if (type == GPUBLAS_I8 && request->takes_i8)
        routine = request->routines[GPUBLAS_F64];
    if (routine == NO_ROUTINE)
        return REFUSE("%s does not take the type %s", request->function, gpublas_type_name(type));
    if (routine == ROUTINE_sdot && type == GPUBLAS_F32 &&
        request->result->array.type == GPUBLAS_F64)
        routine = ROUTINE_dsdot;
    request->call.routine = routine_table[routine];
    return GPUBLAS_OK;
}

/* A sum of halves may keep the f32 in which it was made, and one of i8 keeps its i32. */
static enum gpublas_status check_type(struct request *request, const struct gpublas_array *array,
                                      enum gpublas_type expected, bool is_sum)
{
    expected = is_sum && expected == GPUBLAS_I8 ? GPUBLAS_I32 : expected;
    if (array->type == expected ||
        (is_sum && gpublas_type_is_half(expected) && array->type == GPUBLAS_F32))
        return GPUBLAS_OK;
    return REFUSE("%s: %s has the type %s, not %s", request->function, name_of(request, array),
                  gpublas_type_name(array->type), gpublas_type_name(expected));
}

static enum gpublas_status check_types(struct request *request)
{
    struct call *call = &request->call;
    const enum gpublas_type type = request->type;
    const void *sum = call->routine.family == FAMILY_GEMV ? call->y : call->c;
    for (int i = 0; i < ARRAY_FIELDS; i++) {
        const struct gpublas_array *array = *array_field(call, i);
        /* A spectral driver's job may leave an array unused. */
        if (array && (array->buffer || !is_spectral(call->routine.family)))
            TRY(check_type(request, array, type_of_field(call, array_field(call, i), type),
                           array == sum));
    }
    if (call->count)
        TRY(check_type(request, call->count, GPUBLAS_I64, false));
    if (!request->result)
        return GPUBLAS_OK;
    return check_type(request, &request->result->array,
                      gpublas_type_is_half(type) ? type
                      : yields_rcond(request)    ? real_type_of(type)
                                                 : type_of_result(call->routine.result),
                      true);
}

static bool is_i32(const struct gpublas_scalar *scalar)
{
    return scalar->real >= INT32_MIN && scalar->real <= INT32_MAX &&
           scalar->real == (int32_t)scalar->real;
}

static const void *converted(enum gpublas_type type, const struct gpublas_scalar *scalar, void *to)
{
    if (scalar)
        scalar_write(type, *scalar, to);
    return scalar ? to : NULL;
}

static void convert_arguments(struct request *request)
{
    struct call *call = &request->call;
    const enum gpublas_type type = call->routine.type;
    call->alpha = converted(type, call->alpha, &request->alpha);
    call->beta = converted(type, call->beta, &request->beta);
    call->anorm = converted(type, call->anorm, &request->anorm);
    for (int i = 0; request->rotation && i < COUNT_OF(request->converted_rotation); i++)
        element_write(type, request->converted_rotation, i, request->rotation[i]);
    call->wide_pivots = call->lacks_workspace = true;
    if (is_of_driver(request) && call->trans_a == 'C' && !gpublas_type_is_complex(type))
        call->trans_a = 'T';
}

static enum gpublas_status check_arguments(struct request *request)
{
    const struct call *call = &request->call;
    if (request->type == GPUBLAS_I8 && !(is_i32(call->alpha) && is_i32(call->beta)))
        return REFUSE("%s: with i8, alpha and beta must be whole numbers of 32 bits",
                      request->function);
    if (!call_is_within(call, INT64_C(1) << INTEGER_LIMIT_BITS))
        return REFUSE("%s: a size or stride is past 2^%d", request->function, INTEGER_LIMIT_BITS);
    convert_arguments(request);
    const char *name = first_bad_argument(call).name;
    if (!name)
        return GPUBLAS_OK;
    name = is_of_driver(request) && call->b && strcmp(name, "k") == 0 ? "nrhs" : name;
    return REFUSE("%s: %s has an illegal value", request->function,
                  strcmp(name, "cutoff") == 0 ? "rcond" : name);
}

/* Narrow types have one arithmetic each. */
static enum gpublas_precision precision_for(const struct gpublas_queue *queue,
                                            const struct request *request)
{
    if (type_is_narrow(request->type))
        return GPUBLAS_IEEE;
    const enum gpublas_precision of_settings = runtime_precision(request->call.routine.id);
    const enum gpublas_precision of_context =
        gpublas_type_is_double(request->type) ? queue->context->f64 : queue->context->f32;
    const enum gpublas_precision stated =
        queue->next_precision ? queue->next_precision : of_context;
    return stated && of_settings != GPUBLAS_REPRODUCIBLE ? stated : of_settings;
}

/* ---- Views. As it is described, each has one of the call's arrays for its buffer, or none. */

static enum gpublas_status bind_view(const struct gpublas_queue *queue, struct request *request,
                                     struct gpublas_view *view, int64_t batch, bool is_output)
{
    const struct gpublas_array *array = view->buffer;
    view->type = array ? array->type : type_is_narrow(request->type) ? request->type : view->type;
    view->buffer = NULL;
    if (!array || view_is_empty(view))
        return GPUBLAS_OK;
    TRY(array_check(queue->context, request->function, name_of(request, array), array,
                    view_extent(view, batch)));
    view->buffer = array->buffer->memory.buffer;
    view->offset += array->offset;
    request->arrays[request->array_count++] = (struct used_array){array, view, is_output};
    return GPUBLAS_OK;
}

static enum gpublas_status describe_operation(const struct gpublas_queue *queue,
                                              struct request *request)
{
    struct gpublas_op *op = &request->op;
    if (request->rotation)
        request->call.a = request->converted_rotation;
    /* A reduction over nothing still has a result to write. */
    request->has_work = describe(&request->call, op) || request->result;
    op->precision = request->precision;
    if (!request->has_work)
        return GPUBLAS_OK;
    TRY(bind_view(queue, request, &op->a, op->batch, operation_writes_a(op)));
    TRY(bind_view(queue, request, &op->b, op->batch, false));
    return bind_view(queue, request, &op->c, op->batch, true);
}

static enum gpublas_status describe_driver(const struct gpublas_queue *queue,
                                           struct request *request)
{
    struct problem *problem = &request->problem;
    *problem = problem_of(&request->call);
    problem->precision = request->precision;
    request->has_work = result_count(request) > 0 && problem_has_work(problem);
    for (enum operand i = 0; request->has_work && i < OPERAND_COUNT; i++)
        TRY(bind_view(queue, request, &problem->operands[i], result_count(request),
                      driver_writes(problem->driver, i)));
    return GPUBLAS_OK;
}

/* Unlike the others, rcond comes to be on the host. */
static enum gpublas_status bind_result(const struct gpublas_queue *queue, struct request *request)
{
    const struct gpublas_array *array = &request->result->array;
    struct gpublas_view *view = result_view(request);
    view->type = yields_rcond(request) ? view->type : array->type;
    if (request->result->host || result_count(request) == 0)
        return GPUBLAS_OK;
    TRY(array_check(queue->context, request->function, name_of(request, array), array,
                    result_count(request)));
    if (!yields_rcond(request)) {
        view->buffer = array->buffer->memory.buffer;
        view->offset = array->offset;
    }
    return GPUBLAS_OK;
}

enum gpublas_status request_check(const struct gpublas_queue *queue, struct request *request)
{
    if (!queue)
        return REFUSE("%s: queue is NULL", request->function);
    TRY(context_check(queue->context));
    request->type = first_array(&request->call)->type;
    TRY(choose_routine(request));
    TRY(check_types(request));
    TRY(check_arguments(request));
    return request_describe(queue, request);
}

enum gpublas_status request_describe(const struct gpublas_queue *queue, struct request *request)
{
    request->precision = precision_for(queue, request);
    TRY((is_of_driver(request) ? describe_driver : describe_operation)(queue, request));
    const struct gpublas_result *count = request->call.count;
    if (count && !count->host)
        TRY(array_check(queue->context, request->function, name_of(request, count), &count->array,
                        1));
    return request->result ? bind_result(queue, request) : GPUBLAS_OK;
}
