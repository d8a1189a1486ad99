#include "device/pointers.h"

#include "base/caller_state.h"
#include "device/plugins.h"
#include "loader/lock.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

atomic_bool program_has_gpu_driver;

static _Atomic uintptr_t program_start, program_end, heap_start;

/* ---- The drivers. CUDA and HIP agree on these functions and numbers, and 0 is success. */

enum { CONTEXT = 1, MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9 };

static struct gpu_driver {
    const char *plugin, *sonames[5], *get_attributes_name, *synchronize_name;

    atomic_bool is_wanted, is_forked;
    int device_type;
    /* A driver has one of these, which fails until it is initialised. Any of HIP's own functions
     * would initialise it, so that one is of the HSA runtime beneath. */
    int (*get_context)(void **context);
    int (*get_system_info)(int attribute, void *value);
    int (*synchronize)(void *stream);
    /* It succeeds for any pointer, so it leaves no error for the program to find. */
    int (*_Atomic get_attributes)(unsigned count, int *attributes, void **values, const void *);
} drivers[] = {
    {"cuda",
     {"libcuda.so", "libcuda.so.1"},
     "cuPointerGetAttributes",
     .synchronize_name = "cuStreamSynchronize"},
    {"hip",
     {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"},
     "hipDrvPointerGetAttributes",
     .synchronize_name = "hipStreamSynchronize"},
};

#define EACH_DRIVER(driver)                                                                        \
    for (struct gpu_driver *driver = drivers; driver < drivers + COUNT_OF(drivers); driver++)

static atomic_uint notes, notes_followed;

bool pointers_note_library(const char *name)
{
    EACH_DRIVER (driver)
        if (name && strstr(name, driver->sonames[0]) && !driver->get_attributes &&
            !plugins_are_loading_here()) {
            driver->is_wanted = true;
            notes++;
            program_has_gpu_driver = true;
            return true;
        }
    return false;
}

/* The handle is never closed, so the driver stays loaded. */
static void bind_driver(struct gpu_driver *driver)
{
    void *library = NULL;
    for (int i = 0; driver->sonames[i] && !library; i++)
        library = dlopen(driver->sonames[i], RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    driver->get_context = dlsym(library, "cuCtxGetCurrent");
    driver->get_system_info = dlsym(library, "hsa_system_get_info");
    driver->synchronize = dlsym(library, driver->synchronize_name);
    /* HIP 6, which brought this function, gave its types of memory CUDA's numbers. */
    driver->device_type =
        driver->get_context || dlsym(library, "hipGetDevicePropertiesR0600") ? 2 : 1;
    if (driver->synchronize && (driver->get_context || driver->get_system_info))
        driver->get_attributes = dlsym(library, driver->get_attributes_name);
}

/* It is the 47th field. Without it, the heap counts from where it ended when we were loaded. */
static void find_heap_start(void)
{
    char line[2048];
    FILE *file = fopen("/proc/self/stat", "re");
    const char *at = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    for (int field = 3; at && field <= 47; field++)
        at = strchr(at + 1, ' ');
    if (at && strtoull(at, NULL, 10) > 0)
        heap_start = strtoull(at, NULL, 10);
    if (file)
        fclose(file);
}

/* This is left to a call, since a note comes before the driver's constructors have run. */
static void follow_notes(void *unused)
{
    (void)unused;
    const unsigned count = notes;
    if (!loader_lock_is_available(1))
        return;
    EACH_DRIVER (driver)
        if (driver->is_wanted && !driver->get_attributes)
            bind_driver(driver);
    dlerror();
    find_heap_start();
    notes_followed = count;
}

static bool is_running(const struct gpu_driver *driver)
{
    enum { HSA_MAJOR_VERSION = 0 };
    void *answer;
    return driver->get_attributes && !driver->is_forked &&
           (driver->get_context ? driver->get_context(&answer)
                                : driver->get_system_info(HSA_MAJOR_VERSION, &answer)) == 0;
}

static bool any_has_run(void)
{
    static atomic_bool has_run;
    if (notes != notes_followed)
        stack_aside(follow_notes, NULL);
    EACH_DRIVER (driver)
        if (!has_run && is_running(driver))
            has_run = true;
    return has_run;
}

/* A child has none of its parent's device memory, and may find HIP's locks held. */
static void mark_forked(void)
{
    EACH_DRIVER (driver)
        driver->is_forked |= driver->get_system_info && is_running(driver);
}

/* ---- Addresses */

__attribute__((constructor)) static void note_heap(void)
{
    heap_start = (uintptr_t)sbrk(0);
    pthread_atfork(NULL, NULL, mark_forked);
}

void pointers_note_program(uintptr_t start, uintptr_t end)
{
    program_start = start;
    program_end = end;
}

/* No driver can map memory into the heap as it is now, the program's data, or the live stack. */
ALWAYS_INLINE bool is_surely_on_host(uintptr_t address, uintptr_t heap_end)
{
    return (heap_start && address >= heap_start && address < heap_end) || !address ||
           (address >= program_start && address < program_end) || stack_holds(address);
}

struct location location_of(const void *pointer)
{
    if (is_surely_on_host((uintptr_t)pointer, (uintptr_t)sbrk(0)) || !any_has_run())
        return (struct location){.plugin = NULL};
    EACH_DRIVER (driver) {
        struct location location = {driver->plugin, .context = NULL};
        int type = 0, is_managed = 0;
        int attributes[] = {MEMORY_TYPE, IS_MANAGED, DEVICE_ORDINAL, CONTEXT};
        void *values[] = {&type, &is_managed, &location.ordinal, &location.context};
        if (is_running(driver) &&
            driver->get_attributes(COUNT_OF(values), attributes, values, pointer) == 0 &&
            (type == driver->device_type || is_managed)) {
            location.is_managed = is_managed;
            return location;
        }
    }
    return (struct location){.plugin = NULL};
}

/* Other host memory becomes a GPU's only by being unmapped, and then mapped by the driver into both
 * the CPU's and the GPU's page tables. Those system calls take many times as long as an answer is
 * kept, which is enough for a run of tiny calls to share it. */
enum { ANSWER_NANOSECONDS = 2000, PAGE_BYTES = 4096 };

static bool ask_about_any(const int64_t *words, uint32_t mask)
{
    static _Thread_local struct answers {
        int64_t expiry;
        uintptr_t host_pages[ARRAY_LIMIT];
    } kept;
    const int64_t now = nanoseconds_now();
    if (now > kept.expiry)
        kept = (struct answers){.expiry = now + ANSWER_NANOSECONDS};
    for (uintptr_t *page = kept.host_pages; mask; mask &= mask - 1, page++) {
        const uintptr_t address = words[__builtin_ctz(mask)];
        if (*page != address / PAGE_BYTES && location_of((void *)address).plugin)
            return true;
        *page = address / PAGE_BYTES;
    }
    return false;
}

bool any_is_on_gpu(const int64_t *words, uint32_t mask)
{
    const uintptr_t heap_end = (uintptr_t)sbrk(0);
    while (mask && is_surely_on_host(words[__builtin_ctz(mask)], heap_end))
        mask &= mask - 1;
    return mask && any_has_run() && ask_about_any(words, mask);
}

/* A thread with no context has no such work, and a fault is the program's to find. */
void finish_default_stream(struct location location)
{
    EACH_DRIVER (driver)
        if (driver->plugin == location.plugin)
            driver->synchronize(NULL);
}
