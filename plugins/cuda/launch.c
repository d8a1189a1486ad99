#include "cuda/launch.h"

#include "common/gemm.h"
#include "cuda/gemm_dmma.h"
#include "cuda/modules.h"

#include <string.h>

static bool is_dmma(const struct gemm_tiling *tiling)
{
    return strcmp(tiling->family, "dmma") == 0;
}

/* A matrix as the copy engine sees it: lines of contiguous elements. */
struct lines {
    int64_t length, count, stride;
    bool along_k;
};

static struct lines lines_of(const struct gpublas_view *view, bool k_runs_down)
{
    if (view->row_stride == 1)
        return (struct lines){view->rows, view->columns, view->column_stride, k_runs_down};
    return (struct lines){view->columns, view->rows, view->row_stride, !k_runs_down};
}

static struct lines lines_of_a(const struct gpublas_op *op) { return lines_of(&op->a, false); }

static struct lines lines_of_b(const struct gpublas_op *op) { return lines_of(&op->b, true); }

static bool suits_copy_engine(const struct gpublas_view *view, struct lines lines)
{
    const int64_t bytes = (int64_t)gpublas_type_bytes(view->type), coordinate_limit = 1 << 29;
    return (view->row_stride == 1 || view->column_stride == 1) && view->offset * bytes % 16 == 0 &&
           lines.stride * bytes % 16 == 0 && lines.stride >= lines.length &&
           lines.stride < coordinate_limit && lines.count < coordinate_limit;
}

static enum gpublas_status check_dmma(const struct gpublas_op *op)
{
    if (op->a.columns == 0 || gpublas_scalar_is_zero(op->alpha))
        return fail(GPUBLAS_UNSUPPORTED, "it needs a product to compute");
    if (!suits_copy_engine(&op->a, lines_of_a(op)) || !suits_copy_engine(&op->b, lines_of_b(op)) ||
        op->c.row_stride != 1)
        return fail(GPUBLAS_UNSUPPORTED,
                    "it needs operands in lines that start on 16-byte boundaries");
    return GPUBLAS_OK;
}

static enum gpublas_status find_function(struct gpublas_plugin_device *device,
                                         const struct gpublas_op *op,
                                         const struct gemm_tiling *tiling, CUfunction *function)
{
    static const char *const entries[2][2] = {{"gemm_nt", "gemm_nn"}, {"gemm_tt", "gemm_tn"}};
    if (!is_dmma(tiling))
        return module_function(device, op->c.type, op->kernel, "gemm", function);
    TRY(check_dmma(op));
    return module_function(device, op->c.type, op->kernel,
                           entries[lines_of_a(op).along_k][lines_of_b(op).along_k], function);
}

static enum gpublas_status examine(struct gpublas_plugin_device *device,
                                   const struct gpublas_op *op, const struct gemm_tiling *tiling,
                                   struct gemm_speed *speed)
{
    CUfunction function;
    TRY(IN_CONTEXT(device, find_function(device, op, tiling, &function)));

    /* Fused multiply-adds per clock on one multiprocessor, and the part of them that we reach. */
    double lanes = device->architecture <= 80 ? 64 : 128;
    if (!is_dmma(tiling) && gpublas_type_is_double(op->c.type))
        lanes /= device->f32_to_f64_speed;
    const double efficiency = is_dmma(tiling) ? 0.8 : 0.4;
    *speed = (struct gemm_speed){device->multiprocessors,
                                 2e3 * device->clock_kilohertz * lanes * efficiency};
    return GPUBLAS_OK;
}

enum gpublas_status launch_supports(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer)
{
    return gemm_supports(device, op, offer, examine);
}

static enum gpublas_status map_operand(CUtensorMap *map, const struct gpublas_view *view,
                                       struct lines lines, int tile_extent, int tile_depth)
{
    const bool is_double = gpublas_type_is_double(view->type);
    const size_t element = gpublas_type_bytes(view->type), real = is_double ? 8 : 4;
    const cuuint64_t sizes[] = {lines.length * element / real, lines.count};
    const cuuint64_t strides[] = {lines.stride * element};
    const cuuint32_t box[] = {DMMA_LINE_BYTES / real, lines.along_k ? tile_extent : tile_depth};
    const cuuint32_t steps[] = {1, 1};
    return CU(cuTensorMapEncodeTiled, map,
              is_double ? CU_TENSOR_MAP_DATA_TYPE_FLOAT64 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2,
              (char *)view->buffer + view->offset * element, sizes, strides, box, steps,
              CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
              CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

static enum gpublas_status launch(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    struct gemm_tiling tiling;
    CUfunction function;
    TRY(gemm_tiling_parse(op->kernel, &tiling));
    TRY(find_function(queue->device, op, &tiling, &function));

    struct gemm_arguments common = gemm_arguments_for(op);
    void *a = op->a.buffer, *b = op->b.buffer, *c = op->c.buffer;
    void *arguments[] = {&a, &b, &c, &common.shape, &common.alpha, &common.beta};
    int blocks = (int)gemm_tiles(&tiling, op);
    if (blocks == 0)
        return GPUBLAS_OK;
    if (!is_dmma(&tiling))
        return CU(cuLaunchKernel, function, blocks, 1, 1, tiling.threads_m * tiling.threads_n, 1, 1,
                  0, queue->stream, arguments, NULL);

    _Alignas(128) CUtensorMap maps[2];
    TRY(map_operand(&maps[0], &op->a, lines_of_a(op), tiling.m, tiling.k));
    TRY(map_operand(&maps[1], &op->b, lines_of_b(op), tiling.n, tiling.k));
    arguments[0] = &maps[0];
    arguments[1] = &maps[1];
    if (blocks > queue->device->multiprocessors)
        blocks = queue->device->multiprocessors;
    TRY(CU(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           DMMA_SHARED_BYTES));
    return CU(cuLaunchKernel, function, blocks, 1, 1, DMMA_THREADS, 1, 1, DMMA_SHARED_BYTES,
              queue->stream, arguments, NULL);
}

enum gpublas_status launch_submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    return IN_CONTEXT(queue->device, launch(queue, op));
}
