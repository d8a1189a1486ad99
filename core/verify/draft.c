#include "verify/draft.h"

#include "staging/line_copy.h"

#include <math.h>
#include <string.h>

enum {
    DRAFT_LIMIT_BYTES = 64 * MIB,
    /* Bounds the vectors of the check, and the errors among which a wrong element must
     * stand out. */
    SIDE_LIMIT = 16384,
};

/* The thickness of the fewest even cuts that are no thicker than `limit`. */
static int64_t even_cut(int64_t extent, int64_t limit)
{
    const int64_t grain = limit < CUT_ELEMENTS ? 1 : CUT_ELEMENTS;
    return evened(limit / grain * grain, extent, grain);
}

/* Square blocks read the inputs least often. A square input is not cut. */
struct draft_plan draft_plan(const struct gpublas_op *gemm)
{
    const int64_t element = (int64_t)gpublas_type_bytes(gemm->c.type);
    const int64_t room = DRAFT_LIMIT_BYTES / larger(element, 1), m = gemm->c.rows,
                  n = gemm->c.columns;
    const int64_t height = larger((int64_t)sqrt((double)room), room / n);
    struct draft_plan plan;
    plan.rows = gemm->a.structure ? m : even_cut(m, smaller(height, SIDE_LIMIT));
    plan.columns = even_cut(n, smaller(larger(room / plan.rows, 1), SIDE_LIMIT));
    plan.members = smaller(gemm->batch, larger(room / (plan.rows * plan.columns), 1));
    plan.blocks =
        divide_up(m, plan.rows) * divide_up(n, plan.columns) * divide_up(gemm->batch, plan.members);
    plan.bytes = plan.rows * plan.columns * plan.members * element;
    return plan;
}

/* Takes the lowest digit from a block's serial number. */
static struct span next_cut(int64_t *serial, int64_t thickness, int64_t extent)
{
    const int64_t cuts = divide_up(extent, thickness), index = *serial % cuts;
    *serial /= cuts;
    return span_from(index * thickness, thickness, extent);
}

bool draft_block(const struct gpublas_op *gemm, const struct draft_plan *plan, int64_t serial,
                 struct gpublas_op *block)
{
    struct piece piece;
    piece.window.rows = next_cut(&serial, plan->rows, gemm->c.rows);
    piece.window.columns = next_cut(&serial, plan->columns, gemm->c.columns);
    piece.members = next_cut(&serial, plan->members, gemm->batch);
    *block = operation_piece(gemm, piece);
    return view_stored_rows(&block->c, span_of(block->c.columns)).length > 0;
}

static struct gpublas_view view_of_draft(const struct gpublas_op *block, void *memory)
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
    const struct line_copy lines = {view_by_lines(block->c), block->batch, memory, direction};
    line_copy_run(&lines, span_of(line_copy_elements(&lines)));
}

static void keep_diagonal_real(const struct gpublas_op *block, char *memory)
{
    if (block->c.structure & GPUBLAS_REAL_DIAGONAL)
        view_make_diagonal_real(view_of_draft(block, memory), block->c.diagonal);
}

void draft_begin(const struct gpublas_op *block, void *memory, struct parts *terms)
{
    if (operation_reads_output(block)) {
        if (block->c.structure)
            memset(memory, 0, block->c.rows * block->c.columns * gpublas_type_bytes(block->c.type));
        copy(block, memory, GPUBLAS_UPLOAD);
        keep_diagonal_real(block, memory);
    }
    split_mirror(block, terms);
    for (int i = 0; i < terms->count; i++)
        terms->ops[i].c = view_of_draft(block, memory);
}

void draft_commit(const struct gpublas_op *block, void *memory)
{
    keep_diagonal_real(block, memory);
    copy(block, memory, GPUBLAS_DOWNLOAD);
}
