/* The small views and operations that all stages of the eigensolver and the SVD use. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_WORKSPACE_H
#define GPUBLAS_LAPACK_SPECTRAL_WORKSPACE_H

#include "lapack/driver.h"

/* Column-major. If the rows are a multiple of GPUBLAS_BAND_WIDTH, it has no gaps. */
struct gpublas_view scratch_matrix(struct emitter *emitter, enum gpublas_type type, int64_t rows,
                                   int64_t columns);

/* The same, for the first of a batch. */
struct gpublas_view scratch_batch(struct emitter *emitter, enum gpublas_type type, int64_t rows,
                                  int64_t columns, int64_t batch);

/* A matrix without gaps, as one column. */
struct gpublas_view flattened(struct gpublas_view matrix);

/* A column whose elements are all the view's first. */
struct gpublas_view repeated(struct gpublas_view view, int64_t count);

struct gpublas_view real_parts_of(struct gpublas_view view);

/* A real matrix of the same shape and order, in the first part of each of its lines. */
struct gpublas_view real_room_in(struct gpublas_view view);

/* Sets the first element of a plain view to 1. */
enum gpublas_status set_to_one(struct emitter *emitter, struct gpublas_view view);

/* c = alpha * a + beta * c, for columns */
struct gpublas_op adding(double alpha, struct gpublas_view a, double beta, struct gpublas_view c);

/* c = a * b, where b and c are columns */
struct gpublas_op product_with_vector(struct gpublas_view a, struct gpublas_view b,
                                      struct gpublas_view c);

/* c = a, with each column times its element of the column `factors`. They may be the same. */
struct gpublas_op scaling_columns(struct gpublas_view a, struct gpublas_view factors,
                                  struct gpublas_view c);

/* Makes one of the reductions of GPUBLAS_CAN_DIAGONALIZE for each column, into new scratch. */
enum gpublas_status search_columns(struct emitter *emitter, enum gpublas_variant search,
                                   struct gpublas_view matrix, struct gpublas_view *results);

/* Waits for one element, and gives its real part. */
enum gpublas_status fetch_real(struct emitter *emitter, struct gpublas_view element, double *value);

#endif
