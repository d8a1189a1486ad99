#include "check/solvers/api.h"

#include "check/subject.h"

#include <dlfcn.h>
#include <stdio.h>

/* ---- LAPACK's and LAPACKE's names */

enum interface { FORTRAN, LAPACKE, LAPACKE_WORK };
enum layout { ROW_MAJOR = 101, COLUMN_MAJOR = 102 };

static struct argument_values values_of(const struct arguments *given, const struct array *arrays)
{
    return (struct argument_values){.side = given->side,
                                    .uplo = given->uplo,
                                    .trans_a = given->trans,
                                    .diag = given->diag,
                                    .norm = given->norm,
                                    .m = (int32_t)given->m,
                                    .n = (int32_t)given->n,
                                    .k = (int32_t)given->k,
                                    .nb = (int32_t)given->nb,
                                    .lda = array_stride(&arrays[A]),
                                    .ldb = array_stride(&arrays[B]),
                                    .ldc = array_stride(&arrays[B]),
                                    .ldt = array_stride(&arrays[T]),
                                    .a = array_start(&arrays[A]),
                                    .b = array_start(&arrays[B]),
                                    .c = array_start(&arrays[B]),
                                    .t = array_start(&arrays[T]),
                                    .tau = array_start(&arrays[TAU])};
}

static intptr_t as_passed(const struct solver_parameter *parameter, struct argument_values *values,
                          bool by_value)
{
    void *field = (char *)values + parameter->offset;
    if (parameter->kind == IS_FLAG)
        return by_value ? *(char *)field : (intptr_t)field;
    if (parameter->kind == IS_INTEGER || parameter->kind == IS_LWORK)
        return by_value ? *(int32_t *)field : (intptr_t)field;
    return *(intptr_t *)field;
}

#define FOUR(x) x, x, x, x
#define SIXTEEN(x) FOUR(x), FOUR(x), FOUR(x), FOUR(x)
#define FOUR_OF(list, i) (list)[i], (list)[(i) + 1], (list)[(i) + 2], (list)[(i) + 3]
#define SIXTEEN_OF(list) FOUR_OF(list, 0), FOUR_OF(list, 4), FOUR_OF(list, 8), FOUR_OF(list, 12)

/* As C programs do, this leaves out the flags' hidden lengths. A real that goes by value has a
 * register of its own, wherever it stands in the list. */
static void enter(struct call *call, enum interface interface, enum layout layout,
                  struct argument_values values)
{
    const struct arguments *given = &call->arguments;
    int32_t info = INT32_MIN;
    intptr_t list[16] = {layout}, *next = list + (interface != FORTRAN);
    for (const struct solver_parameter *p = solver_parameters(given->solver); p->name; p++)
        if (interface == FORTRAN ||
            (p->kind != IS_REAL && (interface == LAPACKE_WORK || p->kind < IS_WORK)))
            *next++ = as_passed(p, &values, interface != FORTRAN);
    *next = (intptr_t)&info;

    char symbol[32];
    snprintf(symbol, sizeof symbol, "%s%s%s", interface == FORTRAN ? "" : "LAPACKE_",
             routine_name(given->solver, given->type),
             (const char *[]){"_", "", "_work"}[interface]);
    void *entry = dlsym(RTLD_DEFAULT, symbol);
    EXPECT(entry);
    if (interface == FORTRAN)
        ((void (*)(SIXTEEN(intptr_t)))entry)(SIXTEEN_OF(list));
    else if (gpublas_type_is_double(given->type))
        info = ((int32_t(*)(SIXTEEN(intptr_t), double))entry)(SIXTEEN_OF(list), call->anorm);
    else
        info = ((int32_t(*)(SIXTEEN(intptr_t), float))entry)(SIXTEEN_OF(list), (float)call->anorm);
    call->info = info;
}

static int64_t workspace_length(struct call *call, enum interface interface, enum layout layout,
                                struct argument_values query)
{
    const int64_t least = call->least_work ? call->least_work : call->arguments.n;
    double answer[2] = {0};
    query.work = answer;
    query.lwork = -1;
    if (!call->min_lwork && interface != LAPACKE && solver_has(call->arguments.solver, "lwork"))
        enter(call, interface, layout, query);
    return larger((int64_t)creall(element_get(call->arguments.type, answer, 0)), larger(least, 1));
}

static void enter_with_workspace(struct call *call, enum interface interface, enum layout layout,
                                 struct argument_values values)
{
    const enum gpublas_type type = call->arguments.type;
    values.lwork = (int32_t)workspace_length(call, interface, layout, values);
    const struct array work = array_new(type, values.lwork, 1, 1, &(uint64_t){1}),
                       extra = array_new(type, call->arguments.n, 1, 1, &(uint64_t){1}),
                       unused_work = array_clone(&work), unused_extra = array_clone(&extra);
    values.work = array_start(&work);
    values.extra_work = array_start(&extra);
    enter(call, interface, layout, values);
    EXPECT(array_is_intact(&work, &unused_work, true));
    EXPECT(array_is_intact(&extra, &unused_extra, true));
    array_free(&work);
    array_free(&extra);
    array_free(&unused_work);
    array_free(&unused_extra);
}

/* The pivots are narrowed, and the reals take the call's precision. */
static void call_by_name(struct call *call, enum interface interface, enum layout layout,
                         const struct array *arrays)
{
    const enum gpublas_type real = real_type_of(call->arguments.type);
    const struct gpublas_view *wide_pivots = &call->arrays[PIVOTS].whole;
    const int64_t count = array_count(&call->arrays[PIVOTS]);
    int32_t *pivots = guarded_new(count * sizeof *pivots);
    for (int64_t i = 0; i < count; i++)
        pivots[i] = (int32_t)((int64_t *)wide_pivots->buffer)[i];
    struct argument_values values = values_of(&call->arguments, arrays);
    values.pivots = pivots + wide_pivots->offset;
    values.anorm = guarded_new(gpublas_type_bytes(real));
    values.rcond = guarded_new(gpublas_type_bytes(real));
    element_set(real, values.anorm, 0, call->anorm);
    element_set(real, values.rcond, 0, NAN);

    enter_with_workspace(call, interface, layout, values);

    call->rcond = (double)element_get(real, values.rcond, 0);
    for (int64_t i = 0; i < count; i++)
        ((int64_t *)wide_pivots->buffer)[i] = pivots[i];
    guarded_free(values.anorm, gpublas_type_bytes(real));
    guarded_free(values.rcond, gpublas_type_bytes(real));
    guarded_free(pivots, count * sizeof *pivots);
}

void call_fortran(struct call *call) { call_by_name(call, FORTRAN, COLUMN_MAJOR, call->arrays); }

static enum interface level_of_lapacke(const struct call *call)
{
    for (int role = A; role <= T; role++)
        if (!is_all_finite(call->arrays[role].view))
            return LAPACKE_WORK;
    return call->min_lwork ? LAPACKE_WORK : LAPACKE;
}

void call_lapacke(struct call *call)
{
    call_by_name(call, level_of_lapacke(call), COLUMN_MAJOR, call->arrays);
}

void call_lapacke_row_major(struct call *call)
{
    struct array arrays[ROLE_COUNT];
    for (int role = 0; role < ROLE_COUNT; role++)
        arrays[role] = role <= T ? array_row_major(&call->arrays[role]) : call->arrays[role];
    call_by_name(call, level_of_lapacke(call), ROW_MAJOR, arrays);
    for (int role = A; role <= T; role++) {
        array_copy(&arrays[role], &call->arrays[role]);
        array_free(&arrays[role]);
    }
}

/* ---- The native API */

#define NATIVE(kind, name) NATIVE_##kind(name)
#define NATIVE_VALUE(name) , values.name
#define NATIVE_ARRAY(name) , arrays[ROLE_##name]
#define NATIVE_SIDE NATIVE_VALUE
#define NATIVE_UPLO NATIVE_VALUE
#define NATIVE_TRANS NATIVE_VALUE
#define NATIVE_DIAG NATIVE_VALUE
#define NATIVE_NORM NATIVE_VALUE
#define NATIVE_INTEGER NATIVE_VALUE
#define NATIVE_INPUT NATIVE_ARRAY
#define NATIVE_OUTPUT NATIVE_ARRAY
#define NATIVE_UPDATED NATIVE_ARRAY
#define NATIVE_REAL(name) , call->name
#define NATIVE_RESULT(name)
#define NATIVE_WORK(name)
#define NATIVE_LWORK(name)
#define THEN_NOTHING
#define THEN_INFO , result
#define THEN_RCOND , result
#define NATIVE_CASE(name, family, yields, ...)                                                     \
    case family:                                                                                   \
        return gpublas_##name(queue __VA_ARGS__ THEN_##yields);

static enum gpublas_status enter_native(struct gpublas_queue *queue, const struct call *call,
                                        const struct gpublas_array *arrays,
                                        struct gpublas_result result)
{
    enum { ROLE_a = A, ROLE_b = B, ROLE_c = B, ROLE_t = T, ROLE_pivots = PIVOTS, ROLE_tau = TAU };
    const struct argument_values values = values_of(&call->arguments, call->arrays);
    switch (call->arguments.solver) {
        FACTOR_TABLE(DRIVER_ROW, NATIVE_CASE, NATIVE)
    case SOLVER_COUNT:
        break;
    }
    return GPUBLAS_UNSUPPORTED;
}

void call_native(struct gpublas_context *context, struct gpublas_queue *queue, struct call *call)
{
    const enum solver solver = call->arguments.solver;
    struct gpublas_array on_device, arrays[ROLE_COUNT];
    for (int role = 0; role < ROLE_COUNT; role++)
        arrays[role] = array_upload(context, queue, &call->arrays[role]);
    const enum gpublas_type type =
        solver_has(solver, "rcond") ? real_type_of(call->arguments.type) : GPUBLAS_I64;
    union {
        int64_t info;
        double rcond;
        float single_rcond;
    } result;
    element_set(type, &result, 0, -1);
    assert_ok(gpublas_buffer_new(context, type, 2, &on_device));
    on_device = gpublas_at(on_device, 1);
    assert_ok(gpublas_upload(queue, 1, &result, on_device));
    assert_ok(enter_native(queue, call, arrays,
                           call->min_lwork ? gpublas_to_device(on_device)
                                           : gpublas_to_host(type, &result)));
    if (call->min_lwork)
        assert_ok(gpublas_download(queue, 1, on_device, &result));
    for (int role = 0; role < ROLE_COUNT; role++)
        array_download(queue, arrays[role], &call->arrays[role]);
    assert_ok(gpublas_queue_finish(queue));
    call->info = solver_yields_info(solver) ? result.info : 0;
    call->rcond = (double)element_get(type, &result, 0);
    for (int role = 0; role < ROLE_COUNT; role++)
        assert_ok(gpublas_buffer_free(arrays[role].buffer));
    assert_ok(gpublas_buffer_free(on_device.buffer));
}

void call_host(struct call *call)
{
    const struct host_queue host = host_queue_new();
    call_native(host.context, host.queue, call);
    host_queue_free(host);
}

struct call call_clone(const struct call *call)
{
    struct call clone = *call;
    for (int role = 0; role < ROLE_COUNT; role++)
        clone.arrays[role] = array_clone(&call->arrays[role]);
    return clone;
}

void call_free(const struct call *call)
{
    for (int role = 0; role < ROLE_COUNT; role++)
        array_free(&call->arrays[role]);
}
