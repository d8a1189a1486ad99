/* cuSOLVER as the peer, through its legacy API and its 64-bit one. Where it lacks a driver, the
 * peer makes the calls that LAPACK's would. The batches of LU are cuBLAS's. */
#include "bench/sweeper/nvidia.h"

#include <cusolverDn.h>
#include <stdio.h>

static cusolverDnHandle_t handle;
static cusolverDnParams_t parameters;

/* While `is_sizing`, a step only says how much workspace it needs. */
static struct {
    bool is_sizing;
    void *device, *host;
    size_t device_bytes, host_bytes;
    int length; /* of the legacy API's, in elements */
    int asked_length;
    size_t asked_device_bytes, asked_host_bytes;
} work;

/* Takes in what a step has asked for, and passes its status on. */
static int note(cusolverStatus_t status)
{
    work.length = (int)larger(work.length, work.asked_length);
    work.device_bytes = larger((int64_t)work.device_bytes, (int64_t)work.asked_device_bytes);
    work.host_bytes = larger((int64_t)work.host_bytes, (int64_t)work.asked_host_bytes);
    return status;
}

/* ---- Steps. Each gives a status of cuSOLVER's or cuBLAS's, which is 0 for success. */

#define INFO ARRAY(info)
#define WORK work.device, work.length

/* The real routine's name, and the complex one's. */
#define LEGACY_AS(real, in_complex, ...)                                                           \
    CALL_ONE_OF(cusolverDnS##real, cusolverDnD##real, cusolverDnC##in_complex,                     \
                cusolverDnZ##in_complex, handle, __VA_ARGS__)
#define LEGACY(name, ...) CALL_TYPED(cusolverDn, name, handle, __VA_ARGS__)
#define SIZE(name, ...) note(LEGACY(name##_bufferSize, __VA_ARGS__, &work.asked_length))
#define UNLESS_SIZING(call) (work.is_sizing ? 0 : (int)(call))
/* For one whose size takes the same arguments. */
#define STEP_AS(real, in_complex, ...)                                                             \
    (work.is_sizing ? note(LEGACY_AS(real##_bufferSize, in_complex##_bufferSize, __VA_ARGS__,      \
                                     &work.asked_length))                                          \
                    : (int)LEGACY_AS(real, in_complex, __VA_ARGS__, WORK, INFO))
#define STEP(name, ...) STEP_AS(name, name, __VA_ARGS__)
#define BLAS(name, ...) UNLESS_SIZING(CALL_TYPED(cublas, name, rig_cublas_handle(), __VA_ARGS__))

static int getrf(const struct trial *t)
{
    return work.is_sizing
               ? SIZE(getrf, M, N, MATRIX(a))
               : (int)LEGACY(getrf, M, N, MATRIX(a), work.device, ARRAY(narrow_pivots), INFO);
}

static int getrs(const struct trial *t)
{
    return UNLESS_SIZING(
        LEGACY(getrs, TRANS_A, N, K, MATRIX(a), ARRAY(narrow_pivots), MATRIX(c), INFO));
}

static int potrf(const struct trial *t) { return STEP(potrf, UPLO, N, MATRIX(a)); }

static int potrs(const struct trial *t)
{
    return UNLESS_SIZING(LEGACY(potrs, UPLO, N, K, MATRIX(a), MATRIX(c), INFO));
}

static int potri(const struct trial *t) { return STEP(potri, UPLO, N, MATRIX(a)); }

static int lauum(const struct trial *t) { return STEP(lauum, UPLO, N, MATRIX(a)); }

static int geqrf(const struct trial *t)
{
    return work.is_sizing ? SIZE(geqrf, M, N, MATRIX(a))
                          : (int)LEGACY(geqrf, M, N, MATRIX(a), ARRAY(b), WORK, INFO);
}

static int orgqr(const struct trial *t)
{
    return STEP_AS(orgqr, ungqr, M, N, K, MATRIX(a), ARRAY(b));
}

static int ormqr(const struct trial *t)
{
    return STEP_AS(ormqr, unmqr, SIDE, TRANS_A, M, N, K, MATRIX(a), ARRAY(b), MATRIX(c));
}

/* The rest of gels, for a tall matrix as it is. */
static int solve_by_qr(const struct trial *t)
{
    const cublasOperation_t adjoint = gpublas_type_is_complex(t->type) ? CUBLAS_OP_C : CUBLAS_OP_T;
    const int status =
        STEP_AS(ormqr, unmqr, CUBLAS_SIDE_LEFT, adjoint, M, K, N, MATRIX(a), ARRAY(b), MATRIX(c));
    return status ? status
                  : BLAS(trsm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                         CUBLAS_DIAG_NON_UNIT, N, K, SCALAR(1), MATRIX(a), MATRIX(c));
}

static int batched_getrf(const struct trial *t)
{
    return BLAS(getrfBatched, N, LISTED(a), ARRAY(narrow_pivots), INFO, BATCH);
}

/* Its one info is on the host, and tells only of a bad argument. */
static int batched_getrs(const struct trial *t)
{
    int info = 0;
    const int status =
        BLAS(getrsBatched, TRANS_A, N, K, LISTED(a), ARRAY(narrow_pivots), LISTED(c), &info, BATCH);
    return status ? status : info;
}

/* It works out of place. */
static int batched_getri(const struct trial *t)
{
    return BLAS(getriBatched, N, members_of_start(), N, ARRAY(narrow_pivots), LISTED(a), INFO,
                BATCH);
}

static int batched_potrf(const struct trial *t)
{
    return UNLESS_SIZING(LEGACY(potrfBatched, UPLO, N, LISTED(a), INFO, BATCH));
}

/* It takes only one right-hand side. */
static int batched_potrs(const struct trial *t)
{
    return UNLESS_SIZING(LEGACY(potrsBatched, UPLO, N, K, LISTED(a), LISTED(c), INFO, BATCH));
}

static cudaDataType data_type(const struct trial *t)
{
    static const cudaDataType types[] = {[GPUBLAS_F32] = CUDA_R_32F,
                                         [GPUBLAS_F64] = CUDA_R_64F,
                                         [GPUBLAS_C32] = CUDA_C_32F,
                                         [GPUBLAS_C64] = CUDA_C_64F};
    return types[t->type];
}

#define TYPE data_type(t)
#define WIDE_SIZE(name, ...)                                                                       \
    note(cusolverDnX##name##_bufferSize(handle, __VA_ARGS__, &work.asked_device_bytes,             \
                                        &work.asked_host_bytes))
#define WIDE(name, ...)                                                                            \
    (int)cusolverDnX##name(handle, __VA_ARGS__, work.device, work.device_bytes, work.host,         \
                           work.host_bytes, INFO)
#define WIDE_STEP(name, ...)                                                                       \
    (work.is_sizing ? WIDE_SIZE(name, __VA_ARGS__) : WIDE(name, __VA_ARGS__))

static int wide_getrf(const struct trial *t)
{
    return work.is_sizing ? WIDE_SIZE(getrf, parameters, M, N, TYPE, MATRIX(a), TYPE)
                          : WIDE(getrf, parameters, M, N, TYPE, MATRIX(a), ARRAY(pivots), TYPE);
}

static int wide_getrs(const struct trial *t)
{
    return UNLESS_SIZING(cusolverDnXgetrs(handle, parameters, TRANS_A, N, K, TYPE, MATRIX(a),
                                          ARRAY(pivots), TYPE, MATRIX(c), INFO));
}

static int wide_potrf(const struct trial *t)
{
    return WIDE_STEP(potrf, parameters, UPLO, N, TYPE, MATRIX(a), TYPE);
}

static int wide_potrs(const struct trial *t)
{
    return UNLESS_SIZING(
        cusolverDnXpotrs(handle, parameters, UPLO, N, K, TYPE, MATRIX(a), TYPE, MATRIX(c), INFO));
}

static int wide_trtri(const struct trial *t)
{
    return WIDE_STEP(trtri, UPLO, DIAG, N, TYPE, MATRIX(a));
}

static int wide_geqrf(const struct trial *t)
{
    return WIDE_STEP(geqrf, parameters, M, N, TYPE, MATRIX(a), TYPE, ARRAY(b), TYPE);
}

/* ---- Routines */

typedef int step(const struct trial *t);

static const struct recipe {
    step *legacy[2], *wide[2];
    bool is_in_cublas;
} recipes[] = {
    [ROUTINE_getrf] = {{getrf}, .wide = {wide_getrf}},
    [ROUTINE_getrs] = {{getrs}, .wide = {wide_getrs}},
    [ROUTINE_gesv] = {{getrf, getrs}, .wide = {wide_getrf, wide_getrs}},
    [ROUTINE_potrf] = {{potrf}, .wide = {wide_potrf}},
    [ROUTINE_potrs] = {{potrs}, .wide = {wide_potrs}},
    [ROUTINE_posv] = {{potrf, potrs}, .wide = {wide_potrf, wide_potrs}},
    [ROUTINE_potri] = {.legacy = {potri}},
    [ROUTINE_trtri] = {.wide = {wide_trtri}},
    [ROUTINE_lauum] = {.legacy = {lauum}},
    [ROUTINE_geqrf] = {{geqrf}, .wide = {wide_geqrf}},
    [ROUTINE_orgqr] = {.legacy = {orgqr}},
    [ROUTINE_ormqr] = {.legacy = {ormqr}},
    [ROUTINE_gels] = {{geqrf, solve_by_qr}, .wide = {wide_geqrf, solve_by_qr}},
    [ROUTINE_getrf_batch_strided] = {{batched_getrf}, .is_in_cublas = true},
    [ROUTINE_getrs_batch_strided] = {{batched_getrs}, .is_in_cublas = true},
    [ROUTINE_gesv_batch_strided] = {{batched_getrf, batched_getrs}, .is_in_cublas = true},
    [ROUTINE_getri_batch_strided] = {{batched_getri}, .is_in_cublas = true},
    [ROUTINE_potrf_batch_strided] = {.legacy = {batched_potrf}},
    [ROUTINE_potrs_batch_strided] = {.legacy = {batched_potrs}},
    [ROUTINE_posv_batch_strided] = {.legacy = {batched_potrf, batched_potrs}},
};

static const char *follow(step *const *steps, const struct trial *t)
{
    static char refusal[32];
    for (int i = 0; i < 2 && steps[i]; i++) {
        const int status = steps[i](t);
        if (status) {
            snprintf(refusal, sizeof refusal, "status %d in step %d", status, i + 1);
            return refusal;
        }
    }
    return NULL;
}

static const char *call_legacy(const struct trial *t)
{
    return follow(recipes[t->routine].legacy, t);
}

static const char *call_wide(const struct trial *t) { return follow(recipes[t->routine].wide, t); }

static void open_cusolver(void)
{
    cudaStream_t stream;
    if (cublasGetStream(rig_cublas_handle(), &stream) || cusolverDnCreate(&handle) ||
        cusolverDnSetStream(handle, stream) || cusolverDnCreateParams(&parameters))
        give_up("cuSOLVER does not start");
}

/* It only grows. A peer that refuses to give a size refuses its call too, and is reported then. */
static void find_workspace(const struct trial *t)
{
    static size_t device_room, host_room;
    work.device_bytes = work.host_bytes = work.asked_device_bytes = work.asked_host_bytes = 0;
    work.length = work.asked_length = 0;
    work.is_sizing = true;
    call_legacy(t);
    call_wide(t);
    work.is_sizing = false;
    const size_t device_bytes =
        larger((int64_t)work.device_bytes, work.length * (int64_t)gpublas_type_bytes(t->type));
    if (device_bytes >= device_room) {
        cuda_must(cudaFree(work.device));
        cuda_must(cudaMalloc(&work.device, device_room = device_bytes + MIB));
    }
    if (work.host_bytes >= host_room) {
        cuda_must(cudaFreeHost(work.host));
        cuda_must(cudaMallocHost(&work.host, host_room = work.host_bytes + MIB));
    }
}

const struct rival *solving_peers_for(const struct trial *t)
{
    static struct rival peers[PEER_LIMIT + 1];
    if (!handle)
        open_cusolver();
    find_workspace(t);
    struct rival *next = peers;
    if (recipes[t->routine].legacy[0])
        *next++ = (struct rival){recipes[t->routine].is_in_cublas ? "cuBLAS" : "cuSOLVER legacy",
                                 call_legacy, .has_narrow_pivots = true};
    if (recipes[t->routine].wide[0])
        *next++ = (struct rival){"cuSOLVER 64-bit", .call = call_wide};
    *next = (struct rival){0};
    return peers;
}
