/* axpby, omatcopy, gemmtr and the batches, for a host BLAS that lacks them. */
#ifndef GPUBLAS_CPU_EXTENSIONS_H
#define GPUBLAS_CPU_EXTENSIONS_H

#include "cpu/on_host.h"

/* `call` is valid and column-major. Products go to the host's gemm through the runner. */
void extension_run(struct host_runner runner, const struct call *call);

/* Runs any call that has alpha = 0 and so only multiplies its output by beta. */
void extension_scale(const struct call *call);

#endif
