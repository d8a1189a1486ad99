/* Plans the launches of mv.cl, symv.cl and rank.cl. */
#include "common/arithmetic.h"
#include "common/failure.h"
#include "common/recipe.h"

/* Threads whose neighbouring reads fill the widest transaction. */
enum { COALESCED_THREADS = 32 };

enum { AMPLE_THREADS = 2 * LARGE_GPU_UNITS * BLOCK_THREADS };

/* Within either limit, a mirrored matrix's second reading comes from the cache. */
enum { NARROW_BAND = 128, CACHED_ELEMENTS = 1 << 20 };

/* Lanes that leave enough neighbouring threads on neighbouring rows. */
static int64_t lanes_beside(int64_t rows, int64_t row_limit)
{
    return BLOCK_THREADS / threads_for(rows, row_limit);
}

/* Adds up each row's split sums. */
static void add_finish(struct recipe *recipe, const char *entry, struct shape shape)
{
    shape.lanes = lanes_beside(shape.m, COALESCED_THREADS);
    add_launch(recipe, entry, divide_up(shape.m, BLOCK_THREADS / shape.lanes), 1, shape);
}

/* The stored triangle becomes a lower one whose columns are the lines of memory. */
static struct shape with_lower_columns(struct shape shape)
{
    if (shape.a.flags & LAYOUT_ROW_MAJOR)
        shape.a = layout_mirrored(shape.a);
    if (shape.a.highest > 0) {
        shape.a = layout_reversed(shape.a, shape.m - 1);
        shape.b = layout_with_rows_reversed(shape.b, shape.m - 1);
        shape.c = layout_with_rows_reversed(shape.c, shape.m - 1);
    }
    return shape;
}

static enum gpublas_status plan_symv(const struct gpublas_op *op, struct shape shape,
                                     struct recipe *recipe)
{
    const int64_t reach = larger(shape.a.highest, -shape.a.lowest),
                  width = smaller(2 * smaller(reach, shape.m) + 1, shape.k);
    recipe->source = recipe->kernel = "symv";
    if (width <= NARROW_BAND || (double)width * (double)shape.m <= CACHED_ELEMENTS) {
        shape.lanes = threads_for(divide_up(width, SYMV_BURST), INT64_C(2) * COALESCED_THREADS);
        add_launch(recipe, "short_symv", divide_up(shape.m, BLOCK_THREADS / shape.lanes), 1, shape);
        return GPUBLAS_OK;
    }
    if (reach < shape.m - 1)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a whole triangle, or a narrow band");
    const int64_t stripes = divide_up(shape.m, BLOCK_THREADS / COALESCED_THREADS * burst_of(op));
    const double bytes =
        (double)shape.m * (double)(stripes + 1) * element_bytes(recipe->arithmetic);
    if (shape.m > INT32_MAX / 4 || bytes > (double)op->scratch_allowance)
        return fail(GPUBLAS_UNSUPPORTED, "it needs room for its sums");
    recipe->scratch_bytes = (size_t)bytes;
    shape = with_lower_columns(shape);
    /* Half of the blocks would start past the last row, and do nothing. */
    shape.span = round_up(divide_up(shape.m, divide_up(2L * AMPLE_BLOCKS, stripes)), SYMV_ROWS);
    add_launch(recipe, "symv", stripes, divide_up(shape.m, shape.span), shape);
    add_finish(recipe, "symv_finish", shape);
    return GPUBLAS_OK;
}

enum gpublas_status plan_mv(const struct gpublas_op *op, struct shape shape, struct recipe *recipe)
{
    if (op->a.structure & GPUBLAS_MIRRORED)
        return plan_symv(op, shape, recipe);
    const int64_t width = smaller(shape.a.highest - shape.a.lowest + 1, shape.k);
    /* Lanes on short rows would have little to read, and many rows fill a GPU without them. */
    const int64_t useful_lanes = larger(shape.k / burst_of(op), AMPLE_THREADS / larger(shape.m, 1));
    int64_t wanted_lanes = threads_for(useful_lanes, shape.a.flags & LAYOUT_ROW_MAJOR
                                                         ? 2 * COALESCED_THREADS
                                                         : BLOCK_THREADS / COALESCED_THREADS);
    /* mv_LANESxBLOCKS */
    int64_t wanted_blocks = AMPLE_BLOCKS;
    TRY(read_choice(op, recipe, 2,
                    (struct choice[]){{&wanted_lanes, 4, BLOCK_THREADS},
                                      {&wanted_blocks, 1, 4 * AMPLE_BLOCKS}}));
    shape.lanes = larger(threads_for(smaller(width + COALESCED_THREADS, shape.k), wanted_lanes),
                         lanes_beside(shape.m, BLOCK_THREADS));
    const int64_t rows = BLOCK_THREADS / shape.lanes, tiles = divide_up(shape.m, rows);

    /* A split is worth its trip through scratch only if each of its threads has this much
     * to read. */
    const int64_t stride = shape.lanes * burst_of(op), least_span = 8 * stride;
    const int64_t columns = larger(smaller(width + rows, shape.k), 1);
    const int64_t even_span = divide_up(columns, divide_up(wanted_blocks, larger(tiles, 1)));
    shape.span = larger(round_up(even_span, stride), least_span);
    shape.splits = divide_up(columns, shape.span);
    add_launch(recipe, "mv", tiles, shape.splits, shape);
    if (shape.splits > 1) {
        recipe->scratch_bytes = shape.m * shape.splits * element_bytes(recipe->arithmetic);
        add_finish(recipe, "mv_finish", shape);
    }
    return GPUBLAS_OK;
}

enum gpublas_status plan_rank(const struct gpublas_op *op, struct shape shape,
                              struct recipe *recipe)
{
    if (op->c.row_growth)
        return fail(GPUBLAS_UNSUPPORTED, "it needs a matrix that is packed by columns");
    /* rank_LANES */
    int64_t least_lanes = 1;
    TRY(read_choice(op, recipe, 1, &(struct choice){&least_lanes, 1, BLOCK_THREADS}));
    if (shape.k > 0)
        add_bursts(recipe, "rank", op, shape, least_lanes);
    return GPUBLAS_OK;
}
