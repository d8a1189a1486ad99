/* The time that a gemm would take on the first CUDA device at the peak of its instruction.
 * Usage: bench_at_peak ROUNDS CASE... */
#include "bench/bench.h"
#include "bench/cases.h"
#include "bench/peak.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

static void cuda_must(cudaError_t error)
{
    if (error != cudaSuccess)
        give_up("CUDA: %s", cudaGetErrorString(error));
}

static double seconds_for_a_flop(struct peak peak, int multiprocessors)
{
    const double start = seconds_now(), flops = peak.launch(multiprocessors);
    cuda_must(cudaGetLastError());
    cuda_must(cudaDeviceSynchronize());
    return (seconds_now() - start) / flops;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        give_up("usage: %s ROUNDS CASE..., where a case is such as dgemm:8192", argv[0]);
    const int rounds = parse_rounds(argv[1]);
    int multiprocessors;
    cuda_must(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    for (int i = 2; i < argc; i++) {
        const struct bench_case gemm = parse_case(argv[i]);
        const struct peak peak = peak_of(gemm.routine->input);
        if (gemm.routine->family != GEMM || !peak.name)
            give_up("no instruction is timed for %s", argv[i]);
        const struct work work = {.flops = 2.0 * gemm.m * gemm.n * gemm.k};
        struct timings timings = {.count = 0};
        seconds_for_a_flop(peak, multiprocessors); /* which loads the kernel */
        while (timings.count < rounds)
            timings.seconds[timings.count++] =
                work.flops * seconds_for_a_flop(peak, multiprocessors);
        print_median(gemm.name, peak.name, timings, work, NULL);
    }
    return EXIT_SUCCESS;
}
