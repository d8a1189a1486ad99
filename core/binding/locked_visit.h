#ifndef GPUBLAS_BINDING_LOCKED_VISIT_H
#define GPUBLAS_BINDING_LOCKED_VISIT_H

#include "loader/objects.h"

/* As objects_visit_locked, but takes the loader's lock, and runs aside from the caller's state. */
void visit_with_loader_lock(objects_visitor *visit, void *context);

#endif
