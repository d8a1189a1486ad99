/* Chooses the tiles of one product on the narrow tensor cores, and how its k is shared out, by a
 * model of its time. */
#ifndef GPUBLAS_CUDA_TENSOR_SCHEDULE_H
#define GPUBLAS_CUDA_TENSOR_SCHEDULE_H

#include "cuda/tensor_plan.h"

enum { SUM_BYTES = 4, SCRATCH_ALIGNMENT = 256 };

/* What a schedule may draw on. */
struct tensor_means {
    const struct gpublas_plugin_device *device;
    const struct tensor_kernel *kernels;
    int kernel_count;
    int64_t scratch_bytes;
};

/* The rows (side 0) or columns (side 1) of C that a block, or a pair, takes at a time. */
int tile_extent(const struct tensor_kernel *kernel, int side);

/* As tile_grid counts them, with one for each block of a pair. */
int64_t count_tiles(const struct tensor_kernel *kernel, const struct tensor_output *c);

/* In a box that the copy engine fetches. It is a power of two. */
int box_lines_for(const struct tensor_kernel *kernel, const struct tensor_inputs *in, int side);

static inline int extent_of(const struct tensor_output *c, int side)
{
    return side == 0 ? c->rows : c->columns;
}

static inline int output_bytes(const struct tensor_output *c)
{
    return c->is_narrow ? 2 : SUM_BYTES;
}

/* In scratch, a share of k has its sums in lines this many apart, and takes so many bytes. */
int64_t share_pitch(const struct tensor_output *c);
int64_t share_bytes(const struct tensor_output *c);

/* The time that the device takes, which is infinite if the kernel cannot read the operands. Until
 * it is scheduled, a product's `inputs.stages` cover all of k. */
double schedule_seconds(const struct gpublas_plugin_device *device,
                        const struct tensor_product *product, struct tensor_schedule schedule);

/* For a block of an mma.sync kernel to multiply so many stages, and to store so many bytes for each
 * of its sums. */
double mma_tile_cycles(const struct gpublas_plugin_device *device,
                       const struct tensor_kernel *kernel, int64_t stages, int stored_bytes);

/* Of a pass that reads and writes so many bytes in all. */
double packing_seconds(const struct gpublas_plugin_device *device, double bytes);

struct tensor_schedule fastest_schedule(const struct tensor_means *means,
                                        const struct tensor_product *product);

#endif
