#include "cuda/tensor_schedule.h"

#include "common/arithmetic.h"

enum { LEAST_SHARE_STAGES = 2 };

/* Fitted to thousands of schedules of random shapes on an H100. Times are in cycles of its nominal
 * clock. A line is one row of A or column of B, for one stage; it straddles if it does not start
 * where a line of the cache does. A surcharge is a part of the plain cost. */
static const struct {
    double kernel; /* to start, and to hand over to the next */

    /* A stage is bound by the tensor cores, shared memory, the copy engine or the realigning. */
    double stage, stage_row, in_registers;
    double busy_surcharge; /* when the whole chip is, and its clock falls */
    double engine_line, engine_straddling_surcharge, engine_zeros_surcharge;
    double realigned_stage, realigned_line, realigned_row, realigned_straddling_surcharge;

    /* To store a tile, in each of the epilogues, and to add up shares. */
    double mapped_row_byte, half_box, element_row, transposed_row;
    double cluster_row, cluster_share;
    double gather, gathered_byte, gathered_share;

    /* Bytes that the cache moves in a cycle, for each multiprocessor. Reads cost more where
     * neighbouring blocks have different shares of k, and where they miss. */
    double cache_read, sharing_surcharge, missing_surcharge, straddling_surcharge;
    double cache_write, straddled_write_surcharge, narrow_rows_surcharge;
    /* A call's data stays in the cache up to one size, and is all gone so much further on. */
    double cached_bytes, spilling_bytes;
    double packing;
    /* The parts of memory's peak that are reached, and of reads and last writes that show. */
    double memory_efficiency, packing_efficiency, exposed_read, exposed_write;
} model = {
    .kernel = 4430,
    .stage = 157,
    .stage_row = 2.84,
    .in_registers = 65,
    .busy_surcharge = 0.245,
    .engine_line = 0.418,
    .engine_straddling_surcharge = 3.86,
    .engine_zeros_surcharge = 4.54,
    .realigned_stage = 860,
    .realigned_line = 1.9,
    .realigned_row = 0.71,
    .realigned_straddling_surcharge = 1.09,
    .mapped_row_byte = 5.4,
    .half_box = 911,
    .element_row = 32.2,
    .transposed_row = 25.9,
    .cluster_row = 6.6,
    .cluster_share = 545,
    .gather = 6920,
    .gathered_byte = 0.000573,
    .gathered_share = 30,
    .cache_read = 56.6,
    .sharing_surcharge = 0.492,
    .missing_surcharge = 0.0814,
    .straddling_surcharge = 0.558,
    .cache_write = 11.2,
    .straddled_write_surcharge = 1.14,
    .narrow_rows_surcharge = 1.43,
    .cached_bytes = 21.1e6,
    .spilling_bytes = 24.2e6,
    .packing = 3680,
    .memory_efficiency = 0.941,
    .packing_efficiency = 0.895,
    .exposed_read = 0.415,
    .exposed_write = 0.386,
};

int tile_extent(const struct tensor_kernel *kernel, int side)
{
    return side == 0 ? kernel->tile_rows / parts_of(kernel)
                     : blocks_abreast(kernel) * kernel->tile_columns;
}

int64_t count_tiles(const struct tensor_kernel *kernel, const struct tensor_output *c)
{
    const int height = tile_extent(kernel, 0), width = tile_extent(kernel, 1);
    const int64_t across = (c->columns + width - 1) / width;
    const int64_t each = c->triangle && width % height == 0
                             ? across * (across + 1) / 2 * (width / height)
                             : (c->rows + height - 1) / height * across;
    return each * blocks_abreast(kernel) * c->batch;
}

int box_lines_for(const struct tensor_kernel *kernel, const struct tensor_inputs *in, int side)
{
    /* A box across k is a square, and one along k need not reach past the tile. */
    if (!in->along_k[side])
        return TENSOR_LINE_BYTES / in->lines[side].element_bytes;
    return side == 0 && kernel->tile_rows % 64 ? 32 : 64;
}

int64_t share_pitch(const struct tensor_output *c)
{
    return round_up(c->by_rows ? c->columns : c->rows, TENSOR_LINE_BYTES / SUM_BYTES);
}

int64_t share_bytes(const struct tensor_output *c)
{
    return round_up(share_pitch(c) * (c->by_rows ? c->rows : c->columns) * SUM_BYTES,
                    SCRATCH_ALIGNMENT);
}

/* A cluster lies within one group of 16 or 18 multiprocessors, and some groups are smaller. */
static int clusters_at_once(const struct gpublas_plugin_device *device, int blocks)
{
    const int grouped = device->multiprocessors * 10 / 11;
    return blocks <= 2 ? device->multiprocessors / blocks
                       : grouped / 16 * (16 / blocks) + grouped % 16 / blocks;
}

static bool can_read(const struct tensor_kernel *kernel, const struct tensor_inputs *in)
{
    return (in->is_mapped[0] && in->is_mapped[1]) || kernel->tile_rows <= WGMMA_REALIGNING_ROWS;
}

/* The time of two things that overlap well, but not perfectly. */
static double overlapped(double first, double second)
{
    return sqrt(sqrt(first * first * first * first + second * second * second * second));
}

/* How a tile gets one of its operands. */
struct panel {
    int lines, zero_lines; /* that are fetched, and that the last tile has past the edge */
    int sharers;           /* the blocks that fetch it together */
    bool straddles;
};

static struct panel panel_of(const struct tensor_product *product,
                             const struct tensor_kernel *kernel, int side)
{
    const struct tensor_inputs *in = &product->inputs;
    const struct tensor_lines *lines = &in->lines[side];
    const int wanted = side == 0 ? kernel->tile_rows : TENSOR_TILE_COLUMNS;
    const int box = in->is_mapped[side] ? box_lines_for(kernel, in, side) : 64;
    const int start_bytes = in->along_k[side] ? 0 : wanted * lines->element_bytes;
    return (struct panel){
        .lines = (wanted + box - 1) & -box,
        .zero_lines = -extent_of(&product->c, side) & (box - 1),
        .sharers = side == 0 ? blocks_abreast(kernel) : 1,
        .straddles = (lines->line_bytes | start_bytes) % TENSOR_LINE_BYTES != 0,
    };
}

static double stage_cycles(const struct tensor_kernel *kernel, const struct tensor_inputs *in,
                           const struct panel panels[2], double waves, double busy)
{
    double copied = 0, realigned = 0;
    for (int side = 0; side < 2; side++) {
        const struct panel *panel = &panels[side];
        if (in->is_mapped[side])
            copied += (1 + panel->straddles * model.engine_straddling_surcharge) * panel->lines /
                          panel->sharers +
                      model.engine_zeros_surcharge * panel->zero_lines / waves;
        else
            realigned +=
                (1 + panel->straddles * model.realigned_straddling_surcharge) * panel->lines;
    }
    const bool in_registers = kernel->type == GPUBLAS_F32 && in->is_mapped[1] && !in->along_k[1];
    const double feeding =
        model.stage + model.stage_row * panels[0].lines + in_registers * model.in_registers;
    const double cycles =
        overlapped(fmax(kernel->stage_cycles, feeding) * (1 + busy * model.busy_surcharge),
                   copied * model.engine_line);
    return realigned > 0 ? fmax(cycles, model.realigned_stage + model.realigned_line * realigned +
                                            model.realigned_row * kernel->tile_rows)
                         : cycles;
}

/* For the cache to give all tiles their panels, at its best. */
static double reading_cycles(const struct gpublas_plugin_device *device,
                             const struct tensor_product *product,
                             const struct tensor_kernel *kernel, const struct panel panels[2],
                             int64_t tiles)
{
    double lines = 0;
    for (int side = 0; side < 2; side++) {
        const int extent = extent_of(&product->c, side);
        const double filled = extent / (double)round_up(extent, tile_extent(kernel, side));
        lines += (1 + panels[side].straddles * model.straddling_surcharge) * filled *
                 panels[side].lines / panels[side].sharers;
    }
    return (double)tiles * lines * product->inputs.stages * TENSOR_LINE_BYTES /
           (model.cache_read * device->multiprocessors);
}

static double elements_of(const struct tensor_output *c)
{
    return (double)c->rows * c->columns * c->batch / (c->triangle ? 2 : 1);
}

static int64_t output_line_bytes(const struct tensor_output *c)
{
    return output_bytes(c) * (c->by_rows ? c->row_stride : c->column_stride);
}

/* For the cache to take all of the output. */
static double writing_cycles(const struct gpublas_plugin_device *device,
                             const struct tensor_output *c, int scratch_shares)
{
    const bool splits_sectors = output_line_bytes(c) % 32 != 0;
    const double bytes =
        scratch_shares > 1
            ? scratch_shares * SUM_BYTES
            : output_bytes(c) * (1 + splits_sectors * model.straddled_write_surcharge);
    const bool has_narrow_rows = c->by_rows && c->is_narrow && scratch_shares == 1;
    return elements_of(c) * bytes * (1 + has_narrow_rows * model.narrow_rows_surcharge) /
           (model.cache_write * device->multiprocessors);
}

/* For a block to hand over one tile. */
static double storing_cycles(const struct tensor_output *c, struct tensor_schedule schedule)
{
    const bool to_scratch = schedule.scratch_shares > 1;
    const int rows = schedule.kernel->tile_rows,
              bytes = rows * (to_scratch ? SUM_BYTES : output_bytes(c));
    if (c->by_rows)
        return rows * model.transposed_row;
    if (!to_scratch && (output_line_bytes(c) % 16 != 0 || c->beta[0] != 0))
        return rows * model.element_row;
    return bytes * model.mapped_row_byte + (bytes % TENSOR_LINE_BYTES != 0) * model.half_box;
}

static double adding_cycles(const struct tensor_output *c, struct tensor_schedule schedule)
{
    const int in_cluster = schedule.cluster_shares, in_scratch = schedule.scratch_shares;
    return (in_cluster > 1) *
               (model.cluster_row * schedule.kernel->tile_rows + model.cluster_share * in_cluster) +
           (in_scratch > 1) *
               (model.gather + in_scratch * (model.gathered_share +
                                             model.gathered_byte * SUM_BYTES * elements_of(c)));
}

static double input_bytes(const struct tensor_lines *lines)
{
    return (double)lines->element_bytes * lines->length * lines->count * lines->matrices;
}

static double wgmma_seconds(const struct gpublas_plugin_device *device,
                            const struct tensor_product *product, struct tensor_schedule schedule)
{
    const struct tensor_kernel *kernel = schedule.kernel;
    const struct tensor_inputs *in = &product->inputs;
    const struct tensor_output *c = &product->c;
    if (!can_read(kernel, in))
        return INFINITY;
    const int64_t tiles = count_tiles(kernel, c);
    if (tiles == 0)
        return 0;
    const int shares = schedule.cluster_shares * schedule.scratch_shares;
    const double waves = (double)divide_up(tiles * schedule.scratch_shares,
                                           clusters_at_once(device, schedule.cluster_shares));
    const double busy = (double)tiles * shares / (waves * device->multiprocessors);
    const struct panel panels[] = {panel_of(product, kernel, 0), panel_of(product, kernel, 1)};

    const double inputs = input_bytes(&in->lines[0]) + input_bytes(&in->lines[1]);
    const double excess = inputs + elements_of(c) * output_bytes(c) - model.cached_bytes;
    const double missed = fmin(fmax(excess, 0) / model.spilling_bytes, 1);
    const double memory_speed =
        model.memory_efficiency * device->bytes_per_second / hertz_of(device);

    const double computing = waves * (double)divide_up(in->stages, shares) *
                             stage_cycles(kernel, in, panels, waves, busy);
    const double reading = reading_cycles(device, product, kernel, panels, tiles) *
                           (1 + (shares > 1) * model.sharing_surcharge) *
                           (1 + missed * model.missing_surcharge);
    const double missing = missed * inputs / memory_speed;
    const double writing = writing_cycles(device, c, schedule.scratch_shares);
    const double working =
        overlapped(computing, overlapped(reading, model.exposed_read * missing)) +
        waves * storing_cycles(c, schedule);
    return (model.kernel + overlapped(working, missing + writing) +
            model.exposed_write * writing / waves + adding_cycles(c, schedule)) /
           hertz_of(device);
}

/* ---- mma.sync */

enum { HOPPER_MMA_RATE = 1228 };

/* Its multiply-adds in a cycle on one multiprocessor, counting two of i8 or half a one of tf32 as
 * one of f16. Hopper's is measured, and the others are from NVIDIA's figures. */
static double mma_rate(const struct gpublas_plugin_device *device,
                       const struct tensor_kernel *kernel)
{
    const bool is_integer = kernel->type == GPUBLAS_I8 || kernel->family == FAMILY_MODULAR;
    switch (device->architecture) {
    case HOPPER:
        return HOPPER_MMA_RATE;
    case AMPERE:
    case 87:
    case BLACKWELL:
        return 1024;
    case 103:
        return is_integer ? 128 : 1024;
    default:
        return device->is_geforce && !is_integer ? 256 : 512;
    }
}

/* A stage takes its instructions' time on this chip, and what it loses beyond that on Hopper. */
double mma_tile_cycles(const struct gpublas_plugin_device *device,
                       const struct tensor_kernel *kernel, int64_t stages, int stored_bytes)
{
    const double start = 4000, stored_bytes_per_cycle = 20;
    const double area = kernel->tile_rows * kernel->tile_columns;
    const double multiply_adds = area * (kernel->family == FAMILY_SPLIT ? 3 * 32 : 64);
    const double stage = multiply_adds / mma_rate(device, kernel) +
                         (kernel->stage_cycles - multiply_adds / HOPPER_MMA_RATE);
    return start + (double)stages * stage + area * stored_bytes / stored_bytes_per_cycle;
}

static double mma_seconds(const struct gpublas_plugin_device *device,
                          const struct tensor_product *product, struct tensor_schedule schedule)
{
    const struct tensor_inputs *in = &product->inputs;
    const struct tensor_output *c = &product->c;
    const int shares = schedule.scratch_shares;
    const int64_t blocks = count_tiles(schedule.kernel, c) * shares;
    if (blocks == 0)
        return 0;
    const double computing = (double)divide_up(blocks, device->multiprocessors) *
                             mma_tile_cycles(device, schedule.kernel, divide_up(in->stages, shares),
                                             shares > 1 ? SUM_BYTES : output_bytes(c));
    const double bytes =
        input_bytes(&in->lines[0]) + input_bytes(&in->lines[1]) + elements_of(c) * output_bytes(c);
    const double moving =
        bytes * hertz_of(device) / (model.memory_efficiency * device->bytes_per_second);
    return (model.kernel + overlapped(computing, moving) + adding_cycles(c, schedule)) /
           hertz_of(device);
}

/* ---- Choosing */

double schedule_seconds(const struct gpublas_plugin_device *device,
                        const struct tensor_product *product, struct tensor_schedule schedule)
{
    return (schedule.kernel->uses_wgmma ? wgmma_seconds : mma_seconds)(device, product, schedule);
}

double packing_seconds(const struct gpublas_plugin_device *device, double bytes)
{
    return bytes > 0 ? model.packing / hertz_of(device) +
                           bytes / (model.packing_efficiency * device->bytes_per_second)
                     : 0;
}

static void consider(const struct tensor_means *means, const struct tensor_product *product,
                     struct tensor_schedule schedule, struct tensor_schedule *best)
{
    schedule.seconds = schedule_seconds(means->device, product, schedule);
    if (schedule.seconds < best->seconds)
        *best = schedule;
}

/* Gives shares of k to multiprocessors that the kernel's tiles would leave idle. */
static void consider_shares(const struct tensor_means *means, const struct tensor_product *product,
                            const struct tensor_kernel *kernel, struct tensor_schedule *best)
{
    const struct tensor_output *c = &product->c;
    const int64_t tiles = count_tiles(kernel, c),
                  most = product->inputs.stages / LEAST_SHARE_STAGES;
    const int64_t room = c->batch == 1 && tiles > 0 ? means->scratch_bytes / share_bytes(c) : 0;
    const int limit = kernel->uses_wgmma && blocks_abreast(kernel) == 1 ? WGMMA_CLUSTER_LIMIT : 1;
    for (int cluster = 1; cluster <= smaller(limit, most); cluster++) {
        const int64_t fitting = tiles ? clusters_at_once(means->device, cluster) / tiles : 0;
        if (fitting == 0)
            return;
        if (cluster > 1)
            consider(means, product, (struct tensor_schedule){kernel, cluster, 1, 0}, best);
        const int in_scratch = (int)smaller(fitting, smaller(most / cluster, room));
        if (cluster <= 2 && in_scratch > 1)
            consider(means, product, (struct tensor_schedule){kernel, cluster, in_scratch, 0},
                     best);
    }
}

struct tensor_schedule fastest_schedule(const struct tensor_means *means,
                                        const struct tensor_product *product)
{
    struct tensor_schedule best = {.seconds = INFINITY};
    for (int i = 0; i < means->kernel_count; i++) {
        const struct tensor_kernel *kernel = &means->kernels[i];
        consider(means, product, (struct tensor_schedule){kernel, 1, 1, 0}, &best);
        if (can_read(kernel, &product->inputs))
            consider_shares(means, product, kernel, &best);
    }
    return best;
}
