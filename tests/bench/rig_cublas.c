/* The first CUDA device, with cuBLAS and cuSOLVER as the peers. The stream and the memory are the
 * CUDA runtime's, and gpublas imports them. With BENCH_POINTERS set, the peer is gpublas's dgemm_.
 */
#include "bench/cusolver.h"
#include "bench/fortran.h"

#include <cublas_v2.h>
#include <stdlib.h>

static struct gpublas_context *context;
static cudaStream_t stream;
static cublasHandle_t handle;

static void cublas_must(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        give_up("cuBLAS: %s", cublasGetStatusString(status));
}

struct gpublas_queue *rig_open(void)
{
    cuda_must(cudaSetDevice(0));
    cuda_must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    cublas_must(cublasCreate(&handle));
    cublas_must(cublasSetStream(handle, stream));

    const struct gpublas_context_options options = {.size = sizeof options, .device = "cuda:0"};
    struct gpublas_queue *queue;
    must(gpublas_context_new(&options, &context));
    must(gpublas_queue_import(context, stream, &queue));
    return queue;
}

cublasHandle_t rig_cublas_handle(void) { return handle; }

void rig_finish(void) { cuda_must(cudaStreamSynchronize(stream)); }

struct placed rig_allocate(enum gpublas_type type, int64_t count)
{
    struct placed placed;
    cuda_must(cudaMalloc(&placed.pointer, count * gpublas_type_bytes(type)));
    must(gpublas_buffer_import(context, placed.pointer, type, count, &placed.array));
    return placed;
}

void rig_free(struct placed placed)
{
    must(gpublas_buffer_free(placed.array.buffer));
    cuda_must(cudaFree(placed.pointer));
}

static cudaDataType data_type(enum gpublas_type type)
{
    static const cudaDataType types[] = {[GPUBLAS_F32] = CUDA_R_32F,
                                         [GPUBLAS_F16] = CUDA_R_16F,
                                         [GPUBLAS_BF16] = CUDA_R_16BF,
                                         [GPUBLAS_I8] = CUDA_R_8I,
                                         [GPUBLAS_I32] = CUDA_R_32I};
    return types[type];
}

static cublasComputeType_t compute_type(const struct routine *routine)
{
    if (routine->input == GPUBLAS_I8)
        return CUBLAS_COMPUTE_32I;
    return routine->precision == GPUBLAS_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

/* A scalar has the type of the arithmetic. */
static const void *one_for(enum gpublas_type type)
{
    static const cuDoubleComplex wide = {1, 0};
    static const cuComplex narrow = {1, 0};
    static const int32_t integer = 1;
    if (type == GPUBLAS_I8)
        return &integer;
    return gpublas_type_is_double(type) ? (const void *)&wide : &narrow;
}

/* The routine of cuBLAS for the operands' `type`. */
#define REAL(routine, ...)                                                                         \
    (type == GPUBLAS_F64 ? cublasD##routine(handle, __VA_ARGS__)                                   \
                         : cublasS##routine(handle, __VA_ARGS__))
#define REAL_OR_COMPLEX(routine, ...)                                                              \
    (type == GPUBLAS_C64   ? cublasZ##routine(handle, __VA_ARGS__)                                 \
     : type == GPUBLAS_C32 ? cublasC##routine(handle, __VA_ARGS__)                                 \
                           : REAL(routine, __VA_ARGS__))

/* A routine that may work out of place reads `old_c`. */
static cublasStatus_t queue_routine(const struct placed_problem *placed, const void *old_c)
{
    static const cuDoubleComplex wide_zero;
    const struct problem *p = placed->problem;
    const enum gpublas_type type = p->a.type;
    const void *one = one_for(type);
    const void *zero = &wide_zero, *a = placed->a.pointer, *b = placed->b.pointer;
    void *c = placed->c.pointer;
    const int m = p->is.m, n = p->is.n, k = p->is.k, lda = leading_dimension(&p->a);
    const int ldb = leading_dimension(&p->b);
    const cublasOperation_t as_is = CUBLAS_OP_N, op_a = p->is.transposes_a ? CUBLAS_OP_T : as_is,
                            op_b = p->is.transposes_b ? CUBLAS_OP_T : as_is;
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    const cublasSideMode_t left = CUBLAS_SIDE_LEFT;
    const cublasDiagType_t non_unit = CUBLAS_DIAG_NON_UNIT;

    switch (p->is.routine->family) {
    case GEMM:
        if (gpublas_type_is_half(type) || compute_type(p->is.routine) != CUBLAS_COMPUTE_32F)
            return cublasGemmEx(handle, op_a, op_b, m, n, k, one, a, data_type(type), lda, b,
                                data_type(type), ldb, zero, c, data_type(p->c.type), m,
                                compute_type(p->is.routine), CUBLAS_GEMM_DEFAULT);
        return REAL_OR_COMPLEX(gemm, op_a, op_b, m, n, k, one, a, lda, b, ldb, zero, c, m);
    case GEMM_BATCH:
        return REAL(gemmStridedBatched, op_a, as_is, m, n, k, one, a, lda, (int64_t)m * k, b, k,
                    (int64_t)k * n, zero, c, m, (int64_t)m * n, p->is.batch);
    case SYRK:
        return REAL(syrk, lower, as_is, m, k, one, a, lda, zero, c, m);
    case SYMM:
        return REAL(symm, left, lower, m, n, one, a, lda, b, m, zero, c, m);
    case TRMM:
        return REAL(trmm, left, lower, as_is, non_unit, m, n, one, a, lda, old_c, m, c, m);
    case TRSM:
        return REAL(trsm, left, lower, as_is, non_unit, m, n, one, a, lda, c, m);
    case AXPY:
        return REAL(axpy, n, one, a, 1, c, 1);
    case DOT:
        return REAL(dot, n, a, 1, b, 1, c);
    case NRM2:
        return REAL(nrm2, n, a, 1, c);
    case GEMV:
        return REAL(gemv, op_a, m, n, one, a, lda, b, 1, zero, c, 1);
    case GER:
        return REAL(ger, m, n, one, a, 1, b, 1, c, m);
    default:
        abort();
    }
}

static const char *call(const struct placed_problem *placed, const void *old_c)
{
    const enum family family = placed->problem->is.routine->family;
    const bool reduces = family == DOT || family == NRM2;
    cublas_must(cublasSetPointerMode(handle, reduces ? CUBLAS_POINTER_MODE_DEVICE
                                                     : CUBLAS_POINTER_MODE_HOST));
    const cublasStatus_t status = queue_routine(placed, old_c);
    return status == CUBLAS_STATUS_SUCCESS ? NULL : cublasGetStatusString(status);
}

static const char *call_in_place(const struct placed_problem *placed)
{
    return call(placed, placed->c.pointer);
}

static const char *call_out_of_place(const struct placed_problem *placed)
{
    return call(placed, placed->start.pointer);
}

/* gpublas's own, which takes the device's pointers. */
extern void dgemm_(void);

static const char *call_by_pointers(const struct placed_problem *placed)
{
    struct problem problem = *placed->problem;
    if (problem.is.routine->family != GEMM || problem.c.type != GPUBLAS_F64)
        return "only dgemm is timed on device pointers";
    problem.a.data = placed->a.pointer;
    problem.b.data = placed->b.pointer;
    fortran_call(&(struct entry){.function = (void *)dgemm_}, &problem, placed->c.pointer);
    return NULL;
}

const struct contender *rig_peers(const struct placed_problem *placed)
{
    static const struct contender pointers[] = {{"pointers", .call = call_by_pointers}, {0}};
    if (getenv("BENCH_POINTERS"))
        return pointers;
    static const struct contender one_form[] = {{"cuBLAS", .call = call_in_place}, {0}};
    static const struct contender both_forms[] = {
        {"cuBLAS in place", .call = call_in_place},
        {"cuBLAS out of place", .call = call_out_of_place},
        {0}};
    const enum family family = placed->problem->is.routine->family;
    if (is_driver(family))
        return cusolver_peers(stream, placed);
    return family == TRMM ? both_forms : one_form;
}
