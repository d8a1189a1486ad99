/* The OpenBLAS that pip's NumPy bundles, under prefixed names with 64-bit integers. */
#ifndef GPUBLAS_HOST_WHEEL_H
#define GPUBLAS_HOST_WHEEL_H

#include "host/loaded.h"
#include "op/call.h"

/* The wheel's own entry; NULL while no wheel is loaded. */
function *wheel_entry(enum routine routine);

/* Runs a column-major gemm through what wheel_entry returned. */
void wheel_forward(function *gemm, const struct call *call);

#endif
