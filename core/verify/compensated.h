/* A projection in the CPU's vectors of doubles, at about the speed of memory.
 *
 * Sums of f64 are compensated, as in Ogita, Rump and Oishi's Dot2, which gives twice the precision.
 * Those of f32 have that in plain doubles. Where a double's range would cost any of it, these
 * functions decline. */
#ifndef GPUBLAS_VERIFY_COMPENSATED_H
#define GPUBLAS_VERIFY_COMPENSATED_H

#include "verify/projection.h"

/* So many rows are summed side by side, each in the order of its columns. */
enum { LANES = 8 };

/* The caller frees them. Returns NULL if they span too wide a range or are not finite, if the CPU
 * has no fused multiply-add, or if memory is short. */
struct scaled_weights *weights_scaled(const struct projection *projection);

/* Returns false, with no sum changed, if one would not be finite, or if memory is short. */
bool project_compensated(const struct projection *projection, const struct scaled_weights *weights,
                         struct span rows);

#endif
