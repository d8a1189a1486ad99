/* How the kernels for batches share out their members. Each has shape.lanes threads in each of
 * shape.tiles blocks, so a block serves several small ones at once. */
#ifndef GPUBLAS_KERNELS_MEMBERS_H
#define GPUBLAS_KERNELS_MEMBERS_H

#include "storage.h"

struct worker {
    long member;
    bool exists; /* the member; the last block may reach past the batch */
    int slot;    /* of the member, among the block's */
    int lane, tile;
};

FUNCTION struct worker this_worker(struct shape shape)
{
    const int lanes = (int)shape.lanes, tiles = (int)shape.tiles;
    struct worker me;
    me.slot = THREAD_INDEX / lanes;
    me.lane = THREAD_INDEX % lanes;
    me.tile = BLOCK_INDEX % tiles;
    me.member = (long)(BLOCK_INDEX / tiles) * (BLOCK_THREADS / lanes) + me.slot;
    me.exists = me.member < shape.batch;
    return me;
}

/* A barrier for a member's threads, which the whole block must reach. */
#ifdef __CUDACC__
#define WARP_THREADS 32
#define MEMBER_BARRIER(lanes) ((lanes) <= WARP_THREADS ? __syncwarp() : BLOCK_BARRIER())
#else
#define MEMBER_BARRIER(lanes) BLOCK_BARRIER()
#endif

FUNCTION long member_index(struct matrix_layout layout, struct worker me, long i, long j)
{
    return me.member * layout.batch_stride + strided_index(layout, i, j);
}

/* Pivots and infos are i64s, whatever the kernel's type. */
FUNCTION GLOBAL long *integer_at(GLOBAL const stored *array, struct matrix_layout layout,
                                 struct worker me, int i)
{
    return (GLOBAL long *)array + member_index(layout, me, i, 0);
}

#endif
