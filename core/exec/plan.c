#include "exec/plan.h"

enum {
    /* Cuts fall on multiples of this, so that no kernel's tiles straddle one. */
    CUT_ELEMENTS = 128,
    BUFFER_ALIGNMENT = 256,
    /* Shorter runs of the caller's memory copy slowly, and smaller panels cost more than they hide.
     */
    LEAST_RUN_BYTES = 4096,
    LEAST_PANEL_BYTES = 1 << 20,
};

/* Lays out a matrix like `host` at *bytes, which it advances. Every line starts on a 16-byte
 * boundary, as the fastest kernels need, and long ones on a cache line. */
static struct gpublas_view lay_out(const struct gpublas_view *host, int64_t rows, int64_t columns,
                                   double *bytes)
{
    const int64_t element = (int64_t)gpublas_type_bytes(host->type);
    const bool column_major = view_is_column_major(host);
    const int64_t length = larger(column_major ? rows : columns, 1);
    const int64_t stride = round_up(length, (length * element >= 1024 ? 128 : 16) / element);
    const struct gpublas_view view = {
        .offset = *bytes < 0x1p62 ? (int64_t)*bytes / element : 0,
        .rows = rows,
        .columns = columns,
        .row_stride = column_major ? 1 : stride,
        .column_stride = column_major ? stride : 1,
        .type = host->type,
        .conjugate = host->conjugate,
    };
    const double size = (double)stride * (double)element * (double)(column_major ? columns : rows);
    *bytes += size < 0x1p62 ? (double)round_up((int64_t)size, BUFFER_ALIGNMENT) : size;
    return view;
}

static int64_t halved(int64_t extent) { return round_up(divide_up(extent, 2), CUT_ELEMENTS); }

struct plan plan_blocks(const struct gpublas_op *gemm, int64_t budget_bytes)
{
    struct plan plan = {.block = *gemm};
    int64_t m = gemm->c.rows, n = gemm->c.columns, k = gemm->a.columns;
    for (;;) {
        /* In floating point, since the whole of a huge product overflows. */
        double bytes = 0;
        plan.block.a = lay_out(&gemm->a, m, k, &bytes);
        plan.block.b = lay_out(&gemm->b, k, n, &bytes);
        plan.block.c = lay_out(&gemm->c, m, n, &bytes);
        if (bytes <= (double)budget_bytes || larger(larger(m, n), k) <= CUT_ELEMENTS) {
            plan.bytes = (int64_t)bytes;
            break;
        }
        /* Cutting k comes first, because it adds no traffic. */
        if (k > CUT_ELEMENTS && 2 * k >= larger(m, n))
            k = halved(k);
        else if (m > n)
            m = halved(m);
        else
            n = halved(n);
    }
    plan.blocks_m = divide_up(gemm->c.rows, m);
    plan.blocks_n = divide_up(gemm->c.columns, n);
    plan.blocks_k = k ? divide_up(gemm->a.columns, k) : 1;
    return plan;
}

double plan_traffic(const struct plan *plan, const struct gpublas_op *gemm)
{
    const double m = (double)gemm->c.rows, n = (double)gemm->c.columns, k = (double)gemm->a.columns;
    const double crossings_of_c = gpublas_scalar_is_zero(gemm->beta) ? 1 : 2;
    return (double)gpublas_type_bytes(gemm->c.type) *
           (m * k * (double)plan->blocks_n + k * n * (double)plan->blocks_m +
            m * n * crossings_of_c);
}

/* The thickness of the panels into which `extent` is cut. Each of its lines brings `weight`
 * elements across the link. */
static int64_t panel_thickness(int64_t extent, int64_t weight, int64_t element, bool cuts_runs)
{
    int64_t thickness =
        larger(divide_up(extent, PLAN_PANEL_LIMIT), divide_up(LEAST_PANEL_BYTES, weight * element));
    if (cuts_runs)
        thickness = larger(thickness, LEAST_RUN_BYTES / element);
    return round_up(thickness, CUT_ELEMENTS);
}

/* The computed corner of C grows as a square. That releases the most work for the bytes uploaded,
 * so the device starts early, and each output is computed once, over all of the block's k. */
int plan_steps(const struct gpublas_op *block, struct step steps[PLAN_STEP_LIMIT])
{
    const int64_t m = block->c.rows, n = block->c.columns, k = block->a.columns;
    const int64_t element = (int64_t)gpublas_type_bytes(block->c.type);
    const int64_t height = panel_thickness(m, k + n, element, true);
    const int64_t width = panel_thickness(n, k + m, element, !view_is_column_major(&block->b));

    int count = 0;
    for (int64_t rows = 0, columns = 0; rows < m || columns < n; count++) {
        const bool grows_down = rows < m && (rows <= columns || columns == n);
        const bool grows_across = !grows_down || columns == 0;
        struct step *step = &steps[count];
        step->a_rows = (struct span){rows, grows_down ? smaller(height, m - rows) : 0};
        step->b_columns = (struct span){columns, grows_across ? smaller(width, n - columns) : 0};
        rows = span_end(step->a_rows);
        columns = span_end(step->b_columns);
        step->output = grows_down ? (struct window){step->a_rows, span_of(columns)}
                                  : (struct window){span_of(rows), step->b_columns};
    }
    return count;
}
