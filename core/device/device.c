#include "device/device.h"

#include "base/log.h"
#include "base/text.h"
#include "op/view.h"

#include <math.h>

void device_retire(struct device *device, const char *cause)
{
    if (atomic_exchange(&device->is_retired, true))
        return;
    text_format(device->problem, sizeof device->problem, "%s", cause);
    device->state = DEVICE_UNUSABLE;
    log_message(GPUBLAS_LOG_WARN, "%s failed and will not be used again; no result is affected: %s",
                device->id, cause);
}

bool device_open(struct device *device)
{
    if (device->state == DEVICE_LISTED && start_lock_take(&device->opening)) {
        if (device->state == DEVICE_LISTED) {
            if (device->plugin->open(device->index, &device->handle) == GPUBLAS_OK) {
                log_message(GPUBLAS_LOG_INFO, "started %s (%s)", device->id, device->info.name);
                tuning_load(&device->tuning, device->plugin_name, &device->info);
                device->state = DEVICE_OPEN;
            } else {
                device->failed_to_open = true;
                device_retire(device, device->plugin->last_error());
            }
        }
        start_lock_release(&device->opening);
    }
    return device->state == DEVICE_OPEN;
}

enum gpublas_status device_alloc(const struct device *device, int64_t bytes,
                                 struct gpublas_memory *memory)
{
    const struct gpublas_plugin *plugin = device->plugin;
    const int tenths = device->info.capabilities & GPUBLAS_OVERCOMMITS ? 5 : 9;
    uint64_t free_bytes;
    /* Asking takes about as long as a small call. */
    if (bytes > (int64_t)(4 * MIB) && PLUGIN_HAS(plugin, free_bytes) &&
        plugin->free_bytes(device->handle, &free_bytes) == GPUBLAS_OK &&
        (uint64_t)bytes > free_bytes / 10 * tenths)
        return GPUBLAS_OUT_OF_MEMORY;
    return plugin->alloc(device->handle, GPUBLAS_MEMORY_DEVICE, bytes, memory);
}

/* Whether the device can still finish an empty queue. */
static enum gpublas_status probe(const struct device *device)
{
    const struct gpublas_plugin *plugin = device->plugin;
    struct gpublas_plugin_queue *queue;
    struct gpublas_plugin_event *event = NULL;
    TRY(plugin->queue_new(device->handle, &queue));
    enum gpublas_status status = plugin->record(queue, &event);
    if (status == GPUBLAS_OK)
        status = plugin->sync(event, true);
    if (event)
        status = first_failure(status, plugin->event_free(event));
    return first_failure(status, plugin->queue_free(queue));
}

static _Thread_local double building_seconds;

double device_building_seconds(void) { return building_seconds; }

static bool offers(struct device *device, struct gpublas_op op, const char *kernel,
                   struct gpublas_offer *offer)
{
    op.kernel = kernel;
    op.precision = device_precision(device, &op);
    *offer = (struct gpublas_offer){.size = sizeof *offer};
    const double start = seconds_now();
    const enum gpublas_status status = device->plugin->supports(device->handle, &op, offer);
    /* A plain answer takes microseconds, and is part of a call's true cost. */
    const double seconds = seconds_now() - start;
    building_seconds += seconds > 1e-3 ? seconds : 0;
    if (status == GPUBLAS_OK)
        return true;
    log_message(GPUBLAS_LOG_DEBUG, "%s declines %s: %s", device->id, kernel ? kernel : "the call",
                device->plugin->last_error());
    /* A device that was lost between calls may first show it here, in loading a kernel. */
    if (status == GPUBLAS_DEVICE_FAULT && device->state == DEVICE_OPEN &&
        probe(device) == GPUBLAS_DEVICE_FAULT)
        device_retire(device, device->plugin->last_error());
    return false;
}

static bool needs_f64(const struct gpublas_op *op)
{
    return gpublas_type_is_double(op->a.type) || gpublas_type_is_double(op->c.type) ||
           op->variant == GPUBLAS_REDUCE_WIDE_DOT;
}

static bool needs_f32(const struct gpublas_op *op)
{
    return !needs_f64(op) || op->variant == GPUBLAS_REDUCE_WIDE_DOT;
}

/* It has no buffers. */
static struct gpublas_op square_product(enum gpublas_type in, enum gpublas_type out, int64_t order)
{
    const struct gpublas_view model = {.row_stride = 1, .type = in},
                              input = view_laid_out(&model, order, order, 1, &(double){0});
    struct gpublas_op op = {sizeof op,  .alpha = {1, 0}, .a = input,
                            .b = input, .c = input,      .batch = 1};
    op.c.type = out;
    return op;
}

/* A kernel may decline one call for its layout or precision. One that declines the plainest, at
 * every precision, is a mistake in the file. */
static void resolve_doubt(struct device *device, const struct tuning_rule *rule,
                          struct gpublas_op op)
{
    if (op.primitive == GPUBLAS_GEMM)
        op = square_product(op.a.type, op.c.type, 1024);
    struct gpublas_offer offer;
    for (op.precision = GPUBLAS_TF32; op.precision >= GPUBLAS_IEEE; op.precision--)
        if (offers(device, op, rule->kernel, &offer))
            return;
    log_message(GPUBLAS_LOG_WARN, "%s: %s cannot run %s, of [%s]: %s", rule->file, device->id,
                rule->kernel, rule->section, device->plugin->last_error());
}

enum gpublas_precision device_precision(const struct device *device, const struct gpublas_op *op)
{
    const bool flushes = device->info.capabilities & GPUBLAS_CAN_F32_FTZ && needs_f32(op);
    return op->precision == GPUBLAS_FTZ && !flushes ? GPUBLAS_IEEE : op->precision;
}

static bool has_arithmetic_for(const struct device *device, const struct gpublas_op *op)
{
    const uint64_t has = device->info.capabilities,
                   f32 = GPUBLAS_CAN_F32 | (op->precision == GPUBLAS_FTZ ? GPUBLAS_CAN_F32_FTZ : 0);
    return (!needs_f32(op) || has & f32) && (!needs_f64(op) || has & GPUBLAS_CAN_F64);
}

bool device_offer(struct device *device, const struct gpublas_op *op, struct gpublas_offer *offer)
{
    if (!has_arithmetic_for(device, op))
        return false;
    if (op->kernel && offers(device, *op, op->kernel, offer))
        return true;
    for (int i = 0; i < device->tuning.rule_count; i++) {
        struct tuning_rule *rule = &device->tuning.rules[i];
        if (!tuning_rule_matches(rule, op))
            continue;
        if (offers(device, *op, rule->kernel, offer))
            return true;
        if (rule->is_in_doubt && !device->is_retired && atomic_exchange(&rule->is_in_doubt, false))
            resolve_doubt(device, rule, *op);
    }
    return offers(device, *op, NULL, offer);
}

double device_emulation_gain(struct device *device)
{
    const double least_gain = 3;
    struct gpublas_op op = square_product(GPUBLAS_F64, GPUBLAS_F64, 4096);
    struct gpublas_offer emulated, ieee;
    op.precision = GPUBLAS_EMULATED;
    if (!device_offer(device, &op, &emulated))
        return 0;
    op.precision = GPUBLAS_IEEE;
    const double gain = device_offer(device, &op, &ieee) ? ieee.seconds / emulated.seconds : 0;
    return gain >= least_gain && isfinite(gain) ? gain : 0;
}
