#include "host/faults.h"

#include "base/log.h"
#include "host/probe.h"

#include <math.h>
#include <stdlib.h>

typedef float fortran_scasum(const int32_t *n, const float *x, const int32_t *incx);

static float own_cblas_scasum(int32_t n, const float *x, int32_t incx)
{
    /* Separate sums, so that an addition need not wait for the one before. */
    enum { LANES = 8 };
    double lanes[LANES] = {0}, sum = 0;
    int64_t i = 0;
    for (; incx == 1 && i + LANES / 2 <= n; i += LANES / 2)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += fabsf(x[2 * i + lane]);
    for (; incx > 0 && i < n; i++)
        sum += (double)fabsf(x[2 * i * incx]) + fabsf(x[2 * i * incx + 1]);
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return (float)sum;
}

static float own_scasum(const int32_t *n, const float *x, const int32_t *incx)
{
    return own_cblas_scasum(*n, x, *incx);
}

/* One of OpenBLAS's kernels adds a vector's first elements in place of those after its last whole
 * group of 8 (OpenBLAS pull request 4326). Release 0.3.21 uses it on CPUs with AVX-512 and bf16. */
static bool has_wrong_scasum(struct host *host)
{
    const int32_t n = 9, increment = 1;
    const float x[2 * 9] = {[2 * 8] = 1};
    function *scasum = host->entries[SPELLING_FORTRAN][ROUTINE_scasum];
    return scasum && !host_conventions(host).float_as_double &&
           ((fortran_scasum *)scasum)(&n, x, &increment) != 1;
}

struct host *host_without_faults(struct host *host)
{
    struct host *sound = has_wrong_scasum(host) ? malloc(sizeof *sound) : NULL;
    if (!sound)
        return host;
    log_message(GPUBLAS_LOG_INFO, "scasum in %s gives wrong sums; using our own", host->file);
    *sound = *host;
    for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++)
        sound->entries[spelling][ROUTINE_scasum] = NULL;
    sound->entries[SPELLING_FORTRAN][ROUTINE_scasum] = (function *)own_scasum;
    sound->entries[SPELLING_CBLAS][ROUTINE_scasum] = (function *)own_cblas_scasum;
    return sound;
}
