/* Operations in terms of smaller ones. A device's primitives, work that is too large for a device,
 * and what the host finishes after a failure, all come from these. */
#ifndef GPUBLAS_BLAS_SPLIT_H
#define GPUBLAS_BLAS_SPLIT_H

#include "op/operation.h"

enum { PART_LIMIT = 5 };

/* Operations to run in order. None is without outputs, and a product's may be row-major. */
struct parts {
    struct gpublas_op ops[PART_LIMIT];
    int count;
};

/* Transposes each plain product whose output is row-major. */
void parts_make_upright(struct parts *parts);

/* Cuts a triangular or mirrored input in two along its diagonal. */
void split_square_input(const struct gpublas_op *op, struct parts *parts);

/* Whether a gemm's output is the whole of one triangle, rather than a window of it. */
bool is_whole_triangle(const struct gpublas_op *gemm);

/* Cuts a window of a triangular output into plain products, and a whole triangle. Any other
 * operation is its own only part. */
void split_triangle_window(const struct gpublas_op *gemm, struct parts *parts);

/* Whether a gemm with GPUBLAS_PLUS_MIRROR is a her2k. */
bool mirror_is_conjugate(const struct gpublas_op *gemm);

/* A gemm's terms: two with GPUBLAS_PLUS_MIRROR, and otherwise itself. */
void split_mirror(const struct gpublas_op *gemm, struct parts *parts);

/* Cuts a level-3 operation so that each part needs less memory. Gives no parts for one that is
 * small already, or is a plain product, which staging cuts for itself. A reproducible gemm keeps
 * its k, and so its mirrored input, whole. */
void split_for_memory(const struct gpublas_op *op, struct parts *parts);

#endif
