#include "cuda_hip/checks.h"

#include "common/cache.h"
#include "cuda_hip/modules.h"

#include <stdio.h>
#include <string.h>

/* Every image is built for the same chips, so the smallest speaks for all. */
static enum gpublas_status check_loading(struct gpublas_plugin_device *device)
{
    const enum gpublas_status status = image_prepare(device, "f32", "map", "map");
    if (status == GPUBLAS_OK || status == GPUBLAS_OUT_OF_MEMORY)
        return status;
    char cause[256];
    snprintf(cause, sizeof cause, "%s", last_failure());
    return fail(GPUBLAS_UNSUPPORTED,
                "the plugin's code does not load: %s. Update the GPU driver, or build gpublas for "
                "this GPU; until then the next plugin may have it",
                cause);
}

enum gpublas_status checks_start(struct gpublas_plugin_device *device,
                                 const struct gpublas_plugin *plugin)
{
    struct self_check *check = &device->self_check;
    *check = (struct self_check){core, plugin, device, launch_supports,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(device_describe_check(device, check));
    check->key = cache_hash(driver_key, check->chip, strlen(check->chip));
    return check_loading(device);
}

static enum gpublas_status offer_checked(struct gpublas_plugin_device *device,
                                         const struct gpublas_op *op, struct gpublas_offer *offer)
{
    TRY(launch_supports(device, op, offer));
    return op->primitive == GPUBLAS_GEMM ? self_check_offer(&device->self_check, op, offer)
                                         : GPUBLAS_OK;
}

enum gpublas_status checked_supports(struct gpublas_plugin_device *device,
                                     const struct gpublas_op *op, struct gpublas_offer *offer)
{
    const enum gpublas_status status = offer_checked(device, op, offer);
    /* Only for these types is the plugin's own choice not a portable kernel already. */
    if (status != GPUBLAS_UNSUPPORTED || op->kernel || op->primitive != GPUBLAS_GEMM ||
        !gpublas_type_is_half(op->a.type))
        return status;
    struct gpublas_op portable = *op;
    portable.kernel = "portable_64x64x8";
    return offer_checked(device, &portable, offer);
}
