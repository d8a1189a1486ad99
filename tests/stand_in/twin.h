/* A twin is a kernel's source, compiled for the CPU as a shared object. This is its link with the
 * stand-in that runs it. */
#ifndef GPUBLAS_TESTS_STAND_IN_TWIN_H
#define GPUBLAS_TESTS_STAND_IN_TWIN_H

#include <stdbool.h>
#include <stddef.h>

enum matrix_opcode {
    MFMA_F32,
    MFMA_F64,
    MFMA_F16,
    MFMA_BF16,
    MFMA_BF16_1K,
    WMMA_GFX11_F16,
    WMMA_GFX11_BF16,
    WMMA_GFX12_F16,
    WMMA_GFX12_BF16,
};

/* One lane's registers. The instruction adds to c. */
struct matrix_operands {
    enum matrix_opcode opcode;
    const void *a, *b;
    void *c;
};

/* What the hardware would do for a thread. */
struct hardware {
    int thread, block;
    void (*barrier)(void);
    void (*step_barrier)(void);
    void (*matrix_instruction)(struct matrix_operands *mine);
    unsigned long (*ballot)(bool mine);
};

/* KERNEL_PARAMETERS: four pointers, the shape and two scalars. */
enum { POINTER_PARAMETERS = 4, PARAMETER_COUNT = 7 };

/* Each twin exports one of these, as `twin`, beside its kernels. */
struct twin {
    size_t parameter_bytes[PARAMETER_COUNT];
    void (*call)(const struct hardware *hardware, void *kernel, void *const *arguments);
    char *shared_start, *shared_end;
};

#endif
