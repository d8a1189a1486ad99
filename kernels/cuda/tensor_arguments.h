/* What the host must know to launch the kernels for the narrow tensor cores: gemm_wgmma.cu,
 * gemm_mma.cu, and the emulations of split.cuh and modular.cuh. */
#ifndef GPUBLAS_KERNELS_TENSOR_ARGUMENTS_H
#define GPUBLAS_KERNELS_TENSOR_ARGUMENTS_H

#include "tensor_lines.h"

enum {
    /* Of wgmma's tiles. A stage of any tile counts as TENSOR_LINE_BYTES deep. */
    TENSOR_TILE_COLUMNS = 128,

    WGMMA_SHARED_BYTES = 225 * 1024,
    WGMMA_STORE_LINES = 16,
    WGMMA_MOST_ROWS = 256,
    /* Blocks with tiles at least this high work in clusters of two, side by side. */
    WGMMA_PAIRED_ROWS = 224,
    /* Blocks with tiles up to this high have threads that can fetch instead of the copy engine. */
    WGMMA_REALIGNING_ROWS = 128,
    /* The most blocks that may form a cluster to share out k. */
    WGMMA_CLUSTER_LIMIT = 8,

    /* A block of a packing pass takes this many lines, and this many reals of each. */
    PACK_THREADS = 256,
    PACK_LINES = 32,
    PACK_DEPTH = 128,

    SURVEY_THREADS = 1024,
    SURVEY_LINES = 32,
    JUDGE_THREADS = 32,
    /* Of a pass that writes C from partial results. */
    FINISH_THREADS = 256,
};

#define WGMMA_THREADS(tile_rows) ((tile_rows) <= WGMMA_REALIGNING_ROWS ? 512 : 384)

/* Instead of PACK_LINES, for a pass that only copies. These measured fastest. */
#define REPACK_LINES(element_bytes) ((element_bytes) == 4 ? 32 : 64)

/* The rows of A or the columns of B, as lines along k. Strides count elements. */
struct tensor_operand {
    const void *data;
    long line_stride, depth_stride, batch_stride;
    int lines, depth, batch;
    int conjugate;
    /* Where a packing pass puts it, with k contiguous, and zeros to the end of each line. */
    char *packed;
    long line_bytes, matrix_bytes;
};

/* A, then B. A pass over both has a row of blocks for each. */
struct tensor_operands {
    struct tensor_operand side[2];
};

/* How a product reads A and B. */
struct tensor_inputs {
    struct tensor_lines lines[2];
    int along_k[2];   /* whether k is the contiguous dimension */
    int is_mapped[2]; /* whether the copy engine reads it, through a tensor map */
    int box_lines[2]; /* in that map's box */
    /* Each share of k has so many stages, and the first `longer_shares` have one more. */
    int stages, longer_shares;
    /* So many blocks of a cluster take successive shares of k, and add up their sums. Each such
     * cluster has only one tile. */
    int cluster_shares;
    /* If so, successive members of the output's batch take further shares of one product. */
    int batch_shares_k;
};

struct tensor_output {
    void *data;
    long row_stride, column_stride, batch_stride;
    int rows, columns, batch;
    int triangle; /* (i, j) is stored if triangle * (i - j) >= 0 */
    int real_diagonal;
    int by_rows;   /* its rows are contiguous, and written as such; only in gemm_wgmma.cu */
    int is_narrow; /* it has the inputs' 16-bit type */
    int is_mapped; /* it may be written in chunks of 16 bytes, and beta is 0 */
    double alpha[2], beta[2];
};

#endif
