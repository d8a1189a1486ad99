/* Turns a primitive into kernel launches, for every vendor. */
#ifndef GPUBLAS_PLUGINS_RECIPE_H
#define GPUBLAS_PLUGINS_RECIPE_H

#include "common/layout.h"
#include "common/tiling.h"

/* What a kernel's source is compiled for. */
struct arithmetic {
    const char *name;
    int real_bits, is_complex;
    const char *stored_as; /* the end of one of storage.h's macros */
};

/* Of an element in registers, however it is stored. */
static inline int element_bytes(const struct arithmetic *arithmetic)
{
    return arithmetic->real_bits / 8 << arithmetic->is_complex;
}

struct launch {
    const char *entry;
    int64_t blocks; /* never 0 */
    /* If it has steps, and several blocks, then either it is a cooperative launch or it is made
     * once for each step. */
    struct shape shape;
};

/* How often a launch is made, if not cooperatively, and its shape each time. */
int launch_rounds(const struct launch *launch);
struct shape launch_shape(const struct launch *launch, int round);

/* Each launch takes the op's three buffers, its scratch, the shape and the two scalars. */
struct recipe {
    const char *source; /* the file in kernels/portable, less its ending */
    const char *kernel; /* of the code: the source's name, or one with what it is built for */
    const char *name;   /* in offers: that, or one with what is chosen at launch */
    const struct arithmetic *arithmetic;
    struct tiling tiling; /* of a gemm; any other has at most an m */
    int threads;
    struct launch launches[2];
    int launch_count;
    union scalar_parts alpha, beta;
    size_t scratch_bytes;
};

/* Whether it is a gemm of one of the families whose names give a tile. */
static inline bool is_tiled_gemm(const struct recipe *recipe) { return recipe->tiling.family[0]; }

/* The part of a launch's shape that no kernel's plan decides. */
struct shape shape_of(const struct gpublas_op *op);

/* A gemm must name its kernel, unless it `has_batch_kernel`. */
enum gpublas_status recipe_for(const struct gpublas_op *op, struct recipe *recipe);

/* ---- For the planners of launches */

/* Enough to keep the largest GPU busy for several waves, so that the last one costs little. */
enum { AMPLE_BLOCKS = 2048 };

enum { LARGE_GPU_UNITS = 128 };

static inline int64_t burst_of(const struct gpublas_op *op)
{
    return BURST_FOR(gpublas_type_bytes(op->a.type));
}

struct choice {
    int64_t *number;
    int least, most;
};

/* The name of a kernel other than a gemm is its source's, and may add a choice: "_" and a power of
 * 2, or two of them joined by "x". A name without one leaves the numbers as they are. */
enum gpublas_status read_choice(const struct gpublas_op *op, struct recipe *recipe, int count,
                                const struct choice *choices);

/* The least power of 2 that holds `count`, but at most `limit`. */
int64_t threads_for(int64_t count, int64_t limit);

void add_launch(struct recipe *recipe, const char *entry, int64_t tiles, int64_t blocks_for_each,
                struct shape shape);

/* The launch of a kernel in which a thread has a burst of one row of c. */
void add_bursts(struct recipe *recipe, const char *entry, const struct gpublas_op *op,
                struct shape shape, int64_t least_lanes);

/* Of a tri. An upper triangle becomes a lower one by reversing the indices. */
struct shape with_lower_triangle(const struct gpublas_op *op, struct shape shape);

typedef enum gpublas_status planner(const struct gpublas_op *op, struct shape shape,
                                    struct recipe *recipe);

/* In level2_recipe.c. */
planner plan_mv, plan_rank;

/* In triangle_recipe.c, panel_recipe.c and qr_recipe.c. */
planner plan_tri, plan_symm, plan_permute, plan_panel, plan_qr;

/* In chase_recipe.c and merge_recipe.c. */
planner plan_chase, plan_accumulate, plan_merge, plan_largest;

/* In batch_recipe.c. Whether the op is for the kernels that give a block several members. */
bool has_batch_kernel(const struct gpublas_op *op);
planner plan_batch;

#endif
