#include "common/self_check.h"

#include "common/arithmetic.h"
#include "common/cache.h"
#include "common/failure.h"
#include "common/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A product that takes this long outweighs its launch, and the wait for it. */
#define ENOUGH_SECONDS 0.5e-3
/* Another program's work may spoil a timing, which must not bar the device for good. */
#define CORRECTION_LIMIT 4.0

#define CACHE_FOLDER "checked"

/* What is known of one kernel. It never changes once it is in the list. */
struct finding {
    struct finding *next;
    char kernel[64];
    enum gpublas_type type;
    enum gpublas_precision precision;
    bool is_wrong;
    double correction; /* its time over the plugin's estimate; 0 if timing it failed */
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static enum gpublas_status first_failure(enum gpublas_status first, enum gpublas_status second)
{
    return first == GPUBLAS_OK ? second : first;
}

/* ---- Running products, by the plugin's own table and in a queue of their own */

struct runner {
    const struct self_check *check;
    struct gpublas_plugin_queue *queue;
    struct gpublas_plugin_event *event;
    struct gpublas_memory data, scratch;
    char *host;
};

static enum gpublas_status release(const struct runner *runner, struct gpublas_memory *memory)
{
    const struct gpublas_memory held = *memory;
    memory->buffer = NULL;
    return held.buffer ? runner->check->plugin->free(runner->check->device, held) : GPUBLAS_OK;
}

static enum gpublas_status renew(const struct runner *runner, struct gpublas_memory *memory,
                                 size_t bytes)
{
    struct gpublas_memory made = {0};
    TRY(release(runner, memory));
    if (bytes > 0)
        TRY(runner->check->plugin->alloc(runner->check->device, GPUBLAS_MEMORY_DEVICE, bytes,
                                         &made));
    *memory = made;
    return GPUBLAS_OK;
}

/* Gives the op its buffers, and the runner so many zeros on the host. */
static enum gpublas_status prepare(struct runner *runner, struct gpublas_op *op, size_t bytes,
                                   size_t host_bytes, struct gpublas_offer *offer)
{
    free(runner->host);
    if (!(runner->host = calloc(host_bytes, 1)))
        return out_of_host_memory();
    TRY(renew(runner, &runner->data, bytes));
    op->a.buffer = op->b.buffer = op->c.buffer = runner->data.buffer;
    *offer = (struct gpublas_offer){.size = sizeof *offer};
    TRY(runner->check->supports(runner->check->device, op, offer));
    TRY(renew(runner, &runner->scratch, offer->scratch_bytes));
    op->scratch = runner->scratch.buffer;
    return GPUBLAS_OK;
}

/* Waits for the queue even after a failure, since its work uses the runner's memory. */
static enum gpublas_status finish(struct runner *runner, enum gpublas_status status)
{
    const struct gpublas_plugin *plugin = runner->check->plugin;
    const enum gpublas_status recorded = plugin->record(runner->queue, &runner->event);
    return first_failure(status,
                         recorded == GPUBLAS_OK ? plugin->sync(runner->event, true) : recorded);
}

static enum gpublas_status copy(struct runner *runner, enum gpublas_direction direction,
                                size_t bytes)
{
    const struct gpublas_copy line = {sizeof line,    direction,           runner->host,
                                      bytes,          runner->data.buffer, .pitch = bytes,
                                      .width = bytes, .height = 1};
    return finish(runner, runner->check->plugin->copy2d(runner->queue, &line));
}

static enum gpublas_status run(struct runner *runner, const struct gpublas_op *op)
{
    return finish(runner, runner->check->plugin->submit(runner->queue, op));
}

static enum gpublas_status close_runner(struct runner *runner, enum gpublas_status status)
{
    const struct gpublas_plugin *plugin = runner->check->plugin;
    status = first_failure(status, release(runner, &runner->data));
    status = first_failure(status, release(runner, &runner->scratch));
    if (runner->event)
        status = first_failure(status, plugin->event_free(runner->event));
    free(runner->host);
    return first_failure(status, plugin->queue_free(runner->queue));
}

/* ---- Trials and timing */

static void report_wrong(struct self_check *check, const struct trial *trial)
{
    char message[512];
    snprintf(message, sizeof message,
             "%s got a test product of %s numbers wrong with the %s kernel %s. No kernel that does "
             "is used; no result is affected",
             check->chip, trial->exponent ? "subnormal" : "whole",
             gpublas_type_name(trial->op.a.type), trial->op.kernel);
    check->core->log(check->has_warned ? GPUBLAS_LOG_INFO : GPUBLAS_LOG_WARN, message);
    check->has_warned = true;
}

static enum gpublas_status run_trial(struct runner *runner, struct trial trial, bool *is_wrong)
{
    TRY(prepare(runner, &trial.op, trial.bytes, trial.bytes, &(struct gpublas_offer){0}));
    trial_fill(&trial, runner->host);
    TRY(copy(runner, GPUBLAS_UPLOAD, trial.bytes));
    TRY(run(runner, &trial.op));
    TRY(copy(runner, GPUBLAS_DOWNLOAD, trial.bytes));
    *is_wrong = !trial_is_right(&trial, runner->host);
    return GPUBLAS_OK;
}

static struct gpublas_view columns_of(enum gpublas_type type, int64_t rows, int64_t columns)
{
    return (struct gpublas_view){
        .rows = rows, .columns = columns, .row_stride = 1, .column_stride = rows, .type = type};
}

/* Each compute unit gets a product of 2 x 2 tiles. All their inputs are the same zeros. */
static enum gpublas_status time_at_depth(struct runner *runner, struct gpublas_op op, int64_t k,
                                         double *seconds, double *estimate)
{
    enum { REPEATS = 3 };
    const struct tiling tile = tiling_tile(op.kernel);
    const int64_t m = 2L * tile.m, n = 2L * tile.n;
    const size_t input_bytes = larger(m, n) * k * gpublas_type_bytes(op.a.type),
                 output = gpublas_type_bytes(op.c.type);
    op.a = columns_of(op.a.type, m, k);
    op.b = columns_of(op.b.type, k, n);
    op.c = columns_of(op.c.type, m, n);
    op.c.offset = (int64_t)(input_bytes / output);
    op.c.batch_stride = m * n;
    op.batch = runner->check->timed_units;

    struct gpublas_offer offer;
    TRY(prepare(runner, &op, input_bytes + op.batch * m * n * output, input_bytes, &offer));
    TRY(copy(runner, GPUBLAS_UPLOAD, input_bytes));
    *estimate = offer.seconds;
    *seconds = INFINITY;
    const double deadline = seconds_now() + 20 * ENOUGH_SECONDS;
    for (int i = 0; i < REPEATS && (i == 0 || seconds_now() < deadline); i++) {
        const double start = seconds_now();
        TRY(run(runner, &op));
        *seconds = fmin(*seconds, seconds_now() - start);
    }
    return GPUBLAS_OK;
}

static enum gpublas_status time_kernel(struct runner *runner, const struct gpublas_op *model,
                                       double *correction)
{
    double seconds = 0, estimate = 0;
    for (int64_t k = 64; k <= 4096 && seconds < ENOUGH_SECONDS; k *= 4)
        TRY(time_at_depth(runner, *model, k, &seconds, &estimate));
    *correction = fmin(fmax(seconds / estimate, 1 / CORRECTION_LIMIT), CORRECTION_LIMIT);
    return GPUBLAS_OK;
}

static enum gpublas_status judge(struct self_check *check, struct runner *runner,
                                 struct finding *finding)
{
    for (int i = 0; i < TRIAL_COUNT; i++) {
        const struct trial trial = trial_for(finding->kernel, finding->type, finding->precision, i);
        TRY(run_trial(runner, trial, &finding->is_wrong));
        if (finding->is_wrong) {
            report_wrong(check, &trial);
            return GPUBLAS_OK;
        }
    }
    /* An emulation takes no batch, and its time depends on its data. A kernel without tiles would
     * get too little work to time. */
    if (!check->timed_units || finding->precision == GPUBLAS_EMULATED ||
        tiling_tile(finding->kernel).m == 1) {
        finding->correction = 1;
        return GPUBLAS_OK;
    }
    const struct trial model = trial_for(finding->kernel, finding->type, finding->precision, 0);
    const enum gpublas_status status = time_kernel(runner, &model.op, &finding->correction);
    return status == GPUBLAS_DEVICE_FAULT ? status : GPUBLAS_OK;
}

static enum gpublas_status judge_on_device(struct self_check *check, struct finding *finding)
{
    struct runner runner = {.check = check};
    TRY(check->plugin->queue_new(check->device, &runner.queue));
    return close_runner(&runner, judge(check, &runner, finding));
}

/* ---- Remembering */

static uint64_t key_of(const struct self_check *check, const struct finding *finding)
{
    const int numbers[] = {finding->type, finding->precision, check->timed_units};
    return cache_hash(cache_hash(check->key, numbers, sizeof numbers), finding->kernel,
                      strlen(finding->kernel));
}

static bool read_pass(const struct self_check *check, struct finding *finding)
{
    size_t size = 0;
    unsigned char *entry =
        cache_read(check->core->cache_directory, CACHE_FOLDER, key_of(check, finding), &size);
    if (size == sizeof finding->correction)
        memcpy(&finding->correction, entry, size);
    free(entry);
    return finding->correction > 0;
}

/* A failure is not kept, so every process warns of it, and none inherits a passing fault. */
static void write_pass(const struct self_check *check, const struct finding *finding,
                       double seconds)
{
    char message[512];
    snprintf(message, sizeof message,
             "%s passed the self-check of the %s kernel %s in %.1f ms; its estimates are "
             "multiplied by %.2f",
             check->chip, gpublas_type_name(finding->type), finding->kernel, 1e3 * seconds,
             finding->correction);
    check->core->log(GPUBLAS_LOG_INFO, message);
    cache_write(check->core->cache_directory, CACHE_FOLDER, key_of(check, finding),
                (const unsigned char *)&finding->correction, sizeof finding->correction);
}

static enum gpublas_status toggle_capture_mode(const struct self_check *check)
{
    return check->toggle_capture_mode ? check->toggle_capture_mode() : GPUBLAS_OK;
}

static enum gpublas_status find_out(struct self_check *check, struct finding *finding)
{
    if (read_pass(check, finding))
        return GPUBLAS_OK;
    const double start = seconds_now();
    TRY(toggle_capture_mode(check));
    const enum gpublas_status status = judge_on_device(check, finding);
    TRY(first_failure(status, toggle_capture_mode(check)));
    if (finding->correction > 0)
        write_pass(check, finding, seconds_now() - start);
    return GPUBLAS_OK;
}

static enum gpublas_precision precision_of_kernel(const struct gpublas_op *op)
{
    return op->precision == GPUBLAS_EMULATED || op->precision == GPUBLAS_TF32 ? op->precision
                                                                              : GPUBLAS_IEEE;
}

static const struct finding *known(const struct self_check *check, const struct gpublas_op *op,
                                   const char *kernel)
{
    const struct finding *finding = check->findings;
    while (finding &&
           (finding->type != op->a.type || finding->precision != precision_of_kernel(op) ||
            strcmp(finding->kernel, kernel) != 0))
        finding = finding->next;
    return finding;
}

/* The caller holds the lock. If the trials could not run, the next offer tries again. */
static enum gpublas_status add_finding(struct self_check *check, const struct gpublas_op *op,
                                       const char *kernel, const struct finding **found)
{
    if ((*found = known(check, op, kernel)))
        return GPUBLAS_OK;
    struct finding *finding = malloc(sizeof *finding);
    if (!finding)
        return out_of_host_memory();
    *finding = (struct finding){.type = op->a.type, .precision = precision_of_kernel(op)};
    finding->next = check->findings;
    snprintf(finding->kernel, sizeof finding->kernel, "%s", kernel);
    const enum gpublas_status status = find_out(check, finding);
    if (status != GPUBLAS_OK) {
        free(finding);
        return status;
    }
    check->findings = finding;
    *found = finding;
    return GPUBLAS_OK;
}

enum gpublas_status self_check_offer(struct self_check *check, const struct gpublas_op *op,
                                     struct gpublas_offer *offer)
{
    const struct finding *finding = known(check, op, offer->kernel);
    /* With no buffers the op may never run, so only its time could matter. */
    const bool is_timed = check->timed_units && op->precision != GPUBLAS_EMULATED;
    if (!finding && (op->c.buffer || is_timed)) {
        pthread_mutex_lock(&check->lock);
        const enum gpublas_status status = add_finding(check, op, offer->kernel, &finding);
        pthread_mutex_unlock(&check->lock);
        TRY(op->c.buffer || status != GPUBLAS_OUT_OF_MEMORY ? status : GPUBLAS_OK);
    }
    if (finding && finding->is_wrong)
        return fail(GPUBLAS_UNSUPPORTED, "it failed its self-check on this device");
    /* Nothing about reproducible work may depend on a timing. */
    if (finding && finding->correction > 0 && op->precision != GPUBLAS_REPRODUCIBLE)
        offer->seconds *= finding->correction;
    return GPUBLAS_OK;
}

void self_check_free(struct self_check *check)
{
    for (struct finding *next, *finding = check->findings; finding; finding = next) {
        next = finding->next;
        free(finding);
    }
}
