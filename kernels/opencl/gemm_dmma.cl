/* gemm on NVIDIA's FP64 tensor cores, with a block for each tile. */
#include "../nvidia/dmma_tile.h"

KERNEL(THREADS) gemm(KERNEL_PARAMETERS)
{
    SHARED_ARRAY element ring[STAGES * STAGE];
    multiply_tile(ring, a, b, c, shape, locate_tile(BLOCK_INDEX, shape), element_of(alpha_parts),
                  element_of(beta_parts));
}
