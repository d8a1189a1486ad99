/* The greatest part of some elements, by which they are divided before they are squared. */
#ifndef GPUBLAS_KERNELS_GREATEST_H
#define GPUBLAS_KERNELS_GREATEST_H

#include "storage.h"

/* Keeps a NaN. */
FUNCTION real greater(real x, real y) { return x > y || x != x ? x : y; }

FUNCTION real size_of(element x) { return greater(fabs(real_part(x)), fabs(imaginary_part(x))); }

FUNCTION element over(element x, real size)
{
    return size == 0 ? zero() : make_element(real_part(x) / size, imaginary_part(x) / size);
}

FUNCTION real greatest_in_block(SHARED real *sizes, real own)
{
    sizes[THREAD_INDEX] = own;
    for (int left = BLOCK_THREADS / 2; left > 0; left /= 2) {
        BLOCK_BARRIER();
        if (THREAD_INDEX < left)
            sizes[THREAD_INDEX] = greater(sizes[THREAD_INDEX], sizes[THREAD_INDEX + left]);
    }
    BLOCK_BARRIER();
    return sizes[0];
}

#endif
