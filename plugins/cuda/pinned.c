/* Pinned host memory. The driver's own has small pages, which take twice as long to pin. So
 * we map huge ones and register them, on a device that can use their address. */
#include "cuda/device.h"

#include <sys/mman.h>

static bool registers_memory(const struct gpublas_plugin_device *device)
{
    return device->reaches_registered_memory && !device->is_integrated;
}

enum gpublas_status pinned_alloc(const struct gpublas_plugin_device *device, size_t bytes,
                                 void **host)
{
    if (!registers_memory(device))
        return CU(cuMemHostAlloc, host, bytes, 0);

    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return out_of_host_memory();
    madvise(memory, bytes, MADV_HUGEPAGE);
    /* After a fork, the CPU's next write would go to a copy of the page that the device reads. */
    const enum gpublas_status status =
        madvise(memory, bytes, MADV_DONTFORK) == 0
            ? CU(cuMemHostRegister, memory, bytes, CU_MEMHOSTREGISTER_DEVICEMAP)
            : out_of_host_memory();
    if (status == GPUBLAS_OK)
        *host = memory;
    else
        munmap(memory, bytes);
    return status;
}

enum gpublas_status pinned_free(const struct gpublas_plugin_device *device, void *host)
{
    if (!registers_memory(device))
        return CU(cuMemFreeHost, host);

    /* Unregistering waits for queued copies, as freeing does. */
    size_t bytes;
    TRY(CU(cuPointerGetAttribute, &bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, (CUdeviceptr)host));
    TRY(CU(cuMemHostUnregister, host));
    munmap(host, bytes);
    return GPUBLAS_OK;
}
