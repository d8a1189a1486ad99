/* The way of every call that takes no shortcut. */
#ifndef GPUBLAS_DISPATCH_DISPATCH_H
#define GPUBLAS_DISPATCH_DISPATCH_H

#include "dispatch/runtime.h"

/* Routes, runs and records a valid column-major call. */
void dispatch(const struct call *call, enum host_kind host);

#endif
