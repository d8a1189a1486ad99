/* The first CUDA device, with the kernels that nvcc built. */
#include "kernels/evaluate.h"
#include "support/unit.h"

#include <cuda_runtime_api.h>

typedef void kernel(struct sample *samples);
kernel evaluate_32, evaluate_32_fast, evaluate_64, evaluate_64_fast;

const char *open_device(void)
{
    static struct cudaDeviceProp properties;
    return cudaGetDeviceProperties(&properties, 0) == cudaSuccess ? properties.name : NULL;
}

bool evaluate_on_device(struct build build, struct sample *samples, size_t count)
{
    static kernel *const kernels[2][2] = {{evaluate_32, evaluate_32_fast},
                                          {evaluate_64, evaluate_64_fast}};
    const dim3 blocks = {count / BLOCK_SAMPLES, 1, 1}, threads = {BLOCK_SAMPLES, 1, 1};
    const size_t bytes = count * sizeof *samples;
    void *buffer;
    assert_int_equal(cudaMalloc(&buffer, bytes), cudaSuccess);
    assert_int_equal(cudaMemcpy(buffer, samples, bytes, cudaMemcpyHostToDevice), cudaSuccess);
    assert_int_equal(cudaLaunchKernel(kernels[build.real_bits == 64][build.fast_math], blocks,
                                      threads, (void *[]){&buffer}, 0, NULL),
                     cudaSuccess);
    assert_int_equal(cudaMemcpy(samples, buffer, bytes, cudaMemcpyDeviceToHost), cudaSuccess);
    assert_int_equal(cudaFree(buffer), cudaSuccess);
    return true;
}
