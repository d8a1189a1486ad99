/* Plans the launches of batch_gemm.cl, batch_factor.cl, batch_invert.cl and batch_solve.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"

#include <string.h>

/* Up to so many, a block of tri.cl or permute.cl would be mostly idle. */
enum { FEW_COLUMNS = 8, FEW_PIVOTS = 16 };

static bool is_small_solve(const struct gpublas_op *op)
{
    const struct gpublas_view *a = &op->a;
    return op->variant == GPUBLAS_TRI_SOLVE && !a->row_growth && !a->column_growth &&
           larger(a->below, a->above) >= a->rows - 1 && !gpublas_scalar_is_zero(op->alpha) &&
           a->rows <= (op->c.columns <= FEW_COLUMNS ? TRI_ORDER : PANEL_WIDTH);
}

static bool is_small_permute(const struct gpublas_op *op)
{
    return op->c.columns <= FEW_COLUMNS || op->a.rows <= FEW_PIVOTS || op->c.row_stride != 1;
}

static const char batch_gemm[] = "batch_gemm";

/* By name it takes a single product too, as the self-check needs. */
static bool is_for_batch_gemm(const struct gpublas_op *op)
{
    if (op->kernel)
        return strcmp(op->kernel, batch_gemm) == 0;
    return op->batch > 1 && !gpublas_type_is_half(op->a.type) &&
           larger(larger(op->c.rows, op->c.columns), op->a.columns) <= GPUBLAS_TINY_ORDER;
}

bool has_batch_kernel(const struct gpublas_op *op)
{
    if (op->primitive == GPUBLAS_GEMM)
        return is_for_batch_gemm(op);
    if ((op->variant >= GPUBLAS_PANEL_GETRF && op->variant <= GPUBLAS_PACK_IF_FAILED) ||
        op->variant == GPUBLAS_PANEL_GETRI)
        return true;
    if (op->batch <= 1 || op->primitive > GPUBLAS_PANEL || op->variant >= GPUBLAS_REDUCE_LARGEST)
        return false;
    if (op->primitive == GPUBLAS_TRI)
        return is_small_solve(op);
    return op->primitive != GPUBLAS_PERMUTE || is_small_permute(op);
}

/* Each member gets the lanes for `items`, in each of `tiles` blocks. */
static enum gpublas_status launch(struct recipe *recipe, const char *entry, int64_t items,
                                  int64_t tiles, struct shape shape)
{
    shape.lanes = threads_for(items, BLOCK_THREADS);
    add_launch(recipe, entry, tiles, divide_up(shape.batch, BLOCK_THREADS / shape.lanes), shape);
    return GPUBLAS_OK;
}

static int64_t copied_elements(struct matrix_layout layout, int64_t rows, int64_t columns)
{
    return layout.flags & LAYOUT_ROW_MAJOR ? rows * BATCH_GEMM_PITCH(columns)
                                           : columns * BATCH_GEMM_PITCH(rows);
}

/* A block takes as many members as it has threads and room for. */
static enum gpublas_status plan_products(struct shape shape, struct recipe *recipe)
{
    recipe->source = recipe->kernel = batch_gemm;
    if (larger(larger(shape.m, shape.n), shape.k) > TINY_ORDER)
        return fail(GPUBLAS_UNSUPPORTED, "it needs smaller products");
    const int64_t threads =
                      divide_up(shape.m, BATCH_GEMM_ROWS) * divide_up(shape.n, BATCH_GEMM_COLUMNS),
                  bytes = (copied_elements(shape.a, shape.m, shape.k) +
                           copied_elements(shape.b, shape.k, shape.n)) *
                          element_bytes(recipe->arithmetic);
    if (threads == 0)
        return GPUBLAS_OK;
    shape.span = smaller(BLOCK_THREADS / threads, BATCH_GEMM_BYTES / larger(bytes, 1));
    add_launch(recipe, batch_gemm, divide_up(shape.batch, shape.span), 1, shape);
    return GPUBLAS_OK;
}

static enum gpublas_status plan_factor(const struct gpublas_op *op, struct shape shape,
                                       struct recipe *recipe)
{
    static const char *const entries[][4] = {{"potrf_8", "potrf_16", "potrf_32", "potrf_32"},
                                             {"getrf_8", "getrf_16", "getrf_24", "getrf_40"}};
    const bool is_lu = op->variant == GPUBLAS_PANEL_GETRF;
    const int size_class = (shape.n > 8) + (shape.n > 16) + (shape.n > 24);
    recipe->source = recipe->kernel = "batch_factor";
    shape.k = is_lu ? op->a.rows : shape.n;
    if (shape.n > (is_lu ? LU_PANEL_WIDTH : PANEL_WIDTH) || shape.m < shape.k)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a tall, narrow panel");
    /* Fewer would put more members in a block than its shared memory has pivot rows. */
    const int64_t least_lanes = 4 << smaller(size_class, 2);
    return launch(recipe, shape.m > BLOCK_THREADS ? "getrf_tall" : entries[is_lu][size_class],
                  larger(shape.m, least_lanes), 1, shape);
}

static enum gpublas_status plan_inverse(struct shape shape, struct recipe *recipe)
{
    recipe->source = recipe->kernel = "batch_invert";
    if (shape.n > TINY_ORDER || shape.c.row_stride != 1)
        return fail(GPUBLAS_UNSUPPORTED, "it needs small matrices, by columns");
    return launch(recipe,
                  shape.n <= 8    ? "getri_8"
                  : shape.n <= 16 ? "getri_16"
                                  : "getri_24",
                  shape.n, 1, shape);
}

static enum gpublas_status plan_solve(const struct gpublas_op *op, struct shape shape,
                                      struct recipe *recipe)
{
    static const char *const entries[] = {"solve_by_columns_8", "solve_by_columns_16",
                                          "solve_by_columns_32"};
    shape = with_lower_triangle(op, shape);
    if (shape.m > PANEL_WIDTH || shape.n < FEW_COLUMNS / 2)
        return launch(recipe, "solve_by_rows", shape.m, shape.n, shape);
    /* Each row of a has a lane to fetch it, up to the end of the last burst. */
    return launch(recipe, entries[(shape.m > 8) + (shape.m > 16)],
                  larger(round_up(shape.m, burst_of(op)), shape.n),
                  divide_up(shape.n, BLOCK_THREADS), shape);
}

static enum gpublas_status plan_copy(const struct gpublas_op *op, struct shape shape,
                                     struct recipe *recipe)
{
    const int64_t size = shape.m * shape.n;
    const bool only_failed = op->variant == GPUBLAS_PACK_IF_FAILED;
    shape.k = only_failed;
    if (op->alpha.real != 1 || op->alpha.imaginary != 0 || op->c.structure ||
        op->a.structure & (GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL) ||
        (!only_failed && op->b.rows > 0))
        return fail(GPUBLAS_UNSUPPORTED, "it only copies and fills a batch");
    /* Few members fail, so one block is enough to put each back. */
    if (only_failed)
        return launch(recipe, "copy", divide_up(size, 16), 1, shape);
    return launch(recipe, "copy", size, divide_up(size, INT64_C(4) * BLOCK_THREADS), shape);
}

enum gpublas_status plan_batch(const struct gpublas_op *op, struct shape shape,
                               struct recipe *recipe)
{
    recipe->source = recipe->kernel = "batch_solve";
    if (gpublas_type_is_half(op->a.type) || gpublas_type_is_half(op->c.type) ||
        (double)shape.m * (double)shape.n > INT32_MAX)
        return fail(GPUBLAS_UNSUPPORTED, "no kernel for a batch of this type or size");
    if (op->primitive == GPUBLAS_GEMM)
        return plan_products(shape, recipe);
    if (op->variant == GPUBLAS_PANEL_GETRF || op->variant == GPUBLAS_PANEL_POTRF)
        return plan_factor(op, shape, recipe);
    if (op->variant == GPUBLAS_PANEL_GETRI)
        return plan_inverse(shape, recipe);
    if (op->primitive == GPUBLAS_TRI)
        return plan_solve(op, shape, recipe);
    if (op->primitive == GPUBLAS_PACK)
        return plan_copy(op, shape, recipe);
    shape.k = op->a.rows;
    if (op->primitive == GPUBLAS_PERMUTE)
        return launch(recipe, "exchange", shape.n, divide_up(shape.n, BLOCK_THREADS), shape);
    return op->variant == GPUBLAS_REDUCE_FIRST_ZERO
               ? launch(recipe, "first_zero", 1, 1, shape)
               : fail(GPUBLAS_UNSUPPORTED, "no kernel for a batch of this primitive");
}
