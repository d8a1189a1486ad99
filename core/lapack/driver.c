#include "lapack/driver.h"

const struct parameter *driver_parameter(const struct driver *driver, enum operand operand)
{
    const size_t c = offsetof(struct call, c), none = SIZE_MAX;
    const bool has_z = is_spectral(driver->family);
    const size_t offsets[OPERAND_COUNT] = {
        offsetof(struct call, a), offsetof(struct call, b),      has_z ? c : none,
        offsetof(struct call, t), offsetof(struct call, pivots), offsetof(struct call, tau),
        offsetof(struct call, w)};
    for (const struct parameter *parameter = parameters_of(driver->family); parameter->name;
         parameter++)
        if (parameter->offset == offsets[operand] ||
            (operand == OPERAND_B && !has_z && parameter->offset == c))
            return parameter;
    return NULL;
}

bool driver_reads(const struct driver *driver, enum operand operand)
{
    const struct parameter *parameter = driver_parameter(driver, operand);
    return parameter && parameter->kind != PARAMETER_OUTPUT;
}

bool driver_writes(const struct driver *driver, enum operand operand)
{
    const struct parameter *parameter = driver_parameter(driver, operand);
    return parameter && parameter->kind != PARAMETER_INPUT;
}

struct gpublas_view problem_input(const struct problem *problem, enum operand operand)
{
    struct gpublas_view view = problem->operands[operand];
    if (!problem->sources || operand > OPERAND_B)
        return view;
    view.buffer = operand == OPERAND_A ? problem->sources->a : problem->sources->b;
    return view.buffer ? view : columns_of(view, span_of(0));
}

struct gpublas_view problem_result(const struct problem *problem, enum operand operand)
{
    const struct gpublas_view view = problem->operands[operand];
    const enum result_in_a result = operand == OPERAND_A ? problem->result_in_a : A_AS_IN_ROW;
    if (!driver_writes(problem->driver, operand) || result == A_DESTROYED)
        return columns_of(plain(view), span_of(0));
    return result == A_GETS_Z   ? plain(view)
           : result == A_GETS_T ? rows_of(view, span_of(view.columns))
                                : view;
}

struct problem problem_for(const struct driver *driver, const struct problem *whole)
{
    struct problem problem = *whole;
    problem.driver = driver;
    for (enum operand i = 0; i < OPERAND_COUNT; i++)
        if (!driver_parameter(driver, i))
            problem.operands[i].rows = problem.operands[i].columns = 0;
    return problem;
}

bool problem_has_work(const struct problem *problem)
{
    const struct driver *driver = problem->driver;
    const bool has_b = !view_is_empty(&problem->b);
    if (view_is_empty(&problem->a))
        return driver->has_work_if_empty && (has_b || !driver_writes(driver, OPERAND_B));
    return has_b || driver_writes(driver, OPERAND_A) || yield_of(driver->family) != YIELDS_NOTHING;
}

struct shapes square_shapes(const struct call *call)
{
    return (struct shapes){.a = {call->n, call->n}, .b = {call->n, call->k}};
}

int64_t solve_multiply_adds(const struct call *call) { return volume(call->n, call->n, call->k); }

struct gpublas_op row_exchanges(const struct problem *problem, struct span done,
                                struct span columns)
{
    const struct span rows = span_between(done.start, problem->a.rows);
    struct gpublas_op permute =
        operation_of(GPUBLAS_PERMUTE, GPUBLAS_PLAIN, rows_of(problem->pivots, done),
                     view_part(problem->a, rows, columns));
    permute.origin = rows.start;
    return permute;
}

bool needs_column_major_copy(const struct problem *problem)
{
    const enum gpublas_variant panel = problem->driver->panel;
    return (panel == GPUBLAS_PANEL_LU || panel == GPUBLAS_PANEL_QR) && !problem->batch &&
           (!view_is_column_major(&problem->a) || problem->tau.conjugate);
}

enum gpublas_status find_info(struct emitter *emitter, const struct problem *problem,
                              enum gpublas_variant search)
{
    struct gpublas_view diagonal = diagonal_of(problem->a);
    diagonal.rows = problem->a.structure & GPUBLAS_UNIT_DIAGONAL ? 0 : diagonal.rows;
    return emit(emitter, operation_of(GPUBLAS_REDUCE, search, diagonal, problem->info));
}

enum gpublas_status unless_singular(struct emitter *emitter, const struct problem *problem,
                                    enum gpublas_variant search, algorithm *next)
{
    int64_t info;
    TRY(find_info(emitter, problem, search));
    TRY(emitter_fetch(emitter, problem->info, &info));
    return info == 0 ? next(emitter, problem) : GPUBLAS_OK;
}

enum gpublas_status undoing_failures(struct emitter *emitter, const struct problem *problem,
                                     struct gpublas_view output, algorithm *next)
{
    struct gpublas_op undo = operation_of(GPUBLAS_PACK, GPUBLAS_PACK_IF_FAILED, problem->t, output);
    undo.b = problem->info;
    TRY(emit(emitter, copying(output, problem->t)));
    TRY(next(emitter, problem));
    return emit(emitter, undo);
}

struct problem problem_of_members(const struct problem *batch, struct span members)
{
    struct problem part = *batch;
    for (enum operand i = 0; i < OPERAND_COUNT; i++)
        part.operands[i] = view_from_member(part.operands[i], members.start);
    part.info = view_from_member(part.info, members.start);
    part.batch = members.length;
    return part;
}

static enum gpublas_status make_inputs(struct emitter *emitter, const struct problem *problem)
{
    return problem->sources && !problem->sources->b
               ? emit(emitter, filling_with_identity(problem->b))
               : GPUBLAS_OK;
}

/* If t has no buffer, the members take turns at as much scratch as is allowed. */
static enum gpublas_status emit_batch(struct emitter *emitter, const struct problem *batch)
{
    const struct driver *driver = batch->driver;
    if (!(emitter->device->info.capabilities & GPUBLAS_CAN_SOLVE_BATCHES))
        return GPUBLAS_UNSUPPORTED;
    const struct gpublas_view *t = &batch->t;
    double member_bytes = 0;
    view_laid_out(t, t->rows, t->columns, 1, &member_bytes);
    const bool needs_scratch = !view_is_empty(t) && !t->buffer;
    const int64_t at_once =
        needs_scratch ? larger((int64_t)((double)emitter_allowance(emitter) / member_bytes), 1)
                      : batch->batch;
    for (int64_t first = 0; first < batch->batch; first += at_once) {
        struct problem part = problem_of_members(batch, span_from(first, at_once, batch->batch));
        emitter->members = part.batch;
        emitter->scratch_used = 0;
        if (needs_scratch) {
            part.t = view_laid_out(t, t->rows, t->columns, part.batch, &emitter->scratch_used);
            part.t.buffer = emitter->scratch;
        }
        TRY(make_inputs(emitter, &part));
        TRY((driver->run_batch ? driver->run_batch : driver->run)(emitter, &part));
    }
    return GPUBLAS_OK;
}

enum gpublas_status emit_problem(struct emitter *emitter, const void *problem)
{
    struct problem placed = *(const struct problem *)problem;
    const struct driver *driver = placed.driver;
    emitter->precision =
        placed.precision == GPUBLAS_TF32 && placed.reveals_rank ? GPUBLAS_IEEE : placed.precision;
    emitter->may_flush = placed.precision == GPUBLAS_FTZ;
    emitter->sums_in_pieces = placed.reveals_rank;
    /* A driver may begin with work on scratch alone, whose kernels a dry run must build too. */
    emitter->any_buffer = placed.a.buffer;
    if (placed.batch)
        return emit_batch(emitter, &placed);
    for (enum operand i = 0; i < OPERAND_COUNT; i++) {
        struct gpublas_view *view = &placed.operands[i];
        if (!view_is_empty(view) && !view->buffer && !driver_parameter(driver, i)) {
            const bool conjugate = view->conjugate;
            *view = view_conjugated_if(conjugate, emitter_scratch_like(emitter, view));
        }
    }
    TRY(make_inputs(emitter, &placed));
    return (driver->outline && !emitter->stream ? driver->outline : driver->run)(emitter, &placed);
}
