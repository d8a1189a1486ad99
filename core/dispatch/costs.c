#include "dispatch/costs.h"

#include "base/cpus.h"

#include <math.h>
#include <stdlib.h>

/* Rates are per second. */
#define CALL_LATENCY_SECONDS 80e-6
#define LINK_BYTES 24e9
#define COPIER_BYTES 4e9
#define TYPICAL_DEVICE_FLOPS 10e12
#define LEAST_LATENCY_SECONDS 40e-6
#define FASTEST_LINK_BYTES 100e9
#define CORE_MEMORY_BYTES 20e9

/* ---- History */

/* Threads update these without a lock: a lost sample does no harm. */
struct history {
    _Atomic float ratio; /* measured over modelled */
    atomic_int samples;
};

enum { SIZE_CLASSES = 48, SHAPE_CLASSES = 6, TRUSTED_SAMPLES = 3 };

typedef struct history route_history[GPUBLAS_C64 + 1][SIZE_CLASSES][SHAPE_CLASSES];

static double flops_of(const struct gpublas_op *gemm)
{
    return (gpublas_type_is_complex(gemm->c.type) ? 8.0 : 2.0) * (double)gemm->c.rows *
           (double)gemm->c.columns * (double)gemm->a.columns;
}

static double bytes_of(const struct gpublas_op *gemm)
{
    return plan_traffic(&(struct plan){.blocks_m = 1, .blocks_n = 1}, gemm);
}

/* Calls are similar if their flops are within a factor of 2, and their flops per byte within 4. */
static struct estimate corrected(route_history histories, const struct gpublas_op *gemm,
                                 double modelled)
{
    const double flops = flops_of(gemm);
    const int64_t size = smaller(ilogb(flops + 1), SIZE_CLASSES - 1);
    const int64_t shape = smaller(ilogb(flops / bytes_of(gemm) + 1) / 2, SHAPE_CLASSES - 1);
    struct history *history = &histories[gemm->c.type][size][shape];
    const double ratio = history->samples >= TRUSTED_SAMPLES ? history->ratio : 1;
    return (struct estimate){.seconds = modelled * ratio, .modelled = modelled, .history = history};
}

/* First calls pay for page faults and start-up, and any call may be interrupted. So the best of the
 * first few counts, and after that bad news is taken in slowly. */
void estimate_learn(const struct estimate *estimate, double measured_seconds)
{
    struct history *history = estimate->history;
    const float ratio = (float)(measured_seconds / estimate->modelled), known = history->ratio;
    const int samples = history->samples;
    if (samples == 0 || ratio < known)
        history->ratio = ratio;
    else if (samples >= TRUSTED_SAMPLES)
        history->ratio = fminf(ratio, 1.05F * known);
    if (samples < TRUSTED_SAMPLES)
        history->samples =
            measured_seconds > estimate->trusted_seconds ? TRUSTED_SAMPLES : samples + 1;
}

/* ---- The host */

/* One core's f64 rate, from a product too small for any host to thread. */
static double measure_core_flops(enum host_kind host)
{
    enum { N = 64, ELEMENTS = N * N, TRIES = 4 };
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
    double best = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        const double start = seconds_now();
        runtime_run_on_host(host, &call);
        best = fmin(best, seconds_now() - start);
    }
    free(memory);
    return call_flops(&call) / fmax(best, 1e-6);
}

struct estimate host_estimate(enum host_kind host, const struct gpublas_op *gemm)
{
    /* Large products run this much faster, per core, than the one that we time. */
    const double headroom = 1.5;
    static route_history histories[HOST_KIND_COUNT];
    static _Atomic double core_flops[HOST_KIND_COUNT];
    static atomic_int cores;
    if (core_flops[host] == 0) {
        cores = cpus_available();
        core_flops[host] = runtime_has_host(host) ? headroom * measure_core_flops(host) : 1;
    }
    const double rate = core_flops[host] * (gpublas_type_is_double(gemm->c.type) ? 1 : 2);
    const double on_one_core = fmax(flops_of(gemm) / rate, bytes_of(gemm) / CORE_MEMORY_BYTES);
    struct estimate estimate = corrected(histories[host], gemm, on_one_core / cores);
    estimate.trusted_seconds = 0.05;
    return estimate;
}

/* ---- Devices */

/* The slower stage sets the pace, and filling and draining the pipeline expose part of the other.
 */
static double pipeline_seconds(double bytes, double compute_seconds)
{
    static atomic_int copiers;
    if (!copiers)
        copiers = cpus_granted();
    const double link_seconds = bytes / fmin(LINK_BYTES, COPIER_BYTES * copiers);
    return CALL_LATENCY_SECONDS + fmax(link_seconds, compute_seconds) +
           0.5 * fmin(link_seconds, compute_seconds);
}

struct estimate device_estimate(const struct device *device, const struct gpublas_op *gemm,
                                const struct plan *plan, const struct gpublas_offer *offer)
{
    static route_history histories[DEVICE_LIMIT];
    const double blocks = (double)plan->blocks_m * (double)plan->blocks_n * (double)plan->blocks_k;
    struct estimate estimate =
        corrected(histories[device->serial], gemm,
                  pipeline_seconds(plan_traffic(plan, gemm), offer->seconds * blocks));
    estimate.trusted_seconds = 2;
    return estimate;
}

double typical_device_seconds(const struct gpublas_op *gemm)
{
    return pipeline_seconds(bytes_of(gemm), flops_of(gemm) / TYPICAL_DEVICE_FLOPS);
}

double least_device_seconds(const struct gpublas_op *gemm)
{
    return LEAST_LATENCY_SECONDS + bytes_of(gemm) / FASTEST_LINK_BYTES;
}
