/* NVIDIA's instructions that OpenCL C and CUDA have no words for, on chips of COMPUTE_CAPABILITY 80
 * up. */
#ifndef GPUBLAS_KERNELS_NVIDIA_PTX_H
#define GPUBLAS_KERNELS_NVIDIA_PTX_H

#include "../portable/element.h"

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SHARED_ADDRESS(pointer) ((unsigned)(size_t)(pointer))
#else
#define SHARED_ADDRESS(pointer) ((unsigned)__cvta_generic_to_shared(pointer))
#endif

/* A warp adds a product of 16x4 by 4x8 to its sums. Lane 4g + t holds rows g and g + 8 of A and the
 * sums, k = t of A and B, column g of B, and columns 2t and 2t + 1 of the sums. */
FUNCTION void mma(double *sums, const double *a, double b)
{
#if COMPUTE_CAPABILITY >= 90
    __asm__("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
            "{%0, %1, %2, %3};"
            : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
            : "d"(a[0]), "d"(a[1]), "d"(b));
#else
#pragma unroll
    for (int i = 0; i < 2; i++)
        __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(sums[2 * i]), "+d"(sums[2 * i + 1])
                : "d"(a[i]), "d"(b));
#endif
}

/* Starts to copy an element. If it does not exist it is not read, and becomes zero. */
FUNCTION void copy_async(SHARED element *to, GLOBAL const element *from, bool exists)
{
    __asm__ volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                     :
                     : "r"(SHARED_ADDRESS(to)), "l"(from), "n"((int)sizeof(element)),
                       "r"(exists ? (int)sizeof(element) : 0)
                     : "memory");
}

/* Makes a group of the copies that this thread has started since the last. */
FUNCTION void close_copies(void) { __asm__ volatile("cp.async.commit_group;" : : : "memory"); }

/* Waits for all of this thread's groups but the latest `count`, which is a constant. */
#define AWAIT_COPIES_BUT(count)                                                                    \
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(count) : "memory")

FUNCTION unsigned clock_cycles(void)
{
    unsigned cycles;
    __asm__ volatile("mov.u32 %0, %%clock;" : "=r"(cycles) : : "memory");
    return cycles;
}

#endif
