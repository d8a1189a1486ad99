#include "cuda/dmma_ampere_plan.h"

#include "common/arithmetic.h"
#include "common/offer.h"
#include "cuda/gemm_dmma_ampere.h"

/* clang-format off */
#define KERNEL(type, rows, columns, depth, ...) \
    {DMMA_NAMES("dmma_" #rows "x" #columns "x" #depth "_16x8"), GPUBLAS_##type, \
     {.m = (rows), .n = (columns), .k = (depth), .threads_m = 16, .threads_n = 8}, __VA_ARGS__, 0}
/* clang-format on */

/* These figures, and the times below, are fitted to an H100 SXM in the guise of an sm_80. Its
 * m8n8k4 takes as many clocks as an A100's or a B200's, by NVIDIA's rates. */
const struct dmma_kernel ampere_kernels[] = {
    KERNEL(F32, 128, 64, 8, 0.92, 1.8), KERNEL(F32, 64, 64, 8, 0.87, 0.8),
    KERNEL(F32, 128, 32, 8, 0.85, 0.6), KERNEL(F32, 64, 32, 16, 0.83, 0.5),
    KERNEL(F32, 32, 64, 16, 0.8, 0.5),  KERNEL(F32, 32, 32, 16, 0.71, 0.3),

    KERNEL(F64, 128, 64, 8, 0.96, 2.3), KERNEL(F64, 64, 64, 8, 0.92, 1.0),
    KERNEL(F64, 128, 32, 8, 0.92, 0.9), KERNEL(F64, 64, 32, 16, 0.75, 0.45),
    KERNEL(F64, 32, 64, 16, 0.73, 0.5), KERNEL(F64, 32, 32, 16, 0.56, 0.3),

    KERNEL(C32, 64, 64, 8, 0.96, 1.2),  KERNEL(C32, 32, 32, 8, 0.91, 0.2),

    KERNEL(C64, 64, 64, 8, 0.96, 1.7),  KERNEL(C64, 32, 32, 8, 0.91, 0.3),
};
const int ampere_kernel_count = sizeof ampere_kernels / sizeof *ampere_kernels;

#define FITTED_HERTZ 1.98e9
/* A block's start and end take this many times as long if it reads c. */
#define READING_FACTOR 3.0
/* A main loop is this much slower if no other block fills its stalls. */
#define LONE_FACTOR 1.22

/* The gather waits for each piece in turn, and the partial sums partly stay in the cache. */
#define GATHER_SECONDS 2.8e-6
#define PIECE_SECONDS 40e-9
#define PARTIAL_PASSES 1.5

enum { MULTIPLY_ADDS_PER_CLOCK = 64, PIECE_LIMIT = 256, BLOCK_LIMIT = 1 << 29 };

static int resident_blocks(const struct dmma_kernel *kernel)
{
    const struct tiling *tile = &kernel->tile;
    const int threads = tile->threads_m * tile->threads_n;
    const int sums = tile->m * tile->n / threads * (gpublas_type_is_complex(kernel->type) ? 2 : 1);
    return AMPERE_RESIDENT_THREADS(sums) / threads;
}

/* Of the busiest multiprocessor. */
static double blocks_seconds(const struct gpublas_plugin_device *device,
                             const struct dmma_kernel *kernel, int64_t blocks, int64_t stages,
                             bool reads_c)
{
    const struct tiling *tile = &kernel->tile;
    const double multiply_adds = (double)stages * tile->m * tile->n * tile->k *
                                 (gpublas_type_is_complex(kernel->type) ? 4 : 1);
    const int64_t turns = divide_up(blocks, device->multiprocessors);
    const double loop = multiply_adds / (MULTIPLY_ADDS_PER_CLOCK * kernel->efficiency) *
                        (turns == 1 ? LONE_FACTOR : 1);
    const double ends =
        1e-6 * kernel->direct_microseconds * FITTED_HERTZ * (reads_c ? READING_FACTOR : 1);
    return (double)turns * (loop + ends) / hertz_of(device);
}

/* Cuts k into at most so many pieces. */
static void try_split(const struct gpublas_plugin_device *device, const struct gpublas_op *op,
                      const struct dmma_kernel *kernel, int64_t pieces, struct dmma_plan *plan)
{
    const int64_t all_stages = divide_up(op->a.columns, kernel->tile.k),
                  stages = divide_up(all_stages, pieces);
    pieces = divide_up(all_stages, stages);
    const int64_t blocks = tiling_tile_count(&kernel->tile, &op->c) * op->batch * pieces;
    const double bytes = pieces > 1 ? (double)(pieces * op->c.rows * op->c.columns) *
                                          (double)gpublas_type_bytes(op->c.type)
                                    : 0;
    const double gathering = pieces > 1 ? GATHER_SECONDS + (double)pieces * PIECE_SECONDS +
                                              PARTIAL_PASSES * bytes / device->bytes_per_second
                                        : 0;
    const bool reads_c = pieces == 1 && !gpublas_scalar_is_zero(op->beta);
    const double seconds =
        LAUNCH_SECONDS + blocks_seconds(device, kernel, blocks, stages, reads_c) + gathering;
    if (seconds >= plan->seconds)
        return;
    /* Each block that is left out frees registers for the other queue, on one multiprocessor. */
    const int64_t room =
        lround((1 - op->spare) * resident_blocks(kernel) * device->multiprocessors);
    plan->kernel = kernel;
    plan->schedule =
        pieces > 1 ? (struct dmma_schedule){.pieces = (int)pieces, .short_stages = (int)stages}
                   : (struct dmma_schedule){0};
    plan->blocks = (int)(op->spare > 0 ? smaller(blocks, larger(room, 1)) : blocks);
    plan->scratch_bytes = (size_t)bytes;
    plan->seconds = seconds;
}

/* The pieces take the place of a batch, and each needs scratch for all of c. */
static int64_t most_pieces(const struct gpublas_op *op, int64_t tiles)
{
    if (op->batch > 1 || op->precision == GPUBLAS_REPRODUCIBLE)
        return 1;
    const size_t fitting = op->scratch_allowance / gpublas_type_bytes(op->c.type) /
                           (size_t)(op->c.rows * op->c.columns);
    return larger(smaller((int64_t)fitting, smaller(PIECE_LIMIT, BLOCK_LIMIT / tiles)), 1);
}

void try_ampere_kernel(const struct gpublas_plugin_device *device, const struct gpublas_op *op,
                       const struct dmma_kernel *kernel, int pieces, struct dmma_plan *plan)
{
    const int64_t tiles = tiling_tile_count(&kernel->tile, &op->c), units = device->multiprocessors;
    if ((double)tiles * (double)op->batch > BLOCK_LIMIT)
        return;
    const int64_t most = most_pieces(op, tiles);
    try_split(device, op, kernel, pieces ? smaller(pieces, most) : 1, plan);
    /* As many as give each multiprocessor one block, two, and so on. */
    for (int turns = 1; !pieces && turns <= 2 * resident_blocks(kernel); turns++)
        if (smaller(turns * units / tiles, most) > 1)
            try_split(device, op, kernel, smaller(turns * units / tiles, most), plan);
}
