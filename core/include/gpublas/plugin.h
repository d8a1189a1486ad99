/* The interface between the gpublas core and a device plugin.
 *
 * A plugin is a shared object that exports one symbol, gpublas_plugin_v1, and does not link the
 * core. Structures that start with `size` grow only by appending: read or write a later field only
 * if `size` covers it, and take zero to mean the old behaviour. A plugin may ignore fields that are
 * newer than it. The core zeroes the structures that a plugin fills in, and sets their `size`. The
 * other structures never change. Enumerations only append, and `supports` must decline a primitive
 * or a type that it does not know. A later variant, structure or precision goes only to a device
 * with a later capability that asks for it.
 *
 * Any thread may call any function, and several may do so at once, but not on the same queue or
 * event. A plugin leaves the calling thread's GPU driver state and the process's signal handlers as
 * it found them, never writes to standard output, and is never unloaded. */
#ifndef GPUBLAS_PLUGIN_H
#define GPUBLAS_PLUGIN_H

#include <gpublas/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles, each defined by the plugin. */
struct gpublas_plugin_device;
struct gpublas_plugin_queue;
struct gpublas_plugin_event;

enum gpublas_capability {
    GPUBLAS_CAN_F32 = 1 << 0, /* IEEE arithmetic that keeps subnormals */
    GPUBLAS_CAN_F64 = 1 << 1,
    GPUBLAS_CAN_F64_MATRIX = 1 << 2, /* the plugin has kernels for its f64 matrix units */
    GPUBLAS_IS_CPU = 1 << 3,
    GPUBLAS_CAN_PANEL_MARGIN = 1 << 4, /* see GPUBLAS_PANEL_LU */
    GPUBLAS_CAN_F32_FTZ = 1 << 5,      /* in place of GPUBLAS_CAN_F32, if it may flush subnormals */
    /* Its memory is the host's, or its driver pages, so `alloc` may give more than there is. */
    GPUBLAS_OVERCOMMITS = 1 << 6,
    GPUBLAS_HAS_WATCHDOG = 1 << 7, /* a launch that takes seconds may be killed */
    /* It takes the variants from GPUBLAS_PANEL_GETRF to GPUBLAS_PACK_IF_FAILED, and batches of
     * those, of a permute, of GPUBLAS_REDUCE_FIRST_ZERO, and of a pack that is plain or filled,
     * with no structure in c. */
    GPUBLAS_CAN_SOLVE_BATCHES = 1 << 8,
    /* It has that, and takes the primitives from GPUBLAS_CHASE to GPUBLAS_MERGE, and batches of
     * GPUBLAS_REDUCE_LARGEST and GPUBLAS_REDUCE_PHASE. */
    GPUBLAS_CAN_DIAGONALIZE = 1 << 9,
    /* It takes one GPUBLAS_TRI_SOLVE of one column up to GPUBLAS_TRSV_ORDER, and may take such a
     * GPUBLAS_TRI_MULTIPLY, and an mv whose a is mirrored: one triangle of a square, or a narrower
     * band. */
    GPUBLAS_CAN_TRSV_AND_SYMV = 1 << 10,
    /* It takes GPUBLAS_SYMM, and GPUBLAS_LOWER_BLOCKS and GPUBLAS_UPPER_BLOCKS where a primitive
     * allows them. */
    GPUBLAS_CAN_SKIP_BLOCKS = 1 << 11,
    GPUBLAS_CAN_INVERT_BATCHES = 1 << 12 /* it takes GPUBLAS_PANEL_GETRI */
};

struct gpublas_device_info {
    size_t size;
    char name[128];
    char architecture[64]; /* names the tuning file, such as "sm_90" */
    char driver[128];
    char bus_address[32]; /* PCI, as "0000:3b:00", or "3b:00" in any domain; or empty */
    uint64_t memory_bytes;
    uint64_t largest_buffer_bytes;
    uint64_t capabilities; /* enum gpublas_capability */
};

enum gpublas_memory_kind {
    GPUBLAS_MEMORY_DEVICE = 0,
    GPUBLAS_MEMORY_PINNED = 1,
    GPUBLAS_MEMORY_KIND_WIDEST = 0x7fffffff
};

struct gpublas_memory {
    void *buffer; /* the plugin's handle; device buffers start on a 256-byte boundary */
    void *host;   /* the address of pinned memory; NULL for device memory */
};

enum gpublas_direction {
    GPUBLAS_UPLOAD = 0,
    GPUBLAS_DOWNLOAD = 1,
    GPUBLAS_DIRECTION_WIDEST = 0x7fffffff
};

/* `height` lines of `width` bytes, between host memory and a device buffer. The host memory is
 * pinned, unless the native API's caller brought its own. */
struct gpublas_copy {
    size_t size;
    enum gpublas_direction direction;
    void *host;
    size_t host_pitch;
    void *buffer;
    size_t offset, pitch;
    size_t width, height;
};

enum gpublas_structure {
    /* Only the elements with -below <= j - i - diagonal <= above are stored, as in a triangle. The
     * others are never read or written, and take no part in arithmetic. */
    GPUBLAS_BANDED = 1 << 0,
    /* The main diagonal is all ones, and is not read. */
    GPUBLAS_UNIT_DIAGONAL = 1 << 1,
    /* The main diagonal's imaginary parts are taken to be zero, and are written as zero. */
    GPUBLAS_REAL_DIAGONAL = 1 << 2,
    /* An element that is not stored equals its image in the main diagonal; or, with
     * GPUBLAS_REAL_DIAGONAL, the conjugate of that. */
    GPUBLAS_MIRRORED = 1 << 3,
    /* Of the squares of GPUBLAS_BLOCK_ORDER from the view's corner on, only those on and below the
     * diagonal take part; or on and above it. With both, the view is block diagonal. */
    GPUBLAS_LOWER_BLOCKS = 1 << 4,
    GPUBLAS_UPPER_BLOCKS = 1 << 5
};

/* A matrix, or a vector as one of one column. Counted in elements, (i, j) is at
 *
 *     offset + i * row_stride + j * column_stride
 *            + row_growth * i * (i + 1) / 2 + column_growth * j * (j + 1) / 2.
 *
 * A transpose exchanges the strides. BLAS's band storage is a column stride of lda - 1, and its
 * packed storage a column growth of 1 or -1. A vector's stride may be negative or zero. */
struct gpublas_view {
    void *buffer;
    int64_t offset;
    int64_t rows, columns;
    int64_t row_stride, column_stride;
    int64_t batch_stride;
    int32_t row_growth, column_growth;
    enum gpublas_type type;
    uint16_t conjugate;
    uint16_t structure; /* enum gpublas_structure */
    int64_t diagonal;   /* j - i on the main diagonal */
    int64_t below, above;
    int64_t reserved[2]; /* zero, unless a later structure or type says otherwise */
};

/* Views have no structure or growth except where this says so. All have one type, but c may be f32
 * where the inputs are f16 or bf16, and is i32, as alpha and beta are, where they are i8. */
enum gpublas_primitive {
    /* c = alpha * a * b + beta * c, for each of a batch. c may be one triangle of a square, with a
     * real diagonal or not. Or, in a single product of BLAS's types, a or b may be block
     * triangular, with as many blocks each way. */
    GPUBLAS_GEMM = 0,
    /* c = alpha * a. c may be banded. a may be mirrored, and may then be c's other triangle. See
     * the variants too. */
    GPUBLAS_PACK = 1,
    /* See the variants. a is one triangle of a square of at most GPUBLAS_TRI_ORDER, and may be a
     * narrower band, have growth, and have a unit diagonal. In a single product it may be block
     * diagonal, and then of any order, and b is added to c's rows from `origin` on. */
    GPUBLAS_TRI = 2,
    /* As gemm, where b and c are columns. a may be banded, have growth, and have a real diagonal.
     */
    GPUBLAS_MV = 3,
    /* c += alpha * a * b, where a is a column and b a row. c may be as mv's a is. */
    GPUBLAS_RANK = 4,
    /* See the variants. a and c are columns. Outputs with a stride of 0 are updated in order. */
    GPUBLAS_MAP = 5,
    /* See the variants. a and b are columns, and c is one element. The order of summation depends
     * only on their length. */
    GPUBLAS_REDUCE = 6,
    /* Exchanges rows i and a(i) - origin - 1 of c, for each i in turn. a is a column of i64, no
     * longer than c's. A pivot that points outside c exchanges nothing. */
    GPUBLAS_PERMUTE = 7,
    /* Factors c in place; see the variants. For LU and QR, c has at most GPUBLAS_PANEL_WIDTH
     * columns and at least as many rows, and a is an output: a column with an element for each. */
    GPUBLAS_PANEL = 8,
    /* Reduces c, a square with GPUBLAS_BAND_WIDTH subdiagonals and a norm near 1, to one real
     * subdiagonal; see the variants. Sweep s = 0, 1, ... cuts the rows below s into runs of that
     * width. Each run in turn gets a reflector, as from larfg, that clears column s, or else the
     * first column of the run before, below the run's first row. The output a, as large as c, gets
     * it in those rows of column s, with tau in place of the leading 1. c stores twice the width
     * less one of subdiagonals, of which the later ones hold zeros. Afterwards only its first
     * subdiagonal and its diagonal mean anything. */
    GPUBLAS_CHASE = 9,
    /* Multiplies out tiles of reflectors. a is a chase's, from row 1 on, padded with zeros to b * g
     * columns and g - 1 more rows; g is a multiple of GPUBLAS_BAND_WIDTH up to GPUBLAS_MOST_SWEEPS.
     * Tile (S, K), for S + K < b, has order 2g. It is the product of g columns of a from S * g on,
     * the first leftmost, where the s-th has whole reflectors in g rows from (S + K) * g + s on.
     * c gets tiles one below another, in order of K - S from `origin` on, and then of S. */
    GPUBLAS_ACCUMULATE = 10,
    /* A step of divide and conquer, for each of a batch, in f32 or f64; see the variants. c has a
     * row for each vector of two halves, of which `origin` are the first's: its value, and its
     * first and last elements. It gets the same for the whole. b is a row that couples the halves.
     * Unless it is empty, a gets the whole's vectors as columns, in terms of the halves'. */
    GPUBLAS_MERGE = 11,
    /* As a single gemm, where a is a mirrored triangle. It is block diagonal, or else of at most
     * GPUBLAS_TRI_ORDER. */
    GPUBLAS_SYMM = 12,
    GPUBLAS_PRIMITIVE_WIDEST = 0x7fffffff
};

enum { GPUBLAS_TRI_ORDER = 128, GPUBLAS_PANEL_WIDTH = 32, GPUBLAS_PANEL_MARGIN = 8 };
enum { GPUBLAS_BAND_WIDTH = 32, GPUBLAS_MOST_SWEEPS = 128 };
enum { GPUBLAS_TRSV_ORDER = 8192, GPUBLAS_BLOCK_ORDER = 64 };
/* No tuned config names the kernel for a batch of gemms in BLAS's types that has no larger size. */
enum { GPUBLAS_TINY_ORDER = 24 };

enum gpublas_variant {
    GPUBLAS_PLAIN = 0,
    /* rank, with c square: also adds the transpose of alpha * a * b, conjugated if c's diagonal is
     * real. */
    GPUBLAS_PLUS_MIRROR = 1,

    GPUBLAS_TRI_MULTIPLY = 2, /* c = alpha * a * c */
    GPUBLAS_TRI_SOLVE = 3,    /* c = x, where a * x = alpha * c, by substitution */

    GPUBLAS_MAP_AXPBY = 4, /* c = alpha * a + beta * c */
    GPUBLAS_MAP_SCALE = 5, /* c = alpha * c, even if alpha is 0 */
    GPUBLAS_MAP_COPY = 6,  /* c = a, bit for bit */
    GPUBLAS_MAP_SWAP = 7,
    /* a = alpha.real * a + alpha.imaginary * c, and at once c = beta.real * a + beta.imaginary * c
     */
    GPUBLAS_MAP_ROTATE = 8,

    /* c = beta + the sum of a * b; in f64 if c is, and then a and b may be f32 */
    GPUBLAS_REDUCE_DOT = 9,
    GPUBLAS_REDUCE_WIDE_DOT = 10, /* the same, all f32, with the arithmetic in f64 */
    GPUBLAS_REDUCE_NRM2 = 11,     /* as in BLAS; c is real */
    GPUBLAS_REDUCE_ASUM = 12,     /* likewise */
    GPUBLAS_REDUCE_IAMAX = 13,    /* likewise; c is i64, and counts from 1 */
    /* The place of a's first such element, as iamax gives it, or 0. NaN is not positive. */
    GPUBLAS_REDUCE_FIRST_ZERO = 14,
    GPUBLAS_REDUCE_FIRST_NOT_POSITIVE = 15, /* by its real part */

    /* a is banded, and may have a unit diagonal. c gets zeros where a stores nothing. If b is not
     * empty it is a row, whose elements scale c's columns. a and c may be the same memory. */
    GPUBLAS_PACK_FILLED = 16,
    GPUBLAS_PERMUTE_BACKWARD = 17, /* from the last i to the first, which undoes the plain one */

    /* As getrf, with origin added to the i64 pivots in a. The rows are factored where they lie, and
     * it is left to a permute to exchange them. With GPUBLAS_CAN_PANEL_MARGIN, c may have up to
     * GPUBLAS_PANEL_MARGIN further columns, which have no pivots and are only updated. To find the
     * zero pivots that the reference finds, multiply by reciprocals and fuse nothing. */
    GPUBLAS_PANEL_LU = 18,
    /* As potrf. c is the lower triangle of a square of at most GPUBLAS_TRI_ORDER, with a real
     * diagonal. The first pivot that is not positive stays on the diagonal, and the columns after
     * it mean nothing. */
    GPUBLAS_PANEL_CHOLESKY = 19,
    GPUBLAS_PANEL_QR = 20, /* as geqrf, with tau in a */

    /* As GPUBLAS_PANEL_LU and GPUBLAS_PANEL_CHOLESKY, but c's rows are exchanged, and its triangle
     * is of at most GPUBLAS_PANEL_WIDTH. b is one i64, and an output: LAPACK's info, with origin
     * added if it is not 0. Unless origin is 0, a b that is not 0 stays as it is. */
    GPUBLAS_PANEL_GETRF = 21,
    GPUBLAS_PANEL_POTRF = 22,
    GPUBLAS_PACK_IF_FAILED = 23, /* b is one i64. If it is 0, c stays as it is; otherwise c = a */

    /* c is the lower triangle of a Hermitian matrix, and each reflector acts from both sides. */
    GPUBLAS_CHASE_HERMITIAN = 24,
    /* c also stores the width less one of superdiagonals, which hold zeros. After each reflector,
     * another acts from the right on the run's columns, and clears its first row past the diagonal.
     * These go to a's transpose. */
    GPUBLAS_CHASE_GENERAL = 25,
    /* The whole is the halves plus b * w * w^T, where w is 1 in the two rows that meet, and
     * otherwise 0. Its eigenvalues ascend. */
    GPUBLAS_MERGE_EIGEN = 26,
    /* Each matrix is upper bidiagonal, with a last row of zeros. b is the superdiagonal and then
     * the diagonal element of the whole's row where the first half has those. Singular values
     * descend, and the last is that row's. c is of the right vectors; a has those, and then as many
     * columns of left ones. */
    GPUBLAS_MERGE_SINGULAR = 27,
    /* c = the greatest magnitude of any real or imaginary part; NaN if one is. */
    GPUBLAS_REDUCE_LARGEST = 28,
    /* c = x / |x|, for the first x whose magnitude is at least 0.9 of the greatest; 1 for zeros. */
    GPUBLAS_REDUCE_PHASE = 29,

    /* As getri, for each of a batch. c has contiguous columns, and an order of at most
     * GPUBLAS_TINY_ORDER. a has its pivots, and b, one i64, gets the info. */
    GPUBLAS_PANEL_GETRI = 30,
    GPUBLAS_VARIANT_WIDEST = 0x7fffffff
};

/* Why an emulated op used IEEE arithmetic after all, having read its inputs. */
enum gpublas_verdict {
    GPUBLAS_AS_ASKED = 0,
    GPUBLAS_FELL_BACK_NOT_FINITE = 1, /* an input is Inf or NaN */
    GPUBLAS_FELL_BACK_RANGE = 2,      /* a row of a or a column of b nears overflow or underflow */
    GPUBLAS_FELL_BACK_SPREAD = 3,     /* the magnitudes within one differ too widely */
    GPUBLAS_FELL_BACK_PATTERN = 4,    /* values recur, or their errors might not average out */
    GPUBLAS_VERDICT_WIDEST = 0x7fffffff
};

/* beta = 0 never reads c, alpha = 0 never reads a or b, and nothing outside the outputs is written.
 * A view that an op does not use is empty, with c's buffer. */
struct gpublas_op {
    size_t size;
    enum gpublas_primitive primitive;
    enum gpublas_variant variant;
    const char *kernel; /* by name; NULL asks `supports` for one that works */
    struct gpublas_scalar alpha, beta;
    struct gpublas_view a, b, c;
    /* 1, or more for gemm and tri, and where a capability says so. Outputs may interleave, but
     * not overlap. */
    int64_t batch;
    /* Device memory for this op alone, of the size in its offer, on a 256-byte boundary. */
    void *scratch;
    size_t scratch_offset;
    /* The default is IEEE. For GPUBLAS_EMULATED or GPUBLAS_TF32 a plugin offers only kernels of
     * just that precision, however slow, and otherwise says GPUBLAS_UNSUPPORTED. For
     * GPUBLAS_REPRODUCIBLE every kernel repeats from run to run, and a gemm in f32, f64, c32 or c64
     * gives the bits of kernels/portable/gemm.cl. Only a device with GPUBLAS_CAN_F32_FTZ is given
     * GPUBLAS_FTZ. */
    enum gpublas_precision precision;
    /* NULL, or the host address of a uint32_t in pinned memory. An emulated op that falls back sets
     * it to an enum gpublas_verdict, and any other leaves it alone. */
    void *verdict;
    /* Of a panel or permute: the rows of the whole matrix that lie above c. See also tri and merge.
     */
    int64_t origin;
    /* A hint: the part of the device, from 0 to 1, to leave free for the work of another queue. */
    double spare;
    /* The most scratch memory that an offer may ask for merely to be faster. */
    size_t scratch_allowance;
};

struct gpublas_offer {
    size_t size;
    char kernel[64];
    double seconds; /* an estimate, for data that is on the device */
    size_t scratch_bytes;
    double share; /* the part of the device that a panel needs to itself, to run at full speed */
};

enum gpublas_log_level {
    GPUBLAS_LOG_ERROR = 1,
    GPUBLAS_LOG_WARN = 2,
    GPUBLAS_LOG_INFO = 3,
    GPUBLAS_LOG_DEBUG = 4,
    GPUBLAS_LOG_LEVEL_WIDEST = 0x7fffffff
};

/* What the core offers to a plugin. It stays valid until the process ends. */
struct gpublas_core {
    size_t size;
    void (*log)(enum gpublas_log_level level, const char *message);
    /* An absolute path under which to keep files, which may not exist yet; NULL if there is none.
     */
    const char *cache_directory;
    /* Not 0 if a CPU is opened only when a program names it. A GPU driver that can offer nothing
     * else should then stay unloaded until `open`, and be listed with only GPUBLAS_IS_CPU till
     * then. */
    uint64_t excludes_cpus;
};

struct gpublas_plugin {
    size_t size;

    /* The cause of this thread's last failure, and its remedy where there is one. */
    const char *(*last_error)(void);

    /* Describes device `index`. GPUBLAS_UNAVAILABLE ends the list; at index 0 it says why. */
    enum gpublas_status (*enumerate)(int index, struct gpublas_device_info *info);
    enum gpublas_status (*open)(int index, struct gpublas_plugin_device **device);
    /* The device's memory, queues and events have been freed. */
    enum gpublas_status (*close)(struct gpublas_plugin_device *device);

    enum gpublas_status (*alloc)(struct gpublas_plugin_device *device,
                                 enum gpublas_memory_kind kind, size_t bytes,
                                 struct gpublas_memory *memory);
    /* No queued work uses the memory. */
    enum gpublas_status (*free)(struct gpublas_plugin_device *device, struct gpublas_memory memory);

    /* A queue runs its work in order, and may overlap with other queues. */
    enum gpublas_status (*queue_new)(struct gpublas_plugin_device *device,
                                     struct gpublas_plugin_queue **queue);
    enum gpublas_status (*queue_free)(struct gpublas_plugin_queue *queue);
    enum gpublas_status (*copy2d)(struct gpublas_plugin_queue *queue,
                                  const struct gpublas_copy *copy);

    /* Makes *event stand for all that is now in the queue, and sees that this work starts. A NULL
     * *event is created; any other is reused. */
    enum gpublas_status (*record)(struct gpublas_plugin_queue *queue,
                                  struct gpublas_plugin_event **event);
    /* Holds later work in the queue until what the event now stands for is done. */
    enum gpublas_status (*wait)(struct gpublas_plugin_queue *queue,
                                struct gpublas_plugin_event *event);
    /* GPUBLAS_OK only if the event's work succeeded. Without `block`, may be GPUBLAS_PENDING. */
    enum gpublas_status (*sync)(struct gpublas_plugin_event *event, int block);
    enum gpublas_status (*event_free)(struct gpublas_plugin_event *event);

    /* Whether `op` can run, with which kernel, and in what time. If all its buffers are NULL it may
     * never run, so put off slow preparation: the core asks again, with buffers, before it submits.
     */
    enum gpublas_status (*supports)(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer);
    /* Queues `op`, whose kernel is one that `supports` offered. */
    enum gpublas_status (*submit)(struct gpublas_plugin_queue *queue, const struct gpublas_op *op);

    /* The rest may be NULL. Three take the GPU driver's own handles, which stay the program's, and
     * give GPUBLAS_BAD_ARGUMENT for one that does not belong to the device. */

    /* As `open`, in the program's context. */
    enum gpublas_status (*open_in)(int index, void *native_context,
                                   struct gpublas_plugin_device **device);
    /* Gives the handle for a buffer of at least `bytes`. It is never passed to `free`. */
    enum gpublas_status (*import_buffer)(struct gpublas_plugin_device *device, void *native_buffer,
                                         size_t bytes, void **buffer);
    /* As `queue_new`. `queue_free` leaves the program's queue alive. */
    enum gpublas_status (*import_queue)(struct gpublas_plugin_device *device, void *native_queue,
                                        struct gpublas_plugin_queue **queue);

    /* For tuning: the name of one of the kernels that may suit `op`, likeliest first, or NULL past
     * the last. It lasts as long as the device. `supports` may still refuse it. */
    const char *(*candidate)(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                             int index);

    /* Not 0 if the program has pinned all of this host memory, so that `copy2d` may upload it. */
    int (*is_pinned)(struct gpublas_plugin_device *device, const void *host, size_t bytes);

    /* The device memory that is free at this moment. Any failure means that it is unknown. */
    enum gpublas_status (*free_bytes)(struct gpublas_plugin_device *device, uint64_t *bytes);
};

/* Returns the plugin's table, which is static, or NULL to decline this core. Starts no GPU driver.
 */
__attribute__((visibility("default"))) const struct gpublas_plugin *
gpublas_plugin_v1(const struct gpublas_core *core);

#ifdef __cplusplus
}
#endif

#endif
