/* Counts the cycles that each of a block's warps spends on one mma in f64. Some cards have the
 * instruction only for compatibility, and neither their name nor their architecture says so. */
#include "../nvidia/ptx.h"

#define CHAINS 8
#define STEPS 16

/* The quickest try counts, since another program may interrupt one. */
#define TRIES 4

/* numbers[0] is any factor and becomes the count; numbers[1] keeps the work from being dropped. */
KERNEL(THREADS) dmma_pace(GLOBAL long *numbers)
{
    const double factors[2] = {(double)numbers[0], THREAD_INDEX};
    double sums[CHAINS][4] = {{0}};
    uint least = UINT_MAX;
#pragma unroll 1
    for (int attempt = 0; attempt < TRIES; attempt++) {
        BLOCK_BARRIER();
        const uint start = clock_cycles();
#pragma unroll 1
        for (int step = 0; step < STEPS; step++)
#pragma unroll
            for (int i = 0; i < CHAINS; i++)
                mma(sums[i], factors, i + 1);
        BLOCK_BARRIER();
        least = min(least, clock_cycles() - start);
    }

    double total = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        total += sums[i][0] + sums[i][2];
    if (THREAD_INDEX == 0) {
        numbers[0] = least / (CHAINS * STEPS);
        numbers[1] = as_long(total);
    }
}
