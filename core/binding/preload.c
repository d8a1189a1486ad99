/* What gpublas run preloads. It opens libgpublas.so.1 out of everyone's sight, so that the loader
 * binds each reference exactly as it would have, and passes on the calls of the load hook.
 * gpublas_attach opens it for that hook too. */
#include "binding/load_hook.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libgpublas.so.1"

static __typeof__(gpublas_private_notice) *on_load;

/* A program that links gpublas may have loaded another copy. */
static void *open_library(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD);
    Dl_info self;
    char *path;
    if (!library && dladdr(&on_load, &self) &&
        asprintf(&path, "%.*s../../" LIBRARY, (int)(basename(self.dli_fname) - self.dli_fname),
                 self.dli_fname) >= 0) {
        library = dlopen(path, RTLD_NOW);
        free(path);
    }
    return library;
}

/* The hook's first call comes before any thread, and opening the library causes more. */
__attribute__((constructor)) static void start(void)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    void *library = open_library();
    void *attach = library ? dlsym(library, "gpublas_private_attach") : NULL;
    if (!attach) {
        fprintf(stderr, "gpublas: warning: the program runs without gpublas: %s\n", dlerror());
        return;
    }
    ((void (*)(void))attach)();
    on_load = (__typeof__(on_load))dlsym(library, "gpublas_private_notice");
}

void __gmon_start__(void)
{
    if (libc_has_started())
        start();
    if (on_load)
        on_load(__builtin_return_address(0));
}
