/* What the file of a program or library shows of the BLAS in it. */
#ifndef GPUBLAS_CLI_BINARY_H
#define GPUBLAS_CLI_BINARY_H

#include "cli/elf_file.h"

#include <limits.h>

struct binary {
    bool is_privileged; /* it would run as another user or group, or with capabilities */
    struct elf_file elf;
};

struct binary binary_examine(const char *path);

/* Finds the file that execvp would run. */
bool binary_find_program(const char *name, char path[PATH_MAX]);

#endif
