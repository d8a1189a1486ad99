/* Preloaded, this makes the machine seem to have no BLAS installed. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int access(const char *name, int type)
{
    if (strstr(name, "/lib") && strstr(name, ".so") && !strstr(name, "gpublas")) {
        errno = ENOENT;
        return -1;
    }
    return faccessat(AT_FDCWD, name, type, 0);
}
