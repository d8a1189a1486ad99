/* A batch of products so small that a tile would be mostly padding. A thread computes a few outputs
 * of one row, with the bits of gemm.cl, and reads its inputs through the cache. Each member has
 * `span` threads, wherever the blocks' edges fall. */
#include "storage.h"

#define WIDTH BATCH_GEMM_COLUMNS

KERNEL(BLOCK_THREADS) batch_gemm(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    const long thread = (long)BLOCK_INDEX * BLOCK_THREADS + THREAD_INDEX,
               member = thread / shape.span;
    if (member >= shape.batch)
        return;
    const int place = (int)(thread - member * shape.span), n = (int)shape.n,
              i = place % (int)shape.m, left = place / (int)shape.m * WIDTH;
    a += member * shape.a.batch_stride + strided_index(shape.a, i, 0);
    b += member * shape.b.batch_stride + shape.b.offset;
    c += member * shape.c.batch_stride;

    element sums[WIDTH];
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        sums[j] = zero();
#pragma unroll 4
    for (int k = 0; k < (int)shape.k; k++, a += shape.a.column_stride, b += shape.b.row_stride)
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            sums[j] = multiply_add(
                value_of(shape.a, *a),
                value_of(shape.b, b[min(left + j, n - 1) * shape.b.column_stride]), sums[j]);
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        if (left + j < n && is_stored(shape.c, i, left + j)) {
            const long index = strided_index(shape.c, i, left + j);
            c[index] = fitted_to(shape.c, i, left + j,
                                 blend_with_output(c, shape.c, index, element_of(alpha_parts),
                                                   add(sums[j], zero()), element_of(beta_parts)));
        }
}
