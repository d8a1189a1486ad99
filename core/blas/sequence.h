/* Runs an operation on device memory as a sequence of primitives. */
#ifndef GPUBLAS_BLAS_SEQUENCE_H
#define GPUBLAS_BLAS_SEQUENCE_H

#include "device/emitter.h"

enum gpublas_status sequence_lower(struct emitter *emitter, const struct gpublas_op *op);

/* Emits an operation in the emitter's precision, unless it has no outputs. */
enum gpublas_status emit(struct emitter *emitter, struct gpublas_op op);

/* emitter_dry_run and emitter_run, of one operation. */
enum gpublas_status sequence_dry_run(struct device *device, const struct gpublas_op *op,
                                     int64_t scratch_limit, struct dry_run *dry_run);
enum gpublas_status sequence_run(struct stream *stream, const struct gpublas_op *op,
                                 struct dry_run *dry_run);

#endif
