/* Chooses a tile for the FP64 tensor cores, and how to share out k, by estimated time. */
#ifndef GPUBLAS_CUDA_DMMA_PLAN_H
#define GPUBLAS_CUDA_DMMA_PLAN_H

#include "common/tiling.h"
#include "cuda/device.h"
#include "cuda/gemm_dmma.h"

/* clang-format off */
#define DMMA_NAMES(name) name, {name "_split1", name "_split8", name "_split64"}
/* clang-format on */

struct dmma_kernel {
    const char *name, *split_names[3]; /* the last are for tuning to try */
    enum gpublas_type type;
    struct tiling tile;
    double efficiency; /* the part of the tensor cores' peak that its main loop reaches */
    /* To start a tile and store it: straight to c, and through a buffer, or 0 if it has none. */
    double direct_microseconds, buffered_microseconds;
};

struct dmma_plan {
    const struct dmma_kernel *kernel;
    const char *name; /* for the offer */
    struct dmma_lines a, b;
    struct dmma_schedule schedule; /* but for its `partials` */
    int blocks;
    size_t scratch_bytes;
    double seconds;
};

/* Whether the op names one of these kernels: `dmma` for any, a tile's name for that one, or that
 * and
 * `_splitS` to cut each tile of the last wave into S pieces. */
bool dmma_serves(const struct gpublas_op *op);

/* One of the names for tuning to try on this chip. Past the last, gives NULL and takes their count
 * from *index. */
const char *dmma_candidate(const struct gpublas_plugin_device *device, const struct gpublas_op *op,
                           int *index);

/* One of the op's operands, as its tensor map has it. */
struct tensor_lines dmma_reals(const struct gpublas_op *op, const struct dmma_lines *lines);

/* Refuses an op that the kernels cannot take. */
enum gpublas_status dmma_plan_for(const struct gpublas_plugin_device *device,
                                  const struct gpublas_op *op, struct dmma_plan *plan);

#endif
