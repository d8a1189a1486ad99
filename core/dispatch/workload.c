#include "dispatch/workload.h"

#include "lapack/calls.h"
#include "lapack/overlap.h"
#include "lapack/staged.h"
#include "staging/link.h"

#include <math.h>

/* A host's threads wait for one another's packing, and each wants a block of the output. */
#define HOST_BLOCK_ELEMENTS (100.0 * 100)

/* A matrix of this size is read about three times as fast as one in memory. */
#define HOST_CACHE_BYTES 32e6

/* To find a tridiagonal or bidiagonal matrix's values, one thread of a host spends as long on each
 * pair of them as it would in going over so many bytes. */
#define PAIR_OF_VALUES_BYTES 600

/* A reflector that lies along a row has each element in a cache line of its own. */
#define ALONG_ROWS_SLOWDOWN 3

/* A driver waits for its info, and loads more kernels than a product does. */
#define DRIVER_SECONDS 0.3e-3

/* The product of reflectors by themselves has few tiles, so each row takes its turn. */
#define ROW_SECONDS 10e-9

static double elements_in(const struct gpublas_view *view)
{
    return (double)view->rows * (double)view->columns * (view->structure ? 0.5 : 1);
}

struct workload workload_of_operation(const struct gpublas_op *op)
{
    const double bytes = operation_bytes(op);
    /* Calls of trsm's batch are not similar to gemm's. */
    return (struct workload){
        (int)(op->a.structure ? KIND_SQUARE_INPUT : operation_kind(op)),
        op->c.type,
        operation_flops(op),
        bytes,
        .on_host.bytes = bytes / 8,
        .overlaps = true,
        .most_cores = fmax(elements_in(&op->c) * (double)op->batch / HOST_BLOCK_ELEMENTS, 1)};
}

/* Whether its work is on blocks of reflectors, which have scalars or a triangular factor. */
static bool has_reflectors(const struct problem *problem)
{
    return !view_is_empty(&problem->tau) || !view_is_empty(&problem->t);
}

static struct serial_work serial_work_of(struct serial_cost cost, const struct gpublas_view *a)
{
    return (struct serial_work){1e-6 * cost.column_microseconds *
                                    (double)smaller(a->rows, a->columns),
                                cost.passes * elements_in(a) * (double)gpublas_type_bytes(a->type)};
}

/* From one member's. The host is called for each in turn, which takes as long as going over some
 * bytes does, and has threads only for a large one. A device's members wait for their columns
 * together. */
static struct workload workload_of_batch(struct workload work, const struct problem *problem)
{
    const double count = (double)problem->batch, call_bytes = 1000;
    work.bytes *= count;
    work.on_host.bytes = (work.on_host.bytes + call_bytes) * count;
    work.on_host.step_seconds *= count;
    work.most_cores = fmax(floor(elements_in(&problem->a) / HOST_BLOCK_ELEMENTS), 1);
    work.overlaps = true;
    return work;
}

/* A result that replaces an input is copied once more. A device's stages each end in a wait. */
static struct workload workload_of_spectral(struct workload work, const struct call *call,
                                            const struct problem *problem)
{
    const double element = (double)gpublas_type_bytes(problem->a.type), waits_seconds = 1e-3;
    work.bytes = element * (elements_in(&problem->a) + elements_in(&problem->b));
    for (enum operand i = OPERAND_A; i <= OPERAND_T; i++) {
        const struct gpublas_view result = problem_result(problem, i);
        work.bytes += element * elements_in(&result);
        work.on_device.bytes += i <= OPERAND_B ? element * elements_in(&result) : 0;
    }
    const struct spectral_cost cost = problem->driver->spectral_cost(call);
    work.extra_device_flops =
        cost.device_multiply_adds * (gpublas_type_is_complex(problem->a.type) ? 8 : 2) - work.flops;
    const bool is_cached = element * elements_in(&problem->a) < HOST_CACHE_BYTES;
    work.streamed_bytes = element * cost.streamed / (is_cached ? 3 : 1);
    work.on_host.bytes *= problem->transposes ? ALONG_ROWS_SLOWDOWN : 1;
    const double order = (double)smaller(problem->a.rows, problem->a.columns);
    work.on_host.bytes += element * cost.rotations / 2 + PAIR_OF_VALUES_BYTES * order * order;
    work.on_device.step_seconds += waits_seconds;
    /* The panels of the QR that comes first. */
    work.on_device.step_seconds += ROW_SECONDS * (double)(problem->a.rows - problem->a.columns) *
                                   (double)divide_up(problem->a.columns, GPUBLAS_PANEL_WIDTH);
    return work;
}

struct workload workload_of_driver(const struct call *call, const struct problem *problem)
{
    const struct driver *driver = problem->driver;
    const struct gpublas_view *a = &problem->a;
    const double element = (double)gpublas_type_bytes(a->type);
    const int64_t steps = smaller(a->rows, a->columns);
    struct workload work = {KIND_COUNT + (int)call->routine.family - FIRST_DRIVER_FAMILY,
                            a->type,
                            call_flops(call),
                            .on_host = serial_work_of(driver->host_cost, a),
                            .on_device = serial_work_of(driver->device_cost, a),
                            .overlaps = overlap_suits(problem)};
    work.on_device.step_seconds += DRIVER_SECONDS;
    if (is_spectral(driver->family))
        return workload_of_spectral(work, call, problem);
    const bool drops_factors = problem->sources && !a->buffer;
    for (enum operand i = OPERAND_A; i <= OPERAND_T; i++) {
        const struct gpublas_view input = problem_input(problem, i);
        if (driver_reads(driver, i))
            work.bytes += element * elements_in(&input);
        if (driver_writes(driver, i) && !(i == OPERAND_A && drops_factors))
            work.bytes += element * elements_in(&problem->operands[i]);
    }
    if (problem->batch)
        return workload_of_batch(work, problem);
    if (!has_reflectors(problem))
        return work;
    if (!view_is_column_major(a) && driver_writes(driver, OPERAND_A))
        work.on_host.bytes *= ALONG_ROWS_SLOWDOWN;
    /* Each block of reflectors is multiplied by itself, and in geqrf each panel is too. */
    const double rows = (double)a->rows;
    const int64_t products =
        divide_up(steps, driver->panel == GPUBLAS_PANEL_QR ? GPUBLAS_PANEL_WIDTH : DRIVER_BLOCK);
    work.on_device.step_seconds += ROW_SECONDS * (rows - (double)steps / 2) * (double)products;
    work.extra_device_flops = (gpublas_type_is_complex(a->type) ? 4 : 1) * rows * (double)steps *
                              (double)smaller(steps, DRIVER_BLOCK);
    return work;
}

/* What the parts of a driver move, if there is `room` for so many elements. */
static double elements_by_halves(const struct problem *problem, double multiply_adds, double room)
{
    const double rows = (double)problem->a.rows,
                 all = elements_in(&problem->a) + elements_in(&problem->b);
    /* Halving leaves a product about half of the room. Reflectors keep their height. */
    double thickness = has_reflectors(problem) ? room / rows / 7 : sqrt(room / 4);
    if (problem->driver->inverts && problem->pivots.rows > 0)
        thickness = fmin(thickness, DRIVER_BLOCK);
    /* Each level of halves goes over the operands once more. */
    return multiply_adds / thickness + all * (2 + log2(fmax(all / room, 1)));
}

double driver_traffic(const struct problem *problem, const struct workload *work, int64_t budget)
{
    const double part_bytes = 6e6, exchange_bytes = 40;
    const struct gpublas_view *a = &problem->a;
    const double element = (double)gpublas_type_bytes(a->type), rows = (double)a->rows;
    /* One thread copies such columns once more. */
    const double aside = rows * element > LINK_SLOT_BYTES ? 3 * work->bytes : 0;
    if (staged_surely_fits(problem, budget))
        return work->bytes + aside;

    /* Each block of rows goes up twice and comes down once, and one thread copies it first. */
    if (is_spectral(problem->driver->family))
        return 10 * work->bytes;

    const double multiply_adds = work->flops / (gpublas_type_is_complex(a->type) ? 8 : 2);
    const double bytes =
        element * elements_by_halves(problem, multiply_adds, (double)budget / element);
    const bool inverts = problem->driver->inverts;
    const double parts = 2 * bytes / (double)budget + (inverts ? 6 * rows / GPUBLAS_TRI_ORDER : 0);
    const double exchanges =
        (double)problem->pivots.rows * (double)(a->columns + problem->b.columns);
    return bytes + aside + parts * part_bytes + exchanges * exchange_bytes;
}
