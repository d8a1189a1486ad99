/* The fastest way to one matrix product that its precision permits. */
#ifndef GPUBLAS_BLAS_PRODUCT_H
#define GPUBLAS_BLAS_PRODUCT_H

#include "device/emitter.h"

/* a may be mirrored, and c may be row-major or one whole triangle. */
enum gpublas_status product_lower(struct emitter *emitter, struct gpublas_op gemm);

/* Whether every line starts on a 16-byte boundary, which a device's fastest kernels may need. */
bool has_aligned_lines(const struct gpublas_view *view);

#endif
