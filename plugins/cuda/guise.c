#include "cuda/guise.h"

#include "common/arithmetic.h"

#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, HOPPER_SHARED_BYTES = 228 * KIB, RESERVED_SHARED_BYTES = KIB };

struct guise {
    const char *name;
    int architecture, clock_megahertz, gigabytes_per_second, f32_to_f64_speed;
    int shared_bytes, threads, blocks; /* of a multiprocessor */
};

/* From NVIDIA's figures for the A100 80GB SXM, the L40S and the GeForce RTX 5090. */
static const struct guise guises[] = {
    {"sm_80", 80, 1410, 2039, 2, 164 * KIB, 2048, 32},
    {"sm_89", 89, 2520, 864, 64, 100 * KIB, 1536, 24},
    {"sm_120", 120, 2407, 1792, 64, 100 * KIB, 1536, 24},
};

enum gpublas_status guise_choose(struct gpublas_plugin_device *device)
{
    const char *name = secure_getenv("TEST_CUDA_GUISE");
    device->guise = NULL;
    if (!name || !name[0])
        return GPUBLAS_OK;
    for (size_t i = 0; i < sizeof guises / sizeof *guises; i++)
        if (strcmp(name, guises[i].name) == 0)
            device->guise = &guises[i];
    if (!device->guise || device->architecture != HOPPER)
        return fail(GPUBLAS_UNAVAILABLE,
                    "TEST_CUDA_GUISE needs an sm_90 GPU, and one of sm_80, sm_89 and sm_120");
    device->architecture = device->guise->architecture;
    return GPUBLAS_OK;
}

void guise_replace_properties(struct gpublas_plugin_device *device)
{
    const struct guise *guise = device->guise;
    device->clock_kilohertz = 1000 * guise->clock_megahertz;
    device->bytes_per_second = 1e9 * guise->gigabytes_per_second;
    device->f32_to_f64_speed = guise->f32_to_f64_speed;
    device->shared_bytes_per_block = guise->shared_bytes - RESERVED_SHARED_BYTES;
}

enum gpublas_status guise_limit_launch(const struct gpublas_plugin_device *device,
                                       CUfunction function, struct grid grid)
{
    if (grid.shared_bytes > device->shared_bytes_per_block || grid.cluster > 1 || grid.starts_early)
        return fail(GPUBLAS_DEVICE_FAULT, "the launch is beyond an %s", device->guise->name);
    /* The driver rounds the percentage up to a size that Hopper has, as it has each of these. */
    return CU(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
              100 * device->guise->shared_bytes / HOPPER_SHARED_BYTES);
}

int64_t guise_resident_blocks(const struct gpublas_plugin_device *device, int threads)
{
    const struct guise *guise = device->guise;
    return device->multiprocessors * smaller(guise->threads / threads, guise->blocks);
}
