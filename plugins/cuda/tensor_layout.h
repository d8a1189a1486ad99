/* Puts an op in the terms of the narrow tensor cores' kernels: the steps that build a plan. */
#ifndef GPUBLAS_CUDA_TENSOR_LAYOUT_H
#define GPUBLAS_CUDA_TENSOR_LAYOUT_H

#include "cuda/tensor_plan.h"

int64_t depth_of(const struct gpublas_op *op);

int triangle_side(const struct gpublas_view *c);

/* Unless they are to write by rows, the kernels write down columns. Where C lies the other way,
 * they compute its transpose, and A and B change sides. */
void describe(const struct gpublas_op *op, const struct tensor_kernel *kernel, bool by_rows,
              struct tensor_plan *plan);

void *take_scratch(const struct gpublas_op *op, struct tensor_plan *plan, int64_t bytes);

/* Has a pass pack the operand as `matrices` matrices of `count` lines, each of
 * `length` elements. */
void pack_operand(const struct gpublas_op *op, struct tensor_plan *plan, int side, int bytes,
                  int length, int count, int matrices);

/* Starts a plan in which the sides whose bits are set in `repacked` are repacked. Returns whether
 * the others can be read. */
bool lay_out(const struct gpublas_op *op, const struct tensor_kernel *kernel, bool by_rows,
             int repacked, struct tensor_plan *plan);

/* For a pass to read the operands that are packed, and to write them to scratch. */
double packing_bytes(const struct tensor_plan *plan);

/* Narrows a product to `count` of its rows (side 0) or columns (side 1), from `first` on. */
struct tensor_product part_of(struct tensor_product product, int side, int first, int count);

/* Cuts the product's stages into its schedule's shares, and sizes its boxes. Only once for each. */
void set_inputs(struct tensor_product *product);

/* Gives the product the arguments that its schedule calls for. */
void follow_schedule(const struct gpublas_op *op, struct tensor_plan *plan,
                     struct tensor_product *product);

#endif
