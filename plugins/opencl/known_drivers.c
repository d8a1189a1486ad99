#include "opencl/known_drivers.h"

#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool may_open(const char *node) { return access(node, R_OK | W_OK) == 0; }

/* Whether a render node is of NVIDIA's own kernel driver, or of a virtual machine's display. */
static bool is_foreign(const char *node)
{
    char link[128], target[256] = "";
    snprintf(link, sizeof link, "/sys/class/drm/%s/device/driver", basename(node));
    if (readlink(link, target, sizeof target - 1) < 0)
        return false;
    const char *driver = basename(target);
    return starts_with(driver, "nvidia") || starts_with(driver, "virtio") ||
           starts_with(driver, "vmwgfx");
}

/* Mesa and ROCm reach a GPU through a render node, or under WSL through /dev/dxg. */
static bool has_drm_gpu(void)
{
    bool found = may_open("/dev/dxg");
    glob_t nodes = {0};
    if (glob("/dev/dri/renderD*", GLOB_NOSORT, NULL, &nodes) == 0)
        for (size_t i = 0; i < nodes.gl_pathc; i++)
            found |= may_open(nodes.gl_pathv[i]) && !is_foreign(nodes.gl_pathv[i]);
    globfree(&nodes);
    return found;
}

static bool pocl_is_set_to_a_gpu(void)
{
    const char *devices = secure_getenv("POCL_DEVICES");
    return devices && (strcasestr(devices, "cuda") || strcasestr(devices, "level0") ||
                       strcasestr(devices, "remote"));
}

#define ONLY_CPU "it runs on the CPU"
#define NO_NODE "/dev/dri has no GPU for it that you may open"

static const struct {
    const char *name;           /* how its library's starts */
    bool (*may_have_gpu)(void); /* NULL for never */
    const char *reason;
} drivers[] = {
    {"libpocl.", pocl_is_set_to_a_gpu, ONLY_CPU ", unless POCL_DEVICES names a GPU"},
    {"libintelocl", NULL, ONLY_CPU},
    {"liboclgrind", NULL, ONLY_CPU},
    {"libMesaOpenCL.", has_drm_gpu, NO_NODE},
    {"libRusticlOpenCL.", has_drm_gpu, NO_NODE},
    {"libamdocl", has_drm_gpu, NO_NODE},
};

const char *why_no_gpu(const char *library)
{
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        if (starts_with(basename(library), drivers[i].name))
            return drivers[i].may_have_gpu && drivers[i].may_have_gpu() ? NULL : drivers[i].reason;
    return NULL;
}
