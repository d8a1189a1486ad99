/* Reads a small text file, however an editor saved it. */
#ifndef GPUBLAS_BASE_TEXT_FILE_H
#define GPUBLAS_BASE_TEXT_FILE_H

#include "base/common.h"

/* Returns the file's text, which the caller frees. UTF-16 and UTF-32 become UTF-8; other encodings
 * keep their bytes. On failure returns NULL, with the cause in *problem. Files over 1 MiB are
 * refused. */
char *text_file_read(const char *path, const char **problem);

#endif
