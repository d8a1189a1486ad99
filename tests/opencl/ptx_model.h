/* kernels/nvidia/ptx.h in OpenCL C, for a CPU device that runs one work-group at a time. The layout
 * of the lanes is that of mma.m16n8k4 in NVIDIA's PTX manual. */
#define GPUBLAS_KERNELS_NVIDIA_PTX_H
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#ifdef TILE_M

/* What each lane shows to the rest of its warp. Two sides take turns, which saves a barrier, and
 * PoCL is slow to compile those. */
__global double shown[2][1024][3];
__global int sides[1024];

static inline __attribute__((always_inline)) void mma(double *sums, const double *a, double b)
{
    const int me = get_local_id(0), warp = me / 32 * 32, group = me % 32 / 4, member = me % 4;
    __global double(*lanes)[3] = shown[sides[me] ^= 1];
    lanes[me][0] = a[0];
    lanes[me][1] = a[1];
    lanes[me][2] = b;
    barrier(CLK_GLOBAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int k = 0; k < MODEL_DEPTH; k++)
            sums[i] = fma(lanes[warp + 4 * group + k][i / 2],
                          lanes[warp + 4 * (2 * member + i % 2) + k][2], sums[i]);
}

#define copy_async(to, from, exists) (*(to) = (exists) ? *(from) : zero())
#define close_copies()
#define AWAIT_COPIES_BUT(count)

#else

/* For dmma_pace.cl. Each thread has its own clock, on which any interval takes MODEL_CYCLES for
 * each of 128 mmas. */
__global uint clocks[1024];
#define clock_cycles() (clocks[get_local_id(0)] += 128 * MODEL_CYCLES)
#define mma(sums, a, b)

#endif
