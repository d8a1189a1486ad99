#include "lapack/finish.h"

#include "base/log.h"
#include "blas/ops.h"
#include "cpu/laswp.h"
#include "lapack/halves.h"

#include <stdlib.h>

/* How many columns of an inverse are rebuilt at a time. */
enum { STRIP_COLUMNS = 64 };

/* The columns of the solver's a are cut in two, and the device committed one of the parts. */
struct ruin {
    struct job *job;
    const struct call *call;
    struct gpublas_view a;
    bool is_hermitian;
    struct span first, second;
};

static void *must_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        log_fatal("out of memory while finishing the work of a device that failed");
    return memory;
}

/* ---- Factorizations */

/* Makes the committed columns what they would be if nothing after them had been factored. */
static void complete_first_part(struct ruin ruin)
{
    const struct gpublas_view a = ruin.a;
    /* LU's columns have met the later pivots too, which the host may choose otherwise. */
    if (ruin.call->pivots)
        laswp(columns_of(a, ruin.first), ruin.call,
              span_between(ruin.first.length, smaller(a.rows, a.columns)), FROM_LAST);
    /* The first columns of an upper triangle do not reach the corner. */
    if (ruin.call->uplo == 'U')
        solve_for_corner(ruin.job, a, ruin.first.length);
}

static int64_t resume_factoring(struct ruin ruin, struct commitment commitment)
{
    const bool is_cholesky = ruin.is_hermitian;
    if (is_cholesky && commitment.info > 0)
        ruin.a = view_part(ruin.a, span_of(commitment.info), span_of(commitment.info));
    ruin.first = span_of(commitment.a_columns);
    ruin.second = span_between(commitment.a_columns, ruin.a.columns);
    if (ruin.second.length == 0)
        return commitment.info;
    complete_first_part(ruin);
    const int64_t info = factor_rest(ruin.job, ruin.call, ruin.a, ruin.first.length);
    const bool device_has_say =
        commitment.info > 0 && (commitment.info <= commitment.a_columns || (is_cholesky && !info));
    return device_has_say ? commitment.info : info;
}

/* ---- Inverses: the second part is X's, and the first is still the factors'. With W = L21 / L11,
 *
 *     X21 = -X22 * W,    X11 = (the inverse of the first part alone) - X12 * W.
 */

static void invert_head(struct ruin ruin)
{
    struct call call = *ruin.call;
    call.n = ruin.first.length;
    call.pivots = must_allocate(call.n, sizeof(int64_t));
    for (int64_t i = 0; i < call.n; i++)
        pivot_set(&call, i, i + 1);
    job_solve(ruin.job, call);
    free(call.pivots);
}

static void resume_inverse(struct ruin ruin)
{
    const bool is_hermitian = ruin.is_hermitian;
    const struct gpublas_view head = view_part(ruin.a, ruin.first, ruin.first),
                              w = view_part(ruin.a, ruin.second, ruin.first);
    struct gpublas_view tail = view_part(ruin.a, ruin.second, ruin.second);
    tail.structure |= is_hermitian ? GPUBLAS_MIRRORED : 0;
    job_compute(
        ruin.job,
        solving_from_right(w, triangle_of(head, LOWER, is_hermitian ? 0 : GPUBLAS_UNIT_DIAGONAL)));
    invert_head(ruin);
    if (!is_hermitian)
        job_compute(ruin.job,
                    product_of(-1, view_part(ruin.a, ruin.first, ruin.second), w, 1, head));

    double bytes = 0;
    struct gpublas_view room = view_laid_out(&w, w.rows, STRIP_COLUMNS, 1, &bytes);
    room.buffer = must_allocate((size_t)bytes, 1);
    for (int64_t left = 0; left < w.columns; left += STRIP_COLUMNS) {
        const struct span strip = span_from(left, STRIP_COLUMNS, w.columns),
                          onward = span_between(left, w.columns);
        const struct gpublas_view x = columns_of(room, span_of(strip.length));
        job_compute(ruin.job, product_of(-1, tail, columns_of(w, strip), 0, x));
        /* Here X12 * W is W^H * X21, whose lower triangle needs no earlier column of W. */
        if (is_hermitian)
            job_compute(ruin.job, product_of(-1, adjoint(columns_of(w, onward)), x, 1,
                                             view_part(head, onward, strip)));
        view_copy_stored(x, columns_of(w, strip));
    }
    free(room.buffer);
}

static void resume_from_last(struct ruin ruin, const struct solver *solver, int64_t committed)
{
    ruin.first = span_of(ruin.a.columns - committed);
    ruin.second = span_between(ruin.first.length, ruin.a.columns);
    if (solver->family == FAMILY_ORGQR)
        form_first_columns(ruin.job, ruin.call, ruin.first.length);
    else if (ruin.first.length > 0)
        resume_inverse(ruin);
    laswp(view_transposed(ruin.a), ruin.call, span_of(solver->pivots.rows), FROM_LAST);
}

/* ---- Any solver */

int64_t finish_solver(struct job *job, const struct call *call, const struct solver *solver,
                      struct commitment commitment)
{
    if (commitment.info > 0 && !solver_factors(solver->family))
        return commitment.info;
    if (commitment.a_columns == 0 && commitment.b_columns == 0)
        return job_solve_on_host(job, *call);
    const struct ruin ruin = {job, call, solver->a, .is_hermitian = solver_is_hermitian(solver)};
    int64_t info = 0;
    if (solver_factors(solver->family))
        info = resume_factoring(ruin, commitment);
    else if (solver_writes_a(solver->family))
        resume_from_last(ruin, solver, commitment.a_columns);
    if (info == 0)
        solve_for_columns(job, call, solver, span_between(commitment.b_columns, solver->b.columns));
    return info;
}
