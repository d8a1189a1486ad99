#include "cuda/grid.h"

#include "cuda/guise.h"
#include "cuda_hip/modules.h"

enum gpublas_status grid_launch_function(struct gpublas_plugin_queue *queue, CUfunction function,
                                         struct grid grid, void **arguments)
{
    CUlaunchAttribute attributes[2];
    unsigned count = 0;
    if (grid.starts_early)
        attributes[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = true};
    if (grid.cluster > 1)
        attributes[count++] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                  .value.clusterDim = {grid.cluster, 1, 1}};
    const CUlaunchConfig launch = {grid.blocks,       grid.rows,     1,          grid.threads, 1, 1,
                                   grid.shared_bytes, queue->stream, attributes, count};
    return CU(cuLaunchKernelEx, &launch, function, arguments, NULL);
}

enum gpublas_status grid_launch(struct gpublas_plugin_queue *queue, const char *arithmetic,
                                const char *kernel, const char *name, struct grid grid,
                                void **arguments)
{
    struct entry *entry = NULL;
    if (grid.blocks == 0)
        return GPUBLAS_OK;
    TRY(image_entry(queue->device, arithmetic, kernel, name, &entry));
    if (queue->device->guise)
        TRY(guise_limit_launch(queue->device, entry->function, grid));
    if (entry->shared_bytes < grid.shared_bytes) {
        TRY(CU(cuFuncSetAttribute, entry->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
               grid.shared_bytes));
        entry->shared_bytes = grid.shared_bytes;
    }
    return grid_launch_function(queue, entry->function, grid, arguments);
}
