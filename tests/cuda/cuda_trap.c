/* A real fault, from the kernel of trap.cu. */
#include "cuda/cuda_program.h"
#include "device/trap.h"
#include "support/unit.h"

extern const unsigned char trap_image[];

static CUcontext context;
static CUstream stream;
static CUfunction kernel;

/* Returns what the kernel's stream says of it; a launch that was refused has harmed nothing. */
static CUresult run_kernel(int is_armed)
{
    if (CUDA(cuCtxSetCurrent, context) != CUDA_SUCCESS ||
        CUDA(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&is_armed}, NULL) !=
            CUDA_SUCCESS)
        return CUDA_ERROR_NOT_READY;
    return CUDA(cuStreamSynchronize, stream);
}

void trap_set(void)
{
    CUmodule module;
    cuda_start(&context, &stream);
    assert_int_equal(CUDA(cuModuleLoadData, &module, trap_image), CUDA_SUCCESS);
    assert_int_equal(CUDA(cuModuleGetFunction, &kernel, module, "fault"), CUDA_SUCCESS);
    assert_int_equal(run_kernel(false), CUDA_SUCCESS);
}

bool trap_spring(void)
{
    const CUresult result = run_kernel(true);
    return result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY;
}
