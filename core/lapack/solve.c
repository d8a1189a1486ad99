#include "lapack/solve.h"

#include "base/log.h"
#include "cpu/elements.h"
#include "lapack/calls.h"
#include "lapack/staged.h"

#include <math.h>
#include <stdlib.h>

int64_t must_have_started(int64_t info)
{
    if (info < 0)
        log_fatal("out of memory while finishing a LAPACK call that has overwritten its input");
    return info;
}

void *must_allocate(size_t bytes)
{
    void *memory = malloc(bytes + 1);
    must_have_started(memory ? 0 : NOT_STARTED);
    return memory;
}

/* ---- Algorithms */

static void run_op(struct emitter *emitter, const struct gpublas_op *op)
{
    if (op->primitive == GPUBLAS_PACK || op->primitive == GPUBLAS_MAP) {
        elements_copy(op);
    } else if (op->primitive == GPUBLAS_PERMUTE) {
        laswp(op);
    } else if (op->primitive == GPUBLAS_REDUCE) {
        *(int64_t *)view_address(&op->c) = elements_first_zero(&op->a);
    } else {
        for (int64_t i = 0; i < op->batch; i++) {
            struct gpublas_op member = operation_member(op, i);
            member = op->a.structure ? member : operation_upright(&member);
            session_run(emitter->session, &member);
        }
    }
}

struct emitter host_emitter(struct session *session)
{
    return (struct emitter){.precision = session->precision, .run_op = run_op, .session = session};
}

void emit_on_host(struct session *session, struct gpublas_op op)
{
    struct emitter host = host_emitter(session);
    emit(&host, op);
}

static void measure_op(struct emitter *emitter, const struct gpublas_op *op)
{
    (void)op;
    emitter->scratch_reached = fmax(emitter->scratch_reached, emitter->scratch_used);
}

int64_t emit_on_host_memory(struct session *session, const struct problem *problem, algorithm *run)
{
    int64_t info = 0;
    struct problem own = *problem;
    own.info.buffer = &info;
    struct emitter measure = {.run_op = measure_op};
    run(&measure, &own);
    struct emitter host = host_emitter(session);
    if (!(host.scratch = malloc((size_t)measure.scratch_reached + 1)))
        return NOT_STARTED;
    run(&host, &own);
    free(host.scratch);
    return info;
}

int64_t run_on_host_memory(struct session *session, const struct problem *problem)
{
    return emit_on_host_memory(session, problem, problem->driver->run);
}

/* ---- Any problem */

bool can_solve_by_parts(const struct problem *problem, int64_t budget)
{
    const struct driver *driver = problem->driver;
    return driver->by_parts && (!driver->can_split || driver->can_split(problem, budget));
}

/* The parts work in place, so any sources are first copied to the outputs. */
static int64_t solve_by_parts(struct session *session, const struct problem *problem)
{
    if (!problem->sources)
        return problem->driver->by_parts(session, problem);
    struct problem own = *problem;
    own.sources = NULL;
    char *factors =
        own.a.buffer ? NULL : malloc(view_extent(&own.a, 1) * gpublas_type_bytes(own.a.type));
    own.a.buffer = factors ? factors : own.a.buffer;
    if (!own.a.buffer)
        return NOT_STARTED;
    if (problem->sources->a != own.a.buffer)
        view_copy_stored(problem_input(problem, OPERAND_A), own.a);
    if (!problem->sources->b)
        emit_on_host(session, filling_with_identity(own.b));
    else if (problem->sources->b != own.b.buffer)
        view_copy_stored(problem_input(problem, OPERAND_B), own.b);
    const int64_t info = problem->driver->by_parts(session, &own);
    free(factors);
    return info;
}

int64_t solve_staged(struct session *session, const struct problem *problem)
{
    struct committed committed;
    if (session->status != GPUBLAS_OK)
        return NOT_STARTED;
    if (staged_run(session, problem, &committed)) {
        if (session->status == GPUBLAS_OK)
            return committed.info;
        return (committed.of_a > 0 || committed.of_b > 0) && !problem->sources
                   ? problem->driver->resume(session, problem, committed)
                   : NOT_STARTED;
    }
    if (can_solve_by_parts(problem, session->budget))
        return solve_by_parts(session, problem);
    /* A part that is too tall for the whole budget is the host's by plan, and no failure. */
    if (can_solve_by_parts(problem, session->device->memory_budget))
        session->status = GPUBLAS_OUT_OF_MEMORY;
    return NOT_STARTED;
}

static int64_t solve(struct session *session, const struct problem *problem)
{
    const struct driver *driver = problem->driver;
    return (driver->on_host_memory ? driver->on_host_memory : solve_staged)(session, problem);
}

/* ---- Parts */

int64_t solve_part(struct session *session, const struct problem *problem)
{
    const struct driver *driver = problem->driver;
    const int64_t info = problem_has_work(problem) ? solve(session, problem) : 0;
    return info != NOT_STARTED
               ? info
               : must_have_started((driver->call_host ? driver->call_host
                                                      : run_on_host_memory)(session, problem));
}

int64_t solve_columns(struct session *session, const struct problem *problem, struct span columns)
{
    struct problem part = *problem;
    part.b = columns_of(problem->b, columns);
    return solve_part(session, &part);
}

int64_t resume_columns(struct session *session, const struct problem *problem,
                       struct committed committed)
{
    return solve_columns(session, problem, span_between(committed.of_b, problem->b.columns));
}

int64_t call_host_on(struct session *session, enum routine routine, struct gpublas_view a,
                     struct call model)
{
    union result info = {.as_INDEX = 0};
    const struct gpublas_view lines = view_by_lines(a);
    model.routine = routine_table[routine + a.type];
    model.row_major = !view_is_column_major(&a);
    model.m = a.rows;
    model.n = a.columns;
    model.a = view_address(&a);
    model.lda = larger(lines.column_stride, lines.rows);
    model.wide_pivots = model.lacks_workspace = true;
    model.result = &info;
    on_host_call(session->host, &model);
    return info.as_INDEX;
}

/* ---- Whole calls */

/* A caller that lets the SVD destroy A may look for a change in it, as SciPy's tests do, to know
 * that no copy was made. */
static void leave_values_in_a(const struct problem *problem)
{
    const struct gpublas_view *a = &problem->a, *values = &problem->values;
    for (int64_t i = 0; i < values->rows; i++)
        element_write(a->type, a->buffer, view_index(a, i, i),
                      element_read(values->type, values->buffer, view_index(values, i, 0)));
}

/* Pivots are our own copy, since the caller's may be narrower. */
static int64_t solve_with_own_columns(struct session *session, const struct call *call,
                                      const struct problem *problem)
{
    int64_t *pivots = problem->pivots.buffer;
    for (int64_t i = 0; driver_reads(problem->driver, OPERAND_PIVOTS) && i < problem->pivots.rows;
         i++)
        pivots[i] = pivot_at(call, i);
    const int64_t info = solve(session, problem);
    if (info == NOT_STARTED)
        return info;
    for (int64_t i = 0; driver_writes(problem->driver, OPERAND_PIVOTS) && i < problem->pivots.rows;
         i++)
        pivot_set(call, i, pivots[i]);
    const bool is_svd = problem->wanted.places.length == 0;
    if (problem->result_in_a == A_DESTROYED && is_svd && !call->keeps_a)
        leave_values_in_a(problem);
    if (call->rcond)
        scalar_write(real_type_of(call->routine.type), gpublas_real(*problem->rcond), call->rcond);
    if (call->count)
        integer_set(call->count, 0, call->wide_pivots, *problem->count);
    call_write_notes(call, *problem->count);
    return call->result->as_INDEX = info;
}

bool solve_call(struct session *session, const struct call *call, const struct problem *problem)
{
    struct problem own = *problem;
    const size_t pivot_bytes = own.pivots.rows * sizeof(int64_t);
    const size_t tau_bytes = call->tau ? 0 : own.tau.rows * gpublas_type_bytes(own.tau.type);
    char *columns = malloc(tau_bytes + pivot_bytes + 1);
    own.pivots.buffer = columns;
    own.tau.buffer = call->tau ? call->tau : columns + pivot_bytes;
    own.rcond = &(double){0};
    own.count = &(int64_t){0};
    const bool is_done = columns && solve_with_own_columns(session, call, &own) != NOT_STARTED;
    free(columns);
    if (!is_done && session->status == GPUBLAS_OK)
        session->status = GPUBLAS_OUT_OF_MEMORY;
    return is_done;
}
