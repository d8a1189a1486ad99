#include "cli/binary.h"

#include "base/paths.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

struct binary binary_examine(const char *path)
{
    struct binary binary = {0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return binary;
    binary.is_privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
                           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
#ifndef WITHOUT_LIBELF
    binary.elf = elf_file_examine(path);
#endif
    return binary;
}

bool binary_find_program(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 && realpath(name, path);
    char directory[PATH_MAX], candidate[PATH_MAX];
    const char *list = variable_value("PATH") ? variable_value("PATH") : "/bin:/usr/bin";
    while (text_next_item(&list, ":", directory, sizeof directory))
        if (text_format(candidate, sizeof candidate, "%s/%s", directory, name) &&
            access(candidate, X_OK) == 0)
            return realpath(candidate, path);
    return false;
}
