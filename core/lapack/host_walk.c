#include "lapack/host_walk.h"

#include "cpu/laswp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct host_walk {
    struct emitter emitter; /* first, so that a term can find the rest */
    struct job *job;
    const struct call *call;
};

/* Copies a's stored elements, and zeros for its others, to c's. They have one orientation, and may
 * be the same matrix. */
static void pack(struct gpublas_view a, struct gpublas_view c)
{
    if (!view_is_column_major(&c)) {
        a = view_transposed(a);
        c = view_transposed(c);
    }
    const size_t bytes = gpublas_type_bytes(c.type);
    for (int64_t j = 0; j < c.columns; j++) {
        const struct span column = {j, 1}, all = view_stored_rows(&c, column),
                          kept = span_overlap(all, view_stored_rows(&a, column));
        memset(view_element(&c, all.start, j), 0, (kept.start - all.start) * bytes);
        memmove(view_element(&c, kept.start, j), view_element(&a, kept.start, j),
                kept.length * bytes);
        memset(view_element(&c, span_end(kept), j), 0, (span_end(all) - span_end(kept)) * bytes);
        if (a.structure & GPUBLAS_UNIT_DIAGONAL)
            scalar_write(c.type, gpublas_real(1), view_element(&c, j, j));
    }
}

static void run_term(struct emitter *emitter, const struct gpublas_op *term)
{
    const struct host_walk *own = (const struct host_walk *)emitter;
    if (term->primitive == GPUBLAS_PACK)
        pack(term->a, term->c);
    else if (term->primitive == GPUBLAS_PERMUTE)
        laswp(term->c, own->call, span_of(term->a.rows),
              term->variant == GPUBLAS_PERMUTE_BACKWARD ? FROM_LAST : FROM_FIRST);
    else
        job_compute(own->job, *term);
}

static void measure_term(struct emitter *emitter, const struct gpublas_op *term)
{
    (void)term;
    emitter->scratch_reached = fmax(emitter->scratch_reached, emitter->scratch_used);
}

/* The place, from 1, of the first zero on the diagonal; else 0. */
static int64_t first_zero(const struct gpublas_view *square)
{
    for (int64_t i = 0; i < square->rows; i++)
        if (gpublas_scalar_is_zero(scalar_read(square->type, view_element(square, i, i))))
            return i + 1;
    return 0;
}

int64_t host_walk_solver(struct job *job, const struct call *call, const struct solver *solver)
{
    const int64_t info = solver_writes_a(solver->family) ? first_zero(&solver->a) : 0;
    if (info > 0)
        return info;
    struct emitter measure = {.run_op = measure_term};
    solver_use_factors(&measure, solver);
    void *scratch = malloc((size_t)measure.scratch_reached + 1);
    if (!scratch) {
        *job->status = GPUBLAS_OUT_OF_MEMORY;
        return job_solve_on_host(job, *call);
    }
    struct host_walk own = {{.scratch = scratch, .run_op = run_term}, job, call};
    solver_use_factors(&own.emitter, solver);
    free(scratch);
    return 0;
}
