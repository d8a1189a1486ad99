/* cuBLAS as the peer, in the stream of rig_cublas.c; and cuSOLVER for the solvers. */
#include "bench/sweeper/nvidia.h"

#include <stdlib.h>

#define ALPHA SCALAR(ALPHA_VALUE)
#define BETA SCALAR(0)
#define REAL_ALPHA ALPHA
#define REAL_BETA BETA
#define PARAMETERS (t->type == GPUBLAS_F64 ? (const void *)rotation : narrow_rotation)

static const double rotation[] = {ROTM_VALUES};
static const float narrow_rotation[] = {ROTM_VALUES};

#define SDCZ(name, ...) CALL_TYPED(cublas, name, handle, __VA_ARGS__)
#define SD(name, ...)                                                                              \
    (t->type == GPUBLAS_F32 ? cublasS##name(handle, __VA_ARGS__)                                   \
                            : cublasD##name(handle, __VA_ARGS__))
#define CZ(name, ...)                                                                              \
    (t->type == GPUBLAS_C32 ? cublasC##name(handle, __VA_ARGS__)                                   \
                            : cublasZ##name(handle, __VA_ARGS__))
#define NAMED(s, d, c, z, ...)                                                                     \
    CALL_ONE_OF(cublas##s, cublas##d, cublas##c, cublas##z, handle, __VA_ARGS__)

#define CASE(name, letters, ...)                                                                   \
    case ROUTINE_##name:                                                                           \
        return letters(name, __VA_ARGS__);

static cublasStatus_t queue_gemm(cublasHandle_t handle, const struct trial *t)
{
    const bool is_tf32 = t->precision == GPUBLAS_TF32;
    if (!is_tf32 && t->type != GPUBLAS_BF16)
        return SDCZ(gemm, TRANS_A, TRANS_B, M, N, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c));
    const cudaDataType type = is_tf32 ? CUDA_R_32F : CUDA_R_16BF;
    return cublasGemmEx(handle, TRANS_A, TRANS_B, M, N, K, ALPHA, ARRAY(a), type, t->a.rows,
                        ARRAY(b), type, t->b.rows, BETA, ARRAY(c), type, t->c.rows,
                        is_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                        CUBLAS_GEMM_DEFAULT);
}

/* trmm may work out of place, and reads `old_c`. */
static cublasStatus_t queue_routine(cublasHandle_t handle, const struct trial *t, const void *old_c)
{
    switch (t->routine) {
        PLAIN_BLAS(CASE)
    case ROUTINE_rot:
        return NAMED(Srot, Drot, Csrot, Zdrot, N, VECTOR(a), VECTOR(c), SCALAR(COSINE_VALUE),
                     SCALAR(SINE_VALUE));
    case ROUTINE_dot:
        return NAMED(Sdot, Ddot, Cdotu, Zdotu, N, VECTOR(a), VECTOR(b), RESULT(c));
    case ROUTINE_nrm2:
        return NAMED(Snrm2, Dnrm2, Scnrm2, Dznrm2, N, VECTOR(a), RESULT(c));
    case ROUTINE_asum:
        return NAMED(Sasum, Dasum, Scasum, Dzasum, N, VECTOR(a), RESULT(c));
    case ROUTINE_iamax: /* Its int is the low half of an i64 that held 1. */
        return NAMED(Isamax, Idamax, Icamax, Izamax, N, VECTOR(a), RESULT(c));
    case ROUTINE_ger:
        return NAMED(Sger, Dger, Cgeru, Zgeru, M, N, ALPHA, VECTOR(a), VECTOR(b), MATRIX(c));
    case ROUTINE_gemm:
        return queue_gemm(handle, t);
    case ROUTINE_gemmtr:
        return SDCZ(syrkx, UPLO, TRANS_A, N, K, ALPHA, MATRIX(a), MATRIX(b), BETA, MATRIX(c));
    case ROUTINE_trmm:
        return SDCZ(trmm, SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, MATRIX(a), old_c, M, MATRIX(c));
    case ROUTINE_omatcopy:
        return SDCZ(geam, TRANS_A, CUBLAS_OP_N, t->c.rows, t->c.columns, ALPHA, MATRIX(a), BETA,
                    MATRIX(c), MATRIX(c));
    case ROUTINE_gemm_batch:
        return SDCZ(gemmBatched, TRANS_A, TRANS_B, M, N, K, ALPHA, LISTED(a), LISTED(b), BETA,
                    LISTED(c), BATCH);
    case ROUTINE_gemm_batch_strided:
        return SDCZ(gemmStridedBatched, TRANS_A, TRANS_B, M, N, K, ALPHA, STRIDED(a), STRIDED(b),
                    BETA, STRIDED(c), BATCH);
    case ROUTINE_trsm_batch_strided:
        return SDCZ(trsmBatched, SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, LISTED(a), LISTED(c),
                    BATCH);
    default:
        abort();
    }
}

static const char *call(const struct trial *t, const void *old_c)
{
    const cublasStatus_t status = queue_routine(rig_cublas_handle(), t, old_c);
    return status == CUBLAS_STATUS_SUCCESS ? NULL : cublasGetStatusString(status);
}

static const char *call_in_place(const struct trial *t) { return call(t, ARRAY(c)); }

static const char *call_out_of_place(const struct trial *t) { return call(t, t->c.start.pointer); }

/* ---- Getting ready */

static void *lists[ARRAY_COUNT], *start_list;

void *members_of(const struct trial *t, const struct array *array)
{
    return lists[array - t->arrays];
}

void *members_of_start(void) { return start_list; }

static void list_members(const struct trial *t, const struct array *array, char *first, void **list)
{
    const size_t bytes = t->batch * sizeof(char *);
    char **members = must_allocate(bytes);
    for (int64_t i = 0; i < t->batch; i++)
        members[i] = first + i * member_size(array) * gpublas_type_bytes(array->type);
    cuda_must(cudaFree(*list));
    cuda_must(cudaMalloc(list, bytes));
    cuda_must(cudaMemcpy(*list, members, bytes, cudaMemcpyHostToDevice));
    /* A copy from pageable memory may return early, and the rig's stream would not wait for it. */
    cuda_must(cudaDeviceSynchronize());
    free(members);
}

const struct rival *peers_for(const struct trial *t)
{
    static const struct rival one_form[] = {{"cuBLAS", .call = call_in_place}, {0}},
                              both_forms[] = {{"cuBLAS in place", .call = call_in_place},
                                              {"cuBLAS out of place", .call = call_out_of_place},
                                              {0}};
    const enum routine_id routine = t->routine;
    const bool reduces = routine == ROUTINE_dot || routine == ROUTINE_dotc ||
                         routine == ROUTINE_nrm2 || routine == ROUTINE_asum ||
                         routine == ROUTINE_iamax;
    if (cublasSetPointerMode(rig_cublas_handle(),
                             reduces ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST))
        give_up("cuBLAS: the pointer mode cannot be set");
    if (strchr(t->name, '@'))
        EACH_ARRAY (t, array)
            list_members(t, array, array->now.pointer, &lists[array - t->arrays]);
    if (routine == ROUTINE_getri_batch_strided)
        list_members(t, &t->a, t->a.start.pointer, &start_list);
    return is_solver(routine)        ? solving_peers_for(t)
           : routine == ROUTINE_trmm ? both_forms
                                     : one_form;
}

void *peers_allocate_pinned(size_t bytes)
{
    void *memory;
    cuda_must(cudaMallocHost(&memory, bytes));
    return memory;
}
