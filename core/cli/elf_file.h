/* What an ELF file's headers, symbols and text show of a loader and a BLAS. */
#ifndef GPUBLAS_CLI_ELF_FILE_H
#define GPUBLAS_CLI_ELF_FILE_H

#include "base/common.h"

/* In rising order of evidence, which goes by the real gemms. */
enum blas_trace {
    TRACE_NONE,
    TRACE_INSIDE,      /* only their text: they are linked in statically */
    TRACE_CALLS,       /* it takes them from another file */
    TRACE_OTHER_NAMES, /* it exports them, under names that we lack */
    TRACE_OUR_NAMES,
    TRACE_GPUBLAS,
};

struct elf_file {
    bool is_static; /* of a program: it names no loader */
    enum blas_trace blas;
    char symbol[64]; /* the shortest that shows it */
};

/* A file that cannot be read, or is no 64-bit ELF file, is not static and shows no BLAS. */
struct elf_file elf_file_examine(const char *path);

#endif
