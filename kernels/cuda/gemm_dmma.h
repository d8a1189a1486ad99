/* What the host must know to launch gemm_dmma.cu. */
#ifndef GPUBLAS_KERNELS_GEMM_DMMA_H
#define GPUBLAS_KERNELS_GEMM_DMMA_H

#include "tensor_lines.h"

enum {
    DMMA_THREADS = 384,
    DMMA_SHARED_BYTES = 226 * 1024,

    GATHER_THREADS = 128,
    /* The outputs for each thread of gather_few. gather_many has one. */
    GATHER_FEW_OUTPUTS = 4,
};

/* A batch of operands, as lines of contiguous elements. Strides count elements, but its tensor map
 * counts reals. */
struct dmma_lines {
    const void *data;
    long stride, batch_stride;
    int length, count;
    int is_mapped; /* for the copy engine, which needs lines on 16-byte boundaries */
};

/* The blocks take `whole_tiles` in turn. The `split_tiles` after those would leave part of a wave
 * idle, so each is cut along k into `pieces`, counted in stages. A long piece has a block to
 * itself, and the other blocks take the short ones in turn. Pieces that run together so cover the
 * same k, and share their operands in the cache.
 *
 * Piece p of split tile t leaves its sums in f64, as tile number p * split_tiles + t of `partials`,
 * and a gather adds them in order.
 *
 * A staircase's tiles differ in depth. Either all are whole, or each is cut into `pieces` of its
 * own length. The deepest come first, and the blocks take their turns to and fro, which evens out
 * their shares. */
struct dmma_schedule {
    int whole_tiles, split_tiles;
    int pieces, long_pieces;
    int long_stages, short_stages;
    int is_staircase;
    void *partials;
    /* Its blocks would wait on any multiprocessor that this one means to leave free. */
    int admits_next_kernel;
    /* This needs both operands mapped, and c's columns on 16-byte boundaries. */
    int buffers_c;
};

#endif
