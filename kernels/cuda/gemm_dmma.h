/* What the host must know to launch gemm_dmma.cu. */
#ifndef GPUBLAS_KERNELS_GEMM_DMMA_H
#define GPUBLAS_KERNELS_GEMM_DMMA_H

enum {
    DMMA_THREADS = 384,
    DMMA_SHARED_BYTES = 226 * 1024,
    /* Tensor maps count in reals. A box is this wide, swizzled, and has a line for each of the
     * tile's rows, columns or steps of k: whichever is not contiguous in memory. */
    DMMA_LINE_BYTES = 128,
};

#endif
