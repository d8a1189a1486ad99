#include VENDOR_DEVICE_HEADER

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

struct driver driver;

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

static void start(void)
{
    if (driver_load() != GPUBLAS_OK)
        snprintf(start_problem, sizeof start_problem, "%s", last_failure());
}

enum gpublas_status driver_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return start_problem[0] ? fail(GPUBLAS_UNAVAILABLE, "%s", start_problem) : GPUBLAS_OK;
}
