/* Makes a twin of KERNEL_SOURCE, in its HIP dialect, by giving AMD's builtins a meaning on the CPU.
 * One block runs at a time, so its shared memory can be static. That has a section of its own,
 * which the stand-in swaps between the blocks of a cooperative launch. */
#include "twin.h"

static const struct hardware *current;

template <typename Inputs, typename Sums>
static Sums matrix(matrix_opcode opcode, Inputs a, Inputs b, Sums c, int cbsz = 0, int abid = 0,
                   int blgp = 0)
{
    /* These would shuffle lanes, which the model does not. */
    if (cbsz || abid || blgp)
        __builtin_trap();
    matrix_operands mine = {opcode, &a, &b, &c};
    current->matrix_instruction(&mine);
    return c;
}

#define __HIP__
#define __global__ __attribute__((visibility("default")))
#define __device__
#define __shared__ static __attribute__((section("shared_memory")))
#define __launch_bounds__(...)

#define STEP_BARRIER(shape) current->step_barrier()
/* A GPU would wait for ever. */
#define KEEPS_WAITING(is_pending) ((is_pending) && (__builtin_trap(), false))

#define __builtin_amdgcn_workitem_id_x() current->thread
#define __builtin_amdgcn_workgroup_id_x() current->block
#define __builtin_amdgcn_fence(order, scope) __atomic_signal_fence(order)
#define __builtin_amdgcn_s_barrier current->barrier
#define __builtin_amdgcn_ballot_w64 current->ballot
#define __builtin_amdgcn_mfma_f32_16x16x4f32(...) matrix(MFMA_F32, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f64_16x16x4f64(...) matrix(MFMA_F64, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x16f16(...) matrix(MFMA_F16, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x8bf16(...) matrix(MFMA_BF16, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(...) matrix(MFMA_BF16_1K, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(...) matrix(WMMA_GFX11_F16, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(...) matrix(WMMA_GFX11_BF16, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(...) matrix(WMMA_GFX12_F16, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(...) matrix(WMMA_GFX12_BF16, __VA_ARGS__)

#include KERNEL_SOURCE

template <typename... Parameters> struct twin_of {
    static void call(const struct hardware *hardware, void *kernel, void *const *arguments)
    {
        /* Braces evaluate in order, where a function's arguments need not. */
        struct in_order {
            in_order(void *kernel, Parameters... values)
            {
                ((void (*)(Parameters...))kernel)(values...);
            }
        };
        current = hardware;
        in_order{kernel, *(Parameters *)*arguments++...};
    }
};

extern "C" __attribute__((weak, visibility("hidden"))) char __start_shared_memory[],
    __stop_shared_memory[];

template <typename... Parameters> constexpr struct twin describe(void (*)(Parameters...))
{
    static_assert(sizeof...(Parameters) == PARAMETER_COUNT);
    return {{sizeof(Parameters)...},
            twin_of<Parameters...>::call,
            __start_shared_memory,
            __stop_shared_memory};
}

extern "C" __global__ const struct twin twin = describe((void (*)(KERNEL_PARAMETERS)) nullptr);
