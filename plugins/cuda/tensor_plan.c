#include "cuda/tensor_plan.h"

#include "common/arithmetic.h"
#include "cuda/emulation_plan.h"
#include "cuda/tensor_layout.h"
#include "cuda/tensor_map.h"
#include "cuda/tensor_schedule.h"

#include <string.h>

enum {
    /* Of each dimension, so that coordinates and counts of blocks fit the kernels' integers. */
    EXTENT_LIMIT = 1 << 24,
};

/* What a call, and each of its kernels, costs the host. This bounds a run of small calls. */
static const double call_seconds = 2.5e-6, launch_seconds = 4.5e-6;

#define ON_WGMMA(stem, family, rows, depth, cycles, arithmetic, type)                              \
    {                                                                                              \
        stem "_" #rows "x128x" #depth, arithmetic, family, type, true, rows, 128, cycles,          \
            WGMMA_SHARED_BYTES                                                                     \
    }
#define WGMMA(rows, depth, ...)                                                                    \
    ON_WGMMA("wgmma", FAMILY_WGMMA, rows, depth, 4 * (rows), __VA_ARGS__)
#define EVERY_WGMMA(...)                                                                           \
    WGMMA(256, __VA_ARGS__), WGMMA(224, __VA_ARGS__), WGMMA(192, __VA_ARGS__),                     \
        WGMMA(160, __VA_ARGS__), WGMMA(128, __VA_ARGS__), WGMMA(96, __VA_ARGS__),                  \
        WGMMA(64, __VA_ARGS__)

#define ON_MMA(stem, family, rows, columns, depth, cycles, bytes_per_k, arithmetic, type)          \
    {                                                                                              \
        stem "_" #rows "x" #columns "x" #depth, arithmetic, family, type, false, rows, columns,    \
            cycles, MMA_SHARED_BYTES((rows + columns) * depth * bytes_per_k)                       \
    }
#define MMA(...) ON_MMA("mma", FAMILY_MMA, __VA_ARGS__)
/* The first needs more shared memory than some chips have. */
#define EVERY_MMA(half_depth, depth, ...)                                                          \
    MMA(128, 256, depth, 1830, __VA_ARGS__), SMALLER_MMA(half_depth, depth, __VA_ARGS__)
#define SMALLER_MMA(half_depth, depth, ...)                                                        \
    MMA(128, 256, half_depth, 1870, __VA_ARGS__), MMA(128, 128, depth, 1100, __VA_ARGS__),         \
        MMA(64, 128, depth, 700, __VA_ARGS__)

/* Kernels that compete for an op are neighbours, and the families are in order of preference. */
static const struct tensor_kernel kernels[] = {
    EVERY_WGMMA(64, "f16", GPUBLAS_F16),
    EVERY_WGMMA(64, "bf16", GPUBLAS_BF16),
    EVERY_WGMMA(32, "tf32", GPUBLAS_F32),
    WGMMA(256, 128, "i8", GPUBLAS_I8),
    WGMMA(128, 128, "i8", GPUBLAS_I8),
    EVERY_MMA(32, 64, 2, "f16", GPUBLAS_F16),
    EVERY_MMA(32, 64, 2, "bf16", GPUBLAS_BF16),
    SMALLER_MMA(16, 32, 4, "tf32", GPUBLAS_F32),
    EVERY_MMA(64, 128, 1, "i8", GPUBLAS_I8),
    ON_WGMMA("split", FAMILY_SPLIT, 256, 32, 2100, "f32", GPUBLAS_F32),
    ON_WGMMA("split", FAMILY_SPLIT, 256, 32, 2100, "c32", GPUBLAS_C32),
    ON_WGMMA("modular", FAMILY_MODULAR, 256, 128, 1450, "f64", GPUBLAS_F64),
    ON_WGMMA("modular", FAMILY_MODULAR, 256, 128, 1450, "c64", GPUBLAS_C64),
    ON_MMA("split", FAMILY_SPLIT, 128, 128, 32, 1650, 4, "f32", GPUBLAS_F32),
    ON_MMA("split", FAMILY_SPLIT, 128, 128, 32, 1650, 4, "c32", GPUBLAS_C32),
    ON_MMA("modular", FAMILY_MODULAR, 128, 256, 64, 1870, 1, "f64", GPUBLAS_F64),
    ON_MMA("modular", FAMILY_MODULAR, 128, 256, 64, 1870, 1, "c64", GPUBLAS_C64),
};

enum { KERNEL_COUNT = sizeof kernels / sizeof *kernels };

static bool has_precision(const struct tensor_kernel *kernel, enum gpublas_precision precision)
{
    if (is_emulation(kernel))
        return precision == GPUBLAS_EMULATED;
    if (kernel->type == GPUBLAS_F32)
        return precision == GPUBLAS_TF32;
    /* Only integer sums come out the same in any order. */
    return precision <= GPUBLAS_IEEE ||
           (precision == GPUBLAS_REPRODUCIBLE && kernel->type == GPUBLAS_I8);
}

static bool is_candidate(const struct tensor_kernel *kernel,
                         const struct gpublas_plugin_device *device, const struct gpublas_op *op)
{
    return op->primitive == GPUBLAS_GEMM && op->a.type == kernel->type &&
           has_precision(kernel, op->precision) &&
           (kernel->uses_wgmma ? device->architecture == HOPPER : device->architecture >= AMPERE) &&
           kernel->shared_bytes <= device->shared_bytes_per_block &&
           (!op->kernel || strcmp(op->kernel, kernel->name) == 0);
}

static struct tensor_means means_for(const struct gpublas_plugin_device *device,
                                     const struct gpublas_op *op)
{
    const struct tensor_kernel *first = kernels, *const end = kernels + KERNEL_COUNT;
    while (first < end && !is_candidate(first, device, op))
        first++;
    int count = 0;
    while (first + count < end && is_candidate(first + count, device, op))
        count++;
    return (struct tensor_means){
        device, first, count,
        op->scratch_allowance > INT64_MAX ? INT64_MAX : (int64_t)op->scratch_allowance};
}

bool tensor_serves(const struct gpublas_plugin_device *device, const struct gpublas_op *op)
{
    return means_for(device, op).kernel_count > 0;
}

/* ---- Limits */

static bool is_i32(struct gpublas_scalar scalar)
{
    return scalar.real == trunc(scalar.real) && scalar.real >= INT32_MIN &&
           scalar.real <= INT32_MAX;
}

static enum gpublas_status check(const struct tensor_kernel *kernel, const struct gpublas_op *op)
{
    const enum gpublas_type in = kernel->type, out = op->c.type;
    const enum gpublas_type sums = in == GPUBLAS_I8           ? GPUBLAS_I32
                                   : gpublas_type_is_half(in) ? GPUBLAS_F32
                                                              : in;
    if (op->b.type != in || (out != sums && !(gpublas_type_is_half(in) && out == in)))
        return fail(GPUBLAS_UNSUPPORTED, "no kernel for these types");
    if (in == GPUBLAS_I8 && !(is_i32(op->alpha) && is_i32(op->beta)))
        return fail(GPUBLAS_UNSUPPORTED, "alpha and beta must be 32-bit integers");
    const double m = (double)op->c.rows, n = (double)op->c.columns, k = (double)op->a.columns;
    if (fmax(fmax(m, n), fmax(k, (double)op->batch)) >= EXTENT_LIMIT ||
        (double)op->batch * (m / 32 + 8) * (n / 32 + 8) > INT32_MAX ||
        (double)op->batch * (fmax(m, n) / 32 + 1) * (k / 32 + 1) > INT32_MAX)
        return fail(GPUBLAS_UNSUPPORTED, "too large for one launch");
    if (is_emulation(kernel) && (op->batch != 1 || m * n == 0 || depth_of(op) == 0))
        return fail(GPUBLAS_UNSUPPORTED, "emulation needs one product to compute");
    if (is_emulation(kernel) && depth_of(op) * parts_of(kernel) > GUARD_DEPTH_LIMIT)
        return fail(GPUBLAS_UNSUPPORTED, "the sums are too long for the guard");
    if (kernel->family == FAMILY_SPLIT && depth_of(op) * parts_of(kernel) < LEAST_SPLIT_DEPTH)
        return fail(GPUBLAS_UNSUPPORTED,
                    "the sums are too short for the errors of emulation to average out");
    return GPUBLAS_OK;
}

/* ---- Plain plans */

/* All that a search decides. */
struct choice {
    bool by_rows;
    int repacked;          /* a bit for each side */
    int peeled_side, edge; /* unless `edge` is 0, a second product takes those lines from it on */
    struct tensor_schedule schedules[2];
    double packing_seconds, seconds;
    bool overdraws; /* its repacks pass the allowance of scratch */
};

static void keep_faster(struct choice choice, struct choice *best)
{
    int launches = choice.repacked > 0;
    choice.seconds = choice.packing_seconds;
    for (int i = 0; i < (choice.edge ? 2 : 1); i++) {
        choice.seconds += choice.schedules[i].seconds;
        launches += 1 + (choice.schedules[i].scratch_shares > 1);
    }
    /* In a run of calls the host and the device overlap, but a lone call waits for both. */
    const double on_host = call_seconds + launches * launch_seconds;
    choice.seconds = fmax(choice.seconds, on_host) + 0.1 * fmin(choice.seconds, on_host);
    const bool ends_overdraft = best->overdraws && !choice.overdraws && choice.seconds < INFINITY;
    if (choice.seconds < best->seconds || ends_overdraft)
        *best = choice;
}

/* Tries repacking each set of the operands that the copy engine cannot read. One that needs more
 * scratch than is allowed is kept only until another works. */
static void try_layouts(const struct tensor_means *means, const struct gpublas_op *op, bool by_rows,
                        struct choice *best)
{
    struct tensor_plan plan;
    const struct tensor_product *whole = &plan.products[0];
    int unmapped = 0;
    for (int repacked = 0; repacked < 4; repacked++) {
        if (repacked & ~unmapped ||
            (repacked && best->seconds <= call_seconds + 2 * launch_seconds))
            continue;
        const bool is_readable = lay_out(op, means->kernels, by_rows, repacked, &plan);
        if (!repacked)
            unmapped =
                is_readable ? !whole->inputs.is_mapped[0] + 2 * !whole->inputs.is_mapped[1] : 3;
        struct tensor_means left = *means;
        left.scratch_bytes -= (int64_t)plan.scratch_bytes;
        if (is_readable && (left.scratch_bytes >= 0 || best->seconds == INFINITY))
            keep_faster((struct choice){by_rows, repacked,
                                        .schedules[0] = fastest_schedule(&left, whole),
                                        .packing_seconds =
                                            packing_seconds(means->device, packing_bytes(&plan)),
                                        .overdraws = left.scratch_bytes < 0},
                        best);
    }
}

/* Leaves the kernel only as many of that side's lines as make full waves of its tiles, and gives
 * the rest to a second product, if that is faster. */
static void try_peeling(const struct tensor_means *means, const struct tensor_product *whole,
                        const struct tensor_kernel *kernel, int side, struct choice *best)
{
    const int extent = extent_of(&whole->c, side), step = tile_extent(kernel, side);
    const int64_t tiles = count_tiles(kernel, &whole->c), wave = means->device->multiprocessors;
    if (tiles <= wave || tiles % wave == 0)
        return;
    struct choice choice = *best;
    choice.peeled_side = side;
    choice.edge = (int)(tiles / wave * wave * divide_up(extent, step) / tiles) * step;
    if (choice.edge == 0)
        return;
    const struct tensor_product body = part_of(*whole, side, 0, choice.edge),
                                rest = part_of(*whole, side, choice.edge, extent - choice.edge);
    choice.schedules[0] = (struct tensor_schedule){kernel, 1, 1, 0};
    choice.schedules[0].seconds = schedule_seconds(means->device, &body, choice.schedules[0]);
    if (choice.packing_seconds + choice.schedules[0].seconds >= best->seconds)
        return;
    choice.schedules[1] = fastest_schedule(means, &rest);
    keep_faster(choice, best);
}

/* Changing sides gives C's other dimension the choice of tiles. In tf32 it may also spare A from
 * lying across k, where the copy engine serves only B. */
static bool may_write_rows(const struct tensor_kernel *kernel, const struct gpublas_op *op)
{
    return kernel->family == FAMILY_WGMMA && (op->c.row_stride == 1 || op->c.column_stride == 1);
}

static struct choice search(struct tensor_means means, const struct gpublas_op *op)
{
    struct choice best = {.seconds = INFINITY};
    try_layouts(&means, op, false, &best);
    if (may_write_rows(means.kernels, op))
        try_layouts(&means, op, true, &best);
    if (means.kernels->family != FAMILY_WGMMA || op->batch != 1 || triangle_side(&op->c))
        return best;

    struct tensor_plan plan;
    lay_out(op, means.kernels, best.by_rows, best.repacked, &plan);
    means.scratch_bytes -= (int64_t)plan.scratch_bytes;
    for (int i = 0; i < means.kernel_count; i++)
        for (int side = 0; side < 2; side++)
            try_peeling(&means, &plan.products[0], &means.kernels[i], side, &best);
    return best;
}

/* All that a search depends on. */
struct question {
    int64_t means[8], product[7], views[3][4];
};

static struct question question_of(const struct tensor_means *means, const struct gpublas_op *op)
{
    const struct gpublas_plugin_device *device = means->device;
    struct question question = {
        .means = {device->architecture, device->is_geforce, device->multiprocessors,
                  device->clock_kilohertz, (int64_t)device->bytes_per_second,
                  means->kernels - kernels, means->kernel_count, means->scratch_bytes},
        .product = {op->c.rows, op->c.columns, depth_of(op), op->batch, op->c.type,
                    triangle_side(&op->c), gpublas_scalar_is_zero(op->beta)}};
    const struct gpublas_view *views[] = {&op->a, &op->b, &op->c};
    for (int i = 0; i < 3; i++)
        memcpy(question.views[i],
               (int64_t[]){(int64_t)((uintptr_t)start_of(views[i]) % TENSOR_LINE_BYTES),
                           views[i]->row_stride, views[i]->column_stride, views[i]->batch_stride},
               sizeof question.views[i]);
    return question;
}

/* A search takes as long as a small product, and each call is planned for its offers and again for
 * its launch. So a thread remembers its last few answers. */
static struct choice choose(const struct tensor_means *means, const struct gpublas_op *op)
{
    enum { REMEMBERED = 8 };
    static _Thread_local struct {
        struct question questions[REMEMBERED];
        struct choice answers[REMEMBERED];
        int latest;
    } memory;
    const struct question question = question_of(means, op);
    for (int age = 0; age < REMEMBERED; age++) {
        const int i = (memory.latest + REMEMBERED - age) % REMEMBERED;
        if (memcmp(&memory.questions[i], &question, sizeof question) == 0)
            return memory.answers[i];
    }
    memory.latest = (memory.latest + 1) % REMEMBERED;
    memory.questions[memory.latest] = question;
    return memory.answers[memory.latest] = search(*means, op);
}

/* A launch names the kernel that was offered, and must get the offer's plan, or it would need other
 * scratch. That plan may have a second kernel too. */
static struct choice choose_as_offered(const struct tensor_means *named,
                                       const struct gpublas_op *op)
{
    struct gpublas_op open = *op;
    open.kernel = NULL;
    const struct tensor_means all = means_for(named->device, &open);
    const struct choice best = choose(&all, op);
    return !op->kernel || best.schedules[0].kernel == named->kernels ? best : choose(named, op);
}

static void plan_plain(const struct gpublas_op *op, const struct choice *choice,
                       struct tensor_plan *plan)
{
    struct tensor_product *products = plan->products;
    lay_out(op, choice->schedules[0].kernel, choice->by_rows, choice->repacked, plan);
    if (choice->edge) {
        const int side = choice->peeled_side, rest = extent_of(&products[0].c, side) - choice->edge;
        products[plan->product_count++] = part_of(products[0], side, choice->edge, rest);
        products[0] = part_of(products[0], side, 0, choice->edge);
    }
    for (int i = 0; i < plan->product_count; i++) {
        products[i].schedule = choice->schedules[i];
        follow_schedule(op, plan, &products[i]);
    }
    plan->seconds = choice->seconds;
}

enum gpublas_status tensor_plan_for(const struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct tensor_plan *plan)
{
    const struct tensor_means means = means_for(device, op);
    if (means.kernel_count == 0)
        return fail(GPUBLAS_UNSUPPORTED, "the plugin has no such kernel");
    TRY(check(means.kernels, op));
    if (is_emulation(means.kernels)) {
        plan_emulated(&means, op, plan);
    } else {
        const struct choice choice = choose_as_offered(&means, op);
        plan_plain(op, &choice, plan);
    }
    return GPUBLAS_OK;
}
