/* Runs calls, and parts of level-3 calls, on the CPU. Reproducible products go to
 * reproducible_gemm, and all else to the host's BLAS, for which operations are turned back into
 * calls. */
#ifndef GPUBLAS_CPU_ON_HOST_H
#define GPUBLAS_CPU_ON_HOST_H

#include "op/call.h"
#include "op/operation.h"

/* Runs a valid column-major call on the CPU. */
struct host;
struct host_runner {
    void (*run)(struct host *host, const struct call *call);
    struct host *host;
};

static inline void on_host_call(struct host_runner runner, const struct call *call)
{
    runner.run(runner.host, call);
}

/* Whether the host's BLAS must never see such a call. */
bool on_host_is_chained(enum family family, enum gpublas_precision precision);

void on_host_run(struct host_runner runner, const struct call *call,
                 enum gpublas_precision precision);

/* `op` comes from the description of `whole`. If that is NULL it is a solver's: a product, whose
 * output may be a window of a triangle or whose input may be Hermitian, or a trsm or trmm. Only its
 * transposed inputs may then be conjugated. */
void on_host_run_part(struct host_runner runner, const struct call *whole,
                      const struct gpublas_op *op);

/* In extensions.c. Runs a valid column-major call of a routine that the host lacks, by the host's
 * gemm or trsm; or any call that has alpha = 0, and so only multiplies its output by beta. */
void extension_run(struct host_runner runner, const struct call *call);

#endif
