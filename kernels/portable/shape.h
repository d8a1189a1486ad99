/* The launch argument that every kernel shares with the host code that fills it in. `long` has 64
 * bits in OpenCL C and on every supported host. */
#ifndef GPUBLAS_KERNELS_SHAPE_H
#define GPUBLAS_KERNELS_SHAPE_H

enum layout_flag {
    LAYOUT_CONJUGATE = 1,
    LAYOUT_UNIT_DIAGONAL = 2,
    LAYOUT_REAL_DIAGONAL = 4,
    /* Of an output: it has the type of the arithmetic, where the inputs are narrower. */
    LAYOUT_WIDE = 8,
    /* A row's elements are closer together than a column's. */
    LAYOUT_ROW_MAJOR = 16,
    LAYOUT_LOWER_BLOCKS = 32,
    LAYOUT_UPPER_BLOCKS = 64
};

/* A view of <gpublas/plugin.h>. The stored elements have lowest <= j - i <= highest. */
struct matrix_layout {
    long offset;
    long row_stride, column_stride, batch_stride;
    long row_growth, column_growth;
    long diagonal, lowest, highest;
    long flags;
};

enum kernel_variant {
    VARIANT_PLAIN,
    VARIANT_PLUS_MIRROR,
    VARIANT_BACKWARD,

    VARIANT_AXPBY,
    VARIANT_SCALE,
    VARIANT_COPY,
    VARIANT_SWAP,
    VARIANT_ROTATE,
    VARIANT_DOT,
    VARIANT_NRM2,
    VARIANT_ASUM,
    /* The searches come last of the reductions. */
    VARIANT_IAMAX,
    VARIANT_FIRST_ZERO,
    VARIANT_FIRST_NOT_POSITIVE,

    VARIANT_BIDIAGONAL,
    VARIANT_PHASE
};

/* C is m x n, and k is the length of the sums. When alpha or k is 0, the host makes both 0. */
struct shape {
    long m, n, k, batch;
    long variant;
    long tiles;                /* of one output, each for a block of threads */
    long lanes;                /* threads of a block that share a row; a power of 2 */
    long splits;               /* blocks that share a sum */
    long span;                 /* the length of each one's part */
    long origin;               /* what pivots count from */
    long first_step, end_step; /* see steps.h */
    long scratch_offset;
    long gate; /* on CUDA, 0 or the address of a 32-bit word: a gemm does nothing if that is 0 */
    struct matrix_layout a, b, c;
};

enum {
    /* In a block of any kernel but gemm, chase and accumulate. */
    BLOCK_THREADS = 256,
    /* Elements added to each line of the portable gemm's panels in shared memory. */
    GEMM_PANEL_PADDING = 4,
    /* The packed gemm holds this many pairs of such panels. */
    PACKED_STAGES = 2,
    PACK_TILE = 32,
    TRI_ORDER = 128,
    /* The columns that a block of tri takes. */
    TRI_COLUMNS = 32,
    BLOCK_ORDER = 64,
    /* The outputs of a block of structured.cl. */
    STRUCTURED_TILE_ELEMENTS = 2048,
    PANEL_WIDTH = 32,
    /* With its margin. */
    LU_PANEL_WIDTH = 40,
    /* The rows that a block of symv takes at a time. */
    SYMV_ROWS = 64,
    /* The elements that a thread of short_symv asks for at once. */
    SYMV_BURST = 4,
    /* The longest vector that short_trmv takes. */
    SHORT_TRMV_ORDER = 1024,
    /* The outputs of a thread of batch_gemm, and a block's room for inputs. */
    BATCH_GEMM_ROWS = 2,
    BATCH_GEMM_COLUMNS = 4,
    BATCH_GEMM_BYTES = 30 << 10,
    TINY_ORDER = 24,
    BAND_WIDTH = 32,
    MERGE_STEPS = 6,
    /* At least what a merge keeps in scratch for each value. */
    MERGE_NOTE_BYTES = 128,

    /* At least the size of a reduction's partial result. */
    PARTIAL_BYTES = 32
};

#define BATCH_GEMM_PITCH(length) ((length) | 1)

/* What messages.h takes to carry so much. */
#define MESSAGE_BYTES(bytes) (2 * (bytes))

/* A thread's share of a panel takes many of its registers. */
#define PANEL_BLOCKS_TO_A_UNIT(element_bytes) ((element_bytes) > 8 ? 1 : 2)

/* The rows that a block of trsv takes, whose triangle must fit in shared memory. */
#define STRIPE_ROWS_FOR(element_bytes) ((element_bytes) > 8 ? 32 : 64)

/* The elements that a thread asks for at once, so that their latencies overlap. */
#define BURST_FOR(element_bytes) ((element_bytes) <= 8 ? 8 : 4)

#endif
