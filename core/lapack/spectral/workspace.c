#include "lapack/spectral/workspace.h"

struct gpublas_view scratch_batch(struct emitter *emitter, enum gpublas_type type, int64_t rows,
                                  int64_t columns, int64_t batch)
{
    const struct gpublas_view model = {.row_stride = 1, .batch_stride = 1, .type = type};
    struct gpublas_view view = view_laid_out(&model, rows, columns, batch, &emitter->scratch_used);
    view.buffer = emitter->scratch;
    return view;
}

struct gpublas_view scratch_matrix(struct emitter *emitter, enum gpublas_type type, int64_t rows,
                                   int64_t columns)
{
    return scratch_batch(emitter, type, rows, columns, 1);
}

struct gpublas_view flattened(struct gpublas_view matrix)
{
    matrix.rows *= matrix.columns;
    matrix.columns = 1;
    matrix.column_stride = matrix.rows;
    return matrix;
}

struct gpublas_view repeated(struct gpublas_view view, int64_t count)
{
    view.rows = count;
    view.columns = 1;
    view.row_stride = 0;
    return view;
}

struct gpublas_view real_parts_of(struct gpublas_view view)
{
    const int64_t parts = gpublas_type_is_complex(view.type) ? 2 : 1;
    view.type = real_type_of(view.type);
    view.conjugate = 0;
    view.offset *= parts;
    view.row_stride *= parts;
    view.column_stride *= parts;
    return view;
}

struct gpublas_view real_room_in(struct gpublas_view view)
{
    struct gpublas_view room = real_parts_of(view);
    *(view_is_column_major(&view) ? &room.row_stride : &room.column_stride) = 1;
    return room;
}

enum gpublas_status set_to_one(struct emitter *emitter, struct gpublas_view view)
{
    view.diagonal = 0;
    return emit(emitter, filling_with_identity(view_part(view, span_of(1), span_of(1))));
}

struct gpublas_op adding(double alpha, struct gpublas_view a, double beta, struct gpublas_view c)
{
    struct gpublas_op map = operation_of(GPUBLAS_MAP, GPUBLAS_MAP_AXPBY, a, c);
    map.alpha = gpublas_real(alpha);
    map.beta = gpublas_real(beta);
    return map;
}

struct gpublas_op product_with_vector(struct gpublas_view a, struct gpublas_view b,
                                      struct gpublas_view c)
{
    struct gpublas_op mv = product_of(1, a, b, 0, c);
    mv.primitive = GPUBLAS_MV;
    return mv;
}

struct gpublas_op scaling_columns(struct gpublas_view a, struct gpublas_view factors,
                                  struct gpublas_view c)
{
    a.structure = GPUBLAS_BANDED;
    a.diagonal = 0;
    a.below = a.rows;
    a.above = a.columns;
    struct gpublas_op pack = filling(a, c);
    pack.b = view_transposed(factors);
    return pack;
}

enum gpublas_status search_columns(struct emitter *emitter, enum gpublas_variant search,
                                   struct gpublas_view matrix, struct gpublas_view *results)
{
    if (!(emitter->device->info.capabilities & GPUBLAS_CAN_DIAGONALIZE))
        return GPUBLAS_UNSUPPORTED;
    *results = scratch_matrix(emitter, matrix.type, matrix.columns, 1);
    struct gpublas_op reduce = operation_of(GPUBLAS_REDUCE, search, columns_of(matrix, span_of(1)),
                                            rows_of(*results, span_of(1)));
    reduce.batch = matrix.columns;
    reduce.a.batch_stride = matrix.column_stride;
    reduce.c.batch_stride = 1;
    return emit(emitter, reduce);
}

enum gpublas_status fetch_real(struct emitter *emitter, struct gpublas_view element, double *value)
{
    union result fetched;
    TRY(emitter_fetch(emitter, element, &fetched));
    *value = scalar_read(element.type, &fetched).real;
    return GPUBLAS_OK;
}
