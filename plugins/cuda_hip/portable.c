#include "cuda_hip/portable.h"

static bool is_aligned(const struct gpublas_view *view)
{
    return view->rows == 0 || ((uintptr_t)view->buffer & (gpublas_type_bytes(view->type) - 1)) == 0;
}

enum gpublas_status check_alignment(const struct gpublas_op *op)
{
    return is_aligned(&op->a) && is_aligned(&op->b) && is_aligned(&op->c)
               ? GPUBLAS_OK
               : fail(GPUBLAS_UNSUPPORTED,
                      "a buffer's address is not a multiple of its elements' size");
}

enum gpublas_status kernel_call_for(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, const struct recipe *recipe,
                                    const struct launch *launch, struct kernel_call *call)
{
    *call = (struct kernel_call){
        .blocks = launch->blocks,
        .threads = recipe->threads,
        .buffers = {op->a.buffer, op->b.buffer, op->c.buffer, op->scratch},
        .shape = launch->shape,
        .alpha = recipe->alpha,
        .beta = recipe->beta,
        .arguments = {&call->buffers[0], &call->buffers[1], &call->buffers[2], &call->buffers[3],
                      &call->shape, &call->alpha, &call->beta},
    };
    struct entry *entry;
    TRY(image_entry(device, recipe->arithmetic->name, recipe->kernel, launch->entry, &entry));
    call->function = entry->function;
    return GPUBLAS_OK;
}

enum gpublas_status launch_in_rounds(CUstream stream, const struct launch *launch,
                                     struct kernel_call *call)
{
    for (int round = 0; round < launch_rounds(launch); round++) {
        call->shape = launch_shape(launch, round);
        TRY(CU(cuLaunchKernel, call->function, call->blocks, 1, 1, call->threads, 1, 1, 0, stream,
               call->arguments, NULL));
    }
    return GPUBLAS_OK;
}
