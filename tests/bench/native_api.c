/* gpublas as a contender on device-resident data. */
#include "bench/rig.h"

#include <stdlib.h>

static enum gpublas_status queue_routine(const struct placed_problem *placed)
{
    const struct problem *p = placed->problem;
    struct gpublas_queue *queue = placed->queue;
    const struct gpublas_array a = placed->a.array, b = placed->b.array, c = placed->c.array;
    const struct gpublas_scalar one = gpublas_real(1), zero = gpublas_real(0);
    const int64_t m = p->is.m, n = p->is.n, k = p->is.k, lda = leading_dimension(&p->a);
    const int64_t ldb = leading_dimension(&p->b);
    const char op_a = p->is.transposes_a ? 'T' : 'N', op_b = p->is.transposes_b ? 'T' : 'N';
    const struct gpublas_result info = gpublas_to_device(placed->info.array);
    const bool omits_vectors = p->is.routine->omits_vectors;

    switch (p->is.routine->family) {
    case GEMM:
        return gpublas_gemm(queue, op_a, op_b, m, n, k, one, a, lda, b, ldb, zero, c, m);
    case GEMM_BATCH:
        return gpublas_gemm_batch_strided(queue, op_a, 'N', m, n, k, one, a, lda, m * k, b, k,
                                          k * n, zero, c, m, m * n, p->is.batch);
    case SYRK:
        return gpublas_syrk(queue, 'L', 'N', m, k, one, a, lda, zero, c, m);
    case SYMM:
        return gpublas_symm(queue, 'L', 'L', m, n, one, a, lda, b, m, zero, c, m);
    case TRMM:
        return gpublas_trmm(queue, 'L', 'L', 'N', 'N', m, n, one, a, lda, c, m);
    case TRSM:
        return gpublas_trsm(queue, 'L', 'L', 'N', 'N', m, n, one, a, lda, c, m);
    case AXPY:
        return gpublas_axpy(queue, n, one, a, 1, c, 1);
    case DOT:
        return gpublas_dot(queue, n, a, 1, b, 1, gpublas_to_device(c));
    case NRM2:
        return gpublas_nrm2(queue, n, a, 1, gpublas_to_device(c));
    case GEMV:
        return gpublas_gemv(queue, op_a, m, n, one, a, lda, b, 1, zero, c, 1);
    case GER:
        return gpublas_ger(queue, m, n, one, a, 1, b, 1, c, m);
    case GETRF:
        return gpublas_getrf(queue, m, n, c, m, placed->aside.array, info);
    case POTRF:
        return gpublas_potrf(queue, p->c.upper ? 'U' : 'L', m, c, m, info);
    case GEQRF:
        return gpublas_geqrf(queue, m, n, c, m, placed->aside.array);
    case SYEVD:
        return gpublas_syevd(queue, omits_vectors ? 'N' : 'V', 'L', m, c, m, placed->aside.array,
                             info);
    case GESDD:
        return gpublas_gesdd(queue, omits_vectors ? 'N' : 'S', m, n, c, m, placed->aside.array,
                             placed->u.array, m, placed->vt.array, n, info);
    case GESV:
    case TRTRS:
    case TRTRI:
    case GELS:
    case GECON:
        give_up("%s is timed only on malloc memory", p->is.routine->name);
    }
    abort();
}

static const char *call_in(enum gpublas_precision precision, const struct placed_problem *placed)
{
    if (precision != GPUBLAS_PRECISION_DEFAULT)
        must(gpublas_set_next_precision(placed->queue, precision));
    return queue_routine(placed) == GPUBLAS_OK ? NULL : gpublas_last_error();
}

static const char *call(const struct placed_problem *placed)
{
    return call_in(placed->problem->is.routine->precision, placed);
}

static const char *call_in_ieee(const struct placed_problem *placed)
{
    return call_in(GPUBLAS_IEEE, placed);
}

const struct contender native_api = {"gpublas", .call = call},
                       native_ieee = {"ieee", .call = call_in_ieee};
