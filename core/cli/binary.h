/* What the file of a program or library shows of the BLAS in it. */
#ifndef GPUBLAS_CLI_BINARY_H
#define GPUBLAS_CLI_BINARY_H

#include "base/common.h"

#include <limits.h>

/* In rising order of evidence, which goes by the real gemms. */
enum blas_trace {
    TRACE_NONE,
    TRACE_INSIDE,      /* only their text: they are linked in statically */
    TRACE_CALLS,       /* it takes them from another file */
    TRACE_OTHER_NAMES, /* it exports them, under names that we lack */
    TRACE_OUR_NAMES,
    TRACE_GPUBLAS,
};

struct binary {
    bool is_static;     /* of a program: it names no loader */
    bool is_privileged; /* it would run as another user or group, or with capabilities */
    enum blas_trace blas;
    char symbol[64]; /* the shortest that shows it */
};

/* A file that cannot be read, or is no 64-bit ELF file, is not static and shows no BLAS. */
struct binary binary_examine(const char *path);

/* Finds the file that execvp would run. */
bool binary_find_program(const char *name, char path[PATH_MAX]);

#endif
