#include "dispatch/costs.h"

#include "base/cpus.h"
#include "base/text.h"
#include "lapack/calls.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rates are per second. They are fitted to the timings in tests/dispatch/recorded. */
#define CORE_MEMORY_BYTES 10e9
#define THREAD_WAKING_SECONDS 100e-6
#define CALL_LATENCY_SECONDS 250e-6

/* A device that has not started is taken to be a good one, or it would never get the chance. */
#define TYPICAL_PINNED_BYTES 45e9
#define TYPICAL_DEVICE_FLOPS 30e12

/* ---- The host */

double host_best_seconds(struct host *host, const struct call *call, int tries)
{
    double best = INFINITY;
    for (int i = 0; i < tries; i++) {
        const double start = seconds_now();
        hosts_run(host, call);
        best = fmin(best, seconds_now() - start);
    }
    return best;
}

/* One core's f64 rate, from a product too small for any host to thread. */
static double measure_core_flops(struct host *host)
{
    enum { N = 64, ELEMENTS = N * N, TRIES = 16 };
    double *memory = malloc(sizeof(double[2][ELEMENTS]));
    if (!memory)
        return 100e9;
    for (int i = 0; i < ELEMENTS; i++)
        memory[i] = 1 + i % 7;
    const struct call call = {.routine = routine_table[ROUTINE_dgemm],
                              .trans_a = 'N',
                              .trans_b = 'N',
                              .m = N,
                              .n = N,
                              .k = N,
                              .alpha = &(double){1},
                              .beta = &(double){0},
                              .a = memory,
                              .b = memory,
                              .c = memory + ELEMENTS,
                              .lda = N,
                              .ldb = N,
                              .ldc = N};
    const double best = host_best_seconds(host, &call, TRIES);
    free(memory);
    return call_flops(&call) / fmax(best, 1e-6);
}

struct host_model {
    double core_flops;
    thread_counter *threads;
    int64_t figures[FIGURE_COUNT];
    int most_threads, cpus;
    struct route_history history[WORKLOAD_KINDS];
};

bool host_as_device(const struct host *host, struct gpublas_device_info *info)
{
    char file[PATH_MAX];
    *info = (struct gpublas_device_info){.size = sizeof *info};
    if (!host || !realpath(host->file, file))
        return false;
    text_format(info->name, sizeof info->name, "%s", file);
    return true;
}

static void load_figures(const struct host *host, struct host_model *model)
{
    struct gpublas_device_info info;
    char path[PATH_MAX];
    struct tuning *tuning = calloc(1, sizeof *tuning);
    if (tuning && host_as_device(host, &info) &&
        tuning_load_measured(tuning, HOST_AS_PLUGIN, &info, path)) {
        memcpy(model->figures, tuning->figures, sizeof model->figures);
        tuning_free(tuning);
    }
    free(tuning);
}

static struct host_model *examine_host(struct host *blas)
{
    /* Large products run this much faster, per core, than the one that we time. */
    const double headroom = 1.15;
    struct host_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    model->threads = blas->threads;
    model->most_threads = model->threads ? cpus_within_share(INT_MAX) : cpus_granted();
    model->cpus = cpus_within_share(cpus_mask(&(cpu_set_t){0}));
    load_figures(blas, model);
    model->core_flops = headroom * measure_core_flops(blas);
    return model;
}

/* Without a BLAS, any device is faster. */
static struct host_model *model_of(struct host *host)
{
    static struct host_model unknown;
    struct host *blas = hosts_blas_of(host);
    if (blas && !blas->model) {
        struct host_model *model = examine_host(blas);
        if (!atomic_compare_exchange_strong(&blas->model, &(void *){NULL}, model))
            free(model);
    }
    return blas && blas->model ? blas->model : &unknown;
}

int host_threads(struct host *host)
{
    const struct host_model *model = model_of(host);
    const int wanted = model->threads ? model->threads() : INT_MAX;
    return (int)larger(smaller(wanted, model->most_threads), 1);
}

bool host_has_every_cpu(struct host *host, const struct workload *work)
{
    const int cpus = model_of(host)->cpus;
    return host_threads(host) >= cpus && (work->most_cores == 0 || work->most_cores >= cpus);
}

/* Level-3 work and memory traffic divide among the cores. A driver's products are thin, and its
 * threads meet at each step. In streaming they share the memory bus. */
double host_seconds(double core_flops, double cores, const struct workload *work)
{
    const double passes = 2.5;
    cores = work->most_cores > 0 ? fmin(cores, work->most_cores) : cores;
    const bool is_threaded = cores > 1;
    const double slowdown = is_threaded && workload_is_driver(work) ? 1.5 : 1;
    return (slowdown * work->flops / core_flops + passes * work->bytes / CORE_MEMORY_BYTES) /
               cores +
           (work->on_host.bytes + work->streamed_bytes / cbrt(cores * cores)) / CORE_MEMORY_BYTES +
           (is_threaded ? THREAD_WAKING_SECONDS + work->on_host.step_seconds : 0);
}

struct estimate host_estimate(struct host *host, const struct workload *work)
{
    struct host_model *model = model_of(host);
    const int threads = host_threads(host);
    const double measured = 1e6 * (double)model->figures[FIGURE_MEGAFLOPS + work->type];
    /* A measurement says little of another number of threads. */
    const double core_flops =
        measured > 0 && threads == model->figures[FIGURE_THREADS]
            ? measured / threads
            : fmax(model->core_flops, 1) * (gpublas_type_is_double(work->type) ? 1 : 2);
    const double cores = fmin(threads, fmax(model->most_threads, 1) / (1 + work->other_callers));
    return history_correct(model->history, work, host_seconds(core_flops, cores, work));
}

/* ---- Devices */

struct link_model {
    double bytes, latency_seconds;
};

/* `figures` may be all zeros, and `pinned_bytes` unknown too. */
static struct link_model link_from(const int64_t figures[FIGURE_COUNT], double pinned_bytes,
                                   const struct workload *work)
{
    static atomic_int cpus;
    if (!cpus)
        cpus = cpus_granted();
    const double staged_share = 0.75;
    const double copiers = (double)cpus / (1 + work->other_devices + work->other_callers),
                 measured = 1e6 * (double)figures[FIGURE_LINK_MEGABYTES],
                 latency = 1e-6 * (double)figures[FIGURE_LATENCY_MICROSECONDS];
    const double bytes =
        measured > 0 ? measured
                     : staged_share * (pinned_bytes > 0 ? pinned_bytes : TYPICAL_PINNED_BYTES);
    const bool copiers_keep_up = measured > 0 && copiers >= (double)figures[FIGURE_THREADS];
    /* They share the memory bus, so each adds less than the last. */
    const double copied = 0.6 * CORE_MEMORY_BYTES * cbrt(fmax(copiers * copiers, 1));
    return (struct link_model){copiers_keep_up ? bytes : fmin(bytes, copied),
                               latency > 0 ? latency : CALL_LATENCY_SECONDS};
}

/* In a pipeline the slower stage sets the pace, and filling and draining expose part of
 * the other. */
static double staged_seconds(struct link_model link, const struct workload *work, double traffic,
                             double compute_seconds)
{
    const double link_seconds = traffic / link.bytes,
                 busy_seconds = compute_seconds + work->on_device.step_seconds;
    return link.latency_seconds + work->on_device.bytes / CORE_MEMORY_BYTES +
           fmax(link_seconds, busy_seconds) +
           (work->overlaps ? 0.5 : 1) * fmin(link_seconds, busy_seconds);
}

struct estimate device_estimate(const struct device *device, const struct workload *work,
                                double traffic, double compute_seconds)
{
    static struct route_history histories[DEVICE_LIMIT][WORKLOAD_KINDS];
    const int64_t *figures = device->tuning.figures;
    const int64_t measured = figures[FIGURE_MEGAFLOPS + work->type],
                  claimed = figures[FIGURE_CLAIMED_MEGAFLOPS + work->type];
    if (measured && claimed)
        compute_seconds *= (double)claimed / (double)measured;
    const struct link_model link = link_from(figures, device->pinned_bytes_per_second, work);
    return history_correct(histories[device->serial], work,
                           staged_seconds(link, work, traffic, compute_seconds));
}

double typical_device_seconds(const struct workload *work)
{
    return staged_seconds(link_from((const int64_t[FIGURE_COUNT]){0}, 0, work), work, work->bytes,
                          work->flops / TYPICAL_DEVICE_FLOPS);
}

double least_device_seconds(const struct workload *work)
{
    return typical_device_seconds(work) / 2;
}
