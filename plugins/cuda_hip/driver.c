#include VENDOR_DEVICE_HEADER

#include "common/cache.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct driver driver;
uint64_t driver_key;

static char start_problem[512];

bool driver_bind(void *library)
{
#define DRIVER_SLOT(name) {EXPANDED_NAME(name), (void **)&driver.name},
    const struct {
        const char *name;
        void **address;
    } slots[] = {DRIVER_FUNCTIONS(DRIVER_SLOT)};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        if (!(*slots[i].address = dlsym(library, slots[i].name)))
            return false;
    return true;
}

void driver_unload_without(void *library, const char *node)
{
    const char *under_wsl = "/dev/dxg";
    if (access(node, R_OK | W_OK) == 0 || access(under_wsl, R_OK | W_OK) == 0)
        return;
    driver = (struct driver){0};
    if (dlclose(library) != 0)
        core->log(GPUBLAS_LOG_DEBUG, dlerror());
}

static bool is_set_to_1(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

bool driver_forces_ptx(void)
{
    return is_set_to_1("CUDA_FORCE_PTX_JIT") || is_set_to_1("CUDA_FORCE_JIT");
}

static uint64_t key_of_code(void)
{
    const uint64_t key = cache_hash_library(cache_hash_library(CACHE_HASH_START, &driver),
                                            (const void *)driver.cuModuleLoadData);
    return driver_forces_ptx() ? cache_hash(key, "ptx", strlen("ptx")) : key;
}

static void start(void)
{
    if (driver_load() == GPUBLAS_OK)
        driver_key = key_of_code();
    else
        snprintf(start_problem, sizeof start_problem, "%s", last_failure());
}

enum gpublas_status driver_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return start_problem[0] ? fail(GPUBLAS_UNAVAILABLE, "%s", start_problem) : GPUBLAS_OK;
}
