/* Stands in for MKL's single dynamic library, whose first use fixes the width of its integers. */
#include <dlfcn.h>
#include <stddef.h>

enum { UNSET = -1, LP64, ILP64 };

static int layer = UNSET;

/* Returns the layer that is in force. */
int MKL_Set_Interface_Layer(int wanted)
{
    if (layer == UNSET)
        layer = wanted;
    return layer;
}

__attribute__((visibility("hidden"))) char *backend(const char *name)
{
    static void *handle;
    if (!handle) {
        const int in_force = MKL_Set_Interface_Layer(LP64);
        handle = dlopen(in_force == ILP64 ? "libopenblas64.so.0" : "libopenblas.so.0", RTLD_LAZY);
    }
    return dlsym(handle, name);
}
