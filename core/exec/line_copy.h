/* Copies lines of memory between the caller's arrays and the pinned ring, on one thread. */
#ifndef GPUBLAS_EXEC_LINE_COPY_H
#define GPUBLAS_EXEC_LINE_COPY_H

#include "base/common.h"

struct line_copy {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch;
    size_t width, height;
    /* Write past the caches, which saves reading the destination first. */
    bool streaming;
};

void line_copy_run(const struct line_copy *copy);

#endif
