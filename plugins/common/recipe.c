#include "common/recipe.h"

#include "common/arithmetic.h"
#include "common/failure.h"

#include <string.h>

_Static_assert((int)TRI_ORDER == (int)GPUBLAS_TRI_ORDER &&
                   (int)BLOCK_ORDER == (int)GPUBLAS_BLOCK_ORDER &&
                   (int)TINY_ORDER == (int)GPUBLAS_TINY_ORDER &&
                   (int)PANEL_WIDTH == (int)GPUBLAS_PANEL_WIDTH &&
                   LU_PANEL_WIDTH == GPUBLAS_PANEL_WIDTH + GPUBLAS_PANEL_MARGIN,
               "the kernels take what the core sends");

int64_t threads_for(int64_t count, int64_t limit)
{
    int64_t threads = 1;
    while (threads < count && threads < limit)
        threads *= 2;
    return threads;
}

enum gpublas_status read_choice(const struct gpublas_op *op, struct recipe *recipe, int count,
                                const struct choice *choices)
{
    const size_t length = strlen(recipe->source);
    if (!op->kernel || strncmp(op->kernel, recipe->source, length) != 0 || !op->kernel[length])
        return GPUBLAS_OK;
    const char *at = op->kernel + length;
    for (const struct choice *choice = choices; choice < choices + count; choice++) {
        const int number = name_read_number(&at, choice == choices ? '_' : 'x', choice->most);
        if (!at || number < choice->least || !is_power_of_2(number))
            return fail(GPUBLAS_UNSUPPORTED, "expected a power of 2 from %d to %d in its name",
                        choice->least, choice->most);
        *choice->number = number;
    }
    if (!*at)
        recipe->name = op->kernel;
    return GPUBLAS_OK;
}

/* The same for one number that the source must be built with, as TILE_M. */
static enum gpublas_status read_built_choice(const struct gpublas_op *op, struct recipe *recipe,
                                             struct choice choice)
{
    TRY(read_choice(op, recipe, 1, &choice));
    if (recipe->name) {
        recipe->kernel = recipe->name;
        recipe->tiling.m = (int)*choice.number;
    }
    return GPUBLAS_OK;
}

void add_launch(struct recipe *recipe, const char *entry, int64_t tiles, int64_t blocks_for_each,
                struct shape shape)
{
    int64_t blocks;
    if (__builtin_mul_overflow(tiles, blocks_for_each, &blocks))
        blocks = INT64_MAX;
    shape.tiles = tiles;
    if (blocks > 0)
        recipe->launches[recipe->launch_count++] = (struct launch){entry, blocks, shape};
}

void add_bursts(struct recipe *recipe, const char *entry, const struct gpublas_op *op,
                struct shape shape, int64_t least_lanes)
{
    shape.lanes = larger(BLOCK_THREADS / threads_for(shape.m, BLOCK_THREADS), least_lanes);
    add_launch(recipe, entry, divide_up(shape.m, BLOCK_THREADS / shape.lanes),
               divide_up(shape.n, shape.lanes * burst_of(op)), shape);
}

int launch_rounds(const struct launch *launch)
{
    return launch->blocks > 1 ? (int)larger(launch->shape.end_step, 1) : 1;
}

struct shape launch_shape(const struct launch *launch, int round)
{
    struct shape shape = launch->shape;
    if (launch_rounds(launch) > 1) {
        shape.first_step = round;
        shape.end_step = round + 1;
    }
    return shape;
}

/* Each operand is copied whole, however little of the other meets it. */
static bool is_too_thin_to_pack(struct shape shape)
{
    const int64_t width = smaller(shape.m, shape.n);
    return width < 2048 && larger(shape.m, shape.n) > 4 * width;
}

/* Returns false, having added nothing, if the operands are to be read where they lie. */
static bool add_packing(const struct gpublas_op *op, struct shape shape, struct recipe *recipe)
{
    const struct tiling *tiling = &recipe->tiling;
    const int64_t down = divide_up(shape.m, tiling->m), across = divide_up(shape.n, tiling->n);
    const int64_t steps = divide_up(shape.k, tiling->k);
    const double bytes = (double)(down * tiling->m + across * tiling->n) * (double)steps *
                         tiling->k * element_bytes(recipe->arithmetic);
    if (bytes == 0 || bytes > (double)op->scratch_allowance || shape.batch != 1 ||
        is_too_thin_to_pack(shape))
        return false;
    recipe->scratch_bytes = (size_t)bytes;
    add_launch(recipe, "pack_panels", down + across, steps, shape);
    return true;
}

static enum gpublas_status plan_gemm(const struct gpublas_op *op, struct shape shape,
                                     struct recipe *recipe)
{
    const struct tiling *tiling = &recipe->tiling;
    recipe->kernel = op->kernel;
    TRY(tiling_parse(op->kernel, &recipe->tiling));
    recipe->threads = tiling->threads_m * tiling->threads_n;
    const int64_t square = larger(tiling->m, tiling->n);
    if (op->c.structure & GPUBLAS_BANDED && (square % tiling->m != 0 || square % tiling->n != 0))
        return fail(GPUBLAS_UNSUPPORTED, "its tiles make no square, to cover a triangle with");
    if (has_staircase(op) && !(tiling_is_portable(tiling) && tiling_fits_blocks(tiling, op)))
        return fail(GPUBLAS_UNSUPPORTED, "it cannot skip blocks");
    const bool packs = tiling_is_packed(tiling) && add_packing(op, shape, recipe);
    add_launch(recipe, packs ? "gemm_packed" : "gemm", tiling_tile_count(tiling, &op->c),
               shape.batch, shape);
    return GPUBLAS_OK;
}

static struct shape with_columns_for_lines(struct shape shape)
{
    struct shape transposed = shape;
    transposed.m = shape.n;
    transposed.n = shape.m;
    transposed.a = layout_transposed(shape.a);
    transposed.c = layout_transposed(shape.c);
    return shape.c.flags & LAYOUT_ROW_MAJOR ? transposed : shape;
}

static enum gpublas_status plan_pack(const struct gpublas_op *op, struct shape shape,
                                     struct recipe *recipe)
{
    /* pack_SIDE. Every device has 32 KiB of shared memory. */
    int64_t side = PACK_TILE;
    TRY(read_built_choice(
        op, recipe, (struct choice){&side, 16, gpublas_type_bytes(op->a.type) > 4 ? 32 : 64}));
    shape.k = op->b.rows;
    const bool is_plain = op->variant == GPUBLAS_PLAIN && !op->a.structure && !op->c.structure &&
                          !gpublas_scalar_is_zero(op->alpha);
    if (is_plain && !((shape.a.flags ^ shape.c.flags) & LAYOUT_ROW_MAJOR)) {
        add_bursts(recipe, "pack_along_lines", op, with_columns_for_lines(shape), 1);
        return GPUBLAS_OK;
    }
    add_launch(recipe,
               is_plain                             ? "pack_across_lines"
               : op->variant == GPUBLAS_PACK_FILLED ? "pack_filled"
                                                    : "pack_structured",
               divide_up(shape.m, side), divide_up(shape.n, side), shape);
    return GPUBLAS_OK;
}

static enum gpublas_status plan_map(const struct gpublas_op *op, struct shape shape,
                                    struct recipe *recipe)
{
    const bool writes_a = op->variant == GPUBLAS_MAP_SWAP || op->variant == GPUBLAS_MAP_ROTATE;
    const bool in_order = op->c.row_stride == 0 || (writes_a && op->a.row_stride == 0);
    /* map_BURST */
    int64_t burst = burst_of(op);
    TRY(read_built_choice(op, recipe, (struct choice){&burst, 1, 16}));
    shape.lanes = in_order ? 1 : BLOCK_THREADS;
    add_launch(recipe, "map", in_order ? 1 : divide_up(shape.m, BLOCK_THREADS * burst), 1, shape);
    return GPUBLAS_OK;
}

static enum gpublas_status plan_reduce(const struct gpublas_op *op, struct shape shape,
                                       struct recipe *recipe)
{
    if (op->variant >= GPUBLAS_REDUCE_LARGEST)
        return plan_largest(op, shape, recipe);
    shape.k = op->a.rows;
    /* One block makes so many rounds of reads within the time of a second launch. The drivers'
     * searches read an element at a time. */
    const int64_t few = op->variant < GPUBLAS_REDUCE_FIRST_ZERO ? 6 : 1,
                  rounds = divide_up(shape.k, BLOCK_THREADS * burst_of(op));
    shape.splits = rounds <= few ? 1 : smaller(rounds, INT64_C(2) * AMPLE_BLOCKS);
    add_launch(recipe, "reduce", 1, shape.splits, shape);
    if (shape.splits > 1) {
        recipe->scratch_bytes = shape.splits * PARTIAL_BYTES;
        add_launch(recipe, "reduce_finish", 1, 1, shape);
    }
    return GPUBLAS_OK;
}

static const struct {
    const char *source;
    planner *plan;
    bool takes_halves;
} primitives[] = {
    [GPUBLAS_GEMM] = {"gemm", plan_gemm, true},
    [GPUBLAS_PACK] = {"pack", plan_pack, true},
    [GPUBLAS_TRI] = {"tri", plan_tri, false},
    [GPUBLAS_MV] = {"mv", plan_mv, true},
    [GPUBLAS_RANK] = {"rank", plan_rank, false},
    [GPUBLAS_MAP] = {"map", plan_map, true},
    [GPUBLAS_REDUCE] = {"reduce", plan_reduce, true},
    [GPUBLAS_PERMUTE] = {"permute", plan_permute, false},
    [GPUBLAS_PANEL] = {NULL, plan_panel, false},
    [GPUBLAS_CHASE] = {"chase", plan_chase, false},
    [GPUBLAS_ACCUMULATE] = {"accumulate", plan_accumulate, false},
    [GPUBLAS_MERGE] = {"merge", plan_merge, false},
    [GPUBLAS_SYMM] = {"structured", plan_symm, false},
};

static const enum kernel_variant variants[] = {
    [GPUBLAS_PLAIN] = VARIANT_PLAIN,
    [GPUBLAS_PLUS_MIRROR] = VARIANT_PLUS_MIRROR,
    [GPUBLAS_TRI_MULTIPLY] = VARIANT_PLAIN,
    [GPUBLAS_TRI_SOLVE] = VARIANT_PLAIN,
    [GPUBLAS_MAP_AXPBY] = VARIANT_AXPBY,
    [GPUBLAS_MAP_SCALE] = VARIANT_SCALE,
    [GPUBLAS_MAP_COPY] = VARIANT_COPY,
    [GPUBLAS_MAP_SWAP] = VARIANT_SWAP,
    [GPUBLAS_MAP_ROTATE] = VARIANT_ROTATE,
    [GPUBLAS_REDUCE_DOT] = VARIANT_DOT,
    [GPUBLAS_REDUCE_WIDE_DOT] = VARIANT_DOT,
    [GPUBLAS_REDUCE_NRM2] = VARIANT_NRM2,
    [GPUBLAS_REDUCE_ASUM] = VARIANT_ASUM,
    [GPUBLAS_REDUCE_IAMAX] = VARIANT_IAMAX,
    [GPUBLAS_REDUCE_FIRST_ZERO] = VARIANT_FIRST_ZERO,
    [GPUBLAS_REDUCE_FIRST_NOT_POSITIVE] = VARIANT_FIRST_NOT_POSITIVE,
    [GPUBLAS_PACK_FILLED] = VARIANT_PLAIN,
    [GPUBLAS_PERMUTE_BACKWARD] = VARIANT_BACKWARD,
    [GPUBLAS_PANEL_LU] = VARIANT_PLAIN,
    [GPUBLAS_PANEL_CHOLESKY] = VARIANT_PLAIN,
    [GPUBLAS_PANEL_QR] = VARIANT_PLAIN,
    [GPUBLAS_PANEL_GETRF] = VARIANT_PLAIN,
    [GPUBLAS_PANEL_POTRF] = VARIANT_PLAIN,
    [GPUBLAS_PACK_IF_FAILED] = VARIANT_PLAIN,
    [GPUBLAS_CHASE_HERMITIAN] = VARIANT_PLAIN,
    [GPUBLAS_CHASE_GENERAL] = VARIANT_BIDIAGONAL,
    [GPUBLAS_MERGE_EIGEN] = VARIANT_PLAIN,
    [GPUBLAS_MERGE_SINGULAR] = VARIANT_BIDIAGONAL,
    [GPUBLAS_REDUCE_LARGEST] = VARIANT_PLAIN,
    [GPUBLAS_REDUCE_PHASE] = VARIANT_PHASE,
    [GPUBLAS_PANEL_GETRI] = VARIANT_PLAIN,
};

#define HAS_ROW(table, index) ((size_t)(index) < sizeof(table) / sizeof *(table))

/* NULL if no kernel takes the op. */
static const struct arithmetic *arithmetic_of(const struct gpublas_op *op)
{
    static const struct arithmetic by_type[] = {
        [GPUBLAS_F32] = {"f32", 32, 0, "IT_IS"}, [GPUBLAS_F64] = {"f64", 64, 0, "IT_IS"},
        [GPUBLAS_C32] = {"c32", 32, 1, "IT_IS"}, [GPUBLAS_C64] = {"c64", 64, 1, "IT_IS"},
        [GPUBLAS_F16] = {"f16", 32, 0, "F16"},   [GPUBLAS_BF16] = {"bf16", 32, 0, "BF16"},
    };
    static const struct arithmetic widened = {"f32_in_f64", 64, 0, "F32"};
    const enum gpublas_type type = op->a.type == GPUBLAS_I64 ? op->c.type : op->a.type;
    if (!HAS_ROW(primitives, op->primitive) || !HAS_ROW(variants, op->variant) ||
        !HAS_ROW(by_type, type) ||
        (gpublas_type_is_half(type) && !primitives[op->primitive].takes_halves))
        return NULL;
    if (op->primitive == GPUBLAS_MV && op->a.structure & GPUBLAS_MIRRORED &&
        gpublas_type_is_half(type))
        return NULL;
    /* Only sums are written in a wider type than was read. */
    if ((op->primitive == GPUBLAS_PACK || op->primitive == GPUBLAS_MAP) &&
        gpublas_type_is_half(type) && op->c.type != type)
        return NULL;
    const bool widens =
        op->variant == GPUBLAS_REDUCE_WIDE_DOT ||
        (op->variant == GPUBLAS_REDUCE_DOT && type == GPUBLAS_F32 && op->c.type == GPUBLAS_F64);
    return widens ? &widened : &by_type[type];
}

struct shape shape_of(const struct gpublas_op *op)
{
    struct shape shape = {
        .m = op->c.rows,
        .n = op->c.columns,
        .k = gpublas_scalar_is_zero(op->alpha) ? 0 : op->a.columns,
        .batch = op->batch,
        .variant = variants[op->variant],
        .origin = op->origin,
        .scratch_offset = (long)op->scratch_offset,
        .a = layout_of(&op->a),
        .b = layout_of(&op->b),
        .c = layout_of(&op->c),
    };
    shape.c.flags |= op->c.type != op->a.type ? LAYOUT_WIDE : 0;
    return shape;
}

enum gpublas_status recipe_for(const struct gpublas_op *op, struct recipe *recipe)
{
    const struct arithmetic *arithmetic = arithmetic_of(op);
    if (!arithmetic)
        return fail(GPUBLAS_UNSUPPORTED, "no kernel for this primitive or these types");
    if (op->precision == GPUBLAS_EMULATED || op->precision == GPUBLAS_TF32)
        return fail(GPUBLAS_UNSUPPORTED, "no kernel for this precision");
    const struct shape shape = shape_of(op);

    /* An empty sum times Inf would be NaN. */
    const bool sums_nothing = shape.k == 0 && op->primitive != GPUBLAS_MAP;
    recipe->source = recipe->kernel = primitives[op->primitive].source;
    recipe->name = NULL;
    recipe->arithmetic = arithmetic;
    recipe->tiling = (struct tiling){0};
    recipe->threads = BLOCK_THREADS;
    recipe->launch_count = 0;
    recipe->alpha =
        scalar_parts_of(sums_nothing ? gpublas_real(0) : op->alpha, arithmetic->real_bits);
    recipe->beta = scalar_parts_of(op->beta, arithmetic->real_bits);
    recipe->scratch_bytes = 0;
    TRY((has_batch_kernel(op) ? plan_batch : primitives[op->primitive].plan)(op, shape, recipe));
    recipe->name = recipe->name ? recipe->name : recipe->kernel;
    if (op->kernel && strcmp(op->kernel, recipe->name) != 0)
        return fail(GPUBLAS_UNSUPPORTED, "the plugin has no such kernel");
    for (int i = 0; i < recipe->launch_count; i++)
        if (recipe->launches[i].blocks > INT32_MAX / 2)
            return fail(GPUBLAS_UNSUPPORTED, "too many blocks for one launch");
    return GPUBLAS_OK;
}
