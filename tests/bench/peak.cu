/* The rate of an mma.sync instruction whose operands never leave the registers. */
#include "peak.h"

enum { THREADS = 256, CHAINS = 8, STEPS = 1 << 15 };

/* Random bits, since the chip's power, and so its clock, depend on them. */
static __device__ unsigned noise(int index)
{
    const unsigned mixed = (threadIdx.x * 64 + index + 1) * 0x9e3779b1U;
    return (mixed ^ mixed >> 15) * 0x85ebca6bU;
}

/* Each has one chain's sums, and operands of either sign and a size near 1. */

struct f64_chain {
    static constexpr int multiply_adds = 8 * 8 * 4;
    double sums[2] = {}, a, b;

    __device__ void start(int seed) { a = (int)noise(seed) / 3e9, b = (int)noise(seed + 1) / 3e9; }

    __device__ void step()
    {
        asm volatile(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[0]), "+d"(sums[1])
            : "d"(a), "d"(b));
    }
};

template <typename Sum, unsigned random_bits, unsigned set_bits> struct narrow_chain {
    Sum sums[4] = {};
    unsigned operands[6];

    __device__ void start(int seed)
    {
        for (int i = 0; i < 6; i++)
            operands[i] = (noise(seed + i) & random_bits) | set_bits;
    }
};

#define NARROW_STEP(instruction, sum)                                                              \
    asm volatile("mma.sync.aligned." instruction                                                   \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                \
                 : sum(sums[0]), sum(sums[1]), sum(sums[2]), sum(sums[3])                          \
                 : "r"(operands[0]), "r"(operands[1]), "r"(operands[2]), "r"(operands[3]),         \
                   "r"(operands[4]), "r"(operands[5]))

struct bf16_chain : narrow_chain<float, 0x80ff80ff, 0x3f003f00> {
    static constexpr int multiply_adds = 16 * 8 * 16;

    __device__ void step() { NARROW_STEP("m16n8k16.row.col.f32.bf16.bf16.f32", "+f"); }
};

struct i8_chain : narrow_chain<int, ~0U, 0> {
    static constexpr int multiply_adds = 16 * 8 * 32;

    __device__ void step() { NARROW_STEP("m16n8k32.row.col.s32.s8.s8.s32", "+r"); }
};

/* Keeps the work from being dropped. */
__device__ double total;

template <typename Chain> static __global__ __launch_bounds__(THREADS, 2) void repeat()
{
#if __CUDA_ARCH__ >= 800
    Chain chains[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        chains[i].start(8 * i);
#pragma unroll 4
    for (int step = 0; step < STEPS; step++)
        for (Chain &chain : chains)
            chain.step();
    double sum = 0;
    for (const Chain &chain : chains)
        sum += chain.sums[0];
    total = sum;
#else
    __trap();
#endif
}

template <typename Chain> static double launch(int multiprocessors)
{
    const int blocks = 2 * multiprocessors;
    repeat<Chain><<<blocks, THREADS>>>();
    return 2.0 * Chain::multiply_adds * CHAINS * STEPS * (THREADS / 32) * blocks;
}

struct peak peak_of(enum gpublas_type input)
{
    switch (input) {
    case GPUBLAS_F64:
        return {"peak m8n8k4", launch<f64_chain>};
    case GPUBLAS_BF16:
        return {"peak m16n8k16", launch<bf16_chain>};
    case GPUBLAS_I8:
        return {"peak m16n8k32", launch<i8_chain>};
    default:
        return {};
    }
}
