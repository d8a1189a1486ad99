#include "lapack/spectral/scaling.h"

#include "lapack/spectral/workspace.h"

#include <float.h>
#include <math.h>

enum gpublas_status matrix_size(struct emitter *emitter, struct gpublas_view matrix, double *size)
{
    const double scratch_used = emitter->scratch_used;
    struct gpublas_view by_line, whole;
    TRY(search_columns(emitter, GPUBLAS_REDUCE_LARGEST, view_by_lines(matrix), &by_line));
    TRY(search_columns(emitter, GPUBLAS_REDUCE_LARGEST, by_line, &whole));
    emitter->scratch_used = scratch_used;
    return fetch_real(emitter, whole, size);
}

double unit_scale(enum gpublas_type type, double size)
{
    const int most = (gpublas_type_is_double(type) ? DBL_MAX_EXP : FLT_MAX_EXP) - 2;
    return size > 0 ? ldexp(1, -(int)larger(smaller(ilogb(size), most), -most)) : 1;
}
