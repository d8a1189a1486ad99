#include "common/gemm.h"

#include "common/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DIMENSION_LIMIT = 1024,
    /* Outputs, and operands in flight, that one thread keeps in registers. */
    THREAD_WORK_LIMIT = 256,
};

/* Reads `lead` and then a dimension. Once one read has failed, *cursor is NULL. */
static int read_dimension(const char **cursor, char lead)
{
    char *end = NULL;
    const char *at = *cursor;
    const long number =
        at && at[0] == lead && at[1] >= '1' && at[1] <= '9' ? strtol(at + 1, &end, 10) : 0;
    *cursor = number <= DIMENSION_LIMIT ? end : NULL;
    return *cursor ? (int)number : 1;
}

static bool divides_among_threads(const struct gemm_tiling *tiling)
{
    const int threads = tiling->threads_m * tiling->threads_n;
    return tiling->m % tiling->threads_m == 0 && tiling->n % tiling->threads_n == 0 &&
           tiling->m * tiling->k % threads == 0 && tiling->n * tiling->k % threads == 0 &&
           tiling->m * tiling->n / threads <= THREAD_WORK_LIMIT &&
           (tiling->m + tiling->n) * tiling->k / threads <= THREAD_WORK_LIMIT;
}

enum gpublas_status gemm_tiling_parse(const char *kernel, struct gemm_tiling *tiling)
{
    *tiling = (struct gemm_tiling){.threads_m = 16, .threads_n = 16};
    const size_t length = strcspn(kernel, "_");
    const char *at = length < sizeof tiling->family ? kernel + length : NULL;
    if (at)
        memcpy(tiling->family, kernel, length);
    tiling->m = read_dimension(&at, '_');
    tiling->n = read_dimension(&at, 'x');
    tiling->k = read_dimension(&at, 'x');
    if (at && *at) {
        tiling->threads_m = read_dimension(&at, '_');
        tiling->threads_n = read_dimension(&at, 'x');
    }
    if (!at || *at)
        return fail(GPUBLAS_UNSUPPORTED, "expected a kernel name such as portable_64x64x16");
    if (strcmp(tiling->family, PORTABLE_FAMILY) == 0 && !divides_among_threads(tiling))
        return fail(GPUBLAS_UNSUPPORTED, "the tile does not divide among the threads");
    return GPUBLAS_OK;
}

size_t gemm_portable_shared_bytes(const struct gemm_tiling *tiling, enum gpublas_type type)
{
    return gpublas_type_bytes(type) * tiling->k * (tiling->m + tiling->n + 2 * GEMM_PANEL_PADDING);
}

static struct matrix_layout layout_of(const struct gpublas_view *view)
{
    return (struct matrix_layout){view->offset, view->row_stride, view->column_stride,
                                  view->conjugate};
}

static union gemm_scalar scalar_as(enum gpublas_type type, struct gpublas_scalar scalar)
{
    if (gpublas_type_is_double(type))
        return (union gemm_scalar){.wide = {scalar.real, scalar.imaginary}};
    return (union gemm_scalar){.narrow = {(float)scalar.real, (float)scalar.imaginary}};
}

struct gemm_arguments gemm_arguments_for(const struct gpublas_op *op)
{
    const int64_t k = gpublas_scalar_is_zero(op->alpha) ? 0 : op->a.columns;
    return (struct gemm_arguments){
        .shape = {op->c.rows, op->c.columns, k, layout_of(&op->a), layout_of(&op->b),
                  layout_of(&op->c)},
        .alpha = scalar_as(op->c.type, k ? op->alpha : (struct gpublas_scalar){0, 0}),
        .beta = scalar_as(op->c.type, op->beta),
    };
}

int64_t gemm_tiles(const struct gemm_tiling *tiling, const struct gpublas_op *op)
{
    return ((op->c.rows + tiling->m - 1) / tiling->m) *
           ((op->c.columns + tiling->n - 1) / tiling->n);
}

static double estimate_seconds(const struct gemm_tiling *tiling, const struct gpublas_op *op,
                               struct gemm_speed speed)
{
    /* Starting and storing a tile takes about as long as this many steps of k. */
    const double overhead_steps = 48;
    const int64_t waves = (gemm_tiles(tiling, op) + speed.units - 1) / speed.units;
    const double step_flops =
        (gpublas_type_is_complex(op->c.type) ? 8.0 : 2.0) * tiling->m * tiling->n;
    return (double)waves * step_flops * ((double)op->a.columns + overhead_steps) / speed.unit_flops;
}

static enum gpublas_status offer_kernel(struct gpublas_plugin_device *device,
                                        const struct gpublas_op *op, struct gpublas_offer *offer,
                                        gemm_examiner *examine)
{
    struct gemm_tiling tiling;
    struct gemm_speed speed;
    TRY(gemm_tiling_parse(op->kernel, &tiling));
    if (gemm_tiles(&tiling, op) > INT32_MAX / 2)
        return fail(GPUBLAS_UNSUPPORTED, "too many tiles for one launch");
    TRY(examine(device, op, &tiling, &speed));
    snprintf(offer->kernel, sizeof offer->kernel, "%s", op->kernel);
    offer->seconds = estimate_seconds(&tiling, op, speed);
    return GPUBLAS_OK;
}

enum gpublas_status gemm_supports(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                                  struct gpublas_offer *offer, gemm_examiner *examine)
{
    static const char *const defaults[] = {"portable_64x64x8", "portable_32x32x8_8x8",
                                           "portable_8x8x4_2x2"};
    if (op->primitive != GPUBLAS_GEMM || op->c.type > GPUBLAS_C64 || op->a.type != op->c.type ||
        op->b.type != op->c.type)
        return fail(GPUBLAS_UNSUPPORTED, "no kernel for this primitive or these types");
    if (op->kernel)
        return offer_kernel(device, op, offer, examine);

    enum gpublas_status status = GPUBLAS_UNSUPPORTED;
    struct gpublas_op named = *op;
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults && status == GPUBLAS_UNSUPPORTED;
         i++) {
        named.kernel = defaults[i];
        status = offer_kernel(device, &named, offer, examine);
    }
    return status;
}
