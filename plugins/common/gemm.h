/* Turns the gemm primitive into a kernel launch, for every vendor. */
#ifndef GPUBLAS_PLUGINS_GEMM_H
#define GPUBLAS_PLUGINS_GEMM_H

#include "portable/gemm_shape.h"

#include <gpublas/plugin.h>
#include <stdbool.h>

/* A kernel's name is FAMILY_MxNxK, for its tile and the depth of k that it unrolls. The portable
 * family may add _MxN for its block of threads, which is otherwise 16x16. */
struct gemm_tiling {
    char family[16];
    int m, n, k;
    int threads_m, threads_n;
};

#define PORTABLE_FAMILY "portable"

/* Also refuses a portable tiling that the kernel's source cannot be built with. */
enum gpublas_status gemm_tiling_parse(const char *kernel, struct gemm_tiling *tiling);

size_t gemm_portable_shared_bytes(const struct gemm_tiling *tiling, enum gpublas_type type);

/* What every gemm kernel takes after its three matrices. */
struct gemm_arguments {
    struct gemm_shape shape;
    union gemm_scalar {
        float narrow[2];
        double wide[2];
    } alpha, beta;
};

struct gemm_arguments gemm_arguments_for(const struct gpublas_op *op);

int64_t gemm_tiles(const struct gemm_tiling *tiling, const struct gpublas_op *op);

/* How fast a device runs one kernel. */
struct gemm_speed {
    int units;         /* that each take a tile at a time */
    double unit_flops; /* per second */
};

/* Says whether a device can run the kernel that `op` names, and how fast. */
typedef enum gpublas_status gemm_examiner(struct gpublas_plugin_device *device,
                                          const struct gpublas_op *op,
                                          const struct gemm_tiling *tiling,
                                          struct gemm_speed *speed);

/* A plugin's `supports`. With no kernel named, tries ever smaller portable ones. */
enum gpublas_status gemm_supports(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                                  struct gpublas_offer *offer, gemm_examiner *examine);

#endif
