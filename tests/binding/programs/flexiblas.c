/* Stands in for FlexiBLAS, which forwards to the library that the variable FLEXIBLAS names. */
#include <dlfcn.h>
#include <stdlib.h>

static void *handle;

__attribute__((constructor)) static void open_backend(void)
{
    handle = dlopen(getenv("FLEXIBLAS"), RTLD_NOW);
    if (!handle)
        abort();
}

int flexiblas_switch(int backend_number) { return backend_number == 0 ? 0 : -1; }

__attribute__((visibility("hidden"))) char *backend(const char *name)
{
    return dlsym(handle, name);
}
