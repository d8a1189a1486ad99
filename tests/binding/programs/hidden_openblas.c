/* The back end of a renamed BLAS: an OpenBLAS that is in no other library's scope. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#ifndef OPENBLAS
#define OPENBLAS "libopenblas.so.0"
#endif

static struct link_map *openblas;

__attribute__((constructor)) static void open_backend(void)
{
    void *handle = dlopen(OPENBLAS, RTLD_LAZY);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &openblas) != 0)
        abort();
}

/* Its base address, whatever the name. */
__attribute__((visibility("hidden"))) char *backend(const char *name)
{
    (void)name;
    return (char *)openblas->l_addr;
}
