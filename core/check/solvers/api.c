#include "check/solvers/api.h"

#include "check/subject.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* A letter for each argument before info. A and B bring their leading dimensions, and W
 * its length. */
static const struct {
    const char *real, *complex_or_null, *arguments;
} routines[SOLVER_COUNT] = {
    [GETRF] = {"getrf", NULL, "mnAP"},        [GETRS] = {"getrs", NULL, "tnkAPB"},
    [GESV] = {"gesv", NULL, "nkAPB"},         [GETRI] = {"getri", NULL, "nAPW"},
    [POTRF] = {"potrf", NULL, "unA"},         [POTRS] = {"potrs", NULL, "unkAB"},
    [POSV] = {"posv", NULL, "unkAB"},         [POTRI] = {"potri", NULL, "unA"},
    [GEQRF] = {"geqrf", NULL, "mnATW"},       [ORGQR] = {"orgqr", "ungqr", "mnkATW"},
    [ORMQR] = {"ormqr", "unmqr", "stmnkATBW"}};

const char *routine_name(enum solver solver, enum gpublas_type type)
{
    static char name[16];
    const char *other = gpublas_type_is_complex(type) ? routines[solver].complex_or_null : NULL;
    snprintf(name, sizeof name, "%c%s", "sdcz"[type], other ? other : routines[solver].real);
    return name;
}

static void *first_element(const struct gpublas_view *view)
{
    return (char *)view->buffer + view->offset * gpublas_type_bytes(view->type);
}

static void enter_fortran(struct call *call, int32_t *pivots, void *work, int32_t lwork)
{
    struct arguments given = call->arguments;
    const struct gpublas_view *a = &call->arrays[A].view, *b = &call->arrays[B].view;
    int32_t m = (int32_t)given.m, n = (int32_t)given.n, k = (int32_t)given.k, info = INT32_MIN;
    int32_t lda = (int32_t)a->column_stride, ldb = (int32_t)b->column_stride;
    void *const meanings[][2] = {
        ['s'] = {&given.side},
        ['u'] = {&given.uplo},
        ['t'] = {&given.trans},
        ['m'] = {&m},
        ['n'] = {&n},
        ['k'] = {&k},
        ['P'] = {pivots},
        ['W'] = {work, &lwork},
        ['A'] = {first_element(a), &lda},
        ['B'] = {b->buffer ? first_element(b) : NULL, &ldb},
        ['T'] = {call->arrays[TAU].view.buffer ? first_element(&call->arrays[TAU].view) : NULL}};

    /* As C programs do, this leaves out the flags' hidden lengths. */
    void *list[13] = {0}, **next = list;
    for (const char *letter = routines[given.solver].arguments; *letter; letter++)
        for (int i = 0; i < 2 && meanings[(int)*letter][i]; i++)
            *next++ = meanings[(int)*letter][i];
    *next = &info;

    char symbol[32];
    snprintf(symbol, sizeof symbol, "%s_", routine_name(given.solver, given.type));
    void (*entry)() = (void (*)())dlsym(RTLD_DEFAULT, symbol);
    EXPECT(entry);
    entry(list[0], list[1], list[2], list[3], list[4], list[5], list[6], list[7], list[8], list[9],
          list[10], list[11], list[12]);
    call->info = info;
}

static int64_t workspace_length(struct call *call, int32_t *pivots)
{
    const struct arguments *given = &call->arguments;
    const int64_t least = given->side == 'R' ? given->m : given->n;
    double answer[2] = {0};
    if (!call->min_lwork && strchr(routines[given->solver].arguments, 'W'))
        enter_fortran(call, pivots, answer, -1);
    return (int64_t)fmaxl(creall(element_get(given->type, answer, 0)), least > 1 ? least : 1);
}

void call_fortran(struct call *call)
{
    const struct gpublas_view *wide_pivots = &call->arrays[PIVOTS].whole;
    const int64_t count = array_count(&call->arrays[PIVOTS]);
    int32_t *pivots = guarded_new(count * sizeof *pivots);
    for (int64_t i = 0; i < count; i++)
        pivots[i] = (int32_t)((int64_t *)wide_pivots->buffer)[i];

    const int64_t lwork = workspace_length(call, pivots + wide_pivots->offset);
    const struct array work = array_new(call->arguments.type, lwork, 1, 1, &(uint64_t){1});
    const struct array unused_work = array_clone(&work);
    enter_fortran(call, pivots + wide_pivots->offset, first_element(&work.view), (int32_t)lwork);
    EXPECT(array_is_intact(&work, &unused_work, true));

    for (int64_t i = 0; i < count; i++)
        ((int64_t *)wide_pivots->buffer)[i] = pivots[i];
    array_free(&work);
    array_free(&unused_work);
    guarded_free(pivots, count * sizeof *pivots);
}

static enum gpublas_status enter_native(struct gpublas_queue *queue, const struct call *call,
                                        const struct gpublas_array *arrays,
                                        struct gpublas_result info)
{
    const char side = call->arguments.side, uplo = call->arguments.uplo,
               trans = call->arguments.trans;
    const int64_t m = call->arguments.m, n = call->arguments.n, k = call->arguments.k;
    const int64_t lda = call->arrays[A].view.column_stride,
                  ldb = call->arrays[B].view.column_stride;
    const struct gpublas_array a = arrays[A], b = arrays[B], pivots = arrays[PIVOTS],
                               tau = arrays[TAU];
    switch (call->arguments.solver) {
    case GETRF:
        return gpublas_getrf(queue, m, n, a, lda, pivots, info);
    case GETRS:
        return gpublas_getrs(queue, trans, n, k, a, lda, pivots, b, ldb);
    case GESV:
        return gpublas_gesv(queue, n, k, a, lda, pivots, b, ldb, info);
    case GETRI:
        return gpublas_getri(queue, n, a, lda, pivots, info);
    case POTRF:
        return gpublas_potrf(queue, uplo, n, a, lda, info);
    case POTRS:
        return gpublas_potrs(queue, uplo, n, k, a, lda, b, ldb);
    case POSV:
        return gpublas_posv(queue, uplo, n, k, a, lda, b, ldb, info);
    case POTRI:
        return gpublas_potri(queue, uplo, n, a, lda, info);
    case GEQRF:
        return gpublas_geqrf(queue, m, n, a, lda, tau);
    case ORGQR:
        return gpublas_orgqr(queue, m, n, k, a, lda, tau);
    case ORMQR:
        return gpublas_ormqr(queue, side, trans, m, n, k, a, lda, tau, b, ldb);
    }
    return GPUBLAS_UNSUPPORTED;
}

void call_native(struct gpublas_context *context, struct gpublas_queue *queue, struct call *call)
{
    const enum solver solver = call->arguments.solver;
    struct gpublas_array info, wholes[ROLE_COUNT], arrays[ROLE_COUNT];
    for (int role = 0; role < ROLE_COUNT; role++) {
        const struct array *array = &call->arrays[role];
        assert_ok(
            gpublas_buffer_new(context, array->whole.type, array_count(array), &wholes[role]));
        assert_ok(gpublas_upload(queue, array_count(array), array->whole.buffer, wholes[role]));
        arrays[role] = gpublas_at(wholes[role], array->whole.offset);
    }
    const int64_t unset = solver == GETRS || solver == POTRS || solver >= GEQRF ? 0 : INT64_MIN;
    call->info = unset;
    assert_ok(gpublas_buffer_new(context, GPUBLAS_I64, 2, &info));
    info = gpublas_at(info, 1);
    assert_ok(gpublas_upload(queue, 1, &unset, info));
    assert_ok(enter_native(queue, call, arrays,
                           call->min_lwork ? gpublas_to_device(info)
                                           : gpublas_to_host(GPUBLAS_I64, &call->info)));
    if (call->min_lwork)
        assert_ok(gpublas_download(queue, 1, info, &call->info));
    for (int role = 0; role < ROLE_COUNT; role++)
        assert_ok(gpublas_download(queue, array_count(&call->arrays[role]), wholes[role],
                                   call->arrays[role].whole.buffer));
    assert_ok(gpublas_queue_finish(queue));
    for (int role = 0; role < ROLE_COUNT; role++)
        assert_ok(gpublas_buffer_free(wholes[role].buffer));
    assert_ok(gpublas_buffer_free(info.buffer));
}

void call_host(struct call *call)
{
    const struct gpublas_context_options options = {.size = sizeof options, .device = "host"};
    struct gpublas_context *context;
    struct gpublas_queue *queue;
    assert_ok(gpublas_context_new(&options, &context));
    assert_ok(gpublas_queue_new(context, &queue));
    call_native(context, queue, call);
    assert_ok(gpublas_queue_free(queue));
    assert_ok(gpublas_context_free(context));
}
