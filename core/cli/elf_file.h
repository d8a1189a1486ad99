/* What an ELF file's headers, symbols and text show of a loader and a BLAS. */
#ifndef GPUBLAS_CLI_ELF_FILE_H
#define GPUBLAS_CLI_ELF_FILE_H

#include "cli/binary.h"

/* Sets `is_static`, `blas` and `symbol`, unless the file cannot be read as 64-bit ELF. */
void elf_file_examine(const char *path, struct binary *binary);

#endif
