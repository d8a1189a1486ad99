/* Opens each library named, has it multiply if it is gpublas, and closes it. First prints whether
 * the process is secure, as a setuid one is. */
#include "exact_product.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    alarm(300);
    printf("secure %lu\n", getauxval(AT_SECURE));
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return EXIT_FAILURE;
        }
        dgemm_function *dgemm =
            dlsym(library, "gpublas_library_marker") ? dlsym(library, "dgemm_") : NULL;
        /* This wakes the copiers, which are still running at dlclose. */
        if ((dgemm && !product_by_is_right(dgemm, 300, 300, 2)) || dlclose(library) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
