#include "cuda/dmma_plan.h"

#include "common/arithmetic.h"
#include "common/offer.h"
#include "cuda/dmma_ampere_plan.h"
#include "cuda/tensor_map.h"

#include <math.h>
#include <string.h>

/* clang-format off */
#define KERNEL(type, rows, columns, depth, ...) \
    {DMMA_NAMES("dmma_" #rows "x" #columns "x" #depth), GPUBLAS_##type, \
     {.m = (rows), .n = (columns), .k = (depth)}, __VA_ARGS__}
/* clang-format on */

/* These figures, and the times below, are fitted to an H100 SXM. */
static const struct dmma_kernel kernels[] = {
    KERNEL(F32, 128, 128, 64, 0.98, 3.9, 0),   KERNEL(F32, 128, 64, 64, 0.95, 1.85, 1.05),
    KERNEL(F32, 64, 64, 64, 0.91, 0.82, 0.75), KERNEL(F32, 32, 64, 64, 0.8, 0.43, 0.5),
    KERNEL(F32, 32, 32, 64, 0.55, 0.38, 0.36),

    KERNEL(F64, 128, 128, 32, 0.985, 4.5, 0),  KERNEL(F64, 128, 64, 32, 0.955, 2.3, 1.45),
    KERNEL(F64, 64, 64, 64, 0.93, 1.35, 1.1),  KERNEL(F64, 32, 64, 64, 0.83, 0.58, 0.54),
    KERNEL(F64, 32, 32, 64, 0.6, 0.49, 0.46),

    KERNEL(C32, 64, 128, 32, 0.96, 2.25, 1.8), KERNEL(C32, 64, 64, 32, 0.95, 1.1, 1.0),
    KERNEL(C32, 32, 64, 32, 0.91, 0.56, 0.72), KERNEL(C32, 32, 32, 32, 0.86, 0.44, 0.42),
    KERNEL(C32, 16, 64, 32, 0.86, 0.51, 0.61),

    KERNEL(C64, 64, 128, 16, 0.935, 4.8, 0),   KERNEL(C64, 64, 64, 16, 0.895, 2.05, 1.15),
    KERNEL(C64, 32, 64, 32, 0.84, 1.0, 0.84),  KERNEL(C64, 32, 32, 32, 0.74, 0.56, 0.55),
    KERNEL(C64, 16, 64, 32, 0.76, 0.6, 0.58),
};

#define GATHER_SECONDS 4.8e-6
/* Of partial sums, which are written and read back. */
#define PARTIAL_BYTES_PER_SECOND 3.3e12

/* With all 53 bits in use the chip soon meets its power limit, and slows by this factor. */
#define SPRINT_SECONDS 2e-3
#define THROTTLING_FACTOR 1.15

/* A direct epilogue takes this many times as long if it reads c. */
#define READING_FACTOR 2.7
/* A column takes this long to enter or leave the buffer, and the last tile leaves unhidden. */
#define BUFFER_COLUMN_SECONDS 36e-9
#define LAST_BUFFER_FACTOR 1.6

/* The clocks that a multiprocessor needs to fetch operands: for a byte through the copy engine, for
 * one whose boxes straddle the cache's lines, and for an element that threads copy. */
#define BYTE_CLOCKS 0.027
#define STRADDLING_BYTE_CLOCKS 0.047
#define ELEMENT_CLOCKS 0.39
/* What the main loop loses to each byte that threads copy. */
#define COPIED_BYTE_LOSS_CLOCKS 0.007

enum {
    KERNEL_COUNT = sizeof kernels / sizeof *kernels,
    F32_MULTIPLY_ADDS_PER_CLOCK = 128,
    /* Keeps coordinates, counted in reals, within an int. */
    EXTENT_LIMIT = 1 << 29,
    PIECE_LIMIT = 1024,
    SHORT_PIECE_LIMIT = 4,
};

static const char family[] = "dmma";

bool dmma_serves(const struct gpublas_op *op)
{
    return op->primitive == GPUBLAS_GEMM && op->kernel &&
           strncmp(op->kernel, family, sizeof family - 1) == 0;
}

/* The chip's kernel at that place among those for the type, or NULL. */
static const struct dmma_kernel *kernel_at(const struct gpublas_plugin_device *device,
                                           enum gpublas_type type, int place)
{
    if (!has_f64_tensor_cores(device))
        return NULL;
    const bool is_hopper = device->architecture == HOPPER;
    const struct dmma_kernel *all = is_hopper ? kernels : ampere_kernels;
    for (int i = 0; i < (is_hopper ? KERNEL_COUNT : ampere_kernel_count); i++)
        if (all[i].type == type && place-- == 0)
            return &all[i];
    return NULL;
}

const char *dmma_candidate(const struct gpublas_plugin_device *device, const struct gpublas_op *op,
                           int *index)
{
    if (op->primitive != GPUBLAS_GEMM || !kernel_at(device, op->a.type, 0))
        return NULL;
    if ((*index)-- == 0)
        return family;
    const struct dmma_kernel *kernel;
    for (int place = 0; (kernel = kernel_at(device, op->a.type, place)); place++) {
        if ((*index)-- == 0)
            return kernel->name;
        for (size_t i = 0; i < sizeof kernel->split_names / sizeof *kernel->split_names; i++)
            if ((*index)-- == 0)
                return kernel->split_names[i];
    }
    return NULL;
}

/* ---- Operands */

struct tensor_lines dmma_reals(const struct gpublas_op *op, const struct dmma_lines *lines)
{
    const int bytes = (int)gpublas_type_bytes(op->c.type);
    const int parts = gpublas_type_is_complex(op->c.type) ? 2 : 1;
    return (struct tensor_lines){.data = (void *)lines->data,
                                 .element_bytes = bytes / parts,
                                 .length = lines->length * parts,
                                 .count = lines->count,
                                 .matrices = lines->batch_stride ? (int)op->batch : 1,
                                 .line_bytes = lines->stride * bytes,
                                 .matrix_bytes = lines->batch_stride * bytes};
}

static struct dmma_lines lines_of(const struct gpublas_op *op, const struct gpublas_view *view)
{
    const bool runs_down = view->row_stride == 1;
    struct dmma_lines lines = {start_of(view), runs_down ? view->column_stride : view->row_stride,
                               view->batch_stride, (int)(runs_down ? view->rows : view->columns),
                               .count = (int)(runs_down ? view->columns : view->rows)};
    const struct tensor_lines reals = dmma_reals(op, &lines);
    lines.is_mapped = lines.stride < EXTENT_LIMIT && can_map(&reals);
    return lines;
}

static bool lies_in_lines(const struct gpublas_view *view)
{
    return (view->row_stride == 1 || view->column_stride == 1) &&
           larger(view->rows, view->columns) < EXTENT_LIMIT;
}

static enum gpublas_status check(const struct gpublas_plugin_device *device,
                                 const struct gpublas_op *op)
{
    if (!has_f64_tensor_cores(device))
        return fail(GPUBLAS_UNSUPPORTED,
                    "it needs the FP64 tensor cores of sm_80, sm_90 or sm_100");
    if (op->precision == GPUBLAS_EMULATED || op->precision == GPUBLAS_TF32)
        return fail(GPUBLAS_UNSUPPORTED, "no kernel for this precision");
    /* f32 is summed in f64, and complex products in another order. */
    if (op->precision == GPUBLAS_REPRODUCIBLE && op->c.type != GPUBLAS_F64)
        return fail(GPUBLAS_UNSUPPORTED, "it is reproducible only in f64");
    if (device->f32_to_f64_speed > 2 &&
        (device->architecture != HOPPER || !gpublas_type_is_double(op->c.type)))
        return fail(GPUBLAS_UNSUPPORTED, "this chip's f64 units are slow");
    if (!op->c.rows || !op->c.columns || !op->a.columns || gpublas_scalar_is_zero(op->alpha))
        return fail(GPUBLAS_UNSUPPORTED, "it needs a product to compute");
    if (has_staircase(op) && device->architecture != HOPPER)
        return fail(GPUBLAS_UNSUPPORTED, "it cannot skip blocks");
    if (!lies_in_lines(&op->a) || !lies_in_lines(&op->b) || op->c.row_stride != 1)
        return fail(GPUBLAS_UNSUPPORTED, "it needs operands in contiguous lines");
    return GPUBLAS_OK;
}

/* ---- Splitting k */

/* One kernel's last wave, which has fewer tiles than there are blocks. */
struct tail {
    int tiles, blocks, stages;
    double stage_seconds, tile_seconds;
    size_t tile_bytes, allowance; /* of partial sums */

    struct dmma_schedule best;
    double seconds;
};

static int ceiling(int count, int unit) { return (int)divide_up(count, unit); }

static void consider(struct tail *tail, int long_pieces, int long_stages, int short_stages)
{
    const int rest = tail->stages - long_pieces * long_stages;
    if (rest <= 0 || short_stages <= 0)
        return;
    const int short_pieces = ceiling(rest, short_stages), pieces = long_pieces + short_pieces;
    const size_t bytes = (size_t)pieces * tail->tiles * tail->tile_bytes;
    const int turns = ceiling(short_pieces * tail->tiles, tail->blocks - long_pieces * tail->tiles);
    const double seconds = fmax(long_stages * tail->stage_seconds + tail->tile_seconds,
                                turns * (short_stages * tail->stage_seconds + tail->tile_seconds)) +
                           GATHER_SECONDS + (double)bytes / PARTIAL_BYTES_PER_SECOND;
    if (pieces > 1 && bytes <= tail->allowance && seconds < tail->seconds) {
        tail->seconds = seconds;
        tail->best = (struct dmma_schedule){.split_tiles = tail->tiles,
                                            .pieces = pieces,
                                            .long_pieces = long_pieces,
                                            .long_stages = long_stages,
                                            .short_stages = short_stages};
    }
}

static void consider_even(struct tail *tail, int pieces)
{
    consider(tail, 0, 0, ceiling(tail->stages, pieces));
}

/* Gives the blocks that an even split leaves idle as much to do as the others. */
static void consider_uneven(struct tail *tail, int short_pieces)
{
    const int long_pieces = tail->blocks / tail->tiles, idle = tail->blocks % tail->tiles;
    if (idle == 0)
        return;
    const int turns = ceiling(short_pieces * tail->tiles, idle);
    const double lost_stages = (turns - 1) * tail->tile_seconds / tail->stage_seconds;
    const int short_stages =
        (int)((tail->stages - long_pieces * lost_stages) / (long_pieces * turns + short_pieces));
    consider(tail, long_pieces, ceiling(tail->stages - short_pieces * short_stages, long_pieces),
             short_stages);
}

/* Whatever it costs, unless the scratch is not allowed. */
static void split_into(struct tail *tail, int pieces)
{
    const double whole_seconds = tail->seconds;
    tail->seconds = INFINITY;
    consider_even(tail, pieces);
    tail->seconds = tail->best.pieces ? tail->seconds : whole_seconds;
}

static void split_if_faster(struct tail *tail)
{
    if (tail->seconds < GATHER_SECONDS)
        return;
    for (int pieces = tail->blocks / tail->tiles; pieces > 1; pieces /= 2)
        consider_even(tail, pieces);
    for (int short_pieces = 1; short_pieces <= SHORT_PIECE_LIMIT; short_pieces++)
        consider_uneven(tail, short_pieces);
}

/* ---- Kernels */

static double clocks_to_fetch(const struct dmma_lines *lines, int bytes)
{
    if (!lines->is_mapped)
        return ELEMENT_CLOCKS;
    return bytes *
           (lines->stride * bytes % TENSOR_LINE_BYTES ? STRADDLING_BYTE_CLOCKS : BYTE_CLOCKS);
}

/* The times of a tile's parts. */
struct pace {
    double step_seconds;        /* for each k */
    double first_stage_seconds; /* that the consumers wait for threads to copy */
};

static struct pace pace_of(const struct gpublas_plugin_device *device,
                           const struct dmma_kernel *kernel, const struct dmma_plan *plan)
{
    const struct tiling *tile = &kernel->tile;
    const int bytes = (int)gpublas_type_bytes(kernel->type);
    const int multiply_adds = tile->m * tile->n * (gpublas_type_is_complex(kernel->type) ? 4 : 1);
    const int copied = (plan->a.is_mapped ? 0 : tile->m) + (plan->b.is_mapped ? 0 : tile->n);
    const double peak = 2.0 * F32_MULTIPLY_ADDS_PER_CLOCK / device->f32_to_f64_speed;
    const double multiplying =
        multiply_adds / (peak * kernel->efficiency) + copied * bytes * COPIED_BYTE_LOSS_CLOCKS;
    const double fetching =
        tile->m * clocks_to_fetch(&plan->a, bytes) + tile->n * clocks_to_fetch(&plan->b, bytes);
    const double clock_seconds = 1e-3 / device->clock_kilohertz;
    return (struct pace){fmax(multiplying, fetching) * clock_seconds,
                         copied * tile->k * ELEMENT_CLOCKS * clock_seconds};
}

/* A wave of whole tiles. */
struct wave {
    bool is_buffered;
    double seconds, last_extra_seconds;
};

/* With a main loop of so many seconds, and the epilogue that is the faster over `count` waves. */
static struct wave wave_of(const struct gpublas_op *op, const struct dmma_kernel *kernel,
                           double loop, bool may_buffer, int count)
{
    const bool reads_c = !gpublas_scalar_is_zero(op->beta);
    const struct wave direct = {.seconds = loop + 1e-6 * kernel->direct_microseconds *
                                                      (reads_c ? READING_FACTOR : 1)};
    const double epilogue = 1e-6 * kernel->buffered_microseconds;
    const struct wave buffered = {
        true, fmax(loop + epilogue, kernel->tile.n * (1 + reads_c) * BUFFER_COLUMN_SECONDS),
        epilogue * LAST_BUFFER_FACTOR};
    return may_buffer && epilogue > 0 &&
                   count * (direct.seconds - buffered.seconds) > buffered.last_extra_seconds
               ? buffered
               : direct;
}

static bool can_buffer(const struct gpublas_op *op, const struct dmma_plan *plan)
{
    return plan->a.is_mapped && plan->b.is_mapped && lines_of(op, &op->c).is_mapped;
}

static int blocks_for(const struct gpublas_plugin_device *device, const struct gpublas_op *op)
{
    return (int)larger(device->multiprocessors - lround(op->spare * device->multiprocessors), 1);
}

static size_t partial_bytes(const struct dmma_kernel *kernel)
{
    return sizeof(double) * (gpublas_type_is_complex(kernel->type) ? 2 : 1) * kernel->tile.m *
           kernel->tile.n;
}

static size_t allowance_of(const struct gpublas_op *op)
{
    return op->precision == GPUBLAS_REPRODUCIBLE ? 0 : op->scratch_allowance;
}

/* Puts the kernel in the plan, if it beats the one that is there. `pieces` is 0 for any number. */
static void try_kernel(const struct gpublas_plugin_device *device, const struct gpublas_op *op,
                       const struct dmma_kernel *kernel, int pieces, struct dmma_plan *plan)
{
    const struct tiling *tile = &kernel->tile;
    const int blocks = blocks_for(device, op);
    const int64_t tiles_of_one = tiling_tile_count(tile, &op->c);
    if ((double)tiles_of_one * (double)op->batch > EXTENT_LIMIT)
        return;
    const int tiles = (int)(tiles_of_one * op->batch), full_waves = tiles / blocks;
    const struct pace pace = pace_of(device, kernel, plan);
    const struct wave wave = wave_of(op, kernel, (double)op->a.columns * pace.step_seconds,
                                     can_buffer(op, plan), ceiling(tiles, blocks));

    struct tail tail = {.tiles = tiles % blocks,
                        .blocks = blocks,
                        .stages = ceiling((int)op->a.columns, tile->k),
                        .stage_seconds = tile->k * pace.step_seconds,
                        .tile_seconds = 1e-6 * kernel->direct_microseconds,
                        .tile_bytes = partial_bytes(kernel),
                        .allowance = allowance_of(op),
                        .seconds = tiles % blocks ? wave.seconds : 0};
    if (tail.tiles > 0 && pieces > 0)
        split_into(&tail, pieces);
    else if (tail.tiles > 0 && tail.allowance > 0)
        split_if_faster(&tail);
    const int whole_tiles = tiles - tail.best.split_tiles;
    const double seconds = LAUNCH_SECONDS + pace.first_stage_seconds + full_waves * wave.seconds +
                           tail.seconds + (whole_tiles > 0 ? wave.last_extra_seconds : 0);
    if (seconds >= plan->seconds)
        return;

    const int slots = tail.best.pieces * tail.best.split_tiles;
    plan->kernel = kernel;
    plan->schedule = tail.best;
    plan->schedule.whole_tiles = whole_tiles;
    plan->schedule.buffers_c = wave.is_buffered;
    plan->blocks = tail.best.long_pieces ? blocks : (int)smaller(whole_tiles + slots, blocks);
    plan->scratch_bytes = slots * tail.tile_bytes;
    plan->seconds = seconds;
}

/* The same for a staircase. Two waves of pieces pair each deep one with a shallow one. */
static void try_staircase(const struct gpublas_plugin_device *device, const struct gpublas_op *op,
                          const struct dmma_kernel *kernel, int wanted_pieces,
                          struct dmma_plan *plan)
{
    const int64_t tiles = tiling_tile_count(&kernel->tile, &op->c);
    if (!tiling_fits_blocks(&kernel->tile, op) || tiles > EXTENT_LIMIT / PIECE_LIMIT)
        return;
    const int blocks = blocks_for(device, op), stages = ceiling((int)op->a.columns, kernel->tile.k);
    const struct pace pace = pace_of(device, kernel, plan);
    for (int waves = 0; waves <= 2; waves++) {
        const int pieces = (int)smaller(
            wanted_pieces ? wanted_pieces : larger(waves * (int64_t)blocks / tiles, 1), stages);
        const int tasks = (int)tiles * pieces;
        const size_t bytes = pieces > 1 ? tasks * partial_bytes(kernel) : 0;
        const bool may_buffer = pieces == 1 && can_buffer(op, plan);
        const double mean = mean_depth(op) / pieces * pace.step_seconds,
                     deepest = ceiling(stages, pieces) * kernel->tile.k * pace.step_seconds;
        const struct wave wave = wave_of(op, kernel, mean, may_buffer, ceiling(tasks, blocks));
        const double seconds =
            LAUNCH_SECONDS + pace.first_stage_seconds + wave.last_extra_seconds +
            fmax(wave.seconds * tasks / blocks,
                 deepest + (wave.seconds - mean) * ceiling(tasks, blocks)) +
            (pieces > 1 ? GATHER_SECONDS + (double)bytes / PARTIAL_BYTES_PER_SECOND : 0);
        if (bytes > allowance_of(op) || seconds >= plan->seconds)
            continue;
        plan->kernel = kernel;
        plan->schedule = pieces > 1 ? (struct dmma_schedule){0, (int)tiles, .pieces = pieces}
                                    : (struct dmma_schedule){.whole_tiles = (int)tiles};
        plan->schedule.is_staircase = true;
        plan->schedule.buffers_c = wave.is_buffered;
        plan->blocks = (int)smaller(tasks, blocks);
        plan->scratch_bytes = bytes;
        plan->seconds = seconds;
    }
}

/* Whether `name` allows the kernel, and the pieces that it asks for, or 0. */
static bool allows(const char *name, const struct dmma_kernel *kernel, int *pieces)
{
    *pieces = 0;
    if (strcmp(name, family) == 0)
        return true;
    const size_t length = strlen(kernel->name);
    if (strncmp(name, kernel->name, length) != 0)
        return false;
    const char *rest = name + length;
    if (strncmp(rest, "_split", strlen("_split")) == 0) {
        /* The mark's last letter leads the number. */
        rest += strlen("_split") - 1;
        *pieces = name_read_number(&rest, 't', PIECE_LIMIT);
    }
    return rest && !*rest;
}

enum gpublas_status dmma_plan_for(const struct gpublas_plugin_device *device,
                                  const struct gpublas_op *op, struct dmma_plan *plan)
{
    TRY(check(device, op));
    *plan = (struct dmma_plan){
        .a = lines_of(op, &op->a), .b = lines_of(op, &op->b), .seconds = INFINITY};
    const bool is_hopper = device->architecture == HOPPER;
    const struct dmma_kernel *kernel;
    for (int pieces, place = 0; (kernel = kernel_at(device, op->a.type, place)); place++)
        if (allows(op->kernel, kernel, &pieces))
            (has_staircase(op) ? try_staircase
             : is_hopper       ? try_kernel
                               : try_ampere_kernel)(device, op, kernel, pieces, plan);
    if (!plan->kernel)
        return fail(GPUBLAS_UNSUPPORTED, "the plugin has no such kernel for this type and size");
    plan->schedule.admits_next_kernel = op->spare == 0;
    plan->name = strcmp(op->kernel, family) == 0 ? plan->kernel->name : op->kernel;

    if (is_hopper && gpublas_type_is_double(op->c.type))
        plan->seconds += fmax(plan->seconds - SPRINT_SECONDS, 0) * (THROTTLING_FACTOR - 1);
    plan->seconds =
        fmax(plan->seconds, LAUNCH_SECONDS + bytes_moved(op) / (0.9 * device->bytes_per_second));
    return GPUBLAS_OK;
}
