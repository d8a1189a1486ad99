#include "check/spectral/api.h"

#include "check/subject.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* ---- LAPACK's and LAPACKE's names */

enum interface { FORTRAN, LAPACKE, LAPACKE_WORK };
enum layout { ROW_MAJOR = 101, COLUMN_MAJOR = 102 };

struct workspace {
    void *at[3]; /* work, rwork and iwork */
    int32_t lengths[3];
};

struct argument {
    const char *name;
    enum { FLAG, INTEGER, REAL, ADDRESS, WORK, LENGTH } kind;
    const void *at;
};

static const struct argument *named(const struct argument *argument, const char *word)
{
    const size_t length = strcspn(word, " ");
    while (strncmp(argument->name, word, length) != 0 || argument->name[length])
        argument++;
    return argument;
}

#define EIGHT(x) x, x, x, x, x, x, x, x
#define FOUR_OF(list, i) (list)[i], (list)[(i) + 1], (list)[(i) + 2], (list)[(i) + 3]
#define EIGHT_OF(list, i) FOUR_OF(list, i), FOUR_OF(list, (i) + 4)

/* As in solvers/api.c. A float that goes by value is the low half of its register. */
static void enter(struct spectral_call *call, enum interface interface, enum layout layout,
                  const struct argument *arguments)
{
    const struct spectral_case *c = &call->given;
    intptr_t list[24] = {layout}, *next = list + (interface != FORTRAN);
    double reals[4] = {0}, *next_real = reals;
    for (const char *word = c->driver->parameters; *word; word = strchr(word, ' ') + 1) {
        const struct argument *argument = named(arguments, word);
        if ((strstr(argument->name, "rwork") && !gpublas_type_is_complex(c->type)) ||
            (argument->kind >= WORK && interface == LAPACKE))
            continue;
        if (interface == FORTRAN || argument->kind == ADDRESS || argument->kind == WORK)
            *next++ = (intptr_t)argument->at;
        else if (argument->kind == REAL)
            *next_real++ = *(const double *)argument->at;
        else
            *next++ = argument->kind == FLAG ? *(const char *)argument->at
                                             : *(const int32_t *)argument->at;
    }
    /* LAPACKE's gesvd ends with `superb`, which is real. */
    *next = (intptr_t)(interface == FORTRAN ? &call->info : named(arguments, "rwork")->at);

    char symbol[32];
    snprintf(symbol, sizeof symbol, "%s%s%s", interface == FORTRAN ? "" : "LAPACKE_",
             spectral_routine_name(c->driver, c->type),
             (const char *[]){"_", "", "_work"}[interface]);
    int32_t (*entry)(EIGHT(intptr_t), EIGHT(intptr_t), EIGHT(intptr_t), double, double, double,
                     double) = dlsym(RTLD_DEFAULT, symbol);
    EXPECT(entry);
    const int32_t info =
        entry(EIGHT_OF(list, 0), EIGHT_OF(list, 8), EIGHT_OF(list, 16), FOUR_OF(reals, 0));
    if (interface != FORTRAN)
        call->info = info;
}

static void enter_with(struct spectral_call *call, enum interface interface, enum layout layout,
                       const struct workspace *work)
{
    const struct spectral_case *c = &call->given;
    const int32_t lda = array_stride(&call->a), ldb = array_stride(&call->b),
                  ldz = array_stride(&call->z), ldvt = array_stride(&call->vt);
    double vl = 0, vu = 0, rcond = 0, abstol = 0;
    element_set(real_type_of(c->type), &vl, 0, call->vl);
    element_set(real_type_of(c->type), &vu, 0, call->vu);
    element_set(real_type_of(c->type), &rcond, 0, c->rcond);
    /* clang-format off */
    const struct argument arguments[] = {
        {"jobz", FLAG, &c->jobz}, {"jobu", FLAG, &c->jobu}, {"jobvt", FLAG, &c->jobvt},
        {"range", FLAG, &c->range}, {"uplo", FLAG, &c->uplo}, {"itype", INTEGER, &c->itype},
        {"m", INTEGER, &c->m}, {"n", INTEGER, &c->n}, {"nrhs", INTEGER, &c->nrhs},
        {"il", INTEGER, &c->il}, {"iu", INTEGER, &c->iu},
        {"vl", REAL, &vl}, {"vu", REAL, &vu}, {"abstol", REAL, &abstol}, {"rcond", REAL, &rcond},
        {"a", ADDRESS, array_start(&call->a)},   {"lda", INTEGER, &lda},
        {"b", ADDRESS, array_start(&call->b)},   {"ldb", INTEGER, &ldb},
        {"z", ADDRESS, array_start(&call->z)},   {"ldz", INTEGER, &ldz},
        {"vt", ADDRESS, array_start(&call->vt)}, {"ldvt", INTEGER, &ldvt},
        {"w", ADDRESS, array_start(&call->w)},
        {"found", ADDRESS, &call->found},   {"rank", ADDRESS, &call->rank},
        {"isuppz", ADDRESS, call->indices}, {"ifail", ADDRESS, call->indices},
        {"work", WORK, work->at[0]},  {"lwork", LENGTH, &work->lengths[0]},
        {"rwork", WORK, work->at[1]}, {"lrwork", LENGTH, &work->lengths[1]},
        {"iwork", WORK, work->at[2]}, {"liwork", LENGTH, &work->lengths[2]}};
    /* clang-format on */
    enter(call, interface, layout, arguments);
}

/* Each workspace ends at a page that faults, except where the host may run: OpenBLAS reads on. */
static void call_by_name(struct spectral_call *call, enum interface interface, enum layout layout)
{
    const struct spectral_case *c = &call->given;
    const struct workspace_lengths least = c->driver->least_workspace(c);
    const enum gpublas_type types[] = {c->type, real_type_of(c->type), GPUBLAS_I32};
    const char *const length_names[] = {"lwork", "lrwork", "liwork"};
    double answers[3][2] = {{0}};
    if (c->gap % 2 == 0 && interface == FORTRAN && least.work > 0)
        enter_with(call, FORTRAN, layout,
                   &(struct workspace){{answers[0], answers[1], answers[2]}, {-1, -1, -1}});

    struct workspace work;
    size_t bytes[3];
    for (int i = 0; i < 3; i++) {
        /* A float may have rounded the answer down. */
        const int64_t answer = (int64_t)(creall(element_get(types[i], answers[i], 0)) * 1.0000002L);
        work.lengths[i] =
            (int32_t)(answer > 0 && spectral_has(c->driver, length_names[i])
                          ? answer
                          : larger((int64_t[]){least.work, least.rwork, least.iwork}[i], 1));
        bytes[i] =
            (work.lengths[i] + (c->gap > 3 ? c->m + c->n + 8 : 0)) * gpublas_type_bytes(types[i]);
        work.at[i] = guarded_new(bytes[i]);
    }
    enter_with(call, interface, layout, &work);
    for (int i = 0; i < 3; i++)
        guarded_free(work.at[i], bytes[i]);
}

/* The names that lack _work would refuse a NaN. */
static enum interface level_of_lapacke(const struct spectral_case *c)
{
    const bool has_workspace = spectral_has(c->driver, "work");
    return c->flaw || (c->gap % 2 && has_workspace) ? LAPACKE_WORK : LAPACKE;
}

static void call_row_major(struct spectral_call *call)
{
    struct spectral_call by_rows = *call;
    for (int i = 0; &call->arrays[i] < &call->w; i++)
        by_rows.arrays[i] = array_row_major(&call->arrays[i]);
    call_by_name(&by_rows, level_of_lapacke(&call->given), ROW_MAJOR);
    for (int i = 0; &call->arrays[i] < &call->w; i++) {
        array_copy(&by_rows.arrays[i], &call->arrays[i]);
        array_free(&by_rows.arrays[i]);
        by_rows.arrays[i] = call->arrays[i];
    }
    *call = by_rows;
}

/* ---- The native API */

#define MATRIX(name) arrays[&call->name - call->arrays], array_stride(&call->name)

static enum gpublas_status enter_native(struct gpublas_queue *queue,
                                        const struct spectral_call *call,
                                        const struct gpublas_array *arrays,
                                        struct gpublas_result rank, struct gpublas_result info)
{
    const struct spectral_case *c = &call->given;
    const struct gpublas_array w = arrays[&call->w - call->arrays];
    switch (c->driver->problem) {
    case STANDARD_EIGENPROBLEM:
        return gpublas_syevd(queue, c->jobz, c->uplo, c->n, MATRIX(a), w, info);
    case GENERALIZED_EIGENPROBLEM:
        return gpublas_sygvd(queue, c->itype, c->jobz, c->uplo, c->n, MATRIX(a), MATRIX(b), w,
                             info);
    case SINGULAR_VALUES:
        return gpublas_gesdd(queue, c->jobz, c->m, c->n, MATRIX(a), w, MATRIX(z), MATRIX(vt), info);
    default:
        return gpublas_gelsd(queue, c->m, c->n, c->nrhs, MATRIX(a), MATRIX(b), w, c->rcond, rank,
                             info);
    }
}

static void call_native(struct gpublas_context *context, struct gpublas_queue *queue,
                        struct spectral_call *call)
{
    struct gpublas_array arrays[SPECTRAL_ARRAY_COUNT];
    int64_t rank = call->rank, info = call->info;
    for (int i = 0; i < SPECTRAL_ARRAY_COUNT; i++)
        arrays[i] = array_upload(context, queue, &call->arrays[i]);
    assert_ok(enter_native(queue, call, arrays, gpublas_to_host(GPUBLAS_I64, &rank),
                           gpublas_to_host(GPUBLAS_I64, &info)));
    for (int i = 0; i < SPECTRAL_ARRAY_COUNT; i++)
        array_download(queue, arrays[i], &call->arrays[i]);
    assert_ok(gpublas_queue_finish(queue));
    for (int i = 0; i < SPECTRAL_ARRAY_COUNT; i++)
        assert_ok(gpublas_buffer_free(arrays[i].buffer));
    call->rank = (int32_t)rank;
    call->info = (int32_t)info;
}

void spectral_call_host(struct spectral_call *call)
{
    const struct host_queue host = host_queue_new();
    call_native(host.context, host.queue, call);
    host_queue_free(host);
}

/* ---- Calls */

void spectral_call_through(enum spectral_api api, struct spectral_call *call)
{
    if (api == NATIVE_API)
        call_native(subject.context, subject.queue, call);
    else if (api == ROW_MAJOR_API)
        call_row_major(call);
    else
        call_by_name(call, api == FORTRAN_API ? FORTRAN : level_of_lapacke(&call->given),
                     COLUMN_MAJOR);
}

struct spectral_call spectral_call_clone(const struct spectral_call *call)
{
    struct spectral_call clone = *call;
    for (int i = 0; i < SPECTRAL_ARRAY_COUNT; i++)
        clone.arrays[i] = array_clone(&call->arrays[i]);
    clone.indices = guarded_new(2 * sizeof(int32_t) * call->given.n);
    return clone;
}

void spectral_call_free(const struct spectral_call *call)
{
    for (int i = 0; i < SPECTRAL_ARRAY_COUNT; i++)
        array_free(&call->arrays[i]);
    if (call->indices)
        guarded_free(call->indices, 2 * sizeof(int32_t) * call->given.n);
}
