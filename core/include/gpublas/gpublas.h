/* The native API of gpublas: BLAS, and LAPACK's dense solvers, on data that stays on a device. For
 * BLAS on host memory, see <gpublas/cblas.h>.
 *
 * A function that returns a status other than GPUBLAS_OK leaves its cause in gpublas_last_error.
 * Unless the status is GPUBLAS_DEVICE_FAULT, it has changed nothing. After a fault, the contents of
 * the context's buffers are lost, and its handles are good only for freeing.
 *
 * Any thread may call any function, but a queue or an event serves one thread at a time. Functions
 * that free accept NULL. Structures that start with `size` grow only by appending: set it to sizeof
 * the structure, and leave what you do not use zero. The other structures never change. */
#ifndef GPUBLAS_GPUBLAS_H
#define GPUBLAS_GPUBLAS_H

#include <gpublas/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "1.2.3". The string is static. */
const char *gpublas_version(void);

/* The cause of this thread's last failure. The string lasts until its next one. */
const char *gpublas_last_error(void);

/* ---- Routing a running program's calls */

/* Starts routing the BLAS and LAPACK calls of the program's libraries, also of those that it loads
 * later, as gpublas run does. It may be called again, and while other threads make calls. It needs
 * no device. */
enum gpublas_status gpublas_attach(void);

/* Stops routing and recording those calls until the next gpublas_attach, however gpublas was
 * loaded. Calls that are under way finish as they began. The rest of this API is not affected. */
void gpublas_detach(void);

/* ---- Devices and contexts */

struct gpublas_device {
    size_t size;
    char id[48]; /* such as "cuda:0", or "host" */
    char name[128];
    uint64_t memory_bytes;
    int has_f64; /* if not, the host computes f64 and c64 calls, on a copy of their arrays */
    int reserved;
};

/* Describes the devices that the settings allow, best first. The last is always the host; past it,
 * the status is GPUBLAS_UNAVAILABLE. */
enum gpublas_status gpublas_device_at(int index, struct gpublas_device *device);

struct gpublas_context_options {
    size_t size;
    /* A device's id, or a plugin's name for the first of its devices. NULL takes the best one that
     * starts, which may be the host. */
    const char *device;
    /* Your own cl_context or CUcontext, to import its buffers and queues; `device` then names at
     * least the plugin. The CUDA runtime's pointers and streams need none. */
    void *native_context;
    /* Overrule the settings for s and c, and for d and z routines, unless those
     * say reproducible. */
    enum gpublas_precision f32, f64;
};

struct gpublas_context;

/* `options` may be NULL. */
enum gpublas_status gpublas_context_new(const struct gpublas_context_options *options,
                                        struct gpublas_context **context);
enum gpublas_status gpublas_context_device(const struct gpublas_context *context,
                                           struct gpublas_device *device);
/* Refused while any of the context's queues, events, buffers or pinned memory remain. */
enum gpublas_status gpublas_context_free(struct gpublas_context *context);

/* ---- Queues and events */

/* A queue runs its copies and routines in order, at some time after the calls return. */
struct gpublas_queue;

enum gpublas_status gpublas_queue_new(struct gpublas_context *context,
                                      struct gpublas_queue **queue);
/* Works in your own stream, or in-order cl_command_queue, which must outlive *queue. */
enum gpublas_status gpublas_queue_import(struct gpublas_context *context, void *native_queue,
                                         struct gpublas_queue **queue);
/* Overrules the context and the settings for the queue's next routine that succeeds, unless the
 * settings say reproducible. */
enum gpublas_status gpublas_set_next_precision(struct gpublas_queue *queue,
                                               enum gpublas_precision precision);
/* Waits until all of the queue's work is done. */
enum gpublas_status gpublas_queue_finish(struct gpublas_queue *queue);
/* Finishes the queue first. */
enum gpublas_status gpublas_queue_free(struct gpublas_queue *queue);

struct gpublas_event;

/* Makes a new event, which happens when all that is now in the queue is done. */
enum gpublas_status gpublas_event_record(struct gpublas_queue *queue, struct gpublas_event **event);
/* Holds the queue's later work until the event, which is of the same context, has happened. */
enum gpublas_status gpublas_queue_wait(struct gpublas_queue *queue, struct gpublas_event *event);
/* Waits for the event. Without `block`, returns GPUBLAS_PENDING instead of waiting. */
enum gpublas_status gpublas_event_sync(struct gpublas_event *event, int block);
enum gpublas_status gpublas_event_free(struct gpublas_event *event);

/* ---- Memory */

struct gpublas_buffer;

/* What a pointer is to BLAS: the elements of a buffer from the one at `offset` on. */
struct gpublas_array {
    struct gpublas_buffer *buffer;
    int64_t offset;
    enum gpublas_type type;
};

static inline struct gpublas_array gpublas_at(struct gpublas_array array, int64_t index)
{
    array.offset += index;
    return array;
}

/* Makes a buffer of `count` elements, with no particular contents, and an array of all of it. */
enum gpublas_status gpublas_buffer_new(struct gpublas_context *context, enum gpublas_type type,
                                       int64_t count, struct gpublas_array *array);
/* The same, with no copy, over your own device pointer or cl_mem, which must outlive the buffer. On
 * the host, `native_buffer` is an ordinary pointer. */
enum gpublas_status gpublas_buffer_import(struct gpublas_context *context, void *native_buffer,
                                          enum gpublas_type type, int64_t count,
                                          struct gpublas_array *array);
/* All work that uses the buffer must be done. */
enum gpublas_status gpublas_buffer_free(struct gpublas_buffer *buffer);

/* Host memory from which copies are fastest, and never hold up the calling thread. */
enum gpublas_status gpublas_pinned_new(struct gpublas_context *context, size_t bytes, void **host);
enum gpublas_status gpublas_pinned_free(struct gpublas_context *context, void *host);

/* Queue a copy of `count` elements. `host` is any memory; leave it alone until the copy is done. */
enum gpublas_status gpublas_upload(struct gpublas_queue *queue, int64_t count, const void *host,
                                   struct gpublas_array to);
enum gpublas_status gpublas_download(struct gpublas_queue *queue, int64_t count,
                                     struct gpublas_array from, void *host);

/* Conversions on the host. Narrowing rounds to nearest, ties to even, and keeps Inf and NaN. */
uint16_t gpublas_f16_from_float(float value);
float gpublas_f16_to_float(uint16_t bits);
uint16_t gpublas_bf16_from_float(float value);
float gpublas_bf16_to_float(uint16_t bits);

/* ---- Routines
 *
 * Each is the BLAS routine of that name, less its letter, with a queue and then the same arguments.
 * Matrices are column-major, and flags are BLAS's letters. The arrays give the type, and all have
 * the same one: f32, f64, c32 or c64. A routine that BLAS has only for complex types takes real
 * ones too, as its real counterpart; ger and dot take complex ones, as geru and dotu. Real types
 * ignore a scalar's imaginary part. A call that would reach outside a buffer is refused.
 *
 * gemm and its batches, gemv, axpy, scal, copy and dot also take f16 and bf16. They compute in f32,
 * with f32 scalars, and round once. The output of gemm, gemv or dot may then be f32. gemm and
 * its batches take i8 too, with an i32 output and whole scalars of that range. */

/* Where a reduction puts its one element: in host memory, which makes the call wait for it, or else
 * in an array. Its type is that of the vectors, but real for nrm2 and asum, and i64 for iamax. An
 * f64 result of f32 vectors makes dot work in f64, as dsdot does. */
struct gpublas_result {
    struct gpublas_array array; /* only the type counts, if `host` is set */
    void *host;
};

static inline struct gpublas_result gpublas_to_host(enum gpublas_type type, void *host)
{
    const struct gpublas_result result = {{NULL, 0, type}, host};
    return result;
}

static inline struct gpublas_result gpublas_to_device(struct gpublas_array array)
{
    const struct gpublas_result result = {array, NULL};
    return result;
}

/* clang-format off */
#define GPUBLAS_ROUTINE(name, ...) enum gpublas_status name(struct gpublas_queue *queue, __VA_ARGS__)
#define GPUBLAS_ALPHA struct gpublas_scalar alpha
#define GPUBLAS_BETA  struct gpublas_scalar beta
#define GPUBLAS_AP    struct gpublas_array ap
#define GPUBLAS_A     struct gpublas_array a, int64_t lda
#define GPUBLAS_B     struct gpublas_array b, int64_t ldb
#define GPUBLAS_C     struct gpublas_array c, int64_t ldc
#define GPUBLAS_T     struct gpublas_array t, int64_t ldt
#define GPUBLAS_X     struct gpublas_array x, int64_t incx
#define GPUBLAS_Y     struct gpublas_array y, int64_t incy
#define GPUBLAS_IPIV  struct gpublas_array pivots
#define GPUBLAS_TAU   struct gpublas_array tau
#define GPUBLAS_INFO  struct gpublas_result info

GPUBLAS_ROUTINE(gpublas_axpy,   int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_axpby,  int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_scal,   int64_t n, GPUBLAS_ALPHA, GPUBLAS_X);
GPUBLAS_ROUTINE(gpublas_copy,   int64_t n, GPUBLAS_X, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_swap,   int64_t n, GPUBLAS_X, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_rot,    int64_t n, GPUBLAS_X, GPUBLAS_Y, double c, double s);
GPUBLAS_ROUTINE(gpublas_rotm,   int64_t n, GPUBLAS_X, GPUBLAS_Y, const double parameters[5]);
GPUBLAS_ROUTINE(gpublas_dot,    int64_t n, GPUBLAS_X, GPUBLAS_Y, struct gpublas_result result);
GPUBLAS_ROUTINE(gpublas_dotc,   int64_t n, GPUBLAS_X, GPUBLAS_Y, struct gpublas_result result);
GPUBLAS_ROUTINE(gpublas_sdsdot, int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y, struct gpublas_result result);
GPUBLAS_ROUTINE(gpublas_nrm2,   int64_t n, GPUBLAS_X, struct gpublas_result result);
GPUBLAS_ROUTINE(gpublas_asum,   int64_t n, GPUBLAS_X, struct gpublas_result result);
/* Counts from 1, and gives 0 for an empty vector. */
GPUBLAS_ROUTINE(gpublas_iamax,  int64_t n, GPUBLAS_X, struct gpublas_result result);

GPUBLAS_ROUTINE(gpublas_gemv, char trans, int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_gbmv, char trans, int64_t m, int64_t n, int64_t kl, int64_t ku, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_symv, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_hemv, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_sbmv, char uplo, int64_t n, int64_t k, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_hbmv, char uplo, int64_t n, int64_t k, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_spmv, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_AP, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_hpmv, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_AP, GPUBLAS_X, GPUBLAS_BETA, GPUBLAS_Y);
GPUBLAS_ROUTINE(gpublas_trmv, char uplo, char trans, char diag, int64_t n, GPUBLAS_A, GPUBLAS_X);
GPUBLAS_ROUTINE(gpublas_trsv, char uplo, char trans, char diag, int64_t n, GPUBLAS_A, GPUBLAS_X);
GPUBLAS_ROUTINE(gpublas_tbmv, char uplo, char trans, char diag, int64_t n, int64_t k, GPUBLAS_A, GPUBLAS_X);
GPUBLAS_ROUTINE(gpublas_tbsv, char uplo, char trans, char diag, int64_t n, int64_t k, GPUBLAS_A, GPUBLAS_X);
GPUBLAS_ROUTINE(gpublas_tpmv, char uplo, char trans, char diag, int64_t n, GPUBLAS_AP, GPUBLAS_X);
GPUBLAS_ROUTINE(gpublas_tpsv, char uplo, char trans, char diag, int64_t n, GPUBLAS_AP, GPUBLAS_X);
GPUBLAS_ROUTINE(gpublas_ger,  int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y, GPUBLAS_A);
GPUBLAS_ROUTINE(gpublas_gerc, int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y, GPUBLAS_A);
GPUBLAS_ROUTINE(gpublas_syr,  char uplo, int64_t n, double alpha, GPUBLAS_X, GPUBLAS_A);
GPUBLAS_ROUTINE(gpublas_her,  char uplo, int64_t n, double alpha, GPUBLAS_X, GPUBLAS_A);
GPUBLAS_ROUTINE(gpublas_spr,  char uplo, int64_t n, double alpha, GPUBLAS_X, GPUBLAS_AP);
GPUBLAS_ROUTINE(gpublas_hpr,  char uplo, int64_t n, double alpha, GPUBLAS_X, GPUBLAS_AP);
GPUBLAS_ROUTINE(gpublas_syr2, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y, GPUBLAS_A);
GPUBLAS_ROUTINE(gpublas_her2, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y, GPUBLAS_A);
GPUBLAS_ROUTINE(gpublas_spr2, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y, GPUBLAS_AP);
GPUBLAS_ROUTINE(gpublas_hpr2, char uplo, int64_t n, GPUBLAS_ALPHA, GPUBLAS_X, GPUBLAS_Y, GPUBLAS_AP);

GPUBLAS_ROUTINE(gpublas_gemm,   char trans_a, char trans_b, int64_t m, int64_t n, int64_t k, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B, GPUBLAS_BETA, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_gemmtr, char uplo, char trans_a, char trans_b, int64_t n, int64_t k, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B, GPUBLAS_BETA, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_symm,   char side, char uplo, int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B, GPUBLAS_BETA, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_hemm,   char side, char uplo, int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B, GPUBLAS_BETA, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_syrk,   char uplo, char trans, int64_t n, int64_t k, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_BETA, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_herk,   char uplo, char trans, int64_t n, int64_t k, double alpha, GPUBLAS_A, double beta, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_syr2k,  char uplo, char trans, int64_t n, int64_t k, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B, GPUBLAS_BETA, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_her2k,  char uplo, char trans, int64_t n, int64_t k, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B, double beta, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_trmm,   char side, char uplo, char trans, char diag, int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B);
GPUBLAS_ROUTINE(gpublas_trsm,   char side, char uplo, char trans, char diag, int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B);

/* B = alpha * op(A), where A is m x n. `trans` may also be 'R', which only conjugates. */
GPUBLAS_ROUTINE(gpublas_omatcopy, char trans, int64_t m, int64_t n, GPUBLAS_ALPHA, GPUBLAS_A, GPUBLAS_B);

/* `batch` products whose matrices lie a stride apart. A's and B's strides may be 0, and C's is at
 * least ldc * n. */
GPUBLAS_ROUTINE(gpublas_gemm_batch_strided, char trans_a, char trans_b, int64_t m, int64_t n, int64_t k, GPUBLAS_ALPHA,
                GPUBLAS_A, int64_t stride_a, GPUBLAS_B, int64_t stride_b, GPUBLAS_BETA, GPUBLAS_C, int64_t stride_c, int64_t batch);

/* The same for lists of `batch` arrays, which are read before the call returns. Evenly spaced
 * neighbours share a launch. */
GPUBLAS_ROUTINE(gpublas_gemm_batch, char trans_a, char trans_b, int64_t m, int64_t n, int64_t k, GPUBLAS_ALPHA,
                const struct gpublas_array *a, int64_t lda, const struct gpublas_array *b, int64_t ldb, GPUBLAS_BETA,
                const struct gpublas_array *c, int64_t ldc, int64_t batch);

/* `batch` triangular solves. A's stride may be 0, and B's is at least ldb * n. */
GPUBLAS_ROUTINE(gpublas_trsm_batch_strided, char side, char uplo, char trans, char diag, int64_t m, int64_t n, GPUBLAS_ALPHA,
                GPUBLAS_A, int64_t stride_a, GPUBLAS_B, int64_t stride_b, int64_t batch);

/* ---- Solvers
 *
 * Each is the LAPACK routine of that name in the same way, less its workspace. Pivots are i64, and
 * count from 1. So does `info`, an i64 result: the place of the first pivot that is zero, or in
 * Cholesky's method not positive; or else 0. Such a matrix still gives GPUBLAS_OK. gesv, posv, getri,
 * potri, trtrs, trtri and gels wait for the queue midway, since they stop there unless info is 0. */
GPUBLAS_ROUTINE(gpublas_getrf, int64_t m, int64_t n, GPUBLAS_A, GPUBLAS_IPIV, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_getrs, char trans, int64_t n, int64_t nrhs, GPUBLAS_A, GPUBLAS_IPIV, GPUBLAS_B);
GPUBLAS_ROUTINE(gpublas_gesv,  int64_t n, int64_t nrhs, GPUBLAS_A, GPUBLAS_IPIV, GPUBLAS_B, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_getri, int64_t n, GPUBLAS_A, GPUBLAS_IPIV, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_potrf, char uplo, int64_t n, GPUBLAS_A, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_potrs, char uplo, int64_t n, int64_t nrhs, GPUBLAS_A, GPUBLAS_B);
GPUBLAS_ROUTINE(gpublas_posv,  char uplo, int64_t n, int64_t nrhs, GPUBLAS_A, GPUBLAS_B, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_potri, char uplo, int64_t n, GPUBLAS_A, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_trtrs, char uplo, char trans, char diag, int64_t n, int64_t nrhs, GPUBLAS_A, GPUBLAS_B, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_trtri, char uplo, char diag, int64_t n, GPUBLAS_A, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_lauum, char uplo, int64_t n, GPUBLAS_A);

/* For complex types orgqr is ungqr, and so on. `trans` is 'N' or 'C', or for real types also 'T'. */
GPUBLAS_ROUTINE(gpublas_geqrf, int64_t m, int64_t n, GPUBLAS_A, GPUBLAS_TAU);
GPUBLAS_ROUTINE(gpublas_orgqr, int64_t m, int64_t n, int64_t k, GPUBLAS_A, GPUBLAS_TAU);
GPUBLAS_ROUTINE(gpublas_ormqr, char side, char trans, int64_t m, int64_t n, int64_t k, GPUBLAS_A, GPUBLAS_TAU, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_gelqf, int64_t m, int64_t n, GPUBLAS_A, GPUBLAS_TAU);
GPUBLAS_ROUTINE(gpublas_orglq, int64_t m, int64_t n, int64_t k, GPUBLAS_A, GPUBLAS_TAU);
GPUBLAS_ROUTINE(gpublas_ormlq, char side, char trans, int64_t m, int64_t n, int64_t k, GPUBLAS_A, GPUBLAS_TAU, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_geqrt, int64_t m, int64_t n, int64_t nb, GPUBLAS_A, GPUBLAS_T);
GPUBLAS_ROUTINE(gpublas_gemqrt, char side, char trans, int64_t m, int64_t n, int64_t k, int64_t nb, GPUBLAS_A, GPUBLAS_T, GPUBLAS_C);
GPUBLAS_ROUTINE(gpublas_gels,  char trans, int64_t m, int64_t n, int64_t nrhs, GPUBLAS_A, GPUBLAS_B, GPUBLAS_INFO);

/* These wait for the queue. `rcond` is a result of a's real type, and `norm` is '1', 'O' or 'I'. */
GPUBLAS_ROUTINE(gpublas_gecon, char norm, int64_t n, GPUBLAS_A, double anorm, struct gpublas_result rcond);
GPUBLAS_ROUTINE(gpublas_pocon, char uplo, int64_t n, GPUBLAS_A, double anorm, struct gpublas_result rcond);
GPUBLAS_ROUTINE(gpublas_trcon, char norm, char uplo, char diag, int64_t n, GPUBLAS_A, struct gpublas_result rcond);

/* ---- Eigenvalues and singular values
 *
 * These wait for the queue. For complex types syevd is heevd, and sygvd is hegvd. w and s have a's
 * real type, and `rank` is an i64 result. An array that the job leaves unused may be all zeros.
 * `info` is positive, and the values are NaN, if an input is not finite or the result fails its
 * check. For sygvd it is n + i if B's leading minor of order i is not positive. */
GPUBLAS_ROUTINE(gpublas_syevd, char jobz, char uplo, int64_t n, GPUBLAS_A, struct gpublas_array w, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_sygvd, int64_t itype, char jobz, char uplo, int64_t n, GPUBLAS_A, GPUBLAS_B, struct gpublas_array w, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_gesdd, char jobz, int64_t m, int64_t n, GPUBLAS_A, struct gpublas_array s,
                struct gpublas_array u, int64_t ldu, struct gpublas_array vt, int64_t ldvt, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_gelsd, int64_t m, int64_t n, int64_t nrhs, GPUBLAS_A, GPUBLAS_B, struct gpublas_array s,
                double rcond, struct gpublas_result rank, GPUBLAS_INFO);

/* ---- Batches of solvers
 *
 * Each solves `batch` problems whose arrays lie a stride apart. An input's stride may be 0. An
 * output's is at least its leading dimension times its columns, or the number of its pivots.
 * `info` is `batch` i64s in a row, and the call waits for the queue only if they are on the host.
 * Where info is not 0, gesv and posv leave that member's B as it was, and getri its A; the other
 * members are solved all the same. */
GPUBLAS_ROUTINE(gpublas_getrf_batch_strided, int64_t m, int64_t n, GPUBLAS_A, int64_t stride_a, GPUBLAS_IPIV, int64_t stride_pivots,
                int64_t batch, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_getrs_batch_strided, char trans, int64_t n, int64_t nrhs, GPUBLAS_A, int64_t stride_a, GPUBLAS_IPIV, int64_t stride_pivots,
                GPUBLAS_B, int64_t stride_b, int64_t batch);
GPUBLAS_ROUTINE(gpublas_gesv_batch_strided,  int64_t n, int64_t nrhs, GPUBLAS_A, int64_t stride_a, GPUBLAS_IPIV, int64_t stride_pivots,
                GPUBLAS_B, int64_t stride_b, int64_t batch, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_getri_batch_strided, int64_t n, GPUBLAS_A, int64_t stride_a, GPUBLAS_IPIV, int64_t stride_pivots,
                int64_t batch, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_potrf_batch_strided, char uplo, int64_t n, GPUBLAS_A, int64_t stride_a, int64_t batch, GPUBLAS_INFO);
GPUBLAS_ROUTINE(gpublas_potrs_batch_strided, char uplo, int64_t n, int64_t nrhs, GPUBLAS_A, int64_t stride_a,
                GPUBLAS_B, int64_t stride_b, int64_t batch);
GPUBLAS_ROUTINE(gpublas_posv_batch_strided,  char uplo, int64_t n, int64_t nrhs, GPUBLAS_A, int64_t stride_a,
                GPUBLAS_B, int64_t stride_b, int64_t batch, GPUBLAS_INFO);
/* clang-format on */

#undef GPUBLAS_ROUTINE
#undef GPUBLAS_ALPHA
#undef GPUBLAS_BETA
#undef GPUBLAS_AP
#undef GPUBLAS_A
#undef GPUBLAS_B
#undef GPUBLAS_C
#undef GPUBLAS_T
#undef GPUBLAS_X
#undef GPUBLAS_Y
#undef GPUBLAS_IPIV
#undef GPUBLAS_TAU
#undef GPUBLAS_INFO

#ifdef __cplusplus
}
#endif

#endif
