/* Runs a product block by block, so that the host can compute again any block that fails the check:
 * in a bounded copy that is committed once it has passed, or in place if c is not read. */
#include "base/caller_state.h"
#include "blas/split.h"
#include "staging/line_copy.h"
#include "verify/verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    COPY_LIMIT_BYTES = 64 * MIB,
    /* Bounds the vectors of the check. */
    SIDE_LIMIT = 16384,
};

/* ---- Blocks */

/* The thickness of the fewest even cuts that are no thicker than `limit`. */
static int64_t even_cut(int64_t extent, int64_t limit)
{
    const int64_t grain = limit < CUT_ELEMENTS ? 1 : CUT_ELEMENTS;
    return evened(limit / grain * grain, extent, grain);
}

/* Square blocks read the inputs least often. A square input is not cut. */
static struct tiling blocking_in_copy(const struct gpublas_op *gemm)
{
    const int64_t element = (int64_t)gpublas_type_bytes(gemm->c.type);
    const int64_t room = COPY_LIMIT_BYTES / larger(element, 1), m = gemm->c.rows,
                  n = gemm->c.columns;
    const int64_t height = larger((int64_t)sqrt((double)room), room / n);
    struct tiling plan;
    plan.rows = gemm->a.structure ? m : even_cut(m, smaller(height, SIDE_LIMIT));
    plan.columns = even_cut(n, smaller(larger(room / plan.rows, 1), SIDE_LIMIT));
    plan.members = smaller(gemm->batch, larger(room / (plan.rows * plan.columns), 1));
    return plan;
}

/* How a product is cut, and where its blocks go. */
struct blocking {
    struct tiling blocks;
    struct check check;
    bool is_in_place;
    void *copy;
};

/* Each block of a copy sends its inputs to the device again, so a product of several is better off
 * in place. Its strips are a little narrower than those blocks, since more rows compete to be the
 * suspect. The members of a batch share no input, and may share an output. */
static struct blocking blocking_of(const struct gpublas_op *gemm, int threads)
{
    const struct tiling in_copy = blocking_in_copy(gemm);
    struct blocking plan = {in_copy,
                            .check = {.strip_columns = in_copy.columns, .threads = threads}};
    plan.is_in_place = operation_tile_count(gemm, in_copy) > 1 && gemm->batch == 1 &&
                       !gemm->c.structure && !operation_reads_output(gemm);
    if (plan.is_in_place) {
        plan.blocks.rows = gemm->a.structure ? gemm->c.rows : even_cut(gemm->c.rows, SIDE_LIMIT);
        plan.blocks.columns = even_cut(gemm->c.columns, SIDE_LIMIT);
        if (plan.blocks.rows > in_copy.rows)
            plan.check.strip_columns = divide_up(3 * in_copy.columns, 4);
    }
    return plan;
}

/* ---- One block */

/* It is a full rectangle even if the block is not, since a triangle has no cheap projection. */
static struct gpublas_view view_of_copy(const struct gpublas_op *block, void *memory)
{
    const struct gpublas_view *c = &block->c;
    const bool is_column_major = view_is_column_major(c);
    return (struct gpublas_view){.buffer = memory,
                                 .rows = c->rows,
                                 .columns = c->columns,
                                 .row_stride = is_column_major ? 1 : c->columns,
                                 .column_stride = is_column_major ? c->rows : 1,
                                 .batch_stride = block->batch > 1 ? c->rows * c->columns : 0,
                                 .type = c->type};
}

static void copy(const struct gpublas_op *block, void *memory, enum gpublas_direction direction)
{
    struct line_copy lines = {.host = view_by_lines(block->c), block->batch, memory, direction};
    line_copy_post(&lines);
    pool_finish(&lines.job, POOL_COPYING);
}

static void keep_diagonal_real(const struct gpublas_op *block, struct gpublas_view result)
{
    if (block->c.structure & GPUBLAS_REAL_DIAGONAL)
        view_make_diagonal_real(result, block->c.diagonal);
}

static bool is_good(const struct session *session, enum finding finding)
{
    return session->status == GPUBLAS_OK && finding == FOUND_RIGHT;
}

static void retire_as_wrong(struct device *device)
{
    pthread_mutex_lock(&device->lease);
    if (device->state == DEVICE_OPEN)
        device_retire(device, "its result failed verification, and the host recomputed it");
    pthread_mutex_unlock(&device->lease);
}

/* Unless all goes well, an output that is read stays as it was. */
static void run_block(struct session *session, enum finding *finding,
                      const struct gpublas_op *block, struct blocking plan)
{
    void *memory = plan.copy;
    const struct gpublas_view result = plan.is_in_place ? block->c : view_of_copy(block, memory);
    if (operation_reads_output(block)) {
        if (block->c.structure)
            memset(memory, 0, result.rows * result.columns * gpublas_type_bytes(result.type));
        copy(block, memory, GPUBLAS_UPLOAD);
        keep_diagonal_real(block, result);
    }
    struct parts terms;
    split_mirror(block, &terms);
    session->is_tentative = true;
    for (int i = 0; i < terms.count; i++) {
        terms.ops[i].c = result;
        session_run(session, &terms.ops[i]);
    }
    session->is_tentative = false;
    if (session->status != GPUBLAS_OK)
        return;
    struct caller_state caller;
    caller_state_set_aside(&caller);
    plan.check.used = session->dry_run.precision;
    *finding = verify_product(block, &result, plan.check);
    if (*finding == FOUND_WRONG)
        retire_as_wrong(session->device);
    caller_state_restore(&caller);
    if (*finding == FOUND_RIGHT && !plan.is_in_place) {
        keep_diagonal_real(block, result);
        copy(block, memory, GPUBLAS_DOWNLOAD);
    }
}

void verified_run(struct session *session, enum finding *finding, const struct gpublas_op *gemm,
                  int threads)
{
    struct blocking plan = blocking_of(gemm, threads);
    const struct tiling blocks = plan.blocks;
    if (!plan.is_in_place) {
        plan.copy = malloc(blocks.rows * blocks.columns * blocks.members *
                           gpublas_type_bytes(gemm->c.type));
        if (!plan.copy && is_good(session, *finding))
            *finding = FOUND_NOTHING;
    }
    for (int64_t serial = 0; serial < operation_tile_count(gemm, blocks); serial++) {
        const struct gpublas_op block = operation_tile(gemm, blocks, serial);
        if (view_stored_rows(&block.c, span_of(block.c.columns)).length == 0)
            continue;
        if (is_good(session, *finding))
            run_block(session, finding, &block, plan);
        if (!is_good(session, *finding))
            session_run_on_host(session, &block);
    }
    free(plan.copy);
}
