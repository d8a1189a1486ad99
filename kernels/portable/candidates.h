/* The search for a pivot among a block's threads. */
#ifndef GPUBLAS_KERNELS_CANDIDATES_H
#define GPUBLAS_KERNELS_CANDIDATES_H

#include "exponents.h"
#include "pivots.h"
#include "shape.h"

#if REAL_BITS == 64
typedef unsigned long rank_bits;
#else
typedef unsigned rank_bits;
#endif

/* The greatest rank wins, and among equals the least id. */
struct candidate {
    rank_bits rank;
    unsigned id;
};

FUNCTION struct candidate no_candidate(void)
{
    const struct candidate none = {0, ~0U};
    return none;
}

/* An integer that orders as pivot_size does. */
FUNCTION rank_bits rank_of(element x, int position, int j)
{
    const real size = pivot_size(x, position, j);
    return size >= 0 ? BITS_OF_REAL(size) + 2 : size == -1;
}

FUNCTION struct candidate better_of(struct candidate p, struct candidate q)
{
    return q.rank > p.rank || (q.rank == p.rank && q.id < p.id) ? q : p;
}

/* best_of(field, own, count) gives the best of the first `count` threads' candidates, to those and
 * to the first 32 threads. The others bring none that is better. It has a barrier if the count is
 * over 32, and there must be another before `field` is used again. */

#ifdef __CUDACC__

#define WARP_THREADS 32
#define FIELD_SIZE (BLOCK_THREADS / WARP_THREADS)

FUNCTION unsigned greatest_in_warp(unsigned x)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, x);
#else
    for (int distance = WARP_THREADS / 2; distance > 0; distance /= 2)
        x = max(x, __shfl_xor_sync(~0U, x, distance));
    return x;
#endif
}

FUNCTION struct candidate best_in_warp(struct candidate own)
{
    struct candidate best;
    best.rank = greatest_in_warp((unsigned)(own.rank >> (REAL_BITS - 32)));
#if REAL_BITS == 64
    best.rank =
        best.rank << 32 | greatest_in_warp(own.rank >> 32 == best.rank ? (unsigned)own.rank : 0);
#endif
    best.id = ~greatest_in_warp(own.rank == best.rank ? ~own.id : 0);
    return best;
}

FUNCTION struct candidate best_of(SHARED struct candidate *field, struct candidate own, int count)
{
    if (count > 1)
        own = best_in_warp(own);
    if (count <= WARP_THREADS)
        return own;
    if (THREAD_INDEX % WARP_THREADS == 0)
        field[THREAD_INDEX / WARP_THREADS] = own;
    BLOCK_BARRIER();
    return best_in_warp(field[THREAD_INDEX % FIELD_SIZE]);
}

#else

#define FIELD_SIZE BLOCK_THREADS

FUNCTION struct candidate best_of(SHARED struct candidate *field, struct candidate own, int count)
{
    field[THREAD_INDEX] = own;
    for (int left = count > 64 ? 64 : count > 16 ? 16 : count > 1 ? 4 : 0; left > 0; left /= 4) {
        BLOCK_BARRIER();
        SHARED struct candidate *four = field + THREAD_INDEX;
        if (THREAD_INDEX < left)
            four[0] = better_of(better_of(four[0], four[left]),
                                better_of(four[2 * left], four[3 * left]));
    }
    BLOCK_BARRIER();
    return field[0];
}

#endif

#endif
