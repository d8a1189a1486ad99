/* Plans a gemm on the narrow tensor cores: its kernel, its passes' arguments, scratch and time. */
#ifndef GPUBLAS_CUDA_TENSOR_PLAN_H
#define GPUBLAS_CUDA_TENSOR_PLAN_H

#include "cuda/device.h"
#include "cuda/guard.h"
#include "cuda/mma_block.h"
#include "cuda/tensor_arguments.h"

enum tensor_family { FAMILY_WGMMA, FAMILY_MMA, FAMILY_SPLIT, FAMILY_MODULAR };

struct tensor_kernel {
    const char *name, *arithmetic; /* of its image */
    enum tensor_family family;
    enum gpublas_type type; /* of the inputs */
    bool uses_wgmma;        /* or else mma.sync */
    int tile_rows;          /* counted in reals */
    int tile_columns;
    /* At Hopper's nominal clock. Only those of wgmma's emulations allow for the power limit. */
    int stage_cycles;
    int shared_bytes;
};

/* How a product is spread over the device. Its k is cut into cluster_shares * scratch_shares. */
struct tensor_schedule {
    const struct tensor_kernel *kernel;
    int cluster_shares; /* which a cluster of blocks adds up */
    int scratch_shares; /* which go to scratch, for another pass to add up */
    double seconds;
};

/* One launch of a kernel's gemm. */
struct tensor_product {
    struct tensor_schedule schedule;
    struct tensor_inputs inputs;
    /* What it writes, and its part of C. They differ where shares go to scratch or the product is
     * modular. */
    struct tensor_output output, c;
    struct tensor_lines mapped_output; /* `output`, if it is mapped */
    int64_t tiles;                     /* each for one block, or one cluster that shares out k */
};

struct tensor_plan {
    const struct tensor_kernel *kernel; /* of the first product */
    /* An operand that needs no packing pass has a batch of 0, and is its own packed form. */
    struct tensor_operands operands;
    /* A second takes C's last rows or columns, where they would leave a wave of blocks
     * part empty. */
    struct tensor_product products[2];
    int product_count;
    struct guard_places guard;
    int most_moduli; /* that its scratch has room for */
    size_t scratch_bytes;
    double seconds;
};

/* Whether the op names one of these kernels, or names none and is of their kind. */
bool tensor_serves(const struct gpublas_plugin_device *device, const struct gpublas_op *op);

/* With no kernel named, plans for the fastest. */
enum gpublas_status tensor_plan_for(const struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct tensor_plan *plan);

static inline int blocks_abreast(const struct tensor_kernel *kernel)
{
    return kernel->tile_rows >= WGMMA_PAIRED_ROWS ? 2 : 1;
}

static inline bool is_emulation(const struct tensor_kernel *kernel)
{
    return kernel->family == FAMILY_SPLIT || kernel->family == FAMILY_MODULAR;
}

/* The reals in an element. */
static inline int parts_of(const struct tensor_kernel *kernel)
{
    return gpublas_type_is_complex(kernel->type) ? 2 : 1;
}

#endif
