/* Copies between the caller's arrays and a slot of the pinned ring, on one thread. */
#ifndef GPUBLAS_STAGING_LINE_COPY_H
#define GPUBLAS_STAGING_LINE_COPY_H

#include "op/view.h"

/* In the slot, the columns of all members follow each other with no gaps. Elements that the host
 * does not store have a place there, but are not copied. */
struct line_copy {
    struct gpublas_view host; /* column-major */
    int64_t members;
    char *slot;
    enum gpublas_direction direction;
};

static inline int64_t line_copy_elements(const struct line_copy *copy)
{
    return copy->host.rows * copy->host.columns * copy->members;
}

/* Copies these of the slot's elements. */
void line_copy_run(const struct line_copy *copy, struct span elements);

#endif
