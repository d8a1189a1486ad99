/* What the host must know of the blocks of mma_pipeline.cuh. */
#ifndef GPUBLAS_KERNELS_MMA_BLOCK_H
#define GPUBLAS_KERNELS_MMA_BLOCK_H

/* A block has two warps down its tile. Splitting takes twice the registers. */
#define MMA_WARP_COLUMNS(splits) ((splits) ? 32 : 64)
#define MMA_THREADS(tile_columns, splits) (2 * 32 * (tile_columns) / MMA_WARP_COLUMNS(splits))

/* Every chip from sm_80 on allows a block 96 KiB. But a ring of two stages is a tenth slower than
 * one of three, so the largest stages take more. */
#define MMA_SHARED_BYTES(stage_bytes) ((stage_bytes) > 32 << 10 ? 3 * (stage_bytes) : 96 << 10)

#endif
