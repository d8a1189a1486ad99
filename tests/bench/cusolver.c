#include "bench/cusolver.h"

#include <cusolverDn.h>
#include <stdio.h>

static cusolverDnHandle_t handle;
static cusolverDnParams_t parameters;

/* The two APIs share the memory. */
static struct {
    void *device, *host;
    int legacy_length;               /* in elements */
    size_t device_bytes, host_bytes; /* of the 64-bit API */
} work;

/* NULL for success. */
static const char *refusal(cusolverStatus_t status)
{
    static char text[32];
    if (status == CUSOLVER_STATUS_SUCCESS)
        return NULL;
    snprintf(text, sizeof text, "status %d", (int)status);
    return text;
}

static void cusolver_must(cusolverStatus_t status)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        give_up("cuSOLVER: %s", refusal(status));
}

static cublasFillMode_t triangle_of(const struct problem *problem)
{
    return problem->c.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

/* The legacy routine for the operands' `type`. */
#define LEGACY(routine, ...)                                                                       \
    (type == GPUBLAS_F32   ? cusolverDnS##routine(handle, __VA_ARGS__)                             \
     : type == GPUBLAS_F64 ? cusolverDnD##routine(handle, __VA_ARGS__)                             \
     : type == GPUBLAS_C32 ? cusolverDnC##routine(handle, __VA_ARGS__)                             \
                           : cusolverDnZ##routine(handle, __VA_ARGS__))

/* Queues the routine, or only sizes its workspace. */
static cusolverStatus_t legacy(const struct placed_problem *placed, bool only_sizes)
{
    const struct problem *p = placed->problem;
    const enum gpublas_type type = p->c.type;
    const int m = p->is.m, n = p->is.n;
    void *a = placed->c.pointer, *aside = placed->aside.pointer, *info = placed->info.pointer;
    int *length = &work.legacy_length;
    switch (p->is.routine->family) {
    case GETRF:
        return only_sizes ? LEGACY(getrf_bufferSize, m, n, a, m, length)
                          : LEGACY(getrf, m, n, a, m, work.device, aside, info);
    case POTRF:
        return only_sizes ? LEGACY(potrf_bufferSize, triangle_of(p), m, a, m, length)
                          : LEGACY(potrf, triangle_of(p), m, a, m, work.device, *length, info);
    case GEQRF:
        return only_sizes ? LEGACY(geqrf_bufferSize, m, n, a, m, length)
                          : LEGACY(geqrf, m, n, a, m, aside, work.device, *length, info);
    default:
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    }
}

#define WIDE_SIZES(routine, ...)                                                                   \
    cusolverDnX##routine##_bufferSize(handle, parameters, __VA_ARGS__, type, &work.device_bytes,   \
                                      &work.host_bytes)
#define WIDE(routine, ...)                                                                         \
    cusolverDnX##routine(handle, parameters, __VA_ARGS__, type, work.device, work.device_bytes,    \
                         work.host, work.host_bytes, placed->info.pointer)

static const cudaDataType types[] = {[GPUBLAS_F32] = CUDA_R_32F,
                                     [GPUBLAS_F64] = CUDA_R_64F,
                                     [GPUBLAS_C32] = CUDA_C_32F,
                                     [GPUBLAS_C64] = CUDA_C_64F};

static cusolverEigMode_t job_of(const struct problem *problem)
{
    return problem->is.routine->omits_vectors ? CUSOLVER_EIG_MODE_NOVECTOR
                                              : CUSOLVER_EIG_MODE_VECTOR;
}

/* An SVD's type is real. */
#define SVD_OPERANDS                                                                               \
    m, n, type, a, m, type, aside, type, placed->u.pointer, m, type, placed->vt.pointer, n

/* The same, through the 64-bit API. */
static cusolverStatus_t wide(const struct placed_problem *placed, bool only_sizes)
{
    const struct problem *p = placed->problem;
    const cudaDataType type = types[p->c.type];
    const int m = p->is.m, n = p->is.n;
    void *a = placed->c.pointer, *aside = placed->aside.pointer;
    switch (p->is.routine->family) {
    case GETRF:
        return only_sizes ? WIDE_SIZES(getrf, m, n, type, a, m)
                          : WIDE(getrf, m, n, type, a, m, aside);
    case POTRF:
        return only_sizes ? WIDE_SIZES(potrf, triangle_of(p), m, type, a, m)
                          : WIDE(potrf, triangle_of(p), m, type, a, m);
    case GEQRF:
        return only_sizes ? WIDE_SIZES(geqrf, m, n, type, a, m, type, aside)
                          : WIDE(geqrf, m, n, type, a, m, type, aside);
    case SYEVD:
        return only_sizes ? WIDE_SIZES(syevd, job_of(p), triangle_of(p), m, type, a, m,
                                       types[p->aside.type], aside)
                          : WIDE(syevd, job_of(p), triangle_of(p), m, type, a, m,
                                 types[p->aside.type], aside);
    case GESDD: {
        const signed char job = p->is.routine->omits_vectors ? 'N' : 'S';
        return only_sizes ? WIDE_SIZES(gesvd, job, job, SVD_OPERANDS)
                          : WIDE(gesvd, job, job, SVD_OPERANDS);
    }
    default:
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    }
}

/* The thin SVD by the polar decomposition. It gives V, and how far it has moved the values. */
static cusolverStatus_t polar(const struct placed_problem *placed, bool only_sizes)
{
    static double perturbation;
    const struct problem *p = placed->problem;
    const cudaDataType type = types[p->c.type];
    const int m = p->is.m, n = p->is.n, is_thin = 1;
    void *a = placed->c.pointer, *aside = placed->aside.pointer;
    return only_sizes ? WIDE_SIZES(gesvdp, job_of(p), is_thin, SVD_OPERANDS)
                      : cusolverDnXgesvdp(handle, parameters, job_of(p), is_thin, SVD_OPERANDS,
                                          type, work.device, work.device_bytes, work.host,
                                          work.host_bytes, placed->info.pointer, &perturbation);
}

static const char *call_legacy(const struct placed_problem *placed)
{
    return refusal(legacy(placed, false));
}

static const char *call_wide(const struct placed_problem *placed)
{
    return refusal(wide(placed, false));
}

static const char *call_polar(const struct placed_problem *placed)
{
    return refusal(polar(placed, false));
}

/* Sizes their workspace. gesvd would take many times as long as gesvdp for a square. */
static const struct contender *peers_for(const struct placed_problem *placed)
{
    static const struct contender apis[] = {
        {"cuSOLVER legacy", call_legacy, .has_32_bit_pivots = true},
        {"cuSOLVER 64-bit", .call = call_wide},
        {0}};
    static const struct contender svds[] = {{"cuSOLVER-gesvd", .call = call_wide},
                                            {"cuSOLVER-gesvdp", call_polar, .gives_v = true},
                                            {0}};
    const struct bench_case *is = &placed->problem->is;
    work.legacy_length = 0;
    if (!is_spectral(is->routine->family))
        cusolver_must(legacy(placed, true));
    if (is->routine->family != GESDD) {
        cusolver_must(wide(placed, true));
        return is->routine->family == SYEVD ? apis + 1 : apis;
    }
    cusolver_must(polar(placed, true));
    if (is->m == is->n)
        return svds + 1;
    const size_t device_bytes = work.device_bytes, host_bytes = work.host_bytes;
    cusolver_must(wide(placed, true));
    work.device_bytes = larger((int64_t)work.device_bytes, (int64_t)device_bytes);
    work.host_bytes = larger((int64_t)work.host_bytes, (int64_t)host_bytes);
    return svds;
}

const struct contender *cusolver_peers(cudaStream_t stream, const struct placed_problem *placed)
{
    if (!handle) {
        cusolver_must(cusolverDnCreate(&handle));
        cusolver_must(cusolverDnSetStream(handle, stream));
        cusolver_must(cusolverDnCreateParams(&parameters));
    } else {
        cuda_must(cudaFree(work.device));
        cuda_must(cudaFreeHost(work.host));
    }
    const struct contender *peers = peers_for(placed);
    /* Either size may be 0, which would give no pointer. */
    const size_t legacy_bytes = work.legacy_length * gpublas_type_bytes(placed->problem->c.type);
    cuda_must(cudaMalloc(
        &work.device, 1 + (legacy_bytes > work.device_bytes ? legacy_bytes : work.device_bytes)));
    cuda_must(cudaMallocHost(&work.host, 1 + work.host_bytes));
    return peers;
}
