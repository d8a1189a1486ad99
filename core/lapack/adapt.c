#include "lapack/adapt.h"

#include "base/log.h"
#include "lapack/calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct shapes shapes_of(const struct call *call)
{
    return driver_of(call->routine.family)->shapes(call);
}

/* ---- Workspace queries */

bool reports_all_workspaces(enum family family)
{
    return family == FAMILY_GELSD || parameter_named(family, "liwork");
}

/* The elements of a workspace that has room for blocks of this width. */
static double ample_workspace(const struct call *call, int64_t block)
{
    const double least = (double)larger(shapes_of(call).least_work, 1);
    return is_spectral(call->routine.family)
               ? least + (double)block * ((double)call->m + (double)call->n + (double)call->k)
               : least * (double)block;
}

/* The SVD may ask for room for copies of its matrix. */
bool query_fits_32_bits(const struct call *call)
{
    const double m = (double)call->m, n = (double)call->n, least = fmin(m, n),
                 of_copies = is_spectral(call->routine.family) ? m * n + 2 * least * least : 0;
    return ample_workspace(call, 1024) + of_copies <= INT32_MAX &&
           shapes_of(call).least_rwork <= INT32_MAX;
}

void workspace_length_write(enum gpublas_type type, int64_t length, void *to)
{
    length = larger(length, 1);
    if (type == GPUBLAS_I64 || type == GPUBLAS_I32)
        integer_set(to, 0, type == GPUBLAS_I64, length);
    else if (gpublas_type_is_double(type) || (double)(float)length >= (double)length)
        element_write(type, to, 0, (double)length);
    else
        element_write(type, to, 0, nextafterf((float)length, INFINITY));
}

/* Room for blocks of 64, and for ormqr's triangular factor. */
void answer_workspace_query(const struct call *call)
{
    const enum gpublas_type type = call->routine.type;
    workspace_length_write(type, (int64_t)fmin(ample_workspace(call, 64) + 65 * 64, 0x1p62),
                           call->work);
    if (!reports_all_workspaces(call->routine.family))
        return;
    const struct shapes shapes = shapes_of(call);
    if (gpublas_type_is_complex(type))
        workspace_length_write(real_type_of(type), shapes.least_rwork, call->rwork);
    integer_set(call->iwork, 0, call->wide_pivots, larger(shapes.least_iwork, 1));
}

/* The host's best lengths, or else the least. */
static struct shapes best_workspace(struct host_runner host, struct call query)
{
    const enum gpublas_type type = query.routine.type;
    struct shapes lengths = shapes_of(&query);
    union result work = {.as_COMPLEX_DOUBLE = 0}, rwork = work, iwork = work;
    query.work = &work;
    query.rwork = &rwork;
    query.iwork = &iwork;
    query.lwork = query.lrwork = query.liwork = -1;
    if (parameter_named(query.routine.family, "lwork"))
        on_host_call(host, &query);
    lengths.least_work =
        larger(larger((int64_t)scalar_read(type, &work).real, lengths.least_work), 1);
    lengths.least_rwork =
        larger(larger((int64_t)call_real(&query, &rwork), lengths.least_rwork), 1);
    lengths.least_iwork =
        larger(larger(integer_at(&iwork, 0, query.wide_pivots), lengths.least_iwork), 1);
    return lengths;
}

/* ---- Adapting */

/* gesvd leaves there the superdiagonal that did not converge. */
static void copy_superb(const struct call *call)
{
    const enum gpublas_type type = call->routine.type;
    const size_t real = gpublas_type_bytes(real_type_of(type));
    memcpy(call->superb, gpublas_type_is_complex(type) ? call->rwork : (char *)call->work + real,
           larger(smaller(call->m, call->n) - 1, 0) * real);
}

static void call_with_workspace(struct host_runner host, struct call call)
{
    const enum family family = call.routine.family;
    const size_t element = gpublas_type_bytes(call.routine.type);
    call.lacks_workspace = false;
    const struct shapes lengths = best_workspace(host, call);
    call.lwork = lengths.least_work;
    call.lrwork = parameter_named(family, "lrwork") ? lengths.least_rwork : 0;
    call.liwork = lengths.least_iwork;
    call.work = malloc(call.lwork * element);
    call.rwork = malloc(lengths.least_rwork * gpublas_type_bytes(real_type_of(call.routine.type)));
    call.iwork = malloc(parameter_named(family, "extra_work") ? call.lwork * element
                                                              : call.liwork * sizeof(int64_t));
    if (call.work && call.rwork && call.iwork) {
        on_host_call(host, &call);
        if (family == FAMILY_GESVD && call.superb)
            copy_superb(&call);
    } else {
        call.result->as_INDEX = NO_MEMORY_FOR_WORK;
    }
    free(call.work);
    free(call.rwork);
    free(call.iwork);
}

static void call_on_transposes(struct host_runner host, struct call call)
{
    struct problem given = problem_as_touched(&call);
    given.a = view_without_unit_diagonal(given.a);
    struct gpublas_view copies[OPERAND_T + 1] = {0};
    bool has_memory = true;
    call.row_major = false;
    for (enum operand i = OPERAND_A; i <= OPERAND_T; i++) {
        const struct parameter *array = driver_parameter(given.driver, i);
        const struct gpublas_view *view = &given.operands[i];
        if (!array)
            continue;
        const int64_t rows = larger(view->rows, 1),
                      columns = is_workspace_query(&call) ? 0 : view->columns;
        copies[i] = *view;
        /* OpenBLAS's complex gemv reads one element past the end of a row. */
        copies[i].buffer = calloc(rows * (columns + 1) + 1, gpublas_type_bytes(view->type));
        copies[i].columns = columns;
        copies[i].row_stride = 1;
        copies[i].column_stride = rows;
        has_memory &= copies[i].buffer != NULL;
        if (has_memory && columns > 0)
            view_copy_stored(*view, copies[i]);
        PARAMETER_FIELD(void *, &call, array) = copies[i].buffer;
        PARAMETER_FIELD(int64_t, &call, array + 1) = rows;
    }
    if (has_memory)
        on_host_call(host, &call);
    else
        call.result->as_INDEX = NO_MEMORY_FOR_TRANSPOSE;
    for (enum operand i = OPERAND_A; i <= OPERAND_T; i++) {
        if (has_memory && driver_writes(given.driver, i))
            view_copy_stored(copies[i], given.operands[i]);
        free(copies[i].buffer);
    }
}

void adapt_and_call(struct host_runner host, const struct call *call)
{
    (call->row_major ? call_on_transposes : call_with_workspace)(host, *call);
}

static void convert_integers(const void *from, bool is_from_wide, void *to, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        integer_set(to, i, !is_from_wide, integer_at(from, i, is_from_wide));
}

void call_with_other_integers(struct host_runner host, const struct call *call)
{
    const enum family family = call->routine.family;
    const bool is_query = is_workspace_query(call);
    const int64_t notes = is_query || !call->range ? 0 : 2 * call->n;
    int64_t count = 0, best = 0;
    struct call twin = *call;
    twin.wide_pivots = !call->wide_pivots;
    twin.count = &count;
    twin.liwork = is_query ? -1 : best_workspace(host, twin).least_iwork;
    int64_t *room = is_query ? &best : calloc(twin.liwork + notes, sizeof *room);
    if (!room)
        log_fatal("out of memory while converting integers for the host LAPACK");
    twin.iwork = room;
    twin.isuppz = is_query ? room : room + twin.liwork;
    on_host_call(host, &twin);
    convert_integers(room, twin.wide_pivots, call->iwork, reports_all_workspaces(family));
    if (is_query)
        return;
    convert_integers(&count, twin.wide_pivots, call->count, call->count != NULL);
    convert_integers(twin.isuppz, twin.wide_pivots, call->isuppz, vector_notes_length(call, count));
    free(room);
}
