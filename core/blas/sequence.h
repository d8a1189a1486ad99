/* Runs an operation on device memory as a sequence of primitives. */
#ifndef GPUBLAS_BLAS_SEQUENCE_H
#define GPUBLAS_BLAS_SEQUENCE_H

#include "device/emitter.h"

/* Its subject is a struct gpublas_op. */
emit_function emit_operation;

/* Emits an operation in the emitter's precision, unless it has no outputs. */
enum gpublas_status emit(struct emitter *emitter, struct gpublas_op op);

/* ---- In product.c */

/* a may be mirrored or a staircase, and c may be row-major or one whole triangle. */
enum gpublas_status product_lower(struct emitter *emitter, struct gpublas_op gemm);

/* Whether a gemm with a staircase for a beats halving its triangle in that precision. */
bool staircase_is_quick(const struct emitter *emitter, struct gpublas_op gemm,
                        enum gpublas_precision precision);

/* Whether every line starts on a 16-byte boundary, which a device's fastest kernels may need. */
bool has_aligned_lines(const struct gpublas_view *view);

/* ---- In blocks.c */

/* Whether a trmm or a symm is best taken as the blocks on its diagonal, and staircases. */
bool trmm_goes_by_blocks(const struct emitter *emitter, const struct gpublas_op *trmm);
bool symm_goes_by_blocks(const struct emitter *emitter, const struct gpublas_op *symm);

enum gpublas_status trmm_lower_by_blocks(struct emitter *emitter, const struct gpublas_op *trmm);
enum gpublas_status symm_lower_by_blocks(struct emitter *emitter, const struct gpublas_op *symm);

/* ---- In deep_product.c, for an emitter that `sums_in_pieces` */

bool is_deep_product(const struct gpublas_op *gemm);
enum gpublas_status deep_product_lower(struct emitter *emitter, struct gpublas_op gemm);

#endif
