#include "lapack/resident.h"

enum gpublas_status emit_problem(struct emitter *emitter, const void *problem)
{
    struct problem placed = *(const struct problem *)problem;
    const struct driver *driver = placed.driver;
    for (enum operand i = 0; i < OPERAND_COUNT; i++) {
        struct gpublas_view *view = &placed.operands[i];
        if (!view_is_empty(view) && !view->buffer && !driver_parameter(driver, i)) {
            const bool conjugate = view->conjugate;
            *view = view_conjugated_if(conjugate, emitter_scratch_like(emitter, view));
        }
    }
    emitter->precision = placed.precision;
    /* A driver may begin with work on scratch alone, whose kernels a dry run must build too. */
    emitter->any_buffer = placed.a.buffer;
    return (driver->outline && !emitter->stream ? driver->outline : driver->run)(emitter, &placed);
}
