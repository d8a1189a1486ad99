/* The fastest way to one matrix product that its precision permits. */
#include "blas/ops.h"
#include "blas/sequence.h"
#include "blas/split.h"

#include <math.h>

/* Below this m * n * k, or this time, no copy of an operand can pay for its launch. */
#define REPACK_VOLUME 1e8
#define REPACK_SECONDS 25e-6

/* Estimates are rough, so a longer way round must promise this much. */
#define REQUIRED_GAIN 1.15

/* Watchdogs allow 2 s or more, and an estimate may be several times too low. */
#define LONGEST_LAUNCH_SECONDS 0.25

static double seconds_for(struct device *device, const struct gpublas_op *op)
{
    struct gpublas_offer offer;
    return device_offer(device, op, &offer) ? offer.seconds : INFINITY;
}

bool has_aligned_lines(const struct gpublas_view *view)
{
    const int64_t stride = view_by_lines(*view).column_stride;
    return (view->offset | stride) * gpublas_type_bytes(view->type) % 16 == 0;
}

/* ---- IEEE arithmetic */

static bool may_repack(const struct gpublas_op *gemm)
{
    return gemm->batch == 1 && !(has_aligned_lines(&gemm->a) && has_aligned_lines(&gemm->b)) &&
           (double)gemm->c.rows * (double)gemm->c.columns * (double)gemm->a.columns >=
               REPACK_VOLUME;
}

/* Replaces an input by its place in scratch, and gives the pack that fills that. A staircase keeps
 * the band of its triangle, which says what to copy. */
static struct gpublas_op repacking(struct emitter *emitter, struct gpublas_view *input)
{
    struct gpublas_op pack = copying(plain(*input), emitter_scratch_like(emitter, input));
    const uint16_t structure = input->structure;
    *input = pack.c;
    input->structure = structure;
    pack.c.structure = structure ? GPUBLAS_BANDED : 0;
    return pack;
}

/* With misaligned inputs copied first; Inf if there are none, or there is no room. */
static double seconds_repacked(const struct emitter *emitter, struct gpublas_op gemm)
{
    if (!may_repack(&gemm))
        return INFINITY;
    struct emitter trial = {.scratch_used = emitter->scratch_used};
    struct gpublas_view *inputs[] = {&gemm.a, &gemm.b};
    double seconds = 0;
    for (int i = 0; i < COUNT_OF(inputs); i++)
        if (!has_aligned_lines(inputs[i])) {
            struct gpublas_op pack = repacking(&trial, inputs[i]);
            pack.a.buffer = NULL;
            seconds += seconds_for(emitter->device, &pack);
        }
    if (trial.scratch_used > (double)emitter->scratch_limit)
        return INFINITY;
    return seconds + seconds_for(emitter->device, &gemm);
}

static bool gains_from_repacking(const struct emitter *emitter, const struct gpublas_op *gemm)
{
    if (!may_repack(gemm))
        return false;
    const double direct = seconds_for(emitter->device, gemm);
    return direct > REPACK_SECONDS && seconds_repacked(emitter, *gemm) * REQUIRED_GAIN < direct;
}

static enum gpublas_status lower_in_ieee(struct emitter *emitter, struct gpublas_op gemm)
{
    if (gains_from_repacking(emitter, &gemm)) {
        TRY(has_aligned_lines(&gemm.a) ? GPUBLAS_OK
                                       : emit_primitive(emitter, repacking(emitter, &gemm.a)));
        TRY(has_aligned_lines(&gemm.b) ? GPUBLAS_OK
                                       : emit_primitive(emitter, repacking(emitter, &gemm.b)));
    }
    return emit_primitive(emitter, gemm);
}

/* ---- Narrow matrix units */

/* The size of the windows into which c is cut. k stays whole, for the guard to judge. */
struct cut {
    int64_t rows, columns;
    double seconds;             /* for all of them */
    bool fits;                  /* each one's scratch keeps to the limit */
    struct gpublas_offer offer; /* for the first */
};

static bool is_whole(const struct gpublas_op *gemm, struct cut cut)
{
    return cut.rows == gemm->c.rows && cut.columns == gemm->c.columns;
}

/* The largest cut that fits, or else the smallest. Returns false if the device has no kernel. */
static bool cut_to_fit(const struct emitter *emitter, const struct gpublas_op *gemm,
                       struct cut *cut)
{
    const int64_t m = gemm->c.rows, n = gemm->c.columns;
    struct gpublas_offer *offer = &cut->offer;
    struct gpublas_op window = *gemm;
    for (*cut = (struct cut){.rows = m, .columns = n};;) {
        if (!device_offer(emitter->device, &window, offer))
            return false;
        cut->fits =
            offer->scratch_bytes == 0 ||
            emitter->scratch_used + (double)offer->scratch_bytes <= (double)emitter->scratch_limit;
        if (cut->fits || larger(cut->rows, cut->columns) <= CUT_ELEMENTS)
            break;
        int64_t *longer = cut->rows > cut->columns ? &cut->rows : &cut->columns;
        *longer = halved(*longer);
        window = operation_window(gemm, span_of(cut->rows), span_of(cut->columns));
        window.c.structure = 0;
    }
    const double share = gemm->c.structure && !is_whole(gemm, *cut) ? 0.5 : 1;
    cut->seconds = share * offer->seconds * (double)divide_up(m, cut->rows) *
                   (double)divide_up(n, cut->columns);
    return true;
}

/* Returns why the product should use IEEE arithmetic instead; else NULL. */
static const char *plan_narrow(const struct emitter *emitter, const struct gpublas_op *gemm,
                               const struct gpublas_op *in_ieee, struct cut *cut)
{
    if (!cut_to_fit(emitter, gemm, cut))
        return FALLBACK_NO_KERNEL;
    const double ieee_seconds =
        fmin(seconds_for(emitter->device, in_ieee), seconds_repacked(emitter, *in_ieee));
    if (cut->fits && cut->seconds * REQUIRED_GAIN < ieee_seconds)
        return NULL;
    return cut->fits && is_whole(gemm, *cut) ? FALLBACK_SLOWER : FALLBACK_MEMORY;
}

static enum gpublas_status lower_windows(struct emitter *emitter, const struct gpublas_op *gemm,
                                         struct cut cut)
{
    const struct tiling tiling = {cut.rows, cut.columns, gemm->batch};
    for (int64_t serial = 0; serial < operation_tile_count(gemm, tiling); serial++) {
        const struct gpublas_op window = operation_tile(gemm, tiling, serial);
        struct parts parts;
        split_triangle_window(&window, &parts);
        for (int i = 0; i < parts.count; i++)
            TRY(product_lower(emitter, parts.ops[i]));
    }
    return GPUBLAS_OK;
}

static enum gpublas_status lower_as_permitted(struct emitter *emitter, struct gpublas_op gemm)
{
    struct cut cut;
    /* The kernels for narrow types have workspaces too. */
    if (type_is_narrow(gemm.a.type) && cut_to_fit(emitter, &gemm, &cut)) {
        if (!is_whole(&gemm, cut))
            return lower_windows(emitter, &gemm, cut);
        if (!precision_is_narrow(gemm.precision) && !gains_from_repacking(emitter, &gemm))
            return emit_offered_primitive(emitter, gemm, &cut.offer);
    }
    if (!precision_is_narrow(gemm.precision))
        return lower_in_ieee(emitter, gemm);
    struct gpublas_op in_ieee = gemm;
    in_ieee.precision = GPUBLAS_IEEE;
    gemm.kernel = NULL;
    const char *fallback = plan_narrow(emitter, &gemm, &in_ieee, &cut);
    if (!fallback)
        return is_whole(&gemm, cut) ? emit_offered_primitive(emitter, gemm, &cut.offer)
                                    : lower_windows(emitter, &gemm, cut);

    struct dry_run *total = emitter->dry_run, instead = {.fallback = fallback};
    emitter->dry_run = &instead;
    const enum gpublas_status status = lower_in_ieee(emitter, in_ieee);
    emitter->dry_run = total;
    dry_run_add(total, &instead);
    return status;
}

/* ---- Watchdogs */

static bool is_watched(const struct emitter *emitter)
{
    return emitter->device->info.capabilities & GPUBLAS_HAS_WATCHDOG;
}

/* Halves the batch, or else the longest side that may be cut. An emulation may fall back, so it is
 * judged by its time in IEEE arithmetic. */
static enum gpublas_status lower_in_short_launches(struct emitter *emitter, struct gpublas_op gemm)
{
    struct gpublas_op in_ieee = gemm;
    in_ieee.precision = gemm.precision == GPUBLAS_EMULATED ? GPUBLAS_IEEE : gemm.precision;
    const double seconds = seconds_for(emitter->device, &in_ieee);
    const int64_t m = gemm.c.rows, n = gemm.c.columns, longer = larger(m, n);
    const int64_t k =
        operation_is_reproducible(&gemm) || gpublas_type_is_half(gemm.c.type) ? 0 : gemm.a.columns;
    if (seconds <= LONGEST_LAUNCH_SECONDS || isinf(seconds) ||
        (gemm.batch == 1 && larger(longer, k) <= CUT_ELEMENTS))
        return lower_as_permitted(emitter, gemm);
    if (gemm.batch > 1) {
        struct piece first = piece_of_all(&gemm), second = first;
        first.members = span_of(gemm.batch / 2);
        second.members = span_between(gemm.batch / 2, gemm.batch);
        TRY(product_lower(emitter, operation_piece(&gemm, first)));
        return product_lower(emitter, operation_piece(&gemm, second));
    }
    if (k > longer) {
        TRY(product_lower(emitter, operation_depth(&gemm, span_of(halved(k)))));
        return product_lower(emitter, operation_depth(&gemm, span_between(halved(k), k)));
    }
    return lower_windows(emitter, &gemm,
                         (struct cut){m > n ? halved(m) : m, .columns = m > n ? n : halved(n)});
}

/* Kernels are fastest with a column-major c. But a complex multiply-add rounds differently once its
 * factors change places, so a reproducible one stays as it was described. */
static struct gpublas_op oriented(struct gpublas_op gemm)
{
    const bool is_fixed = operation_is_reproducible(&gemm) && gpublas_type_is_complex(gemm.c.type);
    return is_fixed ? gemm : operation_upright(&gemm);
}

enum gpublas_status product_lower(struct emitter *emitter, struct gpublas_op gemm)
{
    const double scratch_used = emitter->scratch_used;
    const bool is_staircase = view_is_staircase(&gemm.a);
    if (gemm.a.structure && !is_staircase)
        TRY(emitter_pack(emitter, &gemm.a));
    gemm.scratch_allowance = emitter_allowance(emitter);
    gemm.spare = fmax(gemm.spare, emitter->spare);
    TRY((is_watched(emitter) && !is_staircase ? lower_in_short_launches
                                              : lower_as_permitted)(emitter, oriented(gemm)));
    emitter->scratch_used = scratch_used;
    return GPUBLAS_OK;
}

/* Its kernel may be a slower one than the halves of its triangle would get. */
bool staircase_is_quick(const struct emitter *emitter, struct gpublas_op gemm,
                        enum gpublas_precision precision)
{
    const double halves_over_rectangle = 0.7, halves_launch_seconds = 30e-6;
    gemm = oriented(gemm);
    /* Nothing is built for an op without buffers. */
    gemm.a.buffer = gemm.b.buffer = gemm.c.buffer = NULL;
    gemm.scratch_allowance = emitter_allowance(emitter);
    gemm.precision = emitter->may_flush ? GPUBLAS_FTZ : gemm.precision;
    const double direct = seconds_for(emitter->device, &gemm);
    if (direct < halves_launch_seconds)
        return true;
    if (isinf(direct) || (is_watched(emitter) && direct > LONGEST_LAUNCH_SECONDS))
        return false;
    struct gpublas_op rectangle = gemm;
    rectangle.a.structure = rectangle.b.structure = 0;
    double of_rectangle = seconds_for(emitter->device, &rectangle);
    rectangle.precision = precision;
    if (precision_is_narrow(precision))
        of_rectangle = fmin(of_rectangle, seconds_for(emitter->device, &rectangle));
    return fmin(direct, seconds_repacked(emitter, gemm)) <
           halves_launch_seconds + halves_over_rectangle * of_rectangle;
}
