/* For an algorithm that makes many products whose sums are taken in pieces; see deep_product.c. */
#ifndef GPUBLAS_BLAS_DEEP_PRODUCT_H
#define GPUBLAS_BLAS_DEEP_PRODUCT_H

#include "device/emitter.h"

/* The least depth, from this one up, that has no short piece. One would take a launch of its own.
 */
int64_t depth_in_whole_pieces(int64_t depth);

/* As `emit`, for a plain product. It saves a launch with `one`, an element of c's type that holds
 * 1, and another if c has no gaps. */
enum gpublas_status emit_deep_product(struct emitter *emitter, struct gpublas_op gemm,
                                      struct gpublas_view one);

#endif
