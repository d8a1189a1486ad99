/* The launch argument that every gemm kernel shares with the host code that fills it in. */
#ifndef GPUBLAS_KERNELS_GEMM_SHAPE_H
#define GPUBLAS_KERNELS_GEMM_SHAPE_H

/* Element (i, j) is at offset + i * row_stride + j * column_stride. `long` has 64 bits in OpenCL C
 * and on every supported host. */
struct matrix_layout {
    long offset;
    long row_stride;
    long column_stride;
    long conjugate;
};

/* C (m x n) = alpha * A (m x k) * B (k x n) + beta * C. When alpha or k is 0, the host makes
 * both 0. */
struct gemm_shape {
    long m, n, k;
    struct matrix_layout a, b, c;
};

/* Elements added to each line of the portable kernel's panels in shared memory. */
#define GEMM_PANEL_PADDING 4

#endif
